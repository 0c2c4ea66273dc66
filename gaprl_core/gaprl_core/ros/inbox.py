"""Subscriptions that are read when their messages are needed.

Waking rclpy's executor costs several times as much as taking a message, and drivers publish at
up to 1 kHz.
"""

from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile


class Unwatched(ReentrantCallbackGroup):
    """The executor leaves this group's members out of its waits, unless it is `opened`."""

    opened = False

    def can_execute(self, entity: object) -> bool:
        return self.opened


class Inbox:
    def __init__(self, node: Node, kind: type, topic: str, qos: QoSProfile, **options: Any) -> None:
        self.subscription = node.create_subscription(
            kind, topic, lambda _: None, qos, callback_group=Unwatched(), **options
        )
        self._newest: Any = None

    def take(self) -> list[Any]:
        """The messages that have come since the last call, oldest first."""
        return [message for message, _ in self.take_with_info()]

    def take_with_info(self) -> list[tuple[Any, dict[str, int]]]:
        """Each with what DDS knows of it, such as its `source_timestamp` in ns."""
        subscription, messages = self.subscription, []
        while taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
            messages.append(taken)
            self._newest = taken[0]
        return messages

    @property
    def newest(self) -> Any:
        """None until a message has come."""
        self.take()
        return self._newest
