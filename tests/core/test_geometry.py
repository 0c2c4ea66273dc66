"""Properties of poses, grasps, prediction, projection and the gripper's shape."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from gaprl_core.camera import Intrinsics
from gaprl_core.grasps import GraspSet, grasp_distances, nearest_turn
from gaprl_core.poses import (
    HALF_TURN,
    clip_norm,
    exp_rotation,
    frame_along,
    invert,
    log_rotation,
    make_pose,
    pose_from_quaternion,
    quaternion_of,
    transform,
)
from gaprl_core.prediction import Target
from gaprl_core.profile import Gripper

numbers = st.floats(-2, 2)
vectors = st.tuples(numbers, numbers, numbers).map(np.array)
poses = st.builds(make_pose, vectors, vectors.map(exp_rotation))
targets = st.builds(Target, st.just(0), vectors, st.tuples(vectors, vectors).map(np.concatenate))
GRIPPER = Gripper()
gaps = st.floats(GRIPPER.stroke[0][1], GRIPPER.opening)


def close(actual, expected):
    assert_allclose(actual, expected, atol=1e-6)


def angle_between(a, b):
    return np.linalg.norm(log_rotation(a[:3, :3].T @ b[:3, :3]))


def test_quaternions_are_xyzw_and_turn_anticlockwise():
    pose = pose_from_quaternion((0, 0, 1), (0, 0, np.sqrt(0.5), np.sqrt(0.5)))
    close(transform(pose, np.array([1, 0, 0])), (0, 1, 1))


@given(poses, poses, vectors)
def test_poses_compose_and_invert(a_from_b, b_from_c, point):
    moved = transform(a_from_b @ b_from_c, point)
    close(transform(invert(a_from_b), moved), transform(b_from_c, point))


@given(poses)
def test_rotations_survive_each_representation(pose):
    close(pose_from_quaternion(pose[:3, 3], quaternion_of(pose)), pose)
    close(exp_rotation(log_rotation(pose[:3, :3])), pose[:3, :3])


@given(vectors.filter(lambda axis: axis @ axis > 1e-9))
def test_a_frame_along_an_axis_is_right_handed(axis):
    frame = frame_along(axis)
    close(frame.T @ frame, np.eye(3))
    close(np.linalg.det(frame), 1)
    close(frame[:, 2] * np.linalg.norm(axis), axis)


@given(vectors, st.floats(0, 3))
def test_clipping_keeps_the_direction(vector, limit):
    length = np.linalg.norm(vector)
    close(clip_norm(vector, limit) * length, vector * min(length, limit))


@given(poses, poses, poses)
def test_grasp_distance_ignores_half_turns_and_the_frame(a, b, frame):
    distances, angles = grasp_distances((frame @ a)[None], frame @ np.stack([b, b @ HALF_TURN]))
    close(distances, np.linalg.norm(a[:3, 3] - b[:3, 3]))
    close(angles, min(angle_between(a, b), angle_between(a, b @ HALF_TURN)))


@given(poses, poses)
def test_the_nearest_turn_is_the_same_grasp_and_needs_least_rotation(grasp, tool):
    turned = nearest_turn(grasp, tool)
    close(grasp_distances(turned[None], grasp[None]), 0)
    close(angle_between(turned, tool), grasp_distances(grasp[None], tool[None])[1])


@given(st.lists(st.floats(0, 1), max_size=6).map(np.array), poses)
def test_a_grasps_fields_stay_together(scores, a_from_b):
    grasps = GraspSet(make_pose(np.outer(scores, (1, 0, 0))), scores / 10, scores, scores.argsort())
    result = GraspSet.join(GraspSet.empty(), grasps).transformed(a_from_b).best_first()
    close(result.scores, np.sort(scores)[::-1])
    close(result.widths, result.scores / 10)
    close(transform(invert(a_from_b), result.positions)[:, 0], result.scores)
    assert {(g.id, g.score) for g in result} == set(zip(grasps.ids, scores, strict=True))


@given(targets, numbers, numbers)
def test_two_predictions_make_one(target, first, second):
    close(target.after(first).motion(second) @ target.motion(first), target.motion(first + second))
    close(transform(target.motion(first), target.position), target.after(first).position)


@given(targets, vectors)
def test_a_riders_twist_is_the_rate_of_its_prediction(target, point):
    ahead, behind = (target.motion(seconds) for seconds in (1e-5, -1e-5))
    twist = target.twist_at(point)
    close((transform(ahead, point) - transform(behind, point)) / 2e-5, twist[:3])
    close(log_rotation(ahead[:3, :3]) / 1e-5, twist[3:])


@given(st.floats(0, 848), st.floats(0, 480), st.floats(0.1, 5))
def test_every_point_on_a_pixels_ray_projects_to_it(column, row, depth):
    point = depth * np.array([(column - 420) / 430, (row - 235) / 410, 1])
    close(Intrinsics(430, 410, 420, 235).project(point), (column, row))


@pytest.mark.parametrize("gripper", [GRIPPER, Gripper(stroke=((0, 0, 0), (0.05, 0.1, 0)))])
@given(gap=gaps)
def test_gap_and_joint_position_are_inverse_whichever_way_the_joint_runs(gripper, gap):
    close(gripper.gap_at(gripper.position_for(gap)), gap)
    assert gripper.position_for(1) == gripper.stroke[-1][0]


@given(gaps)
def test_the_grippers_boxes_are_disjoint_and_leave_the_gap_free(gap):
    boxes = GRIPPER.boxes(gap)
    assert (boxes[:, 0] < boxes[:, 1]).all()
    close((boxes[0, 0, 0], boxes[1, 1, 0]), (gap / 2, -gap / 2))
    between = np.array([(-gap / 2, -1, -GRIPPER.palm_depth), (gap / 2, 1, 1)])
    for a, b in combinations([*boxes, between], 2):
        assert (np.minimum(a[1], b[1]) <= np.maximum(a[0], b[0])).any()
