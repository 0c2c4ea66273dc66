"""The `Pick` action and the pick state's topic, served from the controller's state."""

import numpy as np
from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.task import Future

from gaprl_control.controller import Controller
from gaprl_core.messages import Phase
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import state_to_msg, vector_from_msg
from gaprl_core.ros.stage import StageNode
from gaprl_msgs import msg
from gaprl_msgs.action import Pick


class PickServer:
    """Runs one goal at a time.

    A goal that it refuses is accepted and aborted at once, as a rejection cannot carry a reason.
    """

    def __init__(self, node: StageNode, controller: Controller) -> None:
        self._node = node
        self._controller = controller
        self._goal: ServerGoalHandle | None = None
        self._ended: Future = Future()
        self._feedback = Pick.Feedback()
        self._states = node.create_publisher(msg.PickState, topics.PICK_STATE, topics.NEWEST)
        ActionServer(node, Pick, topics.PICK, self._execute, cancel_callback=self._on_cancel)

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
        if (refusal := self._refusal(goal.request)) is not None:
            self._node.get_logger().warning(f"pick refused: {refusal.message}")
            goal.abort()
            return refusal
        points = [vector_from_msg(target.point) for target in goal.request.target_point]
        self._controller.start(now := self._node.now(), *points)
        self._goal, self._ended, self._feedback = goal, Future(), Pick.Feedback()
        self.publish(now)
        state = await self._ended
        if state.reason == "picked":
            goal.succeed()
        elif goal.is_cancel_requested:
            goal.canceled()
        else:
            goal.abort()
        return Pick.Result(
            reason=str(state.reason), attempts=state.attempts, holding=bool(state.holding)
        )

    def _on_cancel(self, goal: ServerGoalHandle) -> CancelResponse:
        if goal is self._goal:
            self._controller.cancel(self._node.now())
        return CancelResponse.ACCEPT

    def _refusal(self, request: Pick.Goal) -> Pick.Result | None:
        if self._goal is not None:
            return Pick.Result(reason="busy", message="a pick is running; wait for it or cancel it")
        if request.place_pose:
            message = "the controller cannot place objects; leave place_pose empty"
            return Pick.Result(reason="place_unsupported", message=message)
        base = self._node.profile.arm.base_frame
        low, high = self._node.profile.workspace.bounds
        for target in request.target_point:
            point = vector_from_msg(target.point)
            if target.header.frame_id != base or not np.all((low <= point) & (point <= high)):
                message = f"give target_point inside the workspace, with frame_id '{base}'"
                return Pick.Result(reason="bad_target", message=message)
        return None
