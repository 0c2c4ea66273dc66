"""Sends joint positions to one of ros2_control's controllers."""

from builtin_interfaces.msg import Duration
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from gaprl_core.poses import Array
from gaprl_core.ros.process import CellNode

ARM_MESSAGES = {"position": Float64MultiArray, "trajectory": JointTrajectory}


class ArmOutput:
    def __init__(self, node: CellNode) -> None:
        self._node, self._arm = node, node.profile.arm
        self._period = Duration(nanosec=round(1e9 / node.profile.control.rate))
        self._publisher = node.publisher(ARM_MESSAGES[self._arm.interface], self._arm.topic)
        self._last: list[float] | None = None

    def send(self, positions: Array | None) -> None:
        """Call every period, with None when there is nothing to send."""
        last, self._last = self._last, None if positions is None else positions.tolist()
        if self._last is None:
            return
        if self._arm.interface == "position":
            return self._publisher.publish(Float64MultiArray(data=self._last))
        # Without a point at time zero, each trajectory would start from the measured joints, and
        # a lagging arm would crawl. With no stamp and no velocities, none can be rejected.
        points = [
            JointTrajectoryPoint(positions=last or self._last),
            JointTrajectoryPoint(positions=self._last, time_from_start=self._period),
        ]
        self._publisher.publish(JointTrajectory(joint_names=list(self._arm.joints), points=points))

    @property
    def hindrance(self) -> str | None:
        if self._node.count_publishers(self._arm.topic) > 1:
            return rival_message(self._node)
        if not self._publisher.get_subscription_count():
            return (
                f"nothing listens to {self._arm.topic}; load its controller, or correct arm.topic"
            )
        return None


def rival_message(node: CellNode) -> str:
    topic = node.profile.arm.topic
    names = sorted({info.node_name for info in node.get_publishers_info_by_topic(topic)})
    return f"another node commands this arm ({topic} has {', '.join(names)}); stop it first"
