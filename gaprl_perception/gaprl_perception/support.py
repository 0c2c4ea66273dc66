"""The plane that objects rest on: a unit normal that points up, then an offset in m."""

import numpy as np

from gaprl_core.poses import Array
from gaprl_perception.cloud import NO_PLANE

_BANDS = (0.02, 0.008, 0.004)
"""m. Each round fits the points this close to the last round's plane."""
_FEWEST = 30
_STIFFNESS = 0.01
"""m^2: how hard a patch too small to show a slope is held to the slope expected."""
_TRIALS = 1000
_SAMPLE = 2000


def refit_plane(points: Array, plane: Array) -> Array:
    """The plane (4,) that `points` (N, 3) show near the expected `plane`, or else that one."""
    for band in _BANDS:
        heights = points @ plane[:3] + plane[3]
        if (near := np.abs(heights) < band).sum() < _FEWEST:
            break
        # Objects only ever add points above the plane, so the median resists them.
        middle = np.median(heights[near])
        near &= np.abs(heights - middle) <= band / 2
        if near.sum() < _FEWEST:
            break
        centre = points[near].mean(0)
        offsets = points[near] - centre
        scatter = offsets.T @ offsets - _STIFFNESS * np.outer(plane[:3], plane[:3])
        normal = np.linalg.eigh(scatter)[1][:, 0]
        normal *= np.sign(normal @ plane[:3])
        plane = np.append(normal, -normal @ centre)
    return plane


def candidate_planes(points: Array, eye: Array) -> tuple[Array, Array]:
    """RANSAC's planes (P, 4) that face `eye` (3,), and the heights (S, P) of a sample of points."""
    if not len(points):
        return np.empty((0, 4)), np.empty((0, 0))
    rng = np.random.default_rng(0)
    points = points[rng.integers(len(points), size=_SAMPLE)]
    a, b, c = points[rng.integers(_SAMPLE, size=(3, _TRIALS))]
    normals = np.cross(b - a, c - a)
    normals *= np.where(((eye - a) * normals).sum(1, keepdims=True) < 0, -1, 1)
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    valid = lengths[:, 0] > 0
    planes = np.column_stack([normals, -(normals * a).sum(1)])[valid] / lengths[valid]
    return planes, points @ planes[:, :3].T + planes[:, 3]


def find_plane(points: Array, eye: Array) -> Array:
    """The support among `points` (N, 3) that were seen from `eye` (3,), or `NO_PLANE`."""
    planes, heights = candidate_planes(points, eye)
    if not len(planes):
        return NO_PLANE
    # A plane with much behind it is the top of something.
    merits = (np.abs(heights) < _BANDS[-1]).mean(0) - 0.5 * (heights < -0.012).mean(0)
    plane = planes[merits.argmax()]
    on_it = points[np.abs(points @ plane[:3] + plane[3]) < _BANDS[-1]]
    # One that is narrow is an object's own face.
    if merits.max() < 0.12 or np.linalg.eigvalsh(np.cov(on_it.T))[1] < 0.035**2:
        return NO_PLANE
    return refit_plane(points, plane)
