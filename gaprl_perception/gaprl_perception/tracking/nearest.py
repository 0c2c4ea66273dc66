"""The baseline: each grasp becomes whichever detection is nearest to it."""

import numpy as np

from gaprl_core.grasps import grasp_distances
from gaprl_core.poses import Array
from gaprl_core.prediction import Target
from gaprl_core.profile.gripper import Gripper
from gaprl_perception.log.detector import Detector
from gaprl_perception.tracking.snapshot import Snapshot, candidates


class NearestTracker:
    def __init__(self, poses: Array, snapshot: Snapshot) -> None:
        self.targets: list[Target] = []
        self._poses, self._detector = poses, Detector(None, Gripper())

    def update(self, snapshot: Snapshot) -> Array:
        if len(grasps := candidates(self._detector, snapshot)):
            distances, angles = grasp_distances(self._poses, grasps)
            # The target-referenced tracker's authors weigh the two like this.
            self._poses = grasps[(distances / 0.1 + 0.4 * angles / np.pi).argmin(1)]
        return self._poses
