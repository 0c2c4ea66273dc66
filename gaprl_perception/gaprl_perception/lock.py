"""Which points of each image are the target's. All in the base frame.

The target's points and those of other things are remembered apart, and carried along with the
target. Where two things touch, each new point goes to the nearer memory.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from gaprl_core.poses import Array, transform
from gaprl_perception.cloud import clusters, first_in_voxels
from gaprl_perception.fixtures import FIXTURE, length
from gaprl_perception.foreground import Foreground
from gaprl_perception.handover import FOOT
from gaprl_perception.neighbours import nearest
from gaprl_perception.sight import Sight

_NEAR, _ON = 0.025, 0.008
"""m from a remembered point, within which a new one may be, and surely is, of the same thing."""
_APART, _FAR = 0.02, 0.15
"""m along the support between distinct things: if the gap is seen to be empty, and if not."""
_FEWEST = 12
"""Voxels."""
_SCRAP = 50
"""Voxels. A smaller cluster may be the end of a part that is too thin to see all along."""
_LIFETIME = 1.0
"""s for which a hidden point is remembered."""
_STALE = 0.25
"""s unseen, after which being near the prediction is not enough."""
_STRAY = (0.05, 0.15)
"""m, and m/s unseen: how far from the prediction the target is looked for."""
_ALIKE = (0.012, 0.03)
"""m of height and of length."""
_SENIORITY, _SETTLED = 1e-4, 5
"""What each image adds to a point's claim, and the images after which it is trusted."""
_CORE = 0.02
"""m round the point that chose the target."""


class _Memory(NamedTuple):
    points: Array
    stamps: Array
    claims: Array
    """(N,): if the target turns out to be two things, it is the one with the greater sum."""

    def take(self, rows: Array) -> "_Memory":
        return _Memory(*(column[rows] for column in self))

    def nearest(self, points: Array) -> tuple[Array, Array]:
        gaps, rows = nearest(self.points, points, _NEAR)
        return gaps, np.append(self.claims, 0)[rows]

    def hidden(self, sight: Sight) -> "_Memory":
        return self.take((self.stamps > sight.frame.stamp - _LIFETIME) & ~sight.shows(self.points))

    def renewed(self, points: Array, claims: Array, sight: Sight) -> "_Memory":
        new = points, np.full(len(points), sight.frame.stamp), claims
        both = _Memory(*map(np.concatenate, zip(new, self.hidden(sight), strict=True)))
        return both.take(first_in_voxels(both.points))


