"""Checks grasps against what the camera saw, and keeps the distinct ones."""

from functools import cache

import numpy as np
from numba import njit

from gaprl_core.grasps import GraspSet, grasp_distances
from gaprl_core.poses import Array
from gaprl_core.profile.gripper import Gripper

_ROOM = 0.018
"""m wanted between each finger and the object, to allow for errors of aim."""
_WIDENINGS = np.array([0.0, 0.006, -0.005, -0.01])
"""m, tried in this order where there is not that much room."""
_BACK_OFF = 0.012
"""m: the most that a grasp is drawn back along its approach."""
_MARGIN = 0.001
"""m kept between the gripper and any point."""
_SWEEP = 0.05
"""m of the approach that must be clear."""
_FEWEST = 3
"""Points between the pads."""
_RUN = 32
"""Points that are passed over together, if they are all far from a grasp."""


def fit_grasps(grasps: GraspSet, points: Array, plane: Array, gripper: Gripper) -> GraspSet:
    """The same grasps, each opened, centred or drawn back a little to clear `points` (N, 3).

    That lowers its score. It scores zero if it still collides, or has nothing between its pads.
    """
    plane = np.minimum(plane, 1e6)  # Fast maths cannot be trusted with an infinity.
    widths, shifts, retreats = _fit(
        grasps.poses, grasps.widths, points, plane, _closed(gripper), gripper.opening
    )
    fits = retreats <= _BACK_OFF
    retreats = np.where(fits, retreats, 0.0)
    poses = grasps.poses.copy()
    poses[:, :3, 3] += shifts[:, None] * poses[:, :3, 0] - retreats[:, None] * poses[:, :3, 2]
    penalties = 0.3 * (retreats / _BACK_OFF) ** 2 + 10 * np.maximum(grasps.widths - widths, 0)
    return GraspSet(poses, widths, fits * grasps.scores * (1 - penalties), grasps.ids)


def touching(grasps: GraspSet, points: Array, gripper: Gripper) -> Array:
    """A mask of the grasps at which the open gripper holds one of `points` (N, 3) in its boxes."""
    return np.asarray(_touching(grasps.poses, grasps.widths, points, _closed(gripper), 0.0, False))


def sweeping(grasps: GraspSet, points: Array, gripper: Gripper, margin: float) -> Array:
    """Likewise with all that the pads close on, and `margin` m more all round."""
    return np.asarray(
        _touching(grasps.poses, grasps.widths, points, _closed(gripper), margin, True)
    )


def distinct(grasps: GraspSet, limit: int, distance: float = 0.02, angle: float = 0.5) -> Array:
    """Non-maximum suppression: up to `limit` rows, none close to an earlier one in m and rad."""
    distances, angles = grasp_distances(grasps.poses, grasps.poses)
    alike = (distances < distance) & (angles < angle)
    free, rows = grasps.scores > 0, list[int]()
    while free.any() and len(rows) < limit:
        rows.append(row := int(free.argmax()))
        free &= ~alike[row]
    return np.array(rows, int)


@cache
def _closed(gripper: Gripper) -> Array:
    return gripper.boxes(0.0)


@njit(cache=True, fastmath=True, inline="always")
def _opened(box: int, width: float) -> float:
    """How far along x one of the closed gripper's boxes moves as it opens."""
    return 0.0 if box == 4 else width / 2 * (1 - 2 * (box % 2))


@njit(cache=True, fastmath=True, inline="always")
def _local(pose: Array, points: Array, row: int) -> tuple[float, float, float]:
    a, b, c = points[row, 0] - pose[0, 3], points[row, 1] - pose[1, 3], points[row, 2] - pose[2, 3]
    return (
        a * pose[0, 0] + b * pose[1, 0] + c * pose[2, 0],
        a * pose[0, 1] + b * pose[1, 1] + c * pose[2, 1],
        a * pose[0, 2] + b * pose[1, 2] + c * pose[2, 2],
    )


@njit(cache=True, fastmath=True)
def _touching(
    poses: Array, widths: Array, points: Array, closed: Array, margin: float, between: bool
) -> Array:
    touches = np.zeros(len(poses), np.bool_)
    for k in range(len(poses)):
        pose = poses[k]
        for i in range(len(points)):
            x, y, z = _local(pose, points, i)
            for box in range(len(closed)):
                if (
                    abs(y) < closed[box, 1, 1] + margin
                    and closed[box, 0, 2] - margin < z < closed[box, 1, 2] + margin
                ):
                    left, right = (closed[box, 0, 0], closed[box, 1, 0])
                    offset = _opened(box, widths[k])
                    low = -right - offset if between and box == 0 else left + offset
                    touches[k] |= low - margin < x < right + offset + margin
    return touches


