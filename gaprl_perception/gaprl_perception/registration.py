"""How an object moved between two depth images."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit

from gaprl_core.camera import DepthFrame
from gaprl_core.poses import Array, centroid, invert, make_pose, transform, unit
from gaprl_perception.neighbours import Grid, make_grid, window
from gaprl_perception.sight import Sight

_SOURCES = 250
"""Points of each view that are pulled on to the other's surface."""
_SLIDING = 0.05
"""The weight of pulls along a surface. Some are edges, but some only follow the camera's view."""
_FACING = 0.4
"""The least cosine between a pulled point's normal and the way to each camera."""
_PATCH = 0.009
"""m round a point, from which its normal is taken."""
_HIDDEN = 0.008
"""m. A point this far behind what the camera saw was hidden from it."""


@dataclass(frozen=True)
class View:
    """The target as one image showed it."""

    frame: DepthFrame
    camera_from_base: Array
    points: Array
    """(N, 3) m, in the base frame."""

    @cached_property
    def middle(self) -> Array:
        return centroid(self.points)

    @cached_property
    def eye(self) -> Array:
        """(3,) m: the camera's position."""
        return np.asarray(-self.camera_from_base[:3, 3] @ self.camera_from_base[:3, :3])

    @cached_property
    def normals(self) -> Array:
        """(N, 3): the surface's at each point, on the camera's side."""
        return np.asarray(_normals(self.points, self.eye))

    def facing(self, other: Array) -> Array:
        """A mask (N,) of the points that face both this camera and one at `other` (3,)."""
        own, other = (self.normals @ unit(eye - self.middle) for eye in (self.eye, other))
        return np.asarray(np.minimum(own, other) > _FACING)

    def could_see(self, points: Array, slack: float = _HIDDEN) -> Array:
        """A mask of the `points` (N, 3) that this image would have shown, had they been there."""
        return Sight(self.frame, self.camera_from_base).shows(points, slack, border=2)


def overlap(earlier: View, later: View, motion: Array, slack: float) -> tuple[Array, Array]:
    """Masks of the earlier and the later points that both images could see, given `motion` (4, 4).

    Comparing only these, neither an occlusion nor the edge of the image looks like motion.
    """
    moved = transform(motion, earlier.points)
    returned = (later.points - motion[:3, 3]) @ motion[:3, :3]
    return later.could_see(moved, slack), earlier.could_see(returned, slack)


def rough_shift(earlier: View, later: View, motion: Array) -> Array:
    """The shift (3,), in m, after `motion`, that joins the overlap's centroids, however far."""
    shift = later.middle - transform(motion, earlier.middle)
    for _ in range(4):
        old, new = overlap(earlier, later, make_pose(shift) @ motion, _HIDDEN)
        if old.any() and new.any():
            shift = centroid(later.points[new]) - transform(motion, centroid(earlier.points[old]))
    return np.asarray(shift)


class Alignment(NamedTuple):
    hessian: Array
    """(6, 6): the misfit's, for a further shift in m and turn in rad, averaged over the points."""
    pull: Array
    """(6,): its direction of descent."""
    fit: float
    """About the share of the overlap that lies on the other view's surface."""
    shared: int
    """Points in the overlap."""


def align(earlier: View, later: View, motion: Array, pivot: Array, blur: float) -> Alignment:
    """What `motion` (4, 4) leaves between the views. Turns are about `pivot` (3,).

    `blur`, in m, makes a surface of the points. More reaches farther, and is less exact.
    """
    old, new = overlap(earlier, later, motion, 1.6 * blur)
    moved, points = transform(motion, earlier.points) - pivot, later.points - pivot
    # The fringe of a curved surface moves with the camera, and would hold back every turn.
    old_front = old & earlier.facing(transform(invert(motion), later.eye))
    new_front = new & later.facing(transform(motion, earlier.eye))
    hessian, forward, fit = _pull(moved[old_front], points[new], blur)
    more, backward, refit = _pull(points[new_front], moved[old], blur)
    shared = int(min(old.sum(), new.sum()))
    return Alignment((hessian + more) / 2, (forward - backward) / 2, (fit + refit) / 2, shared)


