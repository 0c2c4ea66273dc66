"""What the arm's driver says about the robot, as Universal Robots' driver says it."""

import math

from geometry_msgs.msg import WrenchStamped
from std_msgs.msg import Bool, Float64

from gaprl_control.reasons import Reason
from gaprl_core.ros import topics
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import CellNode

_MOVING_MODES = (1, 2)
"""The safety modes NORMAL and REDUCED."""


class RobotStatus:
    """Each topic that the profile sets to null is left out."""

    def __init__(self, node: CellNode) -> None:
        arm = node.profile.arm
        wanted = {
            "wrench": (WrenchStamped, arm.wrench_topic, topics.SENSED),
            "scaling": (Float64, arm.scaling_topic, topics.SENSED),
            "program": (Bool, arm.program_topic, topics.LATCHED),
        }
        if arm.safety_topic:
            from ur_dashboard_msgs.msg import SafetyMode

            wanted["safety"] = (SafetyMode, arm.safety_topic, topics.LATCHED)
        self._inboxes = {
            name: Inbox(node, kind, topic, qos)
            for name, (kind, topic, qos) in wanted.items()
            if topic
        }

    def newest(self, name: str) -> WrenchStamped | Float64 | Bool | None:
        return self._inboxes[name].newest if name in self._inboxes else None

    def wrenches(self) -> list[WrenchStamped]:
        return self._inboxes["wrench"].take() if "wrench" in self._inboxes else []

    def read(self) -> tuple[Reason | None, float]:
        """Why the robot stands still, if it does, and the share of its speed that is allowed."""
        safety, program, scaling = map(self.newest, ("safety", "program", "scaling"))
        share = 1.0 if scaling is None else scaling.data / 100
        if safety is not None and safety.mode not in _MOVING_MODES:
            return Reason.PROTECTIVE_STOP, 0.0
        # A paused program still counts as running, at a scaling of zero.
        if (program is not None and not program.data) or not 0 < share < math.inf:
            return Reason.PROGRAM_STOPPED, 0.0
        return None, share

    @property
    def hindrance(self) -> str | None:
        for name, inbox in self._inboxes.items():
            if name != "wrench" and inbox.newest is None:
                return (
                    f"nothing has come on {inbox.subscription.topic_name}; correct "
                    f"arm.{name}_topic, or set it to null for a driver that has none"
                )
        return None
