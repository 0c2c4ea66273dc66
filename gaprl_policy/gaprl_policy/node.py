"""The policy node: grasps in, Cartesian commands out."""

from gaprl_core.ros import topics
from gaprl_core.ros.conversions import command_to_msg, detection_from_msg
from gaprl_core.ros.process import run_node
from gaprl_core.ros.stage import StageNode
from gaprl_msgs.msg import CartesianCommand, GraspArray
from gaprl_policy.stage import PolicyStage


class PolicyNode(StageNode):
    def __init__(self) -> None:
        super().__init__("gaprl_policy")
        self._stage = PolicyStage(self.profile, self.kinematics)

        self._commands = self.create_publisher(CartesianCommand, topics.COMMAND, topics.NEWEST)
        self.subscribe_joints(self._stage.on_joints)
        self.subscribe_pick(self._stage.on_pick)
        self.create_subscription(GraspArray, topics.GRASPS, self._on_grasps, topics.NEWEST)
        self.create_timer(1 / self.profile.policy.rate, self._step)

    def _on_grasps(self, message: GraspArray) -> None:
        if (frame := message.header.frame_id) != self.profile.arm.base_frame:
            return self.warn(f"ignoring grasps in '{frame}'; give every node the same profile")
        self._stage.on_detection(detection_from_msg(message))

    def _step(self) -> None:
        if (command := self._stage.step(self.now())) is not None:
            frame = self.profile.arm.base_frame
            self._commands.publish(command_to_msg(command, frame, self._stage.name))


def main() -> None:
    run_node(PolicyNode)


if __name__ == "__main__":
    main()
