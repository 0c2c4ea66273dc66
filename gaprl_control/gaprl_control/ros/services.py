"""The services that decide whether the arm may move."""

from collections.abc import Awaitable, Callable
from functools import partial

from rclpy.callback_groups import ReentrantCallbackGroup
from std_srvs.srv import Trigger

from gaprl_control.controller import Controller
from gaprl_control.reasons import EXPLANATIONS
from gaprl_control.ros.hardware import Hardware
from gaprl_core.errors import GaprlError
from gaprl_core.messages import Phase
from gaprl_core.ros import topics
from gaprl_core.ros.process import CellNode


class Services:
    """Each gives a sentence, or raises `GaprlError` with one."""

    def __init__(self, node: CellNode, controller: Controller, hardware: Hardware) -> None:
        self._node, self._controller, self._hardware = node, controller, hardware
        self._stops = 0
        for name, act in (
            (topics.ENABLE, self._enable),
            (topics.STOP, self._stop),
            (topics.RESET, self._reset),
            (topics.RELEASE, self._release),
        ):
            # In groups of their own, so that a stop never waits for an enable.
            serve, group = partial(self._serve, act), ReentrantCallbackGroup()
            node.create_service(Trigger, name, serve, callback_group=group)

    async def _serve(
        self, act: Callable[[], Awaitable[str]], _: Trigger.Request, response: Trigger.Response
    ) -> Trigger.Response:
        try:
            response.message, response.success = await act(), True
        except GaprlError as error:
            response.message = str(error)
        self._node.get_logger().info(response.message)
        return response

    async def _enable(self) -> str:
        stops = self._stops
        self._check_ready()
        if fault := self._controller.arm_fault(self._node.now()):
            raise GaprlError(EXPLANATIONS[fault])
        await self._hardware.activate()
        if stops != self._stops:
            raise GaprlError("a stop came while the controller was being enabled")
        self._controller.interlock.enabled = True
        return f"enabled: picks now move the arm, at up to {self._node.profile.limits.speed:g} m/s"

    async def _stop(self) -> str:
        self._stops += 1
        self._controller.disable()
        return "stopped: nothing moves until the controller is enabled"

    async def _reset(self) -> str:
        interlock = self._controller.interlock
        fault = interlock.fault
        interlock.reset()
        if interlock.fault:
            raise GaprlError(interlock.hindrance)
        return f"{fault} is cleared" if fault else "no fault was latched"

    async def _release(self) -> str:
        if not self._controller.interlock.enabled:
            raise GaprlError("nothing moves in a dry run; run `gaprl enable`")
        self._check_ready()
        self._controller.fingers.open(self._node.profile.gripper.opening)
        self._hardware.gripper.send(self._controller.fingers.position)
        return "the fingers are opening"

    def _check_ready(self) -> None:
        if self._controller.state(0.0).phase is not Phase.IDLE:
            raise GaprlError("a pick is running; wait for it, or cancel it")
        if hindrance := self._hardware.hindrance or self._controller.interlock.hindrance:
            raise GaprlError(hindrance)
