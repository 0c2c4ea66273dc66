import numpy as np
import pytest

from gaprl_core.camera import Intrinsics
from gaprl_core.grasps import GraspSet
from gaprl_core.poses import make_pose
from gaprl_core.profile import Gripper
from gaprl_perception.overlay import draw_cloud_grasps, draw_grasps

CAMERA = Intrinsics(600, 600, 320, 240)
WALL = np.full((480, 640), 0.5)
BELOW_LEGEND = 40


def grasp_at(position):
    return GraspSet.untracked(make_pose([position]), np.array([0.08]), np.ones(1))


def green_pixels(picture):
    """Columns and rows (N, 2) in the colour of a score of 1."""
    red, green, blue = np.asarray(picture)[BELOW_LEGEND:].T
    return np.argwhere((red < 30) & (green > 200) & (blue < 100)) + np.array([0, BELOW_LEGEND])


def test_the_fingers_are_drawn_where_the_camera_sees_them():
    picture = draw_grasps(WALL, CAMERA, grasp_at((0.02, 0.05, 0.5)), Gripper())
    assert picture.size == (640, 480)
    pixels = green_pixels(picture)
    np.testing.assert_allclose((pixels.min(0) + pixels.max(0)) / 2, (344, 300), atol=3)
    assert np.ptp(pixels[:, 0]) == pytest.approx(0.08 / 0.5 * 600, abs=20)


def test_a_grasp_behind_the_camera_is_not_drawn():
    assert not len(green_pixels(draw_grasps(WALL, CAMERA, grasp_at((0, 0, -0.5)), Gripper())))


def test_near_is_pale_and_no_reading_is_black():
    depth = np.tile(np.linspace(0.3, 1, 640), (480, 1))
    depth[400:], depth[450:] = 0, np.nan
    brightness = np.asarray(draw_grasps(depth, CAMERA, GraspSet.empty(), Gripper())).sum(-1)
    assert brightness[200, 50] > brightness[200, 600] > 0
    assert not brightness[400:].any()


@pytest.mark.parametrize("centre", [(0, 0, 0.6), (0, 0, -0.6), (0.6, 0, 0), (0, 0, 0)])
@pytest.mark.parametrize("count", [1, 2000])
def test_a_cloud_is_framed_with_its_grasps_wherever_it_lies(centre, count):
    points = np.random.default_rng(0).normal(centre, 0.03, (count, 3))
    pixels = green_pixels(draw_cloud_grasps(points, grasp_at(centre), Gripper()))
    assert len(pixels) > 100
    assert (pixels > 0).all() and (pixels < (799, 599)).all()
