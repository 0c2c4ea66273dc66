"""The camera node: a RealSense's depth, on the topics that realsense-ros would give it."""

import time
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from sensor_msgs.msg import CameraInfo, Image

from gaprl_core.camera import DEPTH_FRAME, DepthFrame
from gaprl_core.errors import InputError
from gaprl_core.ros.depth import frame_to_msgs
from gaprl_core.ros.process import CellNode, make_room_for_images, run_node
from gaprl_perception.camera import realsense

_RETRY = 1.0
"""s between tries to open the camera."""


class CameraNode(CellNode):
    parameters: Mapping[str, str] = {"recording": "An SDK recording to play instead of the camera"}

    def __init__(self) -> None:
        super().__init__("gaprl_camera")
        self._frame = self.profile.calibration.frame or DEPTH_FRAME
        if not self._frame.endswith("_depth_optical_frame"):
            raise InputError(
                f"calibration is of '{self._frame}', and this node's depth is not; calibrate the "
                "camera's link, or use realsense-ros's aligned depth"
            )
        self._recording = self.option("recording")
        camera = self.profile.camera
        self._info = self.publisher(CameraInfo, camera.info_topic)
        self._depth = self.publisher(Image, camera.depth_topic)

    def run(self) -> None:
        if self._recording is not None:
            with closing(realsense.play(Path(str(self._recording)).expanduser())) as frames:
                return self._play(frames)
        while True:
            frames = realsense.capture(self.profile.camera, self.warn, realsense.connected())
            try:
                with closing(frames):
                    for frame in frames:
                        self._publish(frame, time.time() - frame.stamp)
            except InputError as error:
                self.warn(str(error))
                self.pause(_RETRY)

    def _play(self, frames: Iterable[DepthFrame]) -> None:
        """At its own pace, from when something listens."""
        offset = None
        for frame in frames:
            while offset is None and not self._depth.get_subscription_count():
                self.spin_once()
            if offset is None:
                offset = time.monotonic() - frame.stamp
            self.pause(frame.stamp + offset - time.monotonic())
            self._publish(frame, time.monotonic() - frame.stamp - offset)
        self.pause(_RETRY)  # What has not been delivered ends with the process.

    def _publish(self, frame: DepthFrame, age: float) -> None:
        image, info = frame_to_msgs(replace(frame, stamp=max(self.now() - age, 0)), self._frame)
        self._info.publish(info)
        self._depth.publish(image)
        self.health.counts["images"] += 1
        self.spin_once(0)


def main() -> None:
    make_room_for_images()
    run_node(CameraNode)


if __name__ == "__main__":
    main()
