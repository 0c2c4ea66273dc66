"""Carries the gripper's position to its driver. What the fingers then do is read from its joint."""

from typing import Protocol

from std_msgs.msg import Float64MultiArray

from gaprl_core.ros.process import CellNode


class GripperOutput(Protocol):
    def send(self, position: float | None) -> None:
        """Call every period, with None when there is nothing new to ask."""

    @property
    def connected(self) -> bool: ...


def gripper_output(node: CellNode) -> GripperOutput:
    if node.profile.gripper.interface == "position":
        return _Topic(node)
    from gaprl_control.ros.gripper_action import GripperAction

    return GripperAction(node)


def missing_gripper(node: CellNode) -> str:
    gripper = node.profile.gripper
    return (
        f"no gripper answers at {gripper.topic} as {gripper.interface}; check that its controller "
        "is active, and gripper.topic and gripper.interface"
    )


class _Topic:
    def __init__(self, node: CellNode) -> None:
        self._publisher = node.publisher(Float64MultiArray, node.profile.gripper.topic)

    def send(self, position: float | None) -> None:
        if position is not None:
            self._publisher.publish(Float64MultiArray(data=[position]))

    @property
    def connected(self) -> bool:
        return bool(self._publisher.get_subscription_count())