@njit(cache=True, fastmath=True)
def _pull(sources: Array, surface: Array, blur: float) -> tuple[Array, Array, float]:
    """Newton's terms for moving `sources` up the log density of the blurred `surface`.

    Inside a flat patch that density has no slope or curvature, so only edges and bends resist
    sliding.
    """
    hessian, pull, fit = np.zeros((6, 6)), np.zeros(6), 0.0
    grid, jacobian, levers = make_grid(surface, 1.5 * blur), np.eye(3, 6), np.empty((3, 6))
    mean, spread = np.empty(3), np.empty((3, 3))
    stride = 1 + len(sources) // _SOURCES
    for i in range(0, len(sources), stride):
        x, y, z = sources[i, 0], sources[i, 1], sources[i, 2]
        total = _moments(grid, x, y, z, 3 * blur, blur, True, mean, spread)
        if total == 0:
            continue
        normal = _thinnest(spread)
        # A point with almost nothing near it is probably an outlier.
        trust = total / (total + 0.3) * stride / len(sources)
        fit += trust
        jacobian[0, 4], jacobian[0, 5], jacobian[1, 3] = z, -y, -z
        jacobian[1, 5], jacobian[2, 3], jacobian[2, 4] = x, y, -x
        for a in range(3):
            for column in range(6):
                levers[a, column] = jacobian[a, column]
                for b in range(3):
                    levers[a, column] -= spread[a, b] * jacobian[b, column]
        for row in range(6):
            across = _dot(normal, jacobian[0, row], jacobian[1, row], jacobian[2, row])
            for a in range(3):
                lever = trust * (_SLIDING * jacobian[a, row] + (1 - _SLIDING) * across * normal[a])
                pull[row] += lever * mean[a]
                for column in range(6):
                    hessian[row, column] += lever * levers[a, column]
    return hessian, pull, fit


@njit(cache=True, fastmath=True, inline="always")
def _moments(
    grid: Grid,
    x: float,
    y: float,
    z: float,
    reach: float,
    sigma: float,
    bell: bool,
    mean: Array,
    spread: Array,
) -> float:
    """The weight of the points within `reach` of a place: 1 each, or by a `bell` of that `sigma`.

    It fills in their `mean` (3,) from there, in m, and their `spread` (3, 3), in sigmas squared.
    """
    points, starts, sharpness = grid.points, grid.starts, 1 / sigma**2
    total = sa = sb = sc = aa = ab = ac = bb = bc = cc = 0.0
    first, last, count = window(grid, x, y, reach)
    for cell in range(first, last, grid.height):
        for j in range(starts[cell], starts[cell + count]):
            a, b, c = points[j, 0] - x, points[j, 1] - y, points[j, 2] - z
            squared = a * a + b * b + c * c
            if squared < reach**2:
                # Near enough to the exponential, within three sigmas, and much quicker.
                w = (1 - squared * sharpness / 256) ** 128 if bell else 1.0
                total, sa, sb, sc = total + w, sa + w * a, sb + w * b, sc + w * c
                aa, ab, ac = aa + w * a * a, ab + w * a * b, ac + w * a * c
                bb, bc, cc = bb + w * b * b, bc + w * b * c, cc + w * c * c
    if total:
        mean[0], mean[1], mean[2] = sa / total, sb / total, sc / total
        squares, share = ((aa, ab, ac), (ab, bb, bc), (ac, bc, cc)), 1 / total
        for row in range(3):
            for column in range(3):
                spread[row, column] = (
                    squares[row][column] * share - mean[row] * mean[column]
                ) * sharpness
    return total


@njit(cache=True, fastmath=True, inline="always")
def _dot(vector: tuple[float, float, float], x: float, y: float, z: float) -> float:
    return vector[0] * x + vector[1] * y + vector[2] * z


@njit(cache=True, fastmath=True)
def _thinnest(spread: Array) -> tuple[float, float, float]:
    """The unit direction in which a covariance (3, 3) is least, by inverse iteration."""
    xx, yy, zz = spread[0, 0] + 0.01, spread[1, 1] + 0.01, spread[2, 2] + 0.01
    xy, xz, yz = spread[0, 1], spread[0, 2], spread[1, 2]
    a = (yy * zz - yz * yz, xz * yz - xy * zz, xy * yz - xz * yy)
    b = (a[1], xx * zz - xz * xz, xy * xz - xx * yz)
    c = (a[2], b[2], xx * yy - xy * xy)
    x, y, z = a if a[0] > max(b[1], c[2]) else b if b[1] > c[2] else c
    for _ in range(2):
        x, y, z = _dot(a, x, y, z), _dot(b, x, y, z), _dot(c, x, y, z)
    length = np.sqrt(x * x + y * y + z * z)
    return x / length, y / length, z / length


@njit(cache=True, fastmath=True)
def _normals(points: Array, eye: Array) -> Array:
    grid, normals = make_grid(points, _PATCH / 2), np.empty_like(points)
    mean, spread = np.empty(3), np.empty((3, 3))
    for i in range(len(points)):
        x, y, z = points[i, 0], points[i, 1], points[i, 2]
        _moments(grid, x, y, z, _PATCH, _PATCH / 2, False, mean, spread)
        normal = _thinnest(spread)
        side = 1 if _dot(normal, eye[0] - x, eye[1] - y, eye[2] - z) > 0 else -1
        for a in range(3):
            normals[i, a] = side * normal[a]
    return normals
