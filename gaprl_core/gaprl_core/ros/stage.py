"""The inputs that the perception, policy and controller nodes have in common."""

import time
from collections.abc import Callable

from sensor_msgs.msg import JointState
from std_msgs.msg import String

from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import JointSample, PickState
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import state_from_msg
from gaprl_core.ros.joints import JointAssembler
from gaprl_core.ros.process import WARNING_PERIOD, CellNode
from gaprl_msgs import msg


class StageNode(CellNode):
    """Waits for the robot's description, so that a subclass starts with its kinematics."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.kinematics = Kinematics(self._await_urdf(), self.profile.arm)

    def subscribe_joints(self, on_joints: Callable[[JointSample], None]) -> None:
        assembler = JointAssembler(self.profile)

        def receive(message: JointState) -> None:
            if (sample := assembler.add(message)) is not None:
                on_joints(sample)
            elif assembler.missing:
                self.warn(
                    f"{topics.JOINT_STATES} lacks {', '.join(assembler.missing)}; "
                    "check the drivers, and the profile's arm.joints and gripper.joint"
                )

        self.create_subscription(JointState, topics.JOINT_STATES, receive, topics.JOINTS)

    def subscribe_pick(self, on_pick: Callable[[PickState], None]) -> None:
        self.create_subscription(
            msg.PickState, topics.PICK_STATE, lambda m: on_pick(state_from_msg(m)), topics.NEWEST
        )

    def _await_urdf(self) -> str:
        received: list[String] = []
        self.create_subscription(
            String, topics.ROBOT_DESCRIPTION, lambda m: received.append(m), topics.LATCHED
        )
        overdue = time.monotonic() + WARNING_PERIOD
        while not received:
            self.spin_once()
            if time.monotonic() > overdue:
                self.warn(f"waiting for {topics.ROBOT_DESCRIPTION}; is the arm's driver running?")
        return str(received[0].data)
