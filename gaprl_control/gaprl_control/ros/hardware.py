"""The adapters that the profile selects, as one."""

from gaprl_control.controller import Controller
from gaprl_control.ros.arm import ArmOutput
from gaprl_control.ros.gripper import gripper_output, missing_gripper
from gaprl_control.ros.robot import RobotStatus
from gaprl_core.messages import Setpoint
from gaprl_core.ros.conversions import vector_from_msg
from gaprl_core.ros.process import CellNode


class Hardware:
    def __init__(self, node: CellNode) -> None:
        self._node = node
        self._arm, self.gripper = ArmOutput(node), gripper_output(node)
        self._robot = RobotStatus(node)
        self._manager = None
        if node.profile.arm.controller:
            from gaprl_control.ros.manager import Manager

            self._manager = Manager(node)

    def inform(self, controller: Controller, now: float) -> None:
        """Pass on what the arm's driver has reported."""
        controller.on_robot(*self._robot.read())
        for message in self._robot.wrenches():
            controller.wrist.measure(now, vector_from_msg(message.wrench.force))

    def send(self, setpoint: Setpoint | None) -> None:
        self._arm.send(None if setpoint is None else setpoint.arm)
        self.gripper.send(None if setpoint is None else setpoint.gripper)

    async def activate(self) -> None:
        if self._manager:
            await self._manager.activate()

    @property
    def hindrance(self) -> str | None:
        """Why the arm must not be moved, and the remedy."""
        gripper = None if self.gripper.connected else missing_gripper(self._node)
        return self._arm.hindrance or gripper or self._robot.hindrance
