"""Where other objects stand round the chosen one."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.optimize import brentq
from scipy.spatial import ConvexHull

from gaprl_core.poses import Array, exp_rotation, make_pose, transform

MOST = 6
"""Other objects. More would not fit on a plate that turns beside the robot."""
_GAPS = (0.03, 0.1)
"""m."""
_TRIES = 30


def arrange(shapes: Sequence[Array], half_width: float, rng: Generator, yaw: float) -> list[Array]:
    """A move (4, 4) along the support for each of `shapes` (V, 3). The first goes to the origin.

    Each of the others ends 3 to 10 cm from the nearest before it, and if it can, within
    `half_width` of the y axis once the whole layout is turned by `yaw`, in rad.
    """
    moves = [make_pose(-_middle(shapes[0]))]
    placed = [transform(moves[0], shapes[0])]
    for shape in shapes[1:]:
        gap, shape = rng.uniform(*_GAPS), shape[ConvexHull(shape[:, :2]).vertices]
        for _ in range(_TRIES):
            turn, bearing = (exp_rotation((0, 0, a)) for a in rng.uniform(-np.pi, np.pi, 2))
            move = make_pose(rotation=turn) @ make_pose(-_middle(shape))
            move[:3, 3] += _slide(transform(move, shape), bearing[:, 0], placed, gap)
            if np.abs(transform(move, shape) @ exp_rotation((0, 0, yaw))[0]).max() < half_width:
                break
        moves.append(move)
        placed.append(transform(move, shape))
    return moves


def gap_between(a: Array, b: Array) -> float:
    """m between the convex footprints of points (V, 3), or 0 where they overlap."""
    a, b = (points[ConvexHull(points[:, :2]).vertices, :2] for points in (a, b))
    hull = ConvexHull((a[:, None] - b).reshape(-1, 2))
    if hull.equations[:, 2].max() < 0:
        return 0.0
    starts, ends = hull.points[hull.simplices.T]
    edges = ends - starts
    along = (-(starts * edges).sum(1) / (edges**2).sum(1)).clip(0, 1)
    return float(np.linalg.norm(starts + along[:, None] * edges, axis=1).min())


def _slide(shape: Array, direction: Array, placed: list[Array], gap: float) -> Array:
    def excess(distance: float) -> float:
        return min(gap_between(shape + distance * direction, other) for other in placed) - gap

    return np.asarray(brentq(excess, 0, 4, xtol=1e-4) * direction)


def _middle(shape: Array) -> Array:
    return np.append((shape.min(0) + shape.max(0))[:2] / 2, 0)
