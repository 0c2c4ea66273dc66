"""ros2_control's controllers, which ignore what they cannot follow and have no timeout."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from gaprl_control.ros.arm import ARM_MESSAGES
from gaprl_core.poses import Array
from gaprl_core.ros import topics
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import CellNode


class ArmController:
    def __init__(self, node: CellNode) -> None:
        self._arm = arm = node.profile.arm
        self._inbox = Inbox(node, ARM_MESSAGES[arm.interface], arm.topic, topics.NEWEST)
        self.commands = 0
        """How many have been followed."""
        self.manager = None
        if arm.controller:
            from gaprl_sim.ros.manager import Manager

            self.manager = Manager(node)

    def take(self) -> Array | None:
        """The joint positions (J,) that were commanded since the last call, if any."""
        for message in self._inbox.take():
            positions = message.data if self._arm.interface == "position" else self._end(message)
            active = self.manager is None or self.manager.active == self._arm.controller
            if active and _is_whole(positions, len(self._arm.joints)):
                self.commands += 1
                return np.array(positions)
        return None

    def _end(self, trajectory: JointTrajectory) -> Sequence[float]:
        """Its last point, which is all that matters of one that lasts a single period."""
        names, points = trajectory.joint_names, trajectory.points
        times = [(point.time_from_start.sec, point.time_from_start.nanosec) for point in points]
        if sorted(names) != sorted(self._arm.joints) or not points or times != sorted(set(times)):
            return []
        by_name = dict(zip(names, points[-1].positions, strict=False))
        moving = any(points[-1].velocities)
        return [] if moving else [by_name.get(name, math.nan) for name in self._arm.joints]


class GripperController(Protocol):
    def take(self) -> float | None:
        """The joint position that was commanded since the last call, if any."""


def gripper_controller(node: CellNode) -> GripperController:
    if node.profile.gripper.interface == "position":
        return _GripperTopic(node)
    from gaprl_sim.ros.gripper_action import GripperAction

    return GripperAction(node)


class _GripperTopic:
    def __init__(self, node: CellNode) -> None:
        self._inbox = Inbox(node, Float64MultiArray, node.profile.gripper.topic, topics.NEWEST)

    def take(self) -> float | None:
        return next((m.data[0] for m in self._inbox.take() if _is_whole(m.data, 1)), None)


def _is_whole(positions: Sequence[float], joints: int) -> bool:
    return len(positions) == joints and all(map(math.isfinite, positions))