class Lock:
    def __init__(self, points: Array, anchor: Array, stamp: float) -> None:
        """Locks on `points` (N, 3), which were chosen by the point `anchor` (3,)."""
        claims = 1 / (1 + ((points - anchor) ** 2).sum(1) / _CORE**2) ** 2
        self._own = _Memory(points, np.full(len(points), stamp), claims)
        self._rest = self._own.take(np.arange(0))
        self._standing = -np.inf
        """m: its height, when it was last seen to stand on the support."""
        self._neighbours: set[tuple[float, ...]] = set()
        """Every size that something else has shown. Unlike a place, that does not go stale."""
        self.disturbed = False
        """Set once the fingers have been at the target, which may have toppled."""

    @property
    def own(self) -> Array:
        """(N, 3) m: the target, with the parts that are now hidden."""
        return self._own.points

    @property
    def rest(self) -> Array:
        """(M, 3) m: what is known to be something else."""
        return self._rest.points

    def carry(self, motion: Array) -> None:
        self._own = self._own._replace(points=transform(motion, self.own))
        self._rest = self._rest._replace(points=transform(motion, self.rest))

    def standing(self, scene: Foreground) -> Array:
        """A mask (N,) of the clusters that are the target, no higher than it is known to stand.

        With its foot out of sight, a ball or an overhang looks as if it were held in the air.
        """
        labels, known = scene.labels, self._own.nearest(scene.points)[0] < 2 * _ON
        risen = np.bincount(labels, scene.heights(scene.points) > self._standing + _ALIKE[0])
        mostly = np.bincount(labels, known) > 0.8 * np.bincount(labels)
        return np.asarray((mostly & (risen < _FEWEST))[labels] & (self._standing > 0))

    def find(self, scene: Foreground, sight: Sight) -> tuple[Array, bool]:
        """A mask (N,) of the target's points, and whether it is away from where it was expected."""
        points, labels = scene.points, scene.labels
        unseen = sight.frame.stamp - self._own.stamps.max()
        (to_own, claims), (to_rest, _) = self._own.nearest(points), self._rest.nearest(points)
        theirs = (to_rest < np.minimum(to_own, 1.5 * _ON)) | (labels == FIXTURE)
        shared = (np.bincount(labels, theirs) >= _FEWEST)[labels] | (labels == FIXTURE)

        # The distance filter. A cluster with nothing foreign in it is taken whole or not at all.
        stale = unseen > _STALE
        ours = (to_own < to_rest) & ~theirs & (to_own < np.where(shared | stale, _ON, _NEAR))
        votes = np.bincount(labels, ours)[labels]
        mostly = votes > 0.5 * np.bincount(labels)[labels]
        # Less than this could be the edge of something that passes where the target should be.
        enough = votes >= max(_FEWEST, 0.3 * sight.shows(self.own).sum())
        possible = np.where(shared, ours & enough, mostly | enough if stale else votes > 0)
        if strayed := not possible.any():
            mask = self._search(scene, ~shared, unseen)
        else:
            main = np.bincount(labels, ours * possible * (claims + 1e-6)).argmax()
            mask = possible & (labels == main)
            # A neighbour that noise joined on for an image or two is not a piece of the target.
            old = np.bincount(labels, ours & (to_own < _ON) & (claims > _SETTLED * _SENIORITY))
            pieces = possible & (shared | (old > 0.5 * np.bincount(labels))[labels])
            mask = self._with_pieces(mask, pieces, scene, sight)

        others = np.where(shared & (np.bincount(labels, mask) > 0)[labels], theirs, shared)
        if mask.any():
            others |= _distinct(mask, ~mask & ~shared, scene, sight, _FAR)
            if strayed:
                self._own, claims = self._own.take(np.arange(0)), np.ones(len(points))
            # A point that has just joined has no claim, so a neighbour cannot take over.
            claims = np.where(strayed | (to_own < _ON), claims, 0) + _SENIORITY
            self._own, self.disturbed = self._own.renewed(points[mask], claims[mask], sight), False
            if scene.heights(points[mask]).min() < FOOT:
                self._standing = scene.heights(self.own).max()
            for label in np.flatnonzero(np.bincount(labels, others) >= _SCRAP):
                if label != FIXTURE and not mask[labels == label].any():
                    self._neighbours.add(tuple(_size(points[labels == label], scene).round(2)))
        if len(points):
            self._rest = self._rest.renewed(points[others], np.zeros(others.sum()), sight)
        return mask, strayed

    def _with_pieces(self, main: Array, pieces: Array, scene: Foreground, sight: Sight) -> Array:
        """The `main` cluster and those `pieces` that something in front may have cut off it."""
        if (parted := _distinct(main, pieces & ~main, scene, sight, np.inf)).any():
            known = clusters(np.vstack([scene.points, self._own.hidden(sight).points]))[: len(main)]
            parted &= ~np.isin(known, known[main])
        return np.asarray(main | (pieces & ~parted))

    def _search(self, scene: Foreground, unknown: Array, unseen: float) -> Array:
        """A mask of the nearest cluster that is like the target, among the `unknown` points."""
        best, mask = _STRAY[0] + _STRAY[1] * unseen, np.zeros(len(unknown), bool)
        own, neighbours = _size(self.own, scene), np.reshape(list(self._neighbours), (-1, 2))
        for label in np.unique(scene.labels[unknown]):
            points = scene.points[rows := scene.labels == label]
            if len(points) < min(_SCRAP, 0.3 * len(self.own)):
                continue
            size = _size(points, scene)
            alike = (np.abs(size - own) < _ALIKE).all()
            # Among other things, it is better lost than mistaken.
            if not len(neighbours):
                reach = np.inf
            elif len(points) < _SCRAP or (np.abs(size - neighbours) < _ALIKE).all(1).any():
                reach = _STRAY[0]
            else:
                reach = np.inf if alike else _STRAY[0] + own[0] / 2  # As far as it could topple.
            gap = float(np.linalg.norm((points.mean(0) - self.own.mean(0))[:2]))
            if gap < min(best, reach) and (alike or self.disturbed):
                best, mask = gap, rows
        return mask


def _size(points: Array, scene: Foreground) -> Array:
    """(2,) m: height and length."""
    return np.array([scene.heights(points).max(), length(points)])


def _distinct(target: Array, rest: Array, scene: Foreground, sight: Sight, far: float) -> Array:
    """A mask of those clusters among `rest` that are surely not parts of the `target` (masks)."""
    distinct = np.zeros(len(rest), bool)
    if not rest.any():
        return distinct
    own = scene.points[target]
    tree = cKDTree(own[:, :2])
    for label in np.flatnonzero(np.bincount(scene.labels[rest]) >= _SCRAP):
        points = scene.points[rows := rest & (scene.labels == label)]
        gaps, closest = tree.query(points[:, :2], distance_upper_bound=far)
        if (gap := gaps[row := gaps.argmin()]) > _APART:
            distinct[rows] = gap > far or sight.shows((points[[row]] + own[closest[row]]) / 2)[0]
    return distinct
