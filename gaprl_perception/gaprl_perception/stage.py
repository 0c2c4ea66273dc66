"""The perception stage: depth images in, one target's grasps and twist out."""

import math

import numpy as np

from gaprl_core.camera import DepthFrame, Intrinsics
from gaprl_core.grasps import GraspSet
from gaprl_core.joints import JointHistory
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import Detection, JointSample, Phase, PickState
from gaprl_core.poses import Array, frame_along, invert, transform
from gaprl_core.profile import Profile
from gaprl_perception.collision import fit_grasps
from gaprl_perception.explorer import explore, regional_points
from gaprl_perception.foreground import Foreground, foreground
from gaprl_perception.log.detector import Detector, Proposals
from gaprl_perception.motion import MotionFilter
from gaprl_perception.registration import View
from gaprl_perception.tracks import LEAST_SCORE, Tracks

_COAST = 0.6
"""s for which an unseen target is predicted before it is given up."""
_CANDIDATES = 40
_ASKED = 0.08
"""m from the point that the application gave, within which its object must be."""


class PerceptionStage:
    def __init__(self, profile: Profile, kinematics: Kinematics) -> None:
        self._profile, self._kinematics = profile, kinematics
        self._detector = Detector(profile.perception.weights, profile.gripper)
        self._joints = JointHistory()
        self._pick = PickState(0.0, 0, Phase.IDLE)
        self._stamp = -math.inf
        self._targets = 0
        self._motion: MotionFilter | None = None
        self._tracks = Tracks()
        self._centres = np.empty((0, 3))
        self._asked: Array | None = None

    def on_joints(self, sample: JointSample) -> None:
        self._joints.add(sample)

    def on_pick(self, state: PickState) -> None:
        if state.pick != self._pick.pick:
            self._drop_target()
            self._asked = state.target_point
        self._pick = state

    def process(self, frame: DepthFrame) -> Detection | None:
        """None if the joint states do not cover the image's stamp."""
        if (joints := self._joints.at(frame.stamp)) is None:
            return None
        gap = self._profile.gripper.gap_at(joints.gripper)
        return self._process(frame, self._kinematics.base_from_tool(joints.arm), gap)

    def warm_up(self) -> None:
        """Compile the kernels, by following a made-up block for a few images."""
        base_from_tool = np.diag([1.0, -1.0, -1.0, 1.0])
        base_from_tool[:3, 3] = self._profile.workspace.bounds.mean(0) + (0, 0, 0.3)
        base_from_tool = base_from_tool @ invert(self._profile.calibration.pose)
        depth = np.zeros((60, 60))
        depth[20:40, 20:40] = 300
        for stamp, kind in enumerate((np.uint16, np.uint16, np.float32, np.float32)):
            frame = DepthFrame(stamp / 30, depth.astype(kind), 0.001, Intrinsics(200, 200, 30, 30))
            self._process(frame, base_from_tool, self._profile.gripper.opening)
        self._drop_target()
        self._stamp = -math.inf

    def _process(self, frame: DepthFrame, base_from_tool: Array, gap: float) -> Detection:
        seconds = frame.stamp - self._stamp
        # Once the fingers are closing, what moves the object is no longer its support.
        gripping = self._pick.phase in (Phase.GRASP, Phase.RETRACT)
        if seconds < 0:
            self._drop_target()
        elif self._motion:
            motion = self._motion.predict(self._stamp).motion(seconds)
            self._tracks.carry(motion)
            self._centres = transform(motion, self._centres)
            if self._asked is not None:
                self._asked = self._motion.predict(frame.stamp).position
            if frame.stamp - self._motion.seen > _COAST and not gripping:
                self._drop_target()
        self._stamp = frame.stamp
        if seconds != 0 and not gripping:
            scene = foreground(frame, base_from_tool, gap, self._profile)
            if len(scene.points):
                self._look(frame, base_from_tool @ self._profile.calibration.pose, scene)
        if self._motion is None:
            return Detection(frame.stamp, GraspSet.empty(), None)
        return Detection(frame.stamp, self._tracks.grasps, self._motion.predict(frame.stamp))

    def _look(self, frame: DepthFrame, base_from_camera: Array, scene: Foreground) -> None:
        eye = base_from_camera[:3, 3]
        if self._motion and len(self._tracks.grasps):
            on_target = regional_points(scene.points, scene.labels, self._centres)
        else:
            on_target = self._choose(scene, eye)
        if not on_target.any():
            return
        view = View(frame, invert(base_from_camera), scene.points[on_target])
        seconds = frame.stamp - self._motion.seen if self._motion else 0.0
        if self._motion:
            self._motion.update(view)
        else:
            self._targets += 1
            self._motion = MotionFilter(self._targets, view)

        # Complementary centres find the target; grasps on anything else are not offered.
        centres, tracked = explore(scene.points, on_target, self._tracks.seeds)
        self._centres = centres[tracked]
        proposals = self._propose(scene, self._centres, eye)
        rows = np.arange(len(self._tracks.grasps))
        again = proposals.nearest(rows, self._tracks.grasps.poses)
        fresh, regions = proposals.best(_CANDIDATES, LEAST_SCORE)
        self._tracks.confirm(self._fit(again, scene), self._centres[rows], seconds)
        self._tracks.admit(self._fit(fresh, scene), self._centres[regions])

    def _choose(self, scene: Foreground, eye: Array) -> Array:
        """A mask of the object asked for, or else of the one with the best grasp."""
        point = self._asked
        if point is None:
            centres, _ = explore(scene.points, np.zeros(len(scene.points), bool), np.empty((0, 3)))
            grasps, regions = self._propose(scene, centres, eye).best(_CANDIDATES, LEAST_SCORE)
            if not (scores := self._fit(grasps, scene).scores).any():
                return np.zeros(len(scene.points), bool)
            point = centres[regions[scores.argmax()]]
        gaps = np.linalg.norm(scene.points - point, axis=1)
        chosen = (scene.labels == scene.labels[gaps.argmin()]) & (gaps.min() < _ASKED)
        if (
            self._motion
            and not regional_points(scene.points, scene.labels, self._centres)[chosen].any()
        ):
            self._drop_target()
        return np.asarray(chosen)

    def _propose(self, scene: Foreground, centres: Array, eye: Array) -> Proposals:
        axes = frame_along(-scene.plane[:3])
        return self._detector.propose(scene.points, centres, axes, eye, scene.plane)

    def _fit(self, grasps: GraspSet, scene: Foreground) -> GraspSet:
        return fit_grasps(grasps, scene.points, scene.plane, self._profile.gripper)

    def _drop_target(self) -> None:
        self._motion = None
        self._tracks.clear()
