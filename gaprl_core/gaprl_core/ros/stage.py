"""The inputs that the nodes of a cell have in common."""

import math
import time

from sensor_msgs.msg import JointState
from std_msgs.msg import String

from gaprl_core.errors import GaprlError
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import JointSample
from gaprl_core.profile import Profile
from gaprl_core.ros import topics
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.joints import JointAssembler
from gaprl_core.ros.process import WARNING_PERIOD, CellNode

_TF_PATIENCE = 30.0
"""s for which a camera's driver may be starting."""


class StageNode(CellNode):
    """Waits for the robot's description, so that a subclass starts with its kinematics."""

    def __init__(
        self, name: str, profile: Profile | None = None, patience: float = math.inf
    ) -> None:
        """After `patience` s without the description, it raises `GaprlError`."""
        super().__init__(name, profile)
        self.urdf = await_urdf(self, patience)
        self.kinematics = Kinematics(self.urdf, self.profile.arm)
        complete_calibration(self, min(patience, _TF_PATIENCE))
        self.joints = JointInbox(self)


def await_urdf(node: CellNode, patience: float = math.inf) -> str:
    topic = node.profile.arm.description_topic
    description = Inbox(node, String, topic, topics.LATCHED)
    while not node.wait_for(lambda: description.newest, min(patience, WARNING_PERIOD)):
        if (patience := patience - WARNING_PERIOD) <= 0:
            raise GaprlError(
                f"nothing has come on {topic}; start the arm's driver, and check ROS_DOMAIN_ID"
            )
        node.warn(f"waiting for {topic}; is the arm's driver running?")
    return str(description.newest.data)


def complete_calibration(node: CellNode, patience: float) -> None:
    if node.profile.calibration.tf:
        from gaprl_core.ros.tf_calibration import calibrated

        node.profile = calibrated(node, patience)


class JointInbox:
    """The joint states of the arm and the gripper, on one topic or on two."""

    def __init__(self, node: CellNode) -> None:
        self._node, profile = node, node.profile
        self._topics = list(dict.fromkeys([profile.gripper.states_topic, profile.arm.states_topic]))
        self._inboxes = [Inbox(node, JointState, name, topics.JOINTS) for name in self._topics]
        self._assembler = JointAssembler(profile)
        self._whole: float | None = None

    @property
    def lack(self) -> str | None:
        """Which joints have no recent reading, and the remedy."""
        if not self._assembler.missing:
            return None
        return (
            f"{' or '.join(self._topics)} lacks {', '.join(self._assembler.missing)}; "
            "check the drivers, and the profile's arm.joints and gripper.joint"
        )

    def take(self) -> list[JointSample]:
        """The samples that have come since the last call."""
        messages = [message for inbox in self._inboxes for message in inbox.take()]
        samples = [sample for sample in map(self._assembler.add, messages) if sample is not None]
        self._node.health.counts["joint states"] += len(samples)
        if samples or self._whole is None:
            self._whole = time.monotonic()
        elif time.monotonic() > self._whole + 1 and (lack := self.lack):
            self._node.warn(lack)
        return samples
