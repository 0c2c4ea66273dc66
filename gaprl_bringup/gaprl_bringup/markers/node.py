"""The markers node. Drawing has a process of its own, so that it cannot delay control."""

import os
from typing import Any

from visualization_msgs.msg import MarkerArray

from gaprl_bringup.markers.drawing import Drawing
from gaprl_core.body import Body
from gaprl_core.messages import JointSample
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import (
    command_from_msg,
    detection_from_msg,
    state_from_msg,
    time_from_msg,
)
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import run_node
from gaprl_core.ros.stage import StageNode
from gaprl_msgs.msg import CartesianCommand, GraspArray, PickState

_RATE = 15.0
"""Hz."""
_STALE = 1.0
"""s after which a message is no longer drawn."""


class MarkersNode(StageNode):
    def __init__(self) -> None:
        super().__init__("gaprl_markers")
        self._body = Body(self.profile, self.kinematics)
        self._markers = self.publisher(MarkerArray, topics.MARKERS)
        self._grasps = Inbox(self, GraspArray, topics.GRASPS, topics.NEWEST)
        self._commands = Inbox(self, CartesianCommand, topics.COMMAND, topics.NEWEST)
        self._states = Inbox(self, PickState, topics.PICK_STATE, topics.NEWEST)
        self._sample: JointSample | None = None
        self.every(1 / _RATE, self._draw)

    def _draw(self) -> None:
        if not self._markers.get_subscription_count():
            return
        gripper, drawing = self.profile.gripper, Drawing(self.now(), self.profile.arm.base_frame)
        state = self._fresh(self._states)
        drawing.add_cell(self.profile, state and state_from_msg(state))
        self._sample = next(reversed(self.joints.take()), self._sample)
        if self._sample:
            drawing.add_robot(self._sample, self.kinematics, self._body, gripper)
        if grasps := self._fresh(self._grasps):
            drawing.add_detection(detection_from_msg(grasps), gripper)
        if (command := self._fresh(self._commands)) and (grasp := command_from_msg(command).grasp):
            drawing.add_choice(grasp, gripper)
        self._markers.publish(drawing.markers)
        self.health.counts["pictures"] += 1

    def _fresh(self, inbox: Inbox) -> Any:
        message = inbox.newest
        age = message and abs(self.now() - time_from_msg(message.header.stamp))
        return message if message and age < _STALE else None


def main() -> None:
    os.nice(10)
    run_node(MarkersNode)


if __name__ == "__main__":
    main()
