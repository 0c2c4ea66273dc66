"""The plane that objects rest on: a unit normal that points up, then an offset in m."""

from functools import cache

import numpy as np
from numba import njit

from gaprl_core.poses import Array, centroid
from gaprl_perception.cloud import NO_PLANE, clear_height

SAG = 0.03
"""m by which the support may appear off its expected height."""
_LEVEL = np.cos(np.radians(4))
_BAND = 0.004
"""m from a plane, within which a point is on it."""
_LAYERS = (-0.3, -SAG / 2, -_BAND, _BAND, SAG / 2, 0.3)
_FEWEST = 30
_STIFFNESS = 0.01
"""m^2: how hard a patch too small to show a slope is held to the slope that it was found with."""


def candidate_planes(points: Array, eye: Array, trials: int = 1000) -> tuple[Array, Array]:
    """RANSAC's planes (P, 4) that face `eye` (3,), and the heights (S, P) of a sample of points."""
    if not len(points):
        return np.empty((0, 4)), np.empty((0, 0))
    points = points[(_draws(3 * trials) * len(points)).astype(int)]
    planes = _planes_through(points, eye)
    return planes, points @ planes[:, :3].T + planes[:, 3]


@cache
def _draws(count: int) -> Array:
    return np.random.default_rng(0).random(count)


@njit(cache=True)
def _planes_through(points: Array, eye: Array) -> Array:
    """One for every three `points` that are not in a line."""
    planes, count = np.empty((len(points) // 3, 4)), 0
    for i in range(0, len(points), 3):
        length = offset = side = 0.0
        for k in range(3):
            m, n = (k + 1) % 3, (k + 2) % 3
            part = (points[i + 1, m] - points[i, m]) * (points[i + 2, n] - points[i, n])
            part -= (points[i + 1, n] - points[i, n]) * (points[i + 2, m] - points[i, m])
            planes[count, k], length = part, length + part**2
            offset, side = offset - part * points[i, k], side + part * (eye[k] - points[i, k])
        if length > 0:
            planes[count, 3] = offset
            for k in range(4):
                planes[count, k] /= np.sqrt(length) * (-1 if side < 0 else 1)
            count += 1
    return planes[:count]


def plane_near(points: Array, eye: Array, expected: Array) -> Array:
    """The support that `points` (N, 3) show near the `expected` plane (4,), or else that plane."""
    points = points[np.abs(points @ expected[:3] + expected[3]) < SAG]
    planes, heights = candidate_planes(points, eye, 40)
    if len(points) < _FEWEST or not (level := planes[:, :3] @ expected[:3] > _LEVEL).any():
        return expected
    return _polished(points, planes[level][_merits(heights[:, level]).argmax()])


def find_plane(points: Array, eye: Array) -> Array:
    """The support among `points` (N, 3) that were seen from `eye` (3,), or `NO_PLANE`."""
    planes, heights = candidate_planes(points, eye)
    if not len(planes) or (merits := _merits(heights)).max() < 0.12:
        return NO_PLANE
    plane = planes[merits.argmax()]
    on_it = points[np.abs(points @ plane[:3] + plane[3]) < _BAND]
    # One that is narrow is an object's own face.
    narrow = np.linalg.eigvalsh(np.cov(on_it.T))[1] < 0.035**2
    return NO_PLANE if narrow else _polished(points, plane)


def clear_of(points: Array, eye: Array, plane: Array) -> Array:
    """A mask of the `points` (N, 3) that stand above `plane` by more than its own roughness."""
    heights = points @ plane[:3] + plane[3]
    usual = clear_height(eye @ plane[:3] + plane[3], np.linalg.norm(points - eye, axis=1))
    shares = (heights / usual)[np.abs(heights) < SAG]
    # Objects add points only above the middle, so the half below it shows the noise.
    low, middle = np.quantile(shares, (0.16, 0.5))
    return np.asarray(heights >= usual * max(1, middle + 3.8 * (middle - low)))


def eye_above(points: Array, eye: Array) -> Array:
    """`eye` (3,), unless `points` (N, 3) show a table that no camera could have seen from there.

    A cloud in a robot's or a table's frame often has its origin in or under the table.
    """
    planes, heights = candidate_planes(points, eye, 300)
    if not len(planes):
        return eye
    best = (np.abs(heights) < _BAND).sum(0).argmax()
    under, _, on, _, over = np.histogram(heights[:, best], _LAYERS)[0] / len(heights)
    blind = eye @ planes[best, :3] + planes[best, 3] < 0.05 or under > 50 * over
    if on < 0.4 or not blind:
        return eye
    return np.asarray(points.mean(0) + planes[best, :3] * (0.6 if over >= under else -0.6))


def _merits(heights: Array) -> Array:
    """A plane with much under it is the top of something."""
    votes = (np.abs(heights) < _BAND) - (heights < -2 * _BAND) / 2
    return centroid(votes)


def _polished(points: Array, plane: Array) -> Array:
    for _ in range(2):
        centre, scatter = _scatter(points, plane)
        normal = np.linalg.eigh(scatter)[1][:, 0]
        normal *= np.sign(normal @ plane[:3])
        plane = np.array([*normal, -normal @ centre])
    return plane


@njit(cache=True)
def _scatter(points: Array, plane: Array) -> tuple[Array, Array]:
    """The centre of the points on a plane, and their scatter (3, 3), less the plane's stiffness."""
    centre, scatter, count = np.zeros(3), np.zeros((3, 3)), 0
    for point in points:
        if abs(point[0] * plane[0] + point[1] * plane[1] + point[2] * plane[2] + plane[3]) < _BAND:
            count += 1
            for a in range(3):
                centre[a] += point[a]
                for b in range(3):
                    scatter[a, b] += point[a] * point[b]
    centre /= max(count, 1)
    for a in range(3):
        for b in range(3):
            scatter[a, b] -= count * centre[a] * centre[b] + _STIFFNESS * plane[a] * plane[b]
    return centre, scatter
