"""The controller node: Cartesian commands and `Pick` goals in, joint positions out."""

from std_msgs.msg import Float64MultiArray

from gaprl_control.controller import Controller
from gaprl_control.pick_server import PickServer
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import command_from_msg
from gaprl_core.ros.process import run_node
from gaprl_core.ros.stage import StageNode
from gaprl_msgs.msg import CartesianCommand


class ControllerNode(StageNode):
    def __init__(self) -> None:
        super().__init__("gaprl_controller")
        profile = self.profile
        self._controller = Controller(profile, self.kinematics)

        self._arm = self.create_publisher(Float64MultiArray, profile.arm.topic, topics.NEWEST)
        self._jaws = self.create_publisher(Float64MultiArray, profile.gripper.topic, topics.NEWEST)
        self.subscribe_joints(self._controller.on_joints)
        self.create_subscription(CartesianCommand, topics.COMMAND, self._on_command, topics.NEWEST)
        self._server = PickServer(self, self._controller)
        self.create_timer(1 / profile.control.rate, self._tick)

    def _on_command(self, message: CartesianCommand) -> None:
        if (frame := message.header.frame_id) != self.profile.arm.base_frame:
            return self.warn(f"ignoring commands in '{frame}'; give every node the same profile")
        self._controller.on_command(command_from_msg(message))

    def _tick(self) -> None:
        now = self.now()
        if (setpoint := self._controller.tick(now)) is not None:
            self._arm.publish(Float64MultiArray(data=setpoint.arm.tolist()))
            self._jaws.publish(Float64MultiArray(data=[float(setpoint.gripper)]))
        # Last, because the simulator takes it to mean that this period's work is done.
        self._server.publish(now)


def main() -> None:
    run_node(ControllerNode)


if __name__ == "__main__":
    main()
