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
"""s after which parts of the first image that have grown together are one object."""


class _Body:
    def __init__(self, number: int, view: View) -> None:
        self.motion = MotionFilter(number, view)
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
        self._poses, self._start, self._stamp = poses, snapshot.frame.stamp, snapshot.frame.stamp
        # Clustered at twice the scale, objects that almost touch come apart. So do some wholes.
        labels = clusters(2 * snapshot.points)
        rows = np.flatnonzero(np.bincount(labels)[labels] >= _FEWEST)
        if not len(rows):
            raise InputError("the first image shows nothing on the support; give larger objects")
        # A grasp lies under its object's top, however deep it goes.
        squash = (1, 1, 0.3)
        nearest = cKDTree(snapshot.points[rows] * squash).query(poses[:, :3, 3] * squash)[1]
        parts, self._owners = np.unique(labels[rows[nearest]], return_inverse=True)
        self._bodies = {
            k: _Body(k, _view(snapshot, labels == part)) for k, part in enumerate(parts)
        }

    @property
    def targets(self) -> list[Target]:
        targets = {k: body.motion.predict(self._stamp) for k, body in self._bodies.items()}
        return [targets[k] for k in self._owners]

    def update(self, snapshot: Snapshot) -> Array:
        stamp = snapshot.frame.stamp
        if self._stamp < self._start + _TRIAL <= stamp:
            self._join()
        self._stamp, bodies = stamp, self._bodies.values()
        claims = _claims(snapshot, [body.shape_at(stamp) for body in bodies])
        for row, body in enumerate(bodies):
            if (claims == row).sum() >= _FEWEST:
                body.look(_view(snapshot, claims == row))
        motions = {k: body.motion.pose_at(stamp) for k, body in self._bodies.items()}
        return np.array([motions[k] for k in self._owners]) @ self._poses

    def _join(self) -> None:
        shapes = {k: body.shape_at(self._stamp) for k, body in self._bodies.items()}
        for small, large in combinations(sorted(shapes, key=lambda k: (len(shapes[k]), k)), 2):
            if small in self._bodies and cKDTree(shapes[large]).query(shapes[small])[0].min() < _ON:
                self._owners[self._owners == small] = large
                del self._bodies[small]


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
