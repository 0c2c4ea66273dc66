"""From a depth image to the few points that matter: crop first, then thin."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from gaprl_core.camera import DepthFrame
from gaprl_core.poses import Array
from gaprl_perception.neighbours import components

VOXEL = 0.004
"""m."""
NOISE = 0.006
"""A stereo camera's depth noise is about this times the depth squared, in m."""
EVERYWHERE = np.array([[-100.0] * 3, [100.0] * 3])
NO_PLANE = np.array([0.0, 0.0, 0.0, np.inf])
"""A plane (a unit normal, then an offset) that everything is far above."""
_FOCAL = 210.0
"""Pixels. A finer image is read at a stride that brings its focal length down to near this."""
_SCATTER = 0x2545F4914F6CDD1D
"""Spreads neighbouring voxels over a hash table."""
_LINK = 0.008
"""m: the grid on which points are joined into clusters."""


def pixel_stride(frame: DepthFrame) -> int:
    return max(1, int(frame.intrinsics.fx / _FOCAL))


def deproject(
    frame: DepthFrame,
    world_from_camera: Array,
    bounds: Array = EVERYWHERE,
    plane: Array = NO_PLANE,
    sparseness: int = 1,
) -> Array:
    """World points (N, 3), in m, inside `bounds` (2, 3) and clear above `plane` (4,).

    Flying pixels are left out. With a `sparseness` of n, so is all but one pixel in n squared.
    """
    stride = pixel_stride(frame)
    lens = np.array(frame.intrinsics, float)
    points: Array = _deproject(
        frame.depth,
        frame.scale,
        lens,
        stride,
        stride * sparseness,
        world_from_camera,
        bounds,
        plane,
    )
    return points


@njit(cache=True, inline="always")
def clear_height(plane_distance: float, depth: Any) -> Any:
    """The least height, in m, at which a point at `depth` is surely not the plane's own noise."""
    return 0.002 + 3.2 * NOISE * depth * plane_distance


@njit(cache=True)
def _deproject(
    image: Array,
    scale: float,
    lens: Array,
    reach: int,
    stride: int,
    pose: Array,
    bounds: Array,
    plane: Array,
) -> Array:
    fx, fy, cx, cy = lens
    height, width = image.shape
    points = np.empty(((height // stride + 1) * (width // stride + 1), 3))
    nx, ny, nz = [(plane[:3] * pose[:3, axis]).sum() for axis in range(3)]
    above = (plane[:3] * pose[:3, 3]).sum() + plane[3]
    axis_z, offsets = pose[:3, 2], bounds - pose[:3, 3]
    across_image = (np.arange(width) - cx) / fx
    farthest = 0.0  # No point inside the bounds is deeper, and most pixels may be.
    for axis in range(3):
        if axis_z[axis]:
            farthest += max(axis_z[axis] * offsets[0, axis], axis_z[axis] * offsets[1, axis])
    count, slope = 0, 4 * reach / fx
    for row in range(reach, height - reach, stride):
        y = (row - cy) / fy
        for column in range(reach, width - reach, stride):
            z = image[row, column] * scale
            if not 0 < z < farthest:
                continue
            x = across_image[column]
            if above + z * (nx * x + ny * y + nz) < clear_height(above, z):
                continue
            # A pixel on a surface has a neighbour at its own depth along each image axis.
            step = (slope + 2 * NOISE * z) * z
            across = abs(image[row, column - reach] * scale - z) < step
            across |= abs(image[row, column + reach] * scale - z) < step
            along = abs(image[row - reach, column] * scale - z) < step
            along |= abs(image[row + reach, column] * scale - z) < step
            keep = across and along
            for axis in range(3):
                value = z * (pose[axis, 0] * x + pose[axis, 1] * y + pose[axis, 2]) + pose[axis, 3]
                points[count, axis] = value
                keep &= bounds[0, axis] <= value <= bounds[1, axis]
            count += keep
    return points[:count]


@njit(cache=True)
def voxelise(points: Array, size: float = VOXEL) -> tuple[Array, Array]:
    """The mean (M, 3) of the points in each occupied voxel, and each point's voxel (N,)."""
    slots = 2
    while slots < 2 * len(points):
        slots *= 2
    keys, voxels = np.empty(slots, np.int64), np.full(slots, -1)
    sums, owners, count = np.zeros((len(points), 4)), np.empty(len(points), np.int64), 0
    for i in range(len(points)):
        key = 0
        for axis in range(3):
            key = key * 1_000_003 + int(np.floor(points[i, axis] / size))
        slot = (key * _SCATTER >> 32) & (slots - 1)
        while voxels[slot] >= 0 and keys[slot] != key:
            slot = (slot + 1) & (slots - 1)
        if voxels[slot] < 0:
            keys[slot], voxels[slot] = key, count
            count += 1
        owners[i] = owner = voxels[slot]
        for axis in range(3):
            sums[owner, axis] += points[i, axis]
        sums[owner, 3] += 1
    means = np.empty((count, 3))
    for i in range(count):
        for axis in range(3):
            means[i, axis] = sums[i, axis] / sums[i, 3]
    return means, owners


def first_in_voxels(points: Array) -> Array:
    """The row of the first of `points` (N, 3) in each voxel, in order."""
    newest = np.maximum.accumulate(voxelise(points)[1])
    return np.searchsorted(newest, np.arange(newest[-1] + 1 if len(points) else 0))


def clusters(points: Array) -> Array:
    """A label (N,) for each point, shared by those that gaps of under about 15 mm connect."""
    nodes, owners = voxelise(points, _LINK)
    return np.asarray(components(nodes, 2.2 * _LINK)[owners])


@njit(cache=True)
def outside_boxes(points: Array, boxes: Array) -> Array:
    """A mask (N,) of the points in none of `boxes` (B, 2, 3)."""
    mask = np.ones(len(points), np.bool_)
    for i in range(len(points)):
        for box in range(len(boxes)):
            inside = True
            for axis in range(3):
                inside &= boxes[box, 0, axis] < points[i, axis] < boxes[box, 1, axis]
            mask[i] &= not inside
    return mask


def farthest_points(
    points: Array, count: int, first: ArrayLike = (), spacing: float = 0.0
) -> Array:
    """Up to `count` rows: those in `first`, then each the farthest from all before it.

    It stops early when no point is farther than `spacing`, in m.
    """
    return np.asarray(_farthest_points(points, count, np.asarray(first, np.int64), spacing))


@njit(cache=True, fastmath=True)
def _farthest_points(points: Array, count: int, first: Array, spacing: float) -> Array:
    chosen = np.empty(count if len(points) else 0, np.int64)
    gaps, columns = np.full(len(points), 1e30), np.ascontiguousarray(points.T)
    xs, ys, zs, farthest = columns[0], columns[1], columns[2], 0
    for k in range(len(chosen)):
        chosen[k] = row = first[k] if k < len(first) else farthest
        if k >= len(first) and gaps[row] <= spacing**2:
            return chosen[:k]
        x, y, z = xs[row], ys[row], zs[row]
        for i in range(len(points)):
            gaps[i] = min(gaps[i], (xs[i] - x) ** 2 + (ys[i] - y) ** 2 + (zs[i] - z) ** 2)
        if k + 1 >= len(first):
            most = -1.0
            for i in range(len(points)):
                if gaps[i] > most:
                    most, farthest = gaps[i], i
    return chosen
