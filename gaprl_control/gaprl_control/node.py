"""The controller node: Cartesian commands and `Pick` goals in, joint positions out."""

import os

from gaprl_control.controller import Controller
from gaprl_control.ros.arm import rival_message
from gaprl_control.ros.hardware import Hardware
from gaprl_control.ros.pick_server import PickServer
from gaprl_control.ros.plans import Plans
from gaprl_control.ros.services import Services
from gaprl_core.errors import GaprlError
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import command_from_msg
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import run_node
from gaprl_core.ros.stage import StageNode
from gaprl_msgs.msg import CartesianCommand

_PRIORITY = 30
"""Above every ordinary process, and under ros2_control's 50."""
_LEASE = 25.0
"""s for which DDS may go on listing a controller that was killed."""


class ControllerNode(StageNode):
    """Starts in a dry run."""

    def __init__(self) -> None:
        super().__init__("gaprl_controller")
        profile = self.profile
        self._controller = controller = Controller(profile, self.kinematics, enabled=False)
        self._await_turn()
        self._hardware = Hardware(self)
        self._commands = Inbox(self, CartesianCommand, topics.COMMAND, topics.NEWEST)
        self._plans = Plans(self, controller.transit) if profile.moveit.package else None
        self._server = PickServer(self, controller, self._hardware)
        Services(self, controller, self._hardware)
        self.every(1 / profile.control.rate, self._tick, wall=False)

    def run(self) -> None:
        try:
            os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(_PRIORITY))
        except PermissionError:
            self.get_logger().info("no real-time priority, so a busy host will make the arm jerk")
        super().run()

    def _await_turn(self) -> None:
        """A second controller must offer nothing, or goals and services would reach both."""
        if self.count_publishers(topic := self.profile.arm.topic):
            self.warn(rival_message(self))
            if not self.wait_for(lambda: not self.count_publishers(topic), _LEASE):
                raise GaprlError(rival_message(self))

    def _tick(self) -> None:
        controller, base = self._controller, self.profile.arm.base_frame
        for sample in self.joints.take():
            controller.on_joints(sample)
        for command in self._commands.take():
            if (frame := command.header.frame_id) == base:
                controller.on_command(command_from_msg(command))
            else:
                self.warn(f"ignoring commands in '{frame}'; give every node the same profile")
        self._hardware.inform(controller, now := self.now())
        self._hardware.send(controller.tick(now))
        if self._plans:
            self._plans.ask()
        self.health.counts["ticks"] += 1
        self.health.values["mode"] = "enabled" if controller.interlock.enabled else "dry run"
        self.health.error = controller.interlock.hindrance or ""
        # Last, because the simulator takes it to mean that this period's work is done.
        self._server.publish(now)


def main() -> None:
    run_node(ControllerNode)


if __name__ == "__main__":
    main()
