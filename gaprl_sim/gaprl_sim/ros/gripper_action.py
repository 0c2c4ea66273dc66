"""ros2_control's two gripper actions, in front of a driver that always reports zero velocity."""

from typing import Any, Literal

from rclpy.action import ActionServer, GoalResponse
from rclpy.action.server import ServerGoalHandle

from gaprl_control.ros.gripper_action import ACTIONS
from gaprl_core.ros.process import CellNode


class GripperAction:
    """Every goal is found to stall at once, whether or not the fingers meet anything."""

    def __init__(self, node: CellNode) -> None:
        gripper = node.profile.gripper
        self._action = ACTIONS[gripper.interface]
        self._position: float | None = None
        self.on_stall: Literal["succeed", "abort", "hang"] = "succeed"
        """As with `allow_stalling`, without it, and with fingers whose jitter hides the stall."""
        self.goals: list[Any] = []
        """The last few."""
        self.server = ActionServer(
            node,
            self._action,
            gripper.topic,
            self._end,
            goal_callback=self._check,
            handle_accepted_callback=self._begin,
            result_timeout=10,
        )

    def take(self) -> float | None:
        position, self._position = self._position, None
        return position

    def _check(self, request: Any) -> GoalResponse:
        position = request.command.position
        single = isinstance(position, float) or len(position) == 1
        return GoalResponse.ACCEPT if single else GoalResponse.REJECT

    def _begin(self, goal: ServerGoalHandle) -> None:
        position = goal.request.command.position
        self._position = position if isinstance(position, float) else position[0]
        self.goals = [*self.goals[-99:], goal.request]
        if self.on_stall != "hang":
            goal.execute()

    def _end(self, goal: ServerGoalHandle) -> Any:
        goal.succeed() if self.on_stall == "succeed" else goal.abort()
        return self._action.Result(stalled=True, reached_goal=False)
