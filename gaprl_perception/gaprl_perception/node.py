"""The perception node: depth images in, grasps out."""

import math
from collections import deque
from time import perf_counter

import numpy as np
from geometry_msgs.msg import PointStamped
from sensor_msgs.msg import PointCloud2

from gaprl_core.camera import DepthFrame
from gaprl_core.messages import Look, Phase, PickState
from gaprl_core.poses import Array
from gaprl_core.ros import conversions, topics
from gaprl_core.ros.camera_source import CameraSource
from gaprl_core.ros.depth import points_to_msg
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import run_node
from gaprl_core.ros.stage import StageNode
from gaprl_msgs import msg
from gaprl_perception.log import DETECTOR
from gaprl_perception.stage import CLOUDS, PerceptionStage

_RETRY = 0.004
"""s between looks for the joint states of an image that has come before them."""
_QUEUE = 8
"""Images."""
_SKEWED = "depth images are stamped outside the joint states' history; synchronise the clocks"


class PerceptionNode(StageNode):
    def __init__(self) -> None:
        super().__init__("gaprl_perception")
        self._stage = PerceptionStage(self.profile, self.kinematics, self.profile.perception.device)
        self._stage.warm_up()
        self._joints_stamp, self._index, self._unplaced = -math.inf, 0, 0
        # Several, or joints that lag by over a frame would never catch up with the newest.
        self._waiting: deque[DepthFrame] = deque(maxlen=_QUEUE)

        self._grasps = self.publisher(msg.GraspArray, topics.GRASPS)
        self._looks = self.publisher(msg.Look, topics.LOOKS, topics.SERIES)
        self._clouds = {name: self.publisher(PointCloud2, f"gaprl/{name}") for name in CLOUDS}
        self._picks = Inbox(self, msg.PickState, topics.PICK_STATE, topics.NEWEST)
        self._clicks = Inbox(self, PointStamped, topics.CLICKS, topics.NEWEST)
        self._retry = self.every(_RETRY, self._process)
        CameraSource(self, self._on_frame)
        weights = DETECTOR.identity(self.profile.perception.weights)
        self.note(profile=self.profile.model_dump(), weights=weights, device=self._stage.device)
        self.health.values["device"] = self._stage.device

    def _on_frame(self, frame: DepthFrame) -> None:
        if len(self._waiting) == _QUEUE:
            self.warn(_SKEWED)
        if self._waiting and frame.stamp < self._waiting[-1].stamp:
            self._waiting.clear()  # Or one stamp far in the future would hold up all the rest.
        self._waiting.append(frame)
        self._process()

    def _process(self) -> None:
        """Answer the newest image whose joints have arrived, and drop those before it."""
        for sample in self.joints.take():
            self._stage.on_joints(sample)
            self._joints_stamp = sample.stamp
        frame = None
        while self._waiting and self._waiting[0].stamp <= self._joints_stamp:
            frame = self._waiting.popleft()
        (self._retry.reset if self._waiting else self._retry.cancel)()
        if frame is None:
            return
        state = self._picks.newest
        pick = conversions.state_from_msg(state) if state else PickState(0.0, 0, Phase.IDLE)
        if (look := self._stage.look_for(frame.stamp, pick, self._clicked())) is None:
            # The first few are from before the node began to hear the joint states.
            self._unplaced += 1
            return self.warn(_SKEWED) if self._unplaced > _QUEUE else None
        self._unplaced = 0
        self._answer(frame, look)

    def _answer(self, frame: DepthFrame, look: Look) -> None:
        base, began = self.profile.arm.base_frame, perf_counter()
        self._grasps.publish(conversions.detection_to_msg(self._stage.repeat(frame, look), base))
        seconds, self._index = perf_counter() - began, self._index + 1
        self.health.counts["images"] += 1
        if self._looks.get_subscription_count():
            self._looks.publish(conversions.look_to_msg(look, base, self._index, seconds))
        for name, publisher in self._clouds.items():
            if publisher.get_subscription_count():
                publisher.publish(points_to_msg(self._stage.clouds[name], frame.stamp, base))

    def _clicked(self) -> Array | None:
        base = self.profile.arm.base_frame
        for click in self._clicks.take():
            point = conversions.vector_from_msg(click.point)
            if click.header.frame_id == base and np.isfinite(point).all():
                return point
            self.warn(f"ignoring a click in '{click.header.frame_id}'; fix RViz's frame to {base}")
        return None


def main() -> None:
    run_node(PerceptionNode)


if __name__ == "__main__":
    main()
