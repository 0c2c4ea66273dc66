"""Sets of parallel-jaw grasps and the distance between grasps.

A grasp's origin is midway between the centres of the pads when they hold the object. It
approaches along +z and closes along x, so a half turn about z is the same grasp.
"""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist

from gaprl_core.poses import HALF_TURN, Array

UNTRACKED = -1


@dataclass(frozen=True)
class Grasp:
    """One row of a `GraspSet`."""

    pose: Array
    width: float
    score: float
    id: int = UNTRACKED


@dataclass(frozen=True)
class GraspSet:
    """N grasps in one frame."""

    poses: Array
    """(N, 4, 4)."""
    widths: Array
    """(N,) m: the opening needed, clearance included."""
    scores: Array
    """(N,) from 0 to 1: the estimated chance that the grasp holds."""
    ids: Array
    """(N,) integers that stay with a grasp from frame to frame, or `UNTRACKED`."""

    @classmethod
    def untracked(cls, poses: Array, widths: Array, scores: Array) -> Self:
        return cls(poses, widths, scores, np.full(len(poses), UNTRACKED))

    @classmethod
    def empty(cls) -> Self:
        return cls.untracked(np.empty((0, 4, 4)), np.empty(0), np.empty(0))

    @classmethod
    def join(cls, *sets: "GraspSet") -> Self:
        return cls(*(np.concatenate([getattr(s, f.name) for s in sets]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, row: int) -> Grasp:
        return Grasp(
            self.poses[row], float(self.widths[row]), float(self.scores[row]), int(self.ids[row])
        )

    @property
    def positions(self) -> Array:
        return self.poses[:, :3, 3]

    def take(self, rows: Array | list[Any] | slice) -> "GraspSet":
        """The subset picked by indices, a mask or a slice."""
        return GraspSet(self.poses[rows], self.widths[rows], self.scores[rows], self.ids[rows])

    def best_first(self) -> "GraspSet":
        return self.take(np.argsort(-self.scores, kind="stable"))

    def transformed(self, a_from_b: Array) -> "GraspSet":
        return replace(self, poses=a_from_b @ self.poses)


def grasp_distances(a: Array, b: Array) -> tuple[Array, Array]:
    """Distances in m and angles in rad, each (N, M), between poses (N, 4, 4) and (M, 4, 4).

    The angle is the smaller of those to a grasp and to its half turn.
    """
    x, y, z = (a[:, :3, axis] @ b[:, :3, axis].T for axis in range(3))
    cosine = (np.abs(x + y) + z - 1.0) / 2.0
    return cdist(a[:, :3, 3], b[:, :3, 3]), np.arccos(np.clip(cosine, -1.0, 1.0))


def grasp_errors(poses: Array, base_from_tool: Array) -> tuple[Array, Array]:
    """The two terms (N,) of GAP-RL's Equation 1: the distance in m, and 1 - |q . q'|."""
    distances, angles = grasp_distances(poses, base_from_tool[None])
    return distances[:, 0], 1 - np.cos(angles[:, 0] / 2)


def nearest_turn(poses: Array, reference: Array) -> Array:
    """Each of `poses` (..., 4, 4) or its half turn, whichever is closer to `reference`."""
    agreement = (poses[..., :3, :2] * reference[..., :3, :2]).sum((-1, -2))
    return np.where((agreement < 0)[..., None, None], poses @ HALF_TURN, poses)
