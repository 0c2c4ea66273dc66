"""Grasps as graspnetAPI's `GraspGroup` holds them.

A row is score, width, height, depth, a rotation (9), a translation (3) and an object's id. Its x
approaches and its y closes, and the fingertips are `depth` ahead of the translation.
"""

import numpy as np

from gaprl_core.errors import InputError
from gaprl_core.grasps import GraspSet
from gaprl_core.poses import Array, make_pose
from gaprl_core.profile import Gripper

_GRIPPER = Gripper()
_NO_OBJECT = -1


def to_graspnet(grasps: GraspSet, gripper: Gripper = _GRIPPER) -> Array:
    """(N, 17), in the same frame."""
    rows = np.empty((len(grasps), 17))
    rows[:, 0], rows[:, 1] = grasps.scores, grasps.widths
    rows[:, 2:4], rows[:, 16] = (gripper.finger_width, gripper.pad_length / 2), _NO_OBJECT
    rows[:, 4:13], rows[:, 13:16] = grasps.poses[:, :3, [2, 0, 1]].reshape(-1, 9), grasps.positions
    return rows


def from_graspnet(rows: Array, gripper: Gripper = _GRIPPER) -> GraspSet:
    """The fingertips keep their place. Scores are clipped to 1, and are not gaprl's chances."""
    rows = np.atleast_2d(np.asarray(rows, float))
    if rows.shape[1:] != (17,):
        raise InputError(f"grasps have the shape {rows.shape}; give a GraspGroup's (N, 17) array")
    rotations = rows[:, 4:13].reshape(-1, 3, 3)
    positions = rows[:, 13:16] + (rows[:, 3:4] - gripper.pad_length / 2) * rotations[:, :, 0]
    poses = make_pose(positions, rotations[:, :, [1, 2, 0]])
    return GraspSet.untracked(poses, rows[:, 1].copy(), rows[:, 0].clip(0, 1))
