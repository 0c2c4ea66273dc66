"""Tells rails and bin walls from objects. Seen from above, they are long, thin, straight lines."""

from collections.abc import Iterator

import numpy as np

from gaprl_core.poses import Array
from gaprl_perception.cloud import clusters, voxelise

FIXTURE = 0
"""The label of their points."""
_LONGEST = 0.35
"""m across the support. Nothing longer is taken for one object."""
_CELL = 0.01
"""m."""
_FEWEST = 42
"""Cells along a line, beyond those along the lines beside it."""
_HALF_WIDTH = 0.02
"""m."""
_BESIDE = 4
"""Cells from a line to those beside it."""
_ANGLES = np.radians(np.arange(0, 180, 2))
_NORMALS = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
_ACROSS = np.pad(_NORMALS.T[::10], ((0, 0), (0, 1)))
_CRUMB = 20
"""Voxels. A smaller piece that a line leaves behind is part of it."""


def without_fixtures(points: Array, labels: Array, resting: Array) -> Array:
    """New `labels` (N,) for `points` (N, 3), in which an object is apart from a wall it touches.

    Only the points in the mask `resting` can be fixtures.
    """
    labels = labels + 1
    if not resting.any() or length(points[resting]) <= _LONGEST:
        return labels
    long = np.isin(labels, too_long(points[resting], labels[resting]))
    on = np.zeros(len(points), bool)
    for normal, offset in _lines(points[resting]):
        on |= resting & (np.abs(points[:, :2] @ normal - offset) < _HALF_WIDTH)
    # Drop-outs and shadows cut a rail into short pieces.
    in_line = np.bincount(labels, on) > 0.9 * np.bincount(labels)
    labels[long | in_line[labels]] = FIXTURE
    if (rest := long & ~on).any():
        pieces = clusters(points[rest])
        labels[rest] = (labels.max() + 1 + pieces) * (np.bincount(pieces) > _CRUMB)[pieces]
    return labels


def too_long(points: Array, labels: Array) -> list[int]:
    """The labels of those clusters of `points` (N, 3) that are too long to be objects."""
    return [label for label in np.unique(labels) if length(points[labels == label]) > _LONGEST]


def length(points: Array) -> float:
    """m: the longest extent of `points` (N, 3) along the support."""
    return float(np.ptp(_ACROSS @ points.T, axis=1).max())


def _lines(points: Array) -> Iterator[tuple[Array, float]]:
    """Each one's normal (2,) and offset in m, by the Hough transform."""
    cells, _ = voxelise(points * (1, 1, 0), _CELL)
    offsets = cells[:, :2] @ _NORMALS
    bins = ((offsets - offsets.min()) / _CELL).astype(int) + _BESIDE
    span = bins.max() + _BESIDE + 1
    bins += span * np.arange(len(_ANGLES))
    free = np.ones(len(cells), bool)
    while free.any():
        votes = np.bincount(bins[free].ravel(), minlength=span * len(_ANGLES))
        peaks = votes - (np.roll(votes, _BESIDE) + np.roll(votes, -_BESIDE)) / 2
        if peaks.max() < _FEWEST:
            break
        on = free & (bins[:, peaks.argmax() // span] == peaks.argmax())
        free &= ~on
        for _ in range(2):  # One bin holds only a slanting slice of a rail.
            normal = np.linalg.eigh(np.cov(cells[on, :2].T))[1][:, 0]
            offset = cells[on, :2].mean(0) @ normal
            on = np.abs(cells[:, :2] @ normal - offset) < _HALF_WIDTH
        free &= ~on
        yield normal, offset
