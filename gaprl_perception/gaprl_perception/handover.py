"""Keeps grasps to the free end of whatever is held in the air.

Depth does not tell a hand from what it holds. So all but the last few centimetres, at the end
that no arm leads away from, is taken to be the hand.
"""

import numpy as np
from scipy.spatial import cKDTree

from gaprl_core.poses import Array
from gaprl_perception.foreground import Foreground
from gaprl_perception.sight import Sight

FREE = 0.05
"""m from the tip that are taken to be the object."""
FOOT = 0.04
"""m. A thing that is seen to reach this near the support stands on it."""
_OPEN_BENEATH = 0.08
"""The share of a held thing under which the camera must see the support."""
_CUT = 0.08
"""m: the widest gap between two pieces of one arm."""
_END, _BEYOND = 0.015, 0.03
"""m: the length of an end, and how far past it there must be nothing for it to be free."""
_ARM = 0.14, 1.8
"""The least length in m, and length over width, at which the points show where the arm leads."""
_RISE = 0.5
"""Of the way to the tip, for each m along the support. A tall thing is held below its top."""


def aloft(scene: Foreground, sight: Sight) -> Array:
    """A mask (N,) of the points whose cluster has only air under it."""
    heights = scene.heights(scene.points)
    high = np.bincount(scene.labels, heights < FOOT)[scene.labels] == 0
    feet = scene.points[high] - heights[high, None] * scene.plane[:3]
    counts = np.bincount(scene.labels)
    beneath = np.bincount(scene.labels[high], sight.shows(feet), len(counts))
    held: Array = (beneath > _OPEN_BENEATH * counts)[scene.labels]
    if held.any():
        # Holes cut pieces off an arm, and the air under a piece may be out of view.
        gaps = cKDTree(scene.points[held]).query(scene.points[high], distance_upper_bound=_CUT)[0]
        held |= np.isin(scene.labels, scene.labels[high][gaps < _CUT])
    return held


def towards_tip(points: Array, sight: Sight, bounds: Array) -> Array | None:
    """The unit vector (3,) from the arm to the free end of the held `points` (N, 3).

    The arm's end is the one that leaves the view or the workspace's `bounds` (2, 3). None unless
    just one does, and enough of the arm is in view.
    """
    axes = np.linalg.eigh(np.cov(points[:, :2].T))[1]
    width, length = np.ptp(points[:, :2] @ axes, axis=0)
    if length < max(_ARM[0], _ARM[1] * width):
        return None
    axis, free = np.append(axes[:, 1], 0), []
    for way in (axis, -axis):
        along = points @ way
        beyond = points[along > along.max() - _END] + _BEYOND * way
        inside = ((bounds[0] < beyond) & (beyond < bounds[1])).all(1)
        if (inside & sight.shows(beyond)).mean() > 0.6:
            free.append(way + np.array([0, 0, _RISE]))
    return free[0] / np.linalg.norm(free[0]) if len(free) == 1 else None
