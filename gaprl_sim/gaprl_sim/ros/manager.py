"""ros2_control's controller manager, as Universal Robots' driver starts it."""

from typing import Any

from controller_manager_msgs.msg import ControllerState
from controller_manager_msgs.srv import ListControllers, SwitchController

from gaprl_core.ros.process import CellNode

_AT_START = "scaled_joint_trajectory_controller"
_OTHERS = ("forward_position_controller", "joint_trajectory_controller")


class Manager:
    def __init__(self, node: CellNode) -> None:
        arm = node.profile.arm
        self.active: str | None = _AT_START
        """Only one at a time can hold the joints."""
        self.interfaces = [f"{joint}/position" for joint in arm.joints]
        node.create_service(ListControllers, f"{arm.manager}/list_controllers", self._list)
        node.create_service(SwitchController, f"{arm.manager}/switch_controller", self._switch)

    def _list(self, _: Any, response: Any) -> Any:
        response.controller = [ControllerState(name="joint_state_broadcaster", state="active")]
        response.controller += [
            ControllerState(
                name=name,
                state="active" if name == self.active else "inactive",
                required_command_interfaces=self.interfaces,
                claimed_interfaces=self.interfaces * (name == self.active),
            )
            for name in (_AT_START, *_OTHERS)
        ]
        return response

    def _switch(self, request: Any, response: Any) -> Any:
        """Strictly: all that it stops must be active, and what it starts must not be."""
        starting, stopping = request.activate_controllers, set(request.deactivate_controllers)
        known = len(starting) == 1 and starting[0] in {_AT_START, *_OTHERS} - {self.active}
        response.ok = known and stopping == {self.active} - {None}
        if response.ok:
            self.active = starting[0]
        return response
