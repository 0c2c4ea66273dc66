"""Multiple Grasp Tracking Accuracy: CLEAR-MOT's MOTA, with the distance between grasps."""

from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from gaprl_core.grasps import grasp_distances
from gaprl_core.poses import Array, exp_rotation, make_pose


class Gate(NamedTuple):
    """How far apart, in m and rad, two grasps may be and still match."""

    distance: float
    angle: float

    def costs(self, truths: Array, poses: Array) -> Array:
        """(N, M), from 0 to 2 for pairs that may match, and infinite for the rest."""
        distances, angles = grasp_distances(truths, poses)
        allowed = (distances <= self.distance) & (angles <= self.angle)
        return np.where(allowed, distances / self.distance + angles / self.angle, np.inf)


GATES = {"mgta": Gate(0.1, np.radians(30)), "mgta_strict": Gate(0.02, np.radians(15))}
_TURNS = exp_rotation(np.outer(np.radians(np.arange(360)), (0, 0, 1)))


class Tally:
    """The errors in one sequence. A truth's id is its row, and a track's id is its column."""

    def __init__(self) -> None:
        self.counts = Counter(truths=0, misses=0, false_positives=0, switches=0)
        self._last: dict[int, int] = {}

    def add(self, costs: Array) -> None:
        """One frame. A truth keeps its last track while it may; the rest pair off at least cost."""
        free, pairs = costs.copy(), 0
        for row, column in sorted(self._last.items()):
            if row < len(free) and column < free.shape[1] and np.isfinite(free[row, column]):
                free[row], free[:, column], pairs = np.inf, np.inf, pairs + 1
        # So high a cost puts the number of pairs before their distance.
        for row, column in zip(*linear_sum_assignment(np.minimum(free, 1e6)), strict=True):
            if np.isfinite(free[row, column]):
                self.counts["switches"] += int(self._last.get(row, column) != column)
                self._last[row], pairs = column, pairs + 1
        truths, tracks = costs.shape
        self.counts.update(truths=truths, misses=truths - pairs, false_positives=tracks - pairs)


def mgta(counts: Counter[str]) -> float:
    errors = counts["misses"] + counts["false_positives"] + counts["switches"]
    return 1 - errors / counts["truths"]


def turned_towards(truths: Array, poses: Array, axis: Array) -> Array:
    """`truths` (N, 4, 4) after the one turn that brings them nearest to their tracks' `poses`.

    The turn is about the upright through `axis` (3,), and is the same for all of them.
    """
    turned = make_pose(axis - _TURNS @ axis, _TURNS)[:, None] @ truths
    gate = GATES["mgta_strict"]
    costs = np.zeros(len(turned))
    for k in range(len(truths)):
        distances, angles = grasp_distances(turned[:, k], poses[k : k + 1])
        costs += (distances / gate.distance + angles / gate.angle)[:, 0]
    return np.asarray(turned[costs.argmin()])
