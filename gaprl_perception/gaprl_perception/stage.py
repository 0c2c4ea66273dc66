"""The perception stage: depth images in, one target's grasps and twist out."""

import itertools
import math

import numpy as np

from gaprl_core.camera import DepthFrame, Intrinsics
from gaprl_core.grasps import GraspSet
from gaprl_core.joints import JointHistory
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import Detection, JointSample, Phase, PickState
from gaprl_core.poses import Array, invert, make_pose
from gaprl_core.profile import Profile
from gaprl_perception.explorer import survey, target_mask
from gaprl_perception.follower import Follower
from gaprl_perception.foreground import Foreground, foreground
from gaprl_perception.hand_eye import HandEye
from gaprl_perception.log.detector import Detector
from gaprl_perception.registration import View

_COAST = 0.6
"""s for which an unseen target is predicted before it is given up."""
_ASKED = 0.08
"""m from the point that the application gave, within which its object must be."""


class PerceptionStage:
    def __init__(self, profile: Profile, kinematics: Kinematics) -> None:
        self._profile, self._kinematics = profile, kinematics
        self._hand_eye = HandEye(profile)
        self._detector = Detector(profile.perception.weights, profile.gripper)
        self._joints = JointHistory()
        self._pick = PickState(0.0, 0, Phase.IDLE)
        self._ids = itertools.count()
        self._stamp = -math.inf
        self._follower: Follower | None = None
        self._asked: Array | None = None

    def on_joints(self, sample: JointSample) -> None:
        self._joints.add(sample)

    def on_pick(self, state: PickState) -> None:
        if state.pick != self._pick.pick:
            self._follower, self._asked = None, state.target_point
        elif state.phase is Phase.IDLE:
            self._asked = None
        self._pick = state

    def process(self, frame: DepthFrame) -> Detection | None:
        """None if the joint states do not cover the image's stamp."""
        if (joints := self._joints.at(frame.stamp)) is None:
            return None
        gap = self._profile.gripper.gap_at(joints.gripper)
        return self._process(frame, self._kinematics.base_from_tool(joints.arm), gap)

    def warm_up(self) -> None:
        """Compile the kernels, by following a made-up block through images of both types."""
        above = self._profile.workspace.bounds.mean(0) + np.array([0, 0, 0.3])
        base_from_tool = make_pose(above, np.diag([1, -1, -1])) @ invert(
            self._profile.calibration.pose
        )
        depth = np.pad(np.full((20, 20), 300), 20)
        self._asked = above - (0, 0, 0.3)
        for step, kind in enumerate((np.uint16, np.uint16, np.float32, np.float32)):
            frame = DepthFrame(step / 30, depth.astype(kind), 0.001, Intrinsics(200, 200, 30, 30))
            self._process(frame, base_from_tool, self._profile.gripper.opening)
        self._follower, self._asked, self._stamp = None, None, -math.inf

    def _process(self, frame: DepthFrame, base_from_tool: Array, gap: float) -> Detection:
        seconds, self._stamp = frame.stamp - self._stamp, frame.stamp
        # Once the fingers are closing, what moves the object is no longer its support.
        gripping = self._pick.phase in (Phase.GRASP, Phase.RETRACT)
        if seconds < 0:
            self._follower = None
        if follower := self._follower:
            follower.coast(frame.stamp)
            if self._asked is not None:
                self._asked = follower.centres.mean(0)
            if follower.unseen > _COAST and not gripping:
                self._follower = None
        if seconds != 0 and not gripping:
            self._hand_eye.update(frame, gap)
            base_from_camera = base_from_tool @ self._hand_eye.tool_from_camera
            scene = foreground(frame, base_from_camera, base_from_tool, gap, self._profile)
            if len(scene.points):
                self._look(frame, invert(base_from_camera), scene)
        if self._follower is None:
            return Detection(frame.stamp, GraspSet.empty(), None)
        return self._follower.detection

    def _look(self, frame: DepthFrame, camera_from_base: Array, scene: Foreground) -> None:
        follower = self._follower
        mask = np.zeros(len(scene.points), bool)
        if follower:
            mask = target_mask(scene.points, scene.labels, follower.centres)
        # A target with no grasp is kept only until something else has one.
        if not (follower and len(follower.detection.grasps)):
            chosen = self._choose(scene)
            if chosen.any() and not mask[chosen].any():
                follower, mask = None, chosen
        if mask.any():
            view = View(frame, camera_from_base, scene.points[mask])
            self._follower = follower or Follower(self._detector, self._ids, view)
            self._follower.look(view, scene)

    def _choose(self, scene: Foreground) -> Array:
        """A mask of the object asked for, or else of the one with the best grasp."""
        if (point := self._asked) is None:
            centres = survey(scene.points)
            proposals = self._detector.propose(scene.points, centres, scene.eye, scene.plane)
            grasps, regions = proposals.best()
            if not (scores := self._detector.fit(grasps, scene.points, scene.plane).scores).any():
                return np.zeros(len(scene.points), bool)
            point = centres[regions[scores.argmax()]]
        gaps = np.linalg.norm(scene.points - point, axis=1)
        return np.asarray((scene.labels == scene.labels[gaps.argmin()]) & (gaps.min() < _ASKED))
