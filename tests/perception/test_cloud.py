import numpy as np
import pytest

from gaprl_core.camera import DepthFrame, Intrinsics
from gaprl_core.poses import exp_rotation, invert, make_pose, transform
from gaprl_perception.cloud import NO_PLANE, clusters, deproject, farthest_points, voxelise
from gaprl_perception.support import find_plane, plane_near

LENS = Intrinsics(200.0, 190.0, 40.3, 29.1)


@pytest.mark.parametrize("seed", range(5))
def test_points_project_back_on_to_their_pixels(seed):
    rng = np.random.default_rng(seed)
    pose = make_pose(rng.normal(size=3), exp_rotation(rng.normal(size=3)))
    depth = (400 + np.add.outer(np.arange(60), np.arange(80))).astype(np.uint16)
    points = transform(invert(pose), deproject(DepthFrame(0, depth, 0.001, LENS), pose))
    pixels = LENS.project(points)
    assert len(points) == 58 * 78
    np.testing.assert_allclose(pixels, pixels.round(), atol=1e-6)
    np.testing.assert_allclose(points[:, 2], 0.4 + pixels.sum(1) / 1000)


@pytest.mark.parametrize("blank", [0, np.nan, np.inf, -1])
def test_blank_and_flying_pixels_give_no_points(blank):
    depth = np.full((60, 80), blank, np.float32)
    depth[:, 10:30], depth[:, 30], depth[:, 31:50] = 0.3, 0.4, 0.5
    points = deproject(DepthFrame(0, depth, 1, LENS), np.eye(4))
    assert set(points[:, 2].round(3)) == {0.3, 0.5}


def test_voxels_match_plain_grouping():
    points = np.random.default_rng(0).normal(0, 0.01, (3000, 3))
    means, owners = voxelise(points)
    cells, expected = np.unique(np.floor(points / 0.004), axis=0, return_inverse=True)
    assert len(means) == len(cells) == len(set(zip(owners, expected.ravel(), strict=True)))
    np.testing.assert_allclose(means[owners[7]], points[owners == owners[7]].mean(0))


def test_objects_three_centimetres_apart_are_two_clusters():
    block = np.random.default_rng(0).uniform(0, 0.04, (500, 3))
    labels = clusters(np.vstack([block, block + np.array([0.07, 0, 0])]))
    assert set(labels[:500]) == {0} and set(labels[500:]) == {1}


def test_farthest_points_start_as_asked_and_cover_the_cloud():
    points = np.random.default_rng(0).uniform(0, 0.1, (800, 3))
    rows = farthest_points(points, 500, [5, 5, 9], spacing=0.03)
    assert list(rows[:3]) == [5, 5, 9] and len(rows) < 100
    assert np.linalg.norm(points[:, None] - points[rows], axis=2).min(1).max() <= 0.03


@pytest.mark.parametrize("seed", range(5))
def test_the_support_is_found_under_objects(seed):
    rng = np.random.default_rng(seed)
    points = rng.uniform(-0.3, 0.3, (3000, 3)) * (1, 1, 0.004)
    points[points[:, 0] > 0.12, 2] += rng.uniform(0.012, 0.1)
    pose = make_pose(rng.normal(0, 0.004, 3), exp_rotation(rng.normal(0, 0.01, 3)))
    points, truth = transform(pose, points), np.array([0, 0, 1, 0]) @ invert(pose)
    eye = np.array([0, 0, 0.5])
    for plane in (plane_near(points, eye, np.array([0.0, 0, 1, 0])), find_plane(points, eye)):
        np.testing.assert_allclose(plane, truth, atol=0.002)


def test_a_ball_is_no_support():
    points = np.random.default_rng(0).normal(size=(2000, 3))
    points *= 0.04 / np.linalg.norm(points, axis=1, keepdims=True)
    assert find_plane(points, np.array([0, 0, 0.5])) is NO_PLANE
