"""The parts of the target that were seen a moment ago, and that the fingers or an edge now hide."""

import numpy as np

from gaprl_core.poses import Array, transform
from gaprl_perception.cloud import first_in_voxels
from gaprl_perception.registration import View

_LIFETIME = 1.0
"""s. In this time, the error in the pose adds up to less than one voxel."""


class ShapeMemory:
    def __init__(self) -> None:
        self._points, self._stamps = np.empty((0, 3)), np.empty(0)

    def carry(self, motion: Array) -> None:
        self._points = transform(motion, self._points)

    def recall(self, view: View) -> Array:
        """Remember `view`. Returns the earlier points (N, 3) that it could not have shown."""
        stamp = view.frame.stamp
        hidden = (self._stamps > stamp - _LIFETIME) & ~view.could_see(self._points)
        points = np.vstack([view.points, self._points[hidden]])
        stamps = np.append(np.full(len(view.points), stamp), self._stamps[hidden])
        # Newer points come first, and each voxel keeps only its first.
        rows = first_in_voxels(points)
        self._points, self._stamps = points[rows], stamps[rows]
        return np.asarray(self._points[self._stamps < stamp])
