"""Tells loose objects from fixtures, where no workspace does. The detector sees only 16 cm."""

import numpy as np
from scipy.spatial import cKDTree

from gaprl_core.camera import DepthFrame
from gaprl_core.poses import Array
from gaprl_perception.cloud import VOXEL, clusters
from gaprl_perception.support import candidate_planes

_WALLS = 6
"""The most that are looked for."""
_FLATNESS = 0.008
"""m."""
_LENGTH, _AREA = 0.28, 0.012
"""m and m^2. A flat patch that is this long and this large is a wall."""
_RIM = (0.035, 0.07)
"""m from a wall: a grasp nearer than the first is on it, and one beyond the second is not."""
_BORDER = (0.01, 0.08)
"""m from the edge of the view, likewise. What runs out of sight may be of any size."""
_DOUBT = 0.4
"""The share of its score that a grasp keeps when it seems to be on a fixture."""


def off_walls(positions: Array, points: Array) -> Array:
    """A factor (N,) for the scores of grasps at `positions` (N, 3), given the voxels `points`."""
    walls = [np.empty((0, 3))]
    for _ in range(_WALLS):
        planes, heights = candidate_planes(points, np.zeros(3))
        if not len(planes):
            break
        plane = planes[(np.abs(heights) < _FLATNESS).sum(0).argmax()]
        flat = np.abs(points @ plane[:3] + plane[3]) < _FLATNESS
        labels = clusters(points[flat])
        patch = points[flat][labels == np.bincount(labels).argmax()]
        if len(patch) * VOXEL**2 > _AREA and np.linalg.norm(np.ptp(patch, axis=0)) > _LENGTH:
            walls.append(patch)
        points = points[~flat]
    gaps = cKDTree(np.vstack(walls)).query(positions)[0]
    return np.interp(gaps, _RIM, (_DOUBT, 1))


def in_view(positions: Array, frame: DepthFrame) -> Array:
    """A factor (N,) for the scores of grasps at `positions` (N, 3) in the camera's frame."""
    pixels = frame.intrinsics.project(positions)
    margins = np.minimum(pixels, frame.depth.shape[::-1] - pixels) / frame.intrinsics[:2]
    return np.interp(margins.min(1) * positions[:, 2], _BORDER, (_DOUBT, 1))
