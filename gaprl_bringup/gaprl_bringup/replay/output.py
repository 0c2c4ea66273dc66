"""A replay's results, as a bag for RViz or Foxglove."""

from gaprl_bringup.bags.writer import BagWriter
from gaprl_bringup.markers.drawing import Drawing
from gaprl_bringup.replay.perceiver import Perceiver
from gaprl_bringup.replay.recording import Recording, Shot
from gaprl_core.body import Body
from gaprl_core.messages import Detection
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import detection_to_msg
from gaprl_core.ros.depth import points_to_msg


class Output:
    """It holds no joint states and no commands, so no robot can act on it."""

    def __init__(self, bag: BagWriter, recording: Recording, perceiver: Perceiver) -> None:
        self._bag, self._recording, self._perceiver = bag, recording, perceiver
        profile, kinematics = recording.profile, recording.kinematics
        self._body = Body(profile, kinematics) if profile and kinematics else None

    def add(self, shot: Shot, detection: Detection) -> None:
        recording, gripper, stamp = self._recording, self._perceiver.gripper, detection.stamp
        drawing = Drawing(stamp, recording.frame)
        drawing.add_detection(detection, gripper)
        if recording.profile and recording.kinematics and self._body and shot.joints:
            drawing.add_cell(recording.profile, shot.pick)
            drawing.add_robot(shot.joints, recording.kinematics, self._body, gripper)
        self._bag.write(f"/{topics.GRASPS}", stamp, detection_to_msg(detection, recording.frame))
        self._bag.write(f"/{topics.MARKERS}", stamp, drawing.markers)
        for name, points in self._perceiver.stage.clouds.items():
            self._bag.write(f"/gaprl/{name}", stamp, points_to_msg(points, stamp, recording.frame))
