"""The speed benchmark's baseline: depth to grasps the plain way, at GAP-RL's sizes."""

import numpy as np
from scipy.spatial import cKDTree

from gaprl_core.camera import DepthFrame
from gaprl_core.grasps import GraspSet
from gaprl_core.poses import Array, transform
from gaprl_core.profile import Profile
from gaprl_perception.log.detector import Detector

_REGIONS, _POINTS = 64, 512
_ABOVE = 0.008
"""m from the support, below which points are cropped."""


class PlainRoute:
    """NumPy and SciPy on the whole image, then the same network. It checks and tracks nothing."""

    def __init__(self, profile: Profile) -> None:
        self._workspace = profile.workspace
        self._detector = Detector(profile.perception.weights, profile.gripper)

    def grasps(self, frame: DepthFrame, base_from_camera: Array) -> GraspSet:
        points = transform(base_from_camera, frame.points())
        low, high = self._workspace.bounds
        inside = points[((points > low + np.array([0, 0, _ABOVE])) & (points < high)).all(1)]
        if not len(inside):
            return GraspSet.empty()
        centres, gaps = [], np.full(len(inside), np.inf)
        for _ in range(_REGIONS):
            centres.append(inside[gaps.argmax()])
            gaps = np.minimum(gaps, ((inside - centres[-1]) ** 2).sum(1))
        regions = cKDTree(inside).query(centres, min(_POINTS, len(inside)))[1]
        plane = np.array([0, 0, 1, -self._workspace.support])
        nearest, eye = inside[np.unique(regions)], base_from_camera[:3, 3]
        return self._detector.propose(nearest, np.array(centres), eye, plane).best()[0]
