"""The Region Center Explorer: where on the target to look for grasps. All in the base frame.

Its distance filter, which keeps the centres on the target, is in `lock`.
"""

import numpy as np

from gaprl_core.poses import Array
from gaprl_perception.cloud import farthest_points
from gaprl_perception.neighbours import nearest

TRACKED, COMPLEMENTARY = 48, 16
_BALL = 0.025
"""m round each previous centre."""
_ANYWHERE = 1e3
_SPACING = 0.012
"""m. Centres closer than this give the same grasps, so a small object gets fewer."""


def survey(points: Array) -> Array:
    """Centres (K, 3) spread over all `points` (N, 3), for when there are no previous ones."""
    return np.asarray(points[farthest_points(points, TRACKED + COMPLEMENTARY, spacing=_SPACING)])


def explore(points: Array, previous: Array, seeds: Array) -> tuple[Array, Array]:
    """Centres (K, 3) on the target's `points` (N, 3): tracked ones, and complementary ones.

    Tracked centres lie round the `previous` ones, and the first are those nearest to `seeds`
    (S, 3), in order. Complementary centres cover what has newly come into view.
    """
    near = nearest(previous, points, _BALL)[0] < np.inf
    near[first := nearest(points, seeds, _ANYWHERE)[1]] = True
    old, new = points[near], points[~near]
    tracked = old[farthest_points(old, TRACKED, np.cumsum(near)[first] - 1, _SPACING)]
    room = COMPLEMENTARY if len(tracked) else TRACKED + COMPLEMENTARY
    return tracked, new[farthest_points(new, room, spacing=_SPACING)]
