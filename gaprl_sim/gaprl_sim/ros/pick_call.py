"""The application's side of the `Pick` action."""

from typing import Any

from rclpy.action import ActionClient
from rclpy.task import Future

from gaprl_msgs.action import Pick


class PickCall:
    """A goal that has been sent. Its fields fill in as the node runs its callbacks."""

    def __init__(self, client: ActionClient, goal: Pick.Goal) -> None:
        self.feedback: list[Pick.Feedback] = []
        self._sent = client.send_goal_async(goal, lambda m: self.feedback.append(m.feedback))
        self._sent.add_done_callback(self._ask_for_result)
        self._ended: Future | None = None

    @property
    def begun(self) -> bool:
        """Whether the controller has started the pick or refused it."""
        return self._ended is not None and bool(self.feedback or self._ended.done())

    @property
    def response(self) -> Any:
        """None until the pick ends; then its `status` and `result`."""
        return self._ended and self._ended.result()

    def cancel(self) -> Future:
        return self._sent.result().cancel_goal_async()

    def _ask_for_result(self, sent: Future) -> None:
        self._ended = sent.result().get_result_async()