@njit(cache=True, fastmath=True)
def _fit(
    poses: Array, widths: Array, points: Array, plane: Array, closed: Array, opening: float
) -> tuple[Array, Array, Array]:
    fitted, shifts, retreats = widths.copy(), np.zeros(len(poses)), np.ones(len(poses))
    local = np.empty((len(points), 3))
    side, pad = closed[0, 1, 1], closed[0, 1, 2]
    reach = max(closed[4, 1, 0], closed[2, 1, 0] + opening / 2) + _ROOM + _MARGIN
    breadth, back = max(side, closed[4, 1, 1]) + _MARGIN, closed[4, 0, 2] - _SWEEP
    middles, radii = _runs(points)
    for k in range(len(poses)):
        pose, count = poses[k], 0
        for run in range(len(radii)):
            x, y, z = _local(pose, middles, run)
            outside = max(abs(x) - reach, abs(y) - breadth, z - pad - _MARGIN, back - z)
            if outside > radii[run]:
                continue
            for i in range(run * _RUN, min((run + 1) * _RUN, len(points))):
                x, y, z = _local(pose, points, i)
                local[count, 0], local[count, 1], local[count, 2], y = x, y, z, abs(y)
                low = y < side + _MARGIN and z < pad + _MARGIN
                high = y < closed[4, 1, 1] + _MARGIN and z < closed[4, 1, 2] + _MARGIN
                count += abs(x) < reach and (low or high) and z > back
        up = np.array([(plane[:3] * pose[:3, axis]).sum() for axis in range(4)])
        up[3] += plane[3]
        centre, roomy = _roomy(local[:count], widths[k], closed, opening)
        for trial in range(-1, len(_WIDENINGS)):
            shift = centre if trial < 0 else 0.0
            width = roomy if trial < 0 else min(opening, max(0.0, widths[k] + _WIDENINGS[trial]))
            retreat = _retreat(local[:count], up, shift, width, closed)
            held = 0
            for i in range(count):
                inside = abs(local[i, 0] - shift) < width / 2 and abs(local[i, 1]) < side
                held += inside and -pad < local[i, 2] + retreat < pad - 0.003
            if held >= _FEWEST and retreat < retreats[k] - 0.002:
                fitted[k], shifts[k], retreats[k] = width, shift, retreat
            if retreats[k] <= 0.002:
                break
    return fitted, shifts, retreats


@njit(cache=True, fastmath=True)
def _runs(points: Array) -> tuple[Array, Array]:
    """A sphere round each run of points. They come in an image's order, so most are small."""
    count = -(-len(points) // _RUN)
    middles, radii = np.empty((count, 3)), np.zeros(count)
    for i in range(len(points)):
        run, square = i // _RUN, 0.0
        for axis in range(3):
            middles[run, axis] = points[min(run * _RUN + _RUN // 2, len(points) - 1), axis]
            square += (points[i, axis] - middles[run, axis]) ** 2
        radii[run] = max(radii[run], square)
    return middles, np.sqrt(radii)


@njit(cache=True, fastmath=True)
def _roomy(local: Array, width: float, closed: Array, opening: float) -> tuple[float, float]:
    """The centre and width of a gap that takes in this one, and leaves room round what is in it."""
    low, high = np.float64(width), np.float64(-width)
    for i in range(len(local)):
        x, y, z = local[i]
        if abs(x) < width / 2 + 0.004 and abs(y) < closed[0, 1, 1] and z < closed[0, 1, 2]:
            low, high = min(low, x), max(high, x)
    left, right = min(-width / 2, low - _ROOM), max(width / 2, high + _ROOM)
    # What the fingers cannot span comes off the side that has more room.
    spare = max(right - left - opening, 0.0) / 2
    return min(max((low + high) / 2, (left + right) / 2 - spare), (left + right) / 2 + spare), min(
        right - left, opening
    )


@njit(cache=True, fastmath=True)
def _retreat(local: Array, plane: Array, shift: float, width: float, closed: Array) -> float:
    """How far the gripper must draw back to clear the points and the plane, all in its frame."""
    retreat = 0.0
    for box in range(len(closed)):
        offset = shift + _opened(box, width)
        left, right = closed[box, 0, 0] + offset, closed[box, 1, 0] + offset
        half, front = closed[box, 1, 1], closed[box, 1, 2]
        lowest = min(plane[0] * left, plane[0] * right) - abs(plane[1]) * half + plane[2] * front
        retreat = max(retreat, (_MARGIN - plane[3] - lowest) / max(-plane[2], 1e-3))
        for i in range(len(local)):
            x, y = local[i, 0], abs(local[i, 1])
            if left - _MARGIN < x < right + _MARGIN and y < half + _MARGIN:
                retreat = max(retreat, front + _MARGIN - local[i, 2])
    return retreat
