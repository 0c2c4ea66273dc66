"""The perception node: depth images in, grasps out."""

import math
from collections import deque
from copy import copy

from rclpy.qos import QoSPolicyKind
from rclpy.qos_overriding_options import QoSOverridingOptions
from sensor_msgs.msg import CameraInfo, Image

from gaprl_core.camera import DepthFrame
from gaprl_core.errors import InputError
from gaprl_core.messages import JointSample
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import detection_to_msg
from gaprl_core.ros.depth import frame_from_msgs
from gaprl_core.ros.process import run_node
from gaprl_core.ros.stage import StageNode
from gaprl_msgs.msg import GraspArray
from gaprl_perception.stage import PerceptionStage

_SKEWED = "depth images are stamped outside the joint states' history; synchronise the clocks"


class PerceptionNode(StageNode):
    def __init__(self) -> None:
        super().__init__("gaprl_perception")
        self._stage = PerceptionStage(self.profile, self.kinematics)
        self._stage.warm_up()
        self._info: CameraInfo | None = None
        self._joints_stamp = -math.inf
        # Several, or joints that lag by over a frame would never catch up with the newest.
        self._waiting: deque[DepthFrame] = deque(maxlen=8)

        self._grasps = self.create_publisher(GraspArray, topics.GRASPS, topics.NEWEST)
        self.subscribe_joints(self._on_joints)
        self.subscribe_pick(self._stage.on_pick)
        overridable = QoSOverridingOptions([QoSPolicyKind.RELIABILITY])
        for kind, topic, callback in (
            (CameraInfo, self.profile.camera.info_topic, self._on_info),
            (Image, self.profile.camera.depth_topic, self._on_image),
        ):
            qos = copy(topics.NEWEST)  # An override is written into it.
            self.create_subscription(kind, topic, callback, qos, qos_overriding_options=overridable)

    def _on_joints(self, sample: JointSample) -> None:
        self._stage.on_joints(sample)
        self._joints_stamp = sample.stamp
        self._process()

    def _on_info(self, info: CameraInfo) -> None:
        self._info = info

    def _on_image(self, image: Image) -> None:
        if self._info is None:
            return self.warn(f"waiting for {self.profile.camera.info_topic}")
        if (placed := self.profile.calibration.frame) not in (None, image.header.frame_id):
            return self.warn(
                f"ignoring depth in '{image.header.frame_id}', as the calibration is of "
                f"'{placed}'; give camera.depth_topic in that frame, or calibrate this one"
            )
        if len(self._waiting) == self._waiting.maxlen:
            self.warn(_SKEWED)
        try:
            self._waiting.append(frame_from_msgs(image, self._info))
        except InputError as error:
            self.warn(str(error))
        self._process()

    def _process(self) -> None:
        """Answer the newest image whose joints have arrived, and drop those before it."""
        frame = None
        while self._waiting and self._waiting[0].stamp <= self._joints_stamp:
            frame = self._waiting.popleft()
        if frame is None:
            return
        if (detection := self._stage.process(frame)) is None:
            return self.warn(_SKEWED)
        self._grasps.publish(detection_to_msg(detection, self.profile.arm.base_frame))


def main() -> None:
    run_node(PerceptionNode)


if __name__ == "__main__":
    main()
