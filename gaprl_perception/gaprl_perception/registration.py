"""How an object moved between two depth images."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from gaprl_core.camera import DepthFrame
from gaprl_core.poses import Array, make_pose, transform

_KERNEL = 0.004
"""m: the standard deviation of the blur that makes a surface of points."""
_SOURCES = 120
"""Points of each view that are pulled on to the other's surface."""
_HIDDEN = 0.008
"""m. A point this far behind what the camera saw was hidden from it."""


@dataclass(frozen=True)
class View:
    """The target as one image showed it."""

    frame: DepthFrame
    camera_from_base: Array
    points: Array
    """(N, 3) m, in the base frame."""

    def could_see(self, points: Array) -> Array:
        """A mask of the `points` (N, 3) that this image would have shown, had they been there."""
        lens = np.array(self.frame.intrinsics, float)
        local = transform(self.camera_from_base, points)
        return np.asarray(_could_see(local, self.frame.depth, self.frame.scale, lens))


def overlap(earlier: View, later: View, motion: Array) -> tuple[Array, Array]:
    """The earlier points after `motion` (4, 4), and the later ones, that both images could see.

    Comparing only these, neither an occlusion nor the edge of the image looks like motion.
    """
    moved = transform(motion, earlier.points)
    returned = (later.points - motion[:3, 3]) @ motion[:3, :3]
    return moved[later.could_see(moved)], later.points[earlier.could_see(returned)]


def rough_shift(earlier: View, later: View) -> Array:
    """The shift (3,), in m, that brings the centroids of the overlap together, however far."""
    shift = later.points.mean(0) - earlier.points.mean(0)
    for _ in range(4):
        moved, points = overlap(earlier, later, make_pose(shift))
        if len(moved) and len(points):
            shift += points.mean(0) - moved.mean(0)
    return np.asarray(shift)


def align(earlier: View, later: View, motion: Array, pivot: Array) -> tuple[Array, Array, float]:
    """The Hessian (6, 6) and descent direction (6,) of the misfit left by `motion`, and the fit.

    The first two are for a further shift in m and turn in rad about `pivot`, averaged over the
    points. The fit is about the share of points that lie on the other view's surface.
    """
    moved, points = overlap(earlier, later, motion)
    hessian, forward, fit = _pull(moved - pivot, points - pivot)
    more, backward, refit = _pull(points - pivot, moved - pivot)
    return (hessian + more) / 2, (forward - backward) / 2, (fit + refit) / 2


@njit(cache=True)
def _could_see(points: Array, image: Array, scale: float, lens: Array) -> Array:
    seen = np.zeros(len(points), np.bool_)
    height, width = image.shape
    for i in range(len(points)):
        x, y, z = points[i]
        if z > 0:
            column, row = round(x / z * lens[0] + lens[2]), round(y / z * lens[1] + lens[3])
            if 2 <= column < width - 2 and 2 <= row < height - 2:
                seen[i] = z - _HIDDEN < image[row, column] * scale < np.inf
    return seen


@njit(cache=True, fastmath=True)
def _pull(sources: Array, surface: Array) -> tuple[Array, Array, float]:
    """Newton's terms for moving `sources` up the log density of the blurred `surface`.

    Inside a flat patch that density has no slope or curvature, so only edges and bends resist
    sliding, and no normals are needed.
    """
    hessian, pull, fit = np.zeros((6, 6)), np.zeros(6), 0.0
    surface = surface[np.argsort(surface[:, 0])]
    xs, reach = surface[:, 0].copy(), 3 * _KERNEL
    jacobian, mean, spread, offset = np.eye(3, 6), np.zeros(3), np.zeros((3, 3)), np.zeros(3)
    stride = 1 + len(sources) // _SOURCES
    for i in range(0, len(sources), stride):
        x, y, z = sources[i]
        total, mean[:], spread[:] = 0.0, 0.0, 0.0
        for j in range(np.searchsorted(xs, x - reach), np.searchsorted(xs, x + reach)):
            offset[0], offset[1], offset[2] = xs[j] - x, surface[j, 1] - y, surface[j, 2] - z
            squared = offset[0] ** 2 + offset[1] ** 2 + offset[2] ** 2
            if squared < reach**2:
                weight = np.exp(-squared / (2 * _KERNEL**2))
                total += weight
                for a in range(3):
                    mean[a] += weight * offset[a]
                    for b in range(3):
                        spread[a, b] += weight * offset[a] * offset[b]
        if total == 0:
            continue
        mean /= total
        # A point with almost nothing near it is probably an outlier.
        trust = total / (total + 0.3) * stride / len(sources)
        fit += trust
        jacobian[0, 4], jacobian[0, 5], jacobian[1, 3] = z, -y, -z
        jacobian[1, 5], jacobian[2, 3], jacobian[2, 4] = x, y, -x
        for a in range(3):
            for row in range(6):
                pull[row] += trust * jacobian[a, row] * mean[a]
            for b in range(3):
                stiffness = (a == b) - (spread[a, b] / total - mean[a] * mean[b]) / _KERNEL**2
                for row in range(6):
                    for column in range(6):
                        term = jacobian[a, row] * stiffness * jacobian[b, column]
                        hessian[row, column] += trust * term
    return hessian, pull, fit
