"""Depth from the camera's topics, whichever kind and quality of service they have."""

from collections.abc import Callable
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image, PointCloud2

from gaprl_core.camera import DepthFrame
from gaprl_core.errors import InputError
from gaprl_core.ros import topics
from gaprl_core.ros.depth import frame_from_msgs
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import CellNode


def reliability_of(node: CellNode, topic: str) -> ReliabilityPolicy:
    """The best that its publishers offer. Best effort loses large images, so it comes last."""
    offers = {info.qos_profile.reliability for info in node.get_publishers_info_by_topic(topic)}
    lossy = ReliabilityPolicy.BEST_EFFORT
    return lossy if lossy in offers else ReliabilityPolicy.RELIABLE


class CameraSource:
    def __init__(self, node: CellNode, on_frame: Callable[[DepthFrame], None]) -> None:
        self._node, self._on_frame, camera = node, on_frame, node.profile.camera
        self.topic = camera.cloud_topic or camera.depth_topic
        self._kind: type = Image
        self._convert: Callable[[Any, CameraInfo], DepthFrame] = frame_from_msgs
        if camera.cloud_topic:
            from gaprl_core.ros.cloud import frame_from_cloud

            self._kind, self._convert = PointCloud2, frame_from_cloud
        self.fault: str | None = None
        """Why the last message could not be used."""
        self._info = Inbox(node, CameraInfo, camera.info_topic, topics.SENSED)
        self.reliability: ReliabilityPolicy | None = None
        self._subscription: Any = None
        self._match()
        node.every(0.5, self._match)

    def _match(self) -> None:
        if (reliability := reliability_of(self._node, self.topic)) != self.reliability:
            if self._subscription is not None:
                self._node.destroy_subscription(self._subscription)
            self.reliability, qos = reliability, QoSProfile(depth=1, reliability=reliability)
            self._subscription = self._node.create_subscription(
                self._kind, self.topic, self._receive, qos
            )

    def _receive(self, message: Any) -> None:
        try:
            frame, self.fault = self._read(message), None
        except InputError as error:
            self.fault = str(error)
            return self._node.warn(self.fault)
        self._on_frame(frame)

    def _read(self, message: Any) -> DepthFrame:
        profile = self._node.profile
        if (info := self._info.newest) is None:
            raise InputError(f"waiting for {profile.camera.info_topic}; check camera.info_topic")
        if (placed := profile.calibration.frame) not in (None, message.header.frame_id):
            raise InputError(
                f"ignoring depth in '{message.header.frame_id}', as the calibration is of "
                f"'{placed}'; give camera.depth_topic in that frame, or calibrate this one"
            )
        return self._convert(message, info)
