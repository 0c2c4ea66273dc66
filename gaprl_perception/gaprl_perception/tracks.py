"""Grasps that keep their ids: each rides on the target and is checked again in every image."""

from collections.abc import Callable, Iterator

import numpy as np

from gaprl_core.grasps import GraspSet, nearest_turn
from gaprl_core.poses import Array, transform
from gaprl_perception.collision import distinct
from gaprl_perception.log.detector import LEAST_SCORE

_MEMORY = 0.08
"""s over which a grasp's pose, width and score are averaged."""
_GATE = 0.02
"""m. A grasp found farther than this from a track is another grasp."""
_SENIORITY = 0.8
"""How much better the log odds of a new grasp must be, to replace a track like it."""


class Tracks:
    def __init__(self, ids: Iterator[int], limit: int) -> None:
        self.grasps = GraspSet.empty()
        self.seeds = np.empty((0, 3))
        """(N, 3) m: the centre of the region in which each grasp was found."""
        self._ids, self._limit = ids, limit

    def clear(self) -> None:
        self.grasps, self.seeds = GraspSet.empty(), self.seeds[:0]

    def carry(self, motion: Array) -> None:
        self.grasps, self.seeds = self.grasps.transformed(motion), transform(motion, self.seeds)

    def confirm(self, found: GraspSet, centres: Array, seconds: float) -> None:
        """Blend in what was `found` for each track, at `centres`, `seconds` after the last time."""
        old = self.grasps
        # Where its region is hidden, a track coasts and only slowly loses faith.
        hidden = np.linalg.norm(centres - self.seeds, axis=1) > _GATE / 2
        same = ~hidden & (np.linalg.norm(found.positions - old.positions, axis=1) < _GATE)
        rate = 1 - np.exp(-seconds / _MEMORY)
        trust = rate * same * np.minimum(1, found.scores / old.scores)
        poses = old.poses + trust[:, None, None] * (
            nearest_turn(found.poses, old.poses) - old.poses
        )
        left, _, right = np.linalg.svd(poses[:, :3, :3])
        poses[:, :3, :3] = left @ right
        widths = old.widths + trust * (found.widths - old.widths)
        scores = old.scores + rate * np.where(hidden, 0.1, 1) * (same * found.scores - old.scores)
        self.grasps = GraspSet(poses, widths, scores, old.ids)
        self.seeds = self.seeds + trust[:, None] * (centres - self.seeds)

    def admit(self, fresh: GraspSet, centres: Array, odds: Callable[[GraspSet], Array]) -> None:
        """Keep the best distinct grasps among the tracks and the `fresh` ones, by their `odds`."""
        grasps, seeds = GraspSet.join(self.grasps, fresh), np.vstack([self.seeds, centres])
        merits = odds(grasps) + _SENIORITY * (grasps.ids >= 0)
        order = np.argsort(-merits, kind="stable")
        order = order[grasps.scores[order] >= LEAST_SCORE]
        rows = order[distinct(grasps.take(order), self._limit)]
        self.grasps, self.seeds = grasps.take(rows), seeds[rows]
        for row in np.flatnonzero(self.grasps.ids < 0):
            self.grasps.ids[row] = next(self._ids)
