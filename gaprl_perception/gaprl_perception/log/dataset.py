"""Labelled regions, and batches of them under random turns and reflections."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from itertools import product
from typing import Self

import numpy as np

from gaprl_core.grasps import grasp_distances
from gaprl_core.poses import Array, exp_rotation, make_pose
from gaprl_perception.log.anchors import ANGLE_BINS, ORIENTATIONS, SHIFT, TURN, UNITS
from gaprl_perception.log.regions import pool_regions

LEVELS = 127
"""Labels are int8: an output of 1 is stored as this."""


@dataclass(frozen=True)
class Regions:
    """K regions, in axes whose z is the preferred approach. Lengths are in m."""

    points: Array
    """(N, 3) float32."""
    centres: Array
    """(K, 3) float32."""
    spans: Array
    """(K, 2): the rows of `points` that make up each region's scene."""
    context: Array
    """(K, CONTEXT)."""
    labels: Array
    """(K, 5, orientations) int8."""

    @classmethod
    def join(cls, sets: Sequence["Regions"]) -> Self:
        starts = np.cumsum([0] + [len(s.points) for s in sets[:-1]])
        sets = [replace(s, spans=s.spans + start) for s, start in zip(sets, starts, strict=True)]
        return cls(*(np.concatenate([getattr(s, f.name) for s in sets]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.centres)

    def batch(self, rows: Array, symmetries: Array) -> tuple[Array, Array, Array]:
        """Pillars, context and labels of `rows`, each mapped by one of `SYMMETRIES`."""
        maps = SYMMETRIES[symmetries]
        pillars = pool_regions(self.points, self.centres[rows], self.spans[rows], maps[:, :2, :2])
        context = self.context[rows]
        for vector in (slice(0, 3), slice(3, 6)):
            context[:, vector] = np.einsum("kij,kj->ki", maps, context[:, vector])
        labels = np.take_along_axis(self.labels[rows], _SOURCES[symmetries][:, None], 2)
        return pillars, context, labels * _GAINS[symmetries]


def _relabelling(symmetry: Array) -> tuple[Array, Array]:
    """For each orientation after `symmetry`: the one it came from, and its labels' factors."""
    handedness = np.sign(np.linalg.det(symmetry))
    moved = symmetry @ ORIENTATIONS @ np.diag([1, handedness, 1])
    origins = np.zeros((len(moved), 3))
    _, angles = grasp_distances(make_pose(origins, ORIENTATIONS), make_pose(origins, moved))
    sources = angles.argmin(1)
    gains = np.full((len(UNITS), len(moved)), 1 / LEVELS, np.float32)
    gains[SHIFT] *= np.sign((ORIENTATIONS[:, :, 0] * moved[sources, :, 0]).sum(1))
    gains[TURN] *= handedness
    return sources, gains


SYMMETRIES = np.array(
    [
        exp_rotation((0, 0, step * np.pi / ANGLE_BINS)) @ np.diag([1, mirror, 1])
        for step, mirror in product(range(2 * ANGLE_BINS), (1, -1))
    ]
)
"""(48, 3, 3): the maps that take the set of orientations onto itself. The first is the identity."""
_SOURCES, _GAINS = (np.array(table) for table in zip(*map(_relabelling, SYMMETRIES), strict=True))
