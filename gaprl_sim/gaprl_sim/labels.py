"""Grasp labels from true geometry: antipodal, collision-free and deep enough to hold."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.spatial import ConvexHull

from gaprl_core.poses import Array, transform
from gaprl_core.profile.gripper import Gripper
from gaprl_perception.log.anchors import DEPTH, ORIENTATIONS, SCORE, SHIFT, TURN, UNITS, WIDTH
from gaprl_sim.item import Item, Mesh
from gaprl_sim.solids import volume_and_centre

SPACING = 0.0033
"""m between surface samples."""
CLEARANCE = 0.014
"""m left between each finger and the object, where there is room."""
_FLOOR_GAP = 0.002
"""m between the fingertips and the support."""
_DEEPEST = 0.025
"""m from the object's front to the pads' centre."""
_BIN = 0.002
_BINS = 100
_RADIUS = 0.125
"""m. Points farther than this from a region's centre cannot touch its grasps."""
_TOUCH = 0.075
"""m. Points farther than this are only obstacles."""


class Surface(NamedTuple):
    """Samples of one object's surface."""

    points: Array
    normals: Array
    centre_of_mass: Array

    def transformed(self, pose: Array) -> "Surface":
        points, centre = transform(pose, self.points), transform(pose, self.centre_of_mass)
        return Surface(points, self.normals @ pose[:3, :3].T, centre)


def sample_mesh(mesh: Mesh, rng: np.random.Generator, spacing: float = SPACING) -> Surface:
    corners = mesh.vertices[mesh.faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1) / 2
    faces = np.searchsorted(np.cumsum(areas), np.arange(spacing**2 / 2, areas.sum(), spacing**2))
    points = np.einsum("nc,nck->nk", rng.dirichlet((1, 1, 1), len(faces)), corners[faces])
    return Surface(points, normals[faces] / (2 * areas[faces, None]), volume_and_centre(mesh)[1])


def sample_item(item: Item, rng: np.random.Generator) -> Surface:
    """The outside of an item: where its mesh is its parts, the buried faces are left out."""
    points, normals, centre = sample_mesh(item.visual, rng)
    if len(item.visual.vertices) == sum(map(len, item.parts)):
        for part in item.parts:
            faces = ConvexHull(part).equations
            outside = ((points + 2e-4 * normals) @ faces[:, :3].T + faces[:, 3]).max(1) > 0
            points, normals = points[outside], normals[outside]
    return Surface(points, normals, centre)


def label_region(
    centre: Array,
    target: Surface,
    obstacles: Array,
    plane: Array,
    gripper: Gripper,
    orientations: Array = ORIENTATIONS,
) -> Array:
    """The best grasp of `target` near `centre` at each orientation, as LoG's outputs (5, R).

    `obstacles` (N, 3) are other surfaces, and `plane` (4,) is the support, whose normal is up.
    """
    own, others = _nearby(target.points, centre), obstacles[_nearby(obstacles, centre)]
    points = np.ascontiguousarray((np.vstack([target.points[own], others]) - centre).T, np.float32)
    plane = np.append(plane[:3], plane[:3] @ centre + plane[3] - _FLOOR_GAP)
    boxes = gripper.boxes(gripper.opening)
    grasps = _label(
        points, target.normals[own], target.centre_of_mass - centre, plane, orientations, boxes
    )
    return np.asarray(grasps / UNITS[:, None])


def _nearby(points: Array, centre: Array) -> Array:
    """A mask of the points that matter. Beyond the pads' reach, one in three is enough."""
    radii = np.where(np.arange(len(points)) % 3, _TOUCH, _RADIUS)
    return np.asarray(((points - centre) ** 2).sum(1) < radii**2)


@njit(cache=True, inline="always")
def _ramp(value: float, bad: float, good: float) -> float:
    return min(1.0, max(0.0, (value - bad) / (good - bad)))


@njit(cache=True, inline="always")
def _bin(x: float) -> int:
    return min(_BINS - 1, max(0, int(x / _BIN + _BINS / 2)))


@njit(cache=True, fastmath=True)
def _front(profile: Array, low: float, high: float) -> float:
    """How far something between `low` and `high` along x can advance."""
    nearest = 1.0
    for index in range(_bin(low), _bin(high) + 1):
        nearest = min(nearest, profile[index])
    return nearest


@njit(cache=True, fastmath=True)
def _edge(profile: Array, tip: float, direction: int, gap: float) -> float:
    """Where, going out from the centre, the first gap that a finger fits into begins."""
    last = index = _BINS // 2 - (direction < 0)
    while 0 <= index < _BINS and abs(index - last) * _BIN <= gap:
        if profile[index] < tip:
            last = index
        index += direction
    return (last - _BINS / 2 + 0.5) * _BIN


