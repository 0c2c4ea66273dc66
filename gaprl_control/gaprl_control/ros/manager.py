"""ros2_control's controller manager."""

from typing import Any

from builtin_interfaces.msg import Duration
from controller_manager_msgs.srv import ListControllers, SwitchController
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.client import Client

from gaprl_core.errors import GaprlError
from gaprl_core.ros.process import CellNode

_SWITCHING = 2
"""s that the manager is given to switch, and again to answer."""


class Manager:
    """Its coroutines raise `GaprlError`, with the remedy."""

    def __init__(self, node: CellNode) -> None:
        self._node, self._arm = node, node.profile.arm
        self.lister, self._switcher = (
            node.create_client(
                kind, f"{self._arm.manager}/{name}", callback_group=ReentrantCallbackGroup()
            )
            for kind, name in (
                (ListControllers, "list_controllers"),
                (SwitchController, "switch_controller"),
            )
        )

    async def inspect(self) -> tuple[bool, list[str]]:
        """Whether the profile's controller is active, and the others that hold the arm's joints."""
        arm = self._arm
        loaded = (await self._call(self.lister, ListControllers.Request())).controller
        ours = next((each for each in loaded if each.name == arm.controller), None)
        if ours is None or ours.state not in ("active", "inactive"):
            raise GaprlError(
                f"{arm.controller} is not loaded and configured; spawn it, or set arm.controller "
                f"to one of {', '.join(each.name for each in loaded)}"
            )
        joints, _, kinds = zip(
            *(n.rpartition("/") for n in ours.required_command_interfaces or [""]), strict=True
        )
        # A position controller's commands have no names and no unit.
        ordered = joints == arm.joints and set(kinds) == {"position"}
        if not (ordered if arm.interface == "position" else set(joints) == set(arm.joints)):
            raise GaprlError(
                f"{arm.controller} commands {', '.join(ours.required_command_interfaces)}; "
                "it must take the positions of arm.joints, in that order"
            )
        return ours.state == "active", [
            each.name
            for each in loaded
            if each is not ours
            and any(name.rpartition("/")[0] in arm.joints for name in each.claimed_interfaces)
        ]

    async def activate(self) -> None:
        active, others = await self.inspect()
        if active:
            return
        request = SwitchController.Request(
            activate_controllers=[self._arm.controller],
            deactivate_controllers=others,
            strictness=SwitchController.Request.STRICT,
            timeout=Duration(sec=_SWITCHING),
        )
        if not (await self._call(self._switcher, request)).ok:
            raise GaprlError(f"{self._arm.controller} could not be activated; see the driver's log")

    async def _call(self, client: Client, request: Any) -> Any:
        response = None
        if client.service_is_ready():
            future = client.call_async(request)
            timer = self._node.every(
                2 * _SWITCHING, lambda: None if future.done() else future.set_result(None)
            )
            response = await future
            self._node.destroy_timer(timer)
        if response is None:
            raise GaprlError(f"{client.srv_name} does not answer; check the driver and arm.manager")
        return response
