"""Tells loose objects from fixtures, where no workspace does. The detector sees only 16 cm."""

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.spatial import cKDTree

from gaprl_core.camera import DepthFrame
from gaprl_core.poses import Array
from gaprl_perception.cloud import VOXEL, clusters, voxelise
from gaprl_perception.support import candidate_planes

_WALLS = 6
"""The most that are looked for."""
_STEEP = np.cos(np.radians(40))
_FLATNESS = 0.008
"""m."""
_LENGTH, _AREA = 0.32, 0.012
"""m and m^2. A flat patch that is this long and this large is a wall."""
_RIM = (0.035, 0.07)
"""m from a wall: a grasp nearer than the first is on it, and one beyond the second is not."""
_RAIL = (0.35, 0.1)
"""m: the least length and the greatest mean width of a rail, or of a wall seen edge on."""
_BORDER = (0.01, 0.08)
"""m from the edge of the view, likewise. What runs out of sight may be of any size."""
_SURROUNDINGS = 0.06
"""m round a grasp."""
_SEEN = (0.5, 0.72)
"""Shares of its surroundings that have readings, likewise. Walls show as scraps among holes."""
_DOUBT = 0.4
"""The share of its score that a grasp keeps when it seems to be on a fixture."""


def off_walls(positions: Array, points: Array, axes: Array) -> Array:
    """A factor (N,) for the scores of grasps at `positions` (N, 3), given the voxels `points`.

    The third column of `axes` (3, 3) points down.
    """
    walls = [np.empty((0, 3))]
    for _ in range(_WALLS):
        planes, heights = candidate_planes(points, np.zeros(3))
        steep = np.abs(planes[:, :3] @ axes[:, 2]) < _STEEP
        if not steep.any():
            break
        plane = planes[((np.abs(heights) < _FLATNESS).sum(0) * steep).argmax()]
        flat = np.abs(points @ plane[:3] + plane[3]) < _FLATNESS
        labels = clusters(points[flat])
        patch = points[flat][labels == np.bincount(labels).argmax()]
        if len(patch) * VOXEL**2 > _AREA and _length(patch) > _LENGTH:
            walls.append(patch)
        points = points[~flat]
    gaps = cKDTree(np.vstack(walls)).query(positions)[0]
    return np.interp(gaps, _RIM, (_DOUBT, 1))


def off_rails(positions: Array, points: Array, axes: Array) -> Array:
    """The same for what is longer than an object and thinner than a heap, seen from above."""
    labels, plan = clusters(points), points @ axes * (1, 1, 0)
    owners = labels[cKDTree(points).query(positions)[1]]
    factors = np.ones(len(positions))
    for label in np.unique(owners):
        footprint, _ = voxelise(plan[labels == label], 2 * VOXEL)
        length = _length(footprint)
        if length > _RAIL[0] and len(footprint) * (2 * VOXEL) ** 2 / length < _RAIL[1]:
            factors[owners == label] = _DOUBT
    return factors


def in_view(positions: Array, frame: DepthFrame) -> Array:
    """A factor (N,) for the scores of grasps at `positions` (N, 3) in the camera's frame."""
    pixels = frame.intrinsics.project(positions)
    margins = np.minimum(pixels, frame.depth.shape[::-1] - pixels) / frame.intrinsics[:2]
    return np.interp(margins.min(1) * positions[:, 2], _BORDER, (_DOUBT, 1))


def among_readings(positions: Array, frame: DepthFrame) -> Array:
    """The same for scraps of surface with holes all round them."""
    pixels, seen = frame.intrinsics.project(positions), maximum_filter(frame.depth > 0, 3)
    shares = np.zeros(len(positions))
    for row, (pixel, depth) in enumerate(zip(pixels, positions[:, 2], strict=True)):
        reach = _SURROUNDINGS * frame.intrinsics.fx / depth
        (left, top), (right, bottom) = np.maximum([pixel - reach, pixel + reach], 0).astype(int)
        window = seen[top:bottom, left:right]
        shares[row] = window.sum() / max(window.size, 1)
    return np.interp(shares, _SEEN, (_DOUBT, 1))


def _length(points: Array) -> float:
    """In m, along their main axis."""
    offsets = points - points.mean(0)
    return float(np.ptp(offsets @ np.linalg.eigh(offsets.T @ offsets)[1][:, -1]))
