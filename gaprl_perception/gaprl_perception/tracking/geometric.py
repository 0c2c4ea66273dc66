"""The geometric tracker: every grasp rides on the `MotionFilter` of the object that it is on."""

from itertools import combinations

import numpy as np
from scipy.spatial import cKDTree

from gaprl_core.errors import InputError
from gaprl_core.poses import Array, invert, transform
from gaprl_core.prediction import Target
from gaprl_perception.cloud import clusters, voxelise
from gaprl_perception.motion import MotionFilter
from gaprl_perception.registration import View
from gaprl_perception.tracking.snapshot import Snapshot

_FEWEST = 12
"""Points. Fewer are no view of an object."""
_ON, _BESIDE, _REACH = 0.006, 0.015, 0.06
"""m from an object's known surface: a point on it, one next to it, and the farthest it claims."""
_TRIAL = 0.5
"""s in which a part of the first image may prove to be two objects, or two parts to be one."""
_PIECE = 50
"""Points that each of the two must have."""
_STRANGERS = 0.03
"""m. Parts that began further apart than this, and now touch, have only met."""


class _Body:
    def __init__(self, number: int, view: View) -> None:
        self.motion = MotionFilter(number, view, calm=False)
        self.shape = view.points
        """(N, 3) m: all that has been seen of it, where it would have been in the first image."""

    def shape_at(self, stamp: float) -> Array:
        return transform(self.motion.pose_at(stamp), self.shape)

    def look(self, view: View) -> None:
        self.motion.update(view)
        moved = self.motion.pose_at(view.frame.stamp)
        hidden = self.shape[~view.could_see(transform(moved, self.shape))]
        self.shape, _ = voxelise(np.vstack([transform(invert(moved), view.points), hidden]), _ON)


class GeometricTracker:
    def __init__(self, poses: Array, snapshot: Snapshot) -> None:
        self._poses, self._first, self._stamp = poses, snapshot, snapshot.frame.stamp
        self._early: list[Snapshot] = []
        # Clustered at twice the scale, objects that almost touch come apart. So do some wholes.
        self._parts = clusters(2 * snapshot.points)
        self._begin()

    @property
    def targets(self) -> list[Target]:
        targets = {k: body.motion.predict(self._stamp) for k, body in self._bodies.items()}
        return [targets[k] for k in self._owners]

    def update(self, snapshot: Snapshot) -> Array:
        stamp, verdict = snapshot.frame.stamp, self._first.frame.stamp + _TRIAL
        if self._stamp < verdict <= stamp:
            self._join()
            self._early.clear()
        claims = self._follow(snapshot)
        if stamp < verdict:
            self._early.append(snapshot)
            if self._split(snapshot, claims):
                self._begin()
        motions = {k: body.motion.pose_at(stamp) for k, body in self._bodies.items()}
        return np.array([motions[k] for k in self._owners]) @ self._poses

    def _begin(self) -> None:
        """Follow each part of the first image that has a grasp, through the images so far."""
        first, parts = self._first, self._parts
        rows = np.flatnonzero(np.bincount(parts)[parts] >= _FEWEST)
        if not len(rows):
            raise InputError("the first image shows nothing on the support; give larger objects")
        # A grasp lies under its object's top, however deep it goes.
        squash = (1, 1, 0.3)
        nearest = cKDTree(first.points[rows] * squash).query(self._poses[:, :3, 3] * squash)[1]
        self._owners = parts[rows[nearest]]
        self._bodies = {k: _Body(k, _view(first, parts == k)) for k in set(self._owners.tolist())}
        for snapshot in self._early:
            self._follow(snapshot)

    def _follow(self, snapshot: Snapshot) -> dict[int, Array]:
        """Returns a mask (N,) of each body's points."""
        self._stamp = snapshot.frame.stamp
        claims = _claims(snapshot, [body.shape_at(self._stamp) for body in self._bodies.values()])
        masks = {k: claims == row for row, k in enumerate(self._bodies)}
        for k, mask in masks.items():
            if mask.sum() >= _FEWEST:
                self._bodies[k].look(_view(snapshot, mask))
        return masks

    def _split(self, snapshot: Snapshot, masks: dict[int, Array]) -> bool:
        """Divide a part of the first image that is now in pieces, if there is one."""
        for k, mask in masks.items():
            rows = mask & (np.bincount(snapshot.labels, mask)[snapshot.labels] >= _PIECE)
            if len(np.unique(labels := snapshot.labels[rows])) > 1:
                own = self._parts == k
                moved = transform(self._bodies[k].motion.pose_at(self._stamp), self._first.points)
                pieces = labels[cKDTree(snapshot.points[rows]).query(moved[own])[1]]
                if (np.bincount(pieces) >= _PIECE).sum() > 1:
                    self._parts[own] = self._parts.max() + 1 + pieces
                    return True
        return False

    def _join(self) -> None:
        shapes = {k: body.shape_at(self._stamp) for k, body in self._bodies.items()}
        for small, large in combinations(sorted(shapes, key=lambda k: (len(shapes[k]), k)), 2):
            then = [self._first.points[self._parts == k] for k in (small, large)]
            touch = _gap(shapes[small], shapes[large]) < _ON
            if small in self._bodies and touch and _gap(*then) < _STRANGERS:
                self._owners[self._owners == small] = large
                del self._bodies[small]


def _gap(a: Array, b: Array) -> float:
    return float(cKDTree(b).query(a)[0].min())


def _view(snapshot: Snapshot, mask: Array) -> View:
    return View(snapshot.frame, invert(snapshot.base_from_camera), snapshot.points[mask])


def _claims(snapshot: Snapshot, shapes: list[Array]) -> Array:
    """Which of the `shapes` each point (N,) belongs to, or -1.

    A cluster on one shape is all that shape's. One on several is shared out by distance.
    """
    sizes = np.array([len(shape) for shape in shapes])
    gaps, rows = cKDTree(np.vstack(shapes)).query(snapshot.points, distance_upper_bound=_REACH)
    claims = np.append(np.arange(len(shapes)).repeat(sizes), -1)[rows]
    for label in np.unique(snapshot.labels[gaps < _ON]):
        cluster = snapshot.labels == label
        votes = np.bincount(claims[cluster & (gaps < _ON)], minlength=len(shapes))
        if (votes > 0.1 * np.minimum(votes.max(), sizes)).sum() == 1:
            claims[cluster] = votes.argmax()
        else:
            claims[cluster & (gaps > _BESIDE)] = -1
    return np.asarray(claims)
