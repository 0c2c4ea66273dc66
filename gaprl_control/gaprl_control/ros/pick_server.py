"""The `Pick` action and the pick state's topic, served from the controller's state."""

import numpy as np
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.task import Future

from gaprl_control.controller import Controller
from gaprl_control.reasons import EXPLANATIONS, SUCCESSES, Reason
from gaprl_control.ros.hardware import Hardware
from gaprl_core.errors import InputError
from gaprl_core.messages import Phase
from gaprl_core.poses import Array
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import pose_from_msg, state_to_msg, vector_from_msg
from gaprl_core.ros.stage import StageNode
from gaprl_msgs import msg
from gaprl_msgs.action import Pick

_KEPT = 30
"""s for which a result can still be fetched."""


class _Refusal(Exception):
    """Its arguments are the reason and the remedy."""


class PickServer:
    """Runs one goal at a time.

    A goal that it refuses is accepted and aborted at once, as a rejection cannot carry a reason.
    """

    def __init__(self, node: StageNode, controller: Controller, hardware: Hardware) -> None:
        self._node, self._controller, self._hardware = node, controller, hardware
        self._goal: ServerGoalHandle | None = None
        self._ended: Future = Future()
        self._feedback = Pick.Feedback()
        self._states = node.publisher(msg.PickState, topics.PICK_STATE)
        ActionServer(
            node,
            Pick,
            topics.PICK,
            self._execute,
            cancel_callback=self._on_cancel,
            result_timeout=_KEPT,
        )

    def publish(self, now: float) -> None:
        state = self._controller.state(now)
        self._states.publish(state_to_msg(state, self._node.profile.arm.base_frame))
        if self._goal is None:
            return
        feedback = Pick.Feedback(
            phase=state.phase.value, attempts=state.attempts, holding=bool(state.holding)
        )
        if feedback != self._feedback:
            self._feedback = feedback
            self._goal.publish_feedback(feedback)
        if state.phase is Phase.IDLE:
            self._goal = None
            self._ended.set_result(state)

    async def _execute(self, goal: ServerGoalHandle) -> Pick.Result:
        if goal.is_cancel_requested:
            goal.canceled()
            return Pick.Result(reason="cancelled")
        try:
            self._check_free()
            point, chain = self._point(goal.request), self._chain(goal.request)
        except _Refusal as refusal:
            reason, message = refusal.args
            self._node.get_logger().warning(f"pick refused: {message}")
            goal.abort()
            holding = bool(self._controller.fingers.holding)
            return Pick.Result(reason=reason, message=message, holding=holding)
        self._controller.start(now := self._node.now(), point, chain, goal.request.stay)
        self._goal, self._ended, self._feedback = goal, Future(), Pick.Feedback()
        self.publish(now)
        state = await self._ended
        if state.reason in SUCCESSES:
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return Pick.Result(
            reason=str(state.reason),
            message=self._explain(Reason(state.reason)),
            attempts=state.attempts,
            holding=bool(state.holding),
        )

    def _on_cancel(self, goal: ServerGoalHandle) -> CancelResponse:
        if goal is self._goal:
            self._controller.cancel(self._node.now())
        return CancelResponse.ACCEPT

    def _explain(self, reason: Reason) -> str:
        command, text = self._controller.watchdog.command, EXPLANATIONS[reason]
        if reason is Reason.DRY_RUN and command and command.grasp and command.target:
            grasp, speed = command.grasp, np.linalg.norm(command.target.twist[:3])
            x, y, z = grasp.pose[:3, 3]
            return (
                f"would grasp at x {x:.3f}, y {y:.3f}, z {z:.3f} m, {grasp.width * 1000:.0f} mm "
                f"wide, on an object that moves at {speed:.2f} m/s; {text}"
            )
        return text + "; then run `gaprl reset`" * bool(self._controller.interlock.fault)

    def _check_free(self) -> None:
        interlock = self._controller.interlock
        if self._goal is not None:
            raise _Refusal("busy", "a pick is running; wait for it or cancel it")
        if interlock.fault:
            raise _Refusal("faulted", interlock.hindrance)
        if interlock.enabled and (hindrance := self._hardware.hindrance):
            raise _Refusal("not_ready", hindrance)

    def _point(self, request: Pick.Goal) -> Array | None:
        base = self._node.profile.arm.base_frame
        low, high = self._node.profile.workspace.bounds
        for target in request.target_point:
            point = vector_from_msg(target.point)
            if target.header.frame_id == base and np.all((low <= point) & (point <= high)):
                return point
            remedy = f"give target_point inside the workspace, with frame_id '{base}'"
            raise _Refusal("bad_target", remedy)
        return None

    def _chain(self, request: Pick.Goal) -> Array | None:
        base, pose = self._node.profile.arm.base_frame, None
        for place in request.place_pose:
            pose = pose_from_msg(place.pose.position, place.pose.orientation)
            if pose is None or place.header.frame_id != base:
                remedy = f"give place_pose with a unit quaternion, and frame_id '{base}'"
                raise _Refusal("bad_place", remedy)
        if pose is None and not request.place:
            return None
        try:
            return self._controller.transit.chain_to(pose)
        except InputError as error:
            raise _Refusal("bad_place", str(error)) from error
