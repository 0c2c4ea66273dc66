"""Rigid transforms. A pose is a 4x4 array named for its frames, such as `base_from_camera`."""

import math
from typing import Any

import numpy as np
import pinocchio
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

Array = NDArray[Any]

_AXES = np.eye(3)
HALF_TURN = np.diag([-1.0, -1.0, 1.0, 1.0])
"""About z. Applied on the right, it swaps a gripper's fingers."""


def unit(vector: Array) -> Array:
    return vector / math.hypot(*vector.tolist())


def cross(a: Array, b: Array) -> Array:
    """Of two vectors (3,), for which NumPy's own takes thirty times as long."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def centroid(points: Array) -> Array:
    """The mean (K,) of `points` (N, K), by a product, as NumPy sums short rows slowly."""
    return np.asarray(np.full(len(points), 1 / len(points)) @ points)


def make_pose(position: ArrayLike = (0, 0, 0), rotation: ArrayLike | None = None) -> Array:
    """Poses (..., 4, 4) from positions (..., 3) in m and rotation matrices (..., 3, 3)."""
    position = np.asarray(position, float)
    pose = np.zeros((*position.shape[:-1], 4, 4))
    pose[..., :3, :3] = _AXES if rotation is None else rotation
    pose[..., :3, 3] = position
    pose[..., 3, 3] = 1.0
    return pose


def pose_from_quaternion(position: ArrayLike, quaternion: ArrayLike) -> Array:
    """Poses (..., 4, 4) from positions (..., 3) in m and x, y, z, w quaternions (..., 4)."""
    return make_pose(position, Rotation.from_quat(quaternion).as_matrix())


def quaternion_of(pose: Array) -> Array:
    """The x, y, z, w quaternions (4,) or (N, 4) of poses (4, 4) or (N, 4, 4)."""
    # SciPy takes longer over checking them than this takes.
    turns = [
        pinocchio.Quaternion(turn).normalized()
        for turn in pose[..., :3, :3].reshape(-1, 3, 3).astype(float)
    ]
    return np.reshape([turn.coeffs() for turn in turns], (*pose.shape[:-2], 4))


def invert(pose: Array) -> Array:
    """`b_from_a` (4, 4) given `a_from_b`."""
    rotation = pose[:3, :3].T
    return make_pose(-rotation @ pose[:3, 3], rotation)


def transform(a_from_b: Array, points: Array) -> Array:
    """Points (..., 3) of frame b, in frame a."""
    return np.asarray(points @ a_from_b[:3, :3].T + a_from_b[:3, 3])


def exp_rotation(vector: ArrayLike) -> Array:
    """The rotation matrices of rotation vectors (3,) or (N, 3), in rad."""
    if (vector := np.asarray(vector, float)).ndim == 1:  # SciPy takes 20 times as long over one.
        return np.asarray(pinocchio.exp3(vector))
    return np.asarray(Rotation.from_rotvec(vector).as_matrix())


def log_rotation(rotation: Array) -> Array:
    """The rotation vectors (3,) or (N, 3), in rad, of rotation matrices."""
    if rotation.ndim == 2:
        return np.asarray(pinocchio.log3(np.asarray(rotation, float)))
    return np.asarray(Rotation.from_matrix(rotation).as_rotvec())


def frame_along(z_axis: ArrayLike) -> Array:
    """Some rotation matrix (3, 3) whose third column points along `z_axis`."""
    z = unit(np.asarray(z_axis, float))
    x = _AXES[np.abs(z).argmin()]
    x = unit(x - z * (x @ z))
    return np.array([x, cross(z, x), z]).T


def clip_norm(vector: Array, limit: float) -> Array:
    """`vector`, shortened to `limit` if it is longer."""
    norm = float(np.sqrt(vector @ vector))
    return vector if norm <= limit else vector * (limit / norm)


def pose_error(base_from_tool: Array, base_from_goal: Array) -> Array:
    """(6,) m and rad: the shift and the rotation vector from the tool to the goal."""
    turn = log_rotation(base_from_goal[:3, :3] @ base_from_tool[:3, :3].T)
    return np.concatenate([base_from_goal[:3, 3] - base_from_tool[:3, 3], turn])
