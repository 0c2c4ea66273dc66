import numpy as np
import pytest

from gaprl_core.profile import Gripper
from gaprl_perception.log.anchors import UNITS
from gaprl_sim.labels import CLEARANCE, label_region, sample_mesh
from gaprl_sim.solids import box, hull_mesh, lathe

TABLE = np.array([0.0, 0.0, 1.0, 0.0])
ALONG_X_THEN_Y = np.array([np.diag([1.0, -1, -1]), [[0, 1, 0], [1, 0, 0], [0, 0, -1]]])


def label(vertices, centre, obstacles=()):
    vertices = vertices - (0, 0, vertices[:, 2].min())
    surface = sample_mesh(hull_mesh([vertices]), np.random.default_rng(0))
    obstacles = np.reshape(obstacles, (-1, 3))
    outputs = label_region(np.array(centre), surface, obstacles, TABLE, Gripper(), ALONG_X_THEN_Y)
    return (outputs * UNITS[:, None]).T


def test_a_box_is_held_across_its_narrow_side_only():
    across, along = label(box((0.04, 0.12, 0.06)), (0.01, 0, 0.06))
    assert across[0] > 0.9 and along[0] == 0
    assert across[1:] == pytest.approx([-0.01, 0.025, 0.04 + 2 * CLEARANCE, 0], abs=0.003)


def test_fingertips_stay_above_the_table():
    score, _, depth, *_ = label(box((0.03, 0.12, 0.012)), (0, 0, 0.012))[0]
    assert score > 0.3 and 0 < 0.012 - depth - Gripper().pad_length / 2 < 0.005


def test_a_blunt_cone_squeezes_out():
    assert not label(lathe([(0.035, 0), (0.002, 0.04)]), (0, 0, 0.04))[:, 0].any()


def test_a_wall_beside_the_box_leaves_no_room():
    wall = np.random.default_rng(0).uniform((0.024, -0.1, 0), (0.026, 0.1, 0.12), (3000, 3))
    assert label(box((0.04, 0.12, 0.06)), (0, 0, 0.06), wall)[0, 0] == 0
