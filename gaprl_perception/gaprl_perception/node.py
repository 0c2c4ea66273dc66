"""The perception node: depth images in, grasps out."""

import math
from collections import deque

from gaprl_core.camera import DepthFrame
from gaprl_core.ros import topics
from gaprl_core.ros.camera_source import CameraSource
from gaprl_core.ros.conversions import detection_to_msg, state_from_msg
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import run_node
from gaprl_core.ros.stage import StageNode
from gaprl_msgs.msg import GraspArray, PickState
from gaprl_perception.stage import PerceptionStage

_RETRY = 0.004
"""s between looks for the joint states of an image that has come before them."""
_SKEWED = "depth images are stamped outside the joint states' history; synchronise the clocks"


class PerceptionNode(StageNode):
    def __init__(self) -> None:
        super().__init__("gaprl_perception")
        self._stage = PerceptionStage(self.profile, self.kinematics)
        self._stage.warm_up()
        self._joints_stamp = -math.inf
        # Several, or joints that lag by over a frame would never catch up with the newest.
        self._waiting: deque[DepthFrame] = deque(maxlen=8)

        self._grasps = self.publisher(GraspArray, topics.GRASPS)
        self._picks = Inbox(self, PickState, topics.PICK_STATE, topics.NEWEST)
        self._retry = self.every(_RETRY, self._process)
        CameraSource(self, self._on_frame)

    def _on_frame(self, frame: DepthFrame) -> None:
        if len(self._waiting) == self._waiting.maxlen:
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
        for state in self._picks.take():
            self._stage.on_pick(state_from_msg(state))
        frame = None
        while self._waiting and self._waiting[0].stamp <= self._joints_stamp:
            frame = self._waiting.popleft()
        (self._retry.reset if self._waiting else self._retry.cancel)()
        if frame is None:
            return
        if (detection := self._stage.process(frame)) is None:
            return self.warn(_SKEWED)
        self._grasps.publish(detection_to_msg(detection, self.profile.arm.base_frame))
        self.health.counts["images"] += 1


def main() -> None:
    run_node(PerceptionNode)


if __name__ == "__main__":
    main()
