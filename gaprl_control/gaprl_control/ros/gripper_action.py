"""The gripper, through either of control_msgs' actions.

Results are never asked for: a good grasp may abort, report a stall at once, or never end. Nor are
goals cancelled, which would loosen the grip.
"""

import math

from control_msgs.action import GripperCommand, ParallelGripperCommand
from rclpy.action import ActionClient
from rclpy.task import Future

from gaprl_core.ros.process import CellNode

ACTIONS = {"gripper_command": GripperCommand, "parallel_gripper_command": ParallelGripperCommand}
_SMALL, _LARGE = 0.0005, 0.01
"""m of gap. A smaller change is not sent, and a larger one is sent at once."""
_PAUSE = 0.1
"""s between other goals, as a serial gripper takes each in turn."""
_UNANSWERED = 0.5
"""s after which a goal that has not been accepted is sent again."""


class GripperAction:
    def __init__(self, node: CellNode) -> None:
        self._node, self._gripper = node, node.profile.gripper
        self._action = ACTIONS[self._gripper.interface]
        self._client = ActionClient(node, self._action, self._gripper.topic)
        self._wanted: float | None = None
        self._gap, self._sent, self._answer = math.inf, -math.inf, Future()

    @property
    def connected(self) -> bool:
        # The two actions share a name, and a server of the other one would never answer.
        return bool(self._client.server_is_ready())

    def send(self, position: float | None) -> None:
        if position is not None and self._wanted is None:
            self._gap = math.inf  # Another client may have moved the fingers since the last goal.
        self._wanted = position
        if position is None:
            return
        gap, now = self._gripper.gap_at(position), self._node.now()
        change, waited = abs(gap - self._gap), abs(now - self._sent)
        accepted = self._answer.done() and self._answer.result().accepted
        due = (change > _SMALL and waited >= _PAUSE) or (not accepted and waited >= _UNANSWERED)
        if due or change > _LARGE:
            self._gap, self._sent = gap, now
            self._answer = self._client.send_goal_async(self._goal(position))

    def _goal(self, position: float) -> object:
        goal, effort = self._action.Goal(), self._gripper.effort
        if self._action is GripperCommand:
            goal.command.position, goal.command.max_effort = position, effort
        else:
            goal.command.name = [self._gripper.joint]
            goal.command.position, goal.command.effort = [position], [effort]
        return goal
