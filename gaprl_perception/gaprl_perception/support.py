"""The plane that objects rest on: a unit normal that points up, then an offset in m."""

import numpy as np

from gaprl_core.poses import Array
from gaprl_perception.cloud import NO_PLANE

_BANDS = (0.02, 0.008, 0.004)
"""m. Each round fits the points this close to the last round's plane."""
_FEWEST = 30
_STIFFNESS = 0.01
"""m^2: how hard a patch too small to show a slope is held to the slope expected."""
_TRIALS = 300
_SAMPLE = 4000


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


def find_plane(points: Array, eye: Array) -> Array:
    """The support among `points` (N, 3) seen from `eye` (3,), by RANSAC, or `NO_PLANE`."""
    rng = np.random.default_rng(0)
    points = points[rng.integers(len(points), size=_SAMPLE)]
    a, b, c = points[rng.integers(_SAMPLE, size=(3, _TRIALS))]
    normals = np.cross(b - a, c - a)
    normals *= np.sign(((eye - a) * normals).sum(1, keepdims=True))
    lengths = np.linalg.norm(normals, axis=1)
    if not (valid := lengths > 0).any():
        return NO_PLANE
    normals = normals[valid] / lengths[valid, None]
    offsets = -(normals * a[valid]).sum(1)
    heights = points @ normals.T + offsets
    # A plane with much behind it is the top of something.
    merits = (np.abs(heights) < 0.004).mean(0) - 0.5 * (heights < -0.012).mean(0)
    best = merits.argmax()
    on_it = points[np.abs(heights[:, best]) < 0.004]
    # One that is narrow is an object's own face.
    if merits[best] < 0.12 or np.linalg.eigvalsh(np.cov(on_it.T))[1] < 0.035**2:
        return NO_PLANE
    return refit_plane(points, np.append(normals[best], offsets[best]))
