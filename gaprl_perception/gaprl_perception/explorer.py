"""The Region Center Explorer: where on the target to look for grasps. All in the base frame."""

import numpy as np
from scipy.spatial import cKDTree

from gaprl_core.poses import Array
from gaprl_perception.cloud import farthest_points

TRACKED, COMPLEMENTARY = 48, 16
_BALL = 0.025
"""m round each previous centre."""
_FARTHEST = 0.1
"""m from the target. A complementary centre beyond this belongs to something else."""
_SPACING = 0.012
"""m. Centres closer than this give the same grasps, so a small object gets fewer."""


def regional_points(points: Array, labels: Array, previous: Array) -> Array:
    """A mask of the target's `points` (N, 3), given its `previous` centres carried forward to now.

    Those are the points round the centres, and all others that share a cluster label with them.
    """
    gaps = cKDTree(previous).query(points, distance_upper_bound=_BALL)[0]
    near = np.bincount(labels, np.isfinite(gaps))
    # The main cluster may have only begun to come into view. Others must lie mostly on the target.
    ours = near > 0.5 * np.bincount(labels)
    ours[near.argmax()] |= near.max() > 0
    return np.asarray(ours[labels])


def explore(points: Array, on_target: Array, seeds: Array) -> tuple[Array, Array]:
    """Region centres (K, 3), and a mask of those that are tracked rather than complementary.

    The first are the target's points nearest to `seeds` (S, 3), in order. With no point
    `on_target`, all centres are complementary.
    """
    if not on_target.any():
        centres = points[farthest_points(points, TRACKED + COMPLEMENTARY, spacing=_SPACING)]
        return centres, np.zeros(len(centres), bool)
    target, others = points[on_target], points[~on_target]
    tree = cKDTree(target)
    tracked = target[farthest_points(target, TRACKED, tree.query(seeds)[1], _SPACING)]
    others = others[np.isfinite(tree.query(others, distance_upper_bound=_FARTHEST)[0])]
    centres = np.vstack([tracked, others[farthest_points(others, COMPLEMENTARY, spacing=_SPACING)]])
    return centres, np.arange(len(centres)) < len(tracked)
