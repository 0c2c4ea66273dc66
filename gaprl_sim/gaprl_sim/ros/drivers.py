"""The topics of the arm's, gripper's and camera's drivers."""

import math

import numpy as np
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Float64MultiArray, String

from gaprl_core.camera import DEPTH_FRAME, DepthFrame
from gaprl_core.errors import GaprlError
from gaprl_core.messages import JointSample, Setpoint
from gaprl_core.ros import topics
from gaprl_core.ros.depth import frame_to_msgs
from gaprl_core.ros.joints import joints_to_msg
from gaprl_core.ros.process import CellNode

_JOINT_QUEUE = 100


class Drivers:
    def __init__(self, node: CellNode, urdf: str) -> None:
        self._node = node
        self._profile = profile = node.profile
        self._commands: dict[str, list[float]] = {}
        self._joints = node.create_publisher(JointState, topics.JOINT_STATES, _JOINT_QUEUE)
        self._depth = node.create_publisher(Image, profile.camera.depth_topic, topics.NEWEST)
        self._info = node.create_publisher(CameraInfo, profile.camera.info_topic, topics.NEWEST)
        description = node.create_publisher(String, topics.ROBOT_DESCRIPTION, topics.LATCHED)
        description.publish(String(data=urdf))
        self._serve(node, profile.arm.topic, len(profile.arm.joints))
        self._serve(node, profile.gripper.topic, 1)

    def publish(self, joints: JointSample, frame: DepthFrame | None) -> None:
        # Simulated joint states must never steer a real arm.
        if self._node.count_publishers(topics.JOINT_STATES) > 1:
            raise GaprlError(
                f"a robot or another simulator publishes {topics.JOINT_STATES} in this DDS domain; "
                "give the simulator a domain of its own"
            )
        self._joints.publish(joints_to_msg(joints, self._profile))
        if frame is not None:
            image, info = frame_to_msgs(frame, DEPTH_FRAME)
            self._info.publish(info)
            self._depth.publish(image)

    def take_setpoint(self) -> Setpoint | None:
        """The positions commanded since the last call, once both arm and gripper have one."""
        if len(self._commands) < 2:
            return None
        arm = np.array(self._commands.pop(self._profile.arm.topic))
        return Setpoint(arm, *self._commands.pop(self._profile.gripper.topic))

    def _serve(self, node: CellNode, topic: str, joints: int) -> None:
        def receive(message: Float64MultiArray) -> None:
            # A forward position controller acts on no other message either.
            if len(message.data) == joints and all(map(math.isfinite, message.data)):
                self._commands[topic] = list(message.data)

        node.create_subscription(Float64MultiArray, topic, receive, topics.NEWEST)