@njit(cache=True, fastmath=True)
def _hold(
    local: Array, normals: Array, rows: Array, rotation: Array, window: tuple[float, ...]
) -> tuple[float, float]:
    """How well flat pads hold what lies in `window`, and the turn that would square them to it."""
    left, right, back, tip, side = window
    extremes, ends = np.full(2, -1.0), np.zeros(2)
    for i in rows:
        x, y, z = local[0, i], local[1, i], local[2, i]
        if left < x < right and back < z < tip:
            ends[0], ends[1] = max(ends[0], -y), max(ends[1], y)
            if abs(y) < 0.6 * side:
                extremes[0], extremes[1] = max(extremes[0], -x), max(extremes[1], x)
    contacts, firsts = np.zeros((2, 3)), np.full(2, tip)
    for i in rows:
        x, y, z = local[0, i], local[1, i], local[2, i]
        if not (left < x < right and back < z < tip and abs(y) < 0.6 * side):
            continue
        if i >= len(normals):
            return 0.0, 0.0
        a, b, c = normals[i, 0], normals[i, 1], normals[i, 2]
        facing = a * rotation[0, 0] + b * rotation[1, 0] + c * rotation[2, 0]
        pad, sign = (1, 1.0) if facing > 0 else (0, -1.0)
        short = extremes[pad] - sign * x
        if abs(facing) > 0.85 and short < 0.008:
            firsts[pad] = min(firsts[pad], z)
        if short < 0.0015 and abs(facing) > contacts[pad, 0]:
            for k in range(3):
                along = a * rotation[0, k] + b * rotation[1, k] + c * rotation[2, k]
                contacts[pad, k] = sign * along
    if min(contacts[0, 0], contacts[1, 0]) < 0.5:
        return 0.0, 0.0
    axis = contacts[0] + contacts[1]
    length = np.sqrt((axis**2).sum())
    # A wedge squeezes out of the pads; skew faces only turn until they lie flat on them.
    wedge = np.degrees(np.arccos(min(1.0, length / 2)))
    skew = np.degrees(np.arccos(min(1.0, axis[0] / length)))
    bite = tip - firsts.max()
    quality = _ramp(wedge, 28, 11) * _ramp(skew, 32, 10) * _ramp(ends.min(), 0, 0.75 * side)
    return quality * np.sqrt(_ramp(bite, 0.002, 0.016)), np.arctan2(axis[1], axis[0])


@njit(cache=True, fastmath=True)
def _label(
    points: Array, normals: Array, mass: Array, plane: Array, orientations: Array, boxes: Array
) -> Array:
    """`points` (3, N) start with those of the target, which alone have `normals`."""
    half, side, pad = boxes[0, 0, 0], boxes[0, 1, 1], boxes[0, 1, 2]
    finger, knuckle = boxes[0, 1, 0] - half, boxes[2, 1, 0] - half
    palm_x, palm_y, palm_z = boxes[4, 1]
    labels = np.zeros((5, len(orientations)))
    local, slab = np.empty_like(points), np.empty(points.shape[1], np.int64)
    narrow, wide, floor = np.empty(_BINS), np.empty(_BINS), np.empty(_BINS)
    for k in range(len(orientations)):
        rotation = orientations[k]
        up, centre = plane[:3] @ rotation, mass @ rotation
        for axis in range(3):
            a, b, c = rotation[:, axis].astype(np.float32)
            for i in range(points.shape[1]):
                local[axis, i] = a * points[0, i] + b * points[1, i] + c * points[2, i]
        # Each profile is the depth of the first thing met at each x, for a part that wide in y.
        for index in range(_BINS):
            height = plane[3] + up[0] * (index - _BINS / 2 + 0.5) * _BIN
            floor[index] = (height - abs(up[1]) * side) / max(-up[2], 1e-3)
            wide[index] = (height - abs(up[1]) * palm_y) / max(-up[2], 1e-3)
        narrow[:], count = 1.0, 0
        for i in range(points.shape[1]):
            # Written without branches, which would be unpredictable.
            slab[count] = i
            count += (abs(local[1, i]) < side) & (local[2, i] < UNITS[DEPTH] + pad)
        for i in slab[:count]:
            index = _bin(local[0, i])
            narrow[index] = min(narrow[index], local[2, i])
        for i in range(points.shape[1]):
            if (local[2, i] < UNITS[DEPTH] + palm_z) & (abs(local[1, i]) < palm_y):
                index = _bin(local[0, i])
                wide[index] = min(wide[index], local[2, i])
        deepest = min(_front(narrow, -0.012, 0.012) + _DEEPEST, UNITS[DEPTH])
        tried = np.inf
        for depth in np.arange(deepest, max(deepest - 0.042, -UNITS[DEPTH]), -0.002):
            tip = depth + pad
            if depth > tried - 0.011:
                continue
            left = _edge(narrow, tip, -1, finger + 0.006)
            right = _edge(narrow, tip, 1, finger + 0.006)
            shift, thickness = (left + right) / 2, right - left
            clearance = min(CLEARANCE, half - thickness / 2)
            if abs(shift) > UNITS[SHIFT] or clearance <= 0:
                continue
            reach = thickness / 2 + clearance + finger
            if _front(floor, shift - reach, shift + reach) < tip:
                continue
            if _front(wide, shift - palm_x, shift + palm_x) < depth + palm_z:
                continue
            while clearance > 0:
                low, high = left - clearance, right + clearance
                tips = min(_front(narrow, low - finger, low), _front(narrow, high, high + finger))
                knuckles = min(
                    _front(narrow, low - knuckle, low), _front(narrow, high, high + knuckle)
                )
                if tips >= tip and knuckles >= depth - pad:
                    break
                clearance -= 0.003
            if clearance <= 0:
                continue
            tried = depth
            window = (left - _BIN, right + _BIN, depth - pad, tip, side)
            quality, turn = _hold(local, normals, slab[:count], rotation, window)
            # Weight twists the object about the closing axis, which only friction resists.
            twist = (centre[1] * up[2] - (centre[2] - depth) * up[1]) ** 2
            quality /= 1 + twist / 0.07**2 + (centre[0] - shift) ** 2 / 0.25**2
            quality *= _ramp(clearance, -0.005, 0.011)
            if quality > labels[SCORE, k] + 0.1 * (labels[SCORE, k] > 0):
                labels[SCORE, k], labels[SHIFT, k], labels[DEPTH, k] = quality, shift, depth
                labels[WIDTH, k] = thickness + 2 * clearance
                labels[TURN, k] = min(UNITS[TURN], max(-UNITS[TURN], turn))
            if labels[SCORE, k] > 0.7:
                break
    return labels
