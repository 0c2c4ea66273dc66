import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from gaprl_core.poses import make_pose
from gaprl_sim.render import Canvas
from gaprl_sim.sensor import SHAPE, d435_intrinsics, measure
from gaprl_sim.solids import hull_mesh


@given(st.integers(0, 1000), st.floats(0.15, 2))
def test_drawing_agrees_with_ray_casting_even_past_the_lens(seed, distance):
    points = np.random.default_rng(seed).uniform(-0.3, 0.3, (12, 3)) + np.array([0.31, 0, 0])
    canvas = Canvas(d435_intrinsics((30, 53)), (30, 53))
    canvas.draw(hull_mesh([points]), make_pose((0, 0, distance)))

    fx, fy, cx, cy = canvas.intrinsics
    rows, columns = np.indices((30, 53))
    rays = np.dstack([(columns - cx) / fx, (rows - cy) / fy, np.ones((30, 53))])
    planes = ConvexHull(points + np.array([0, 0, distance])).equations
    facing = rays @ planes[:, :3].T
    hits = -planes[:, 3] / facing
    enter, leave = np.where(facing < 0, hits, 0).max(2), np.where(facing > 0, hits, np.inf).min(2)
    expected = np.where((enter > 0) & (enter < leave), enter, np.inf)
    np.testing.assert_allclose(canvas.depth, expected, rtol=1e-4)


def sense(opening, closing=None):
    closing = opening if closing is None else closing
    return measure(opening, closing, d435_intrinsics(), np.random.default_rng(0)) / 1000


def wall(distance):
    return np.full(SHAPE, distance, np.float32)


def test_the_field_of_view():
    fx, fy, _, _ = d435_intrinsics()
    np.testing.assert_allclose(np.degrees(2 * np.arctan([212 / fx, 120 / fy])), (87, 58))


@pytest.mark.parametrize("distance", [0.5, 1.0])
def test_noise_grows_with_distance_and_is_correlated(distance):
    depth = sense(wall(distance))[:, 40:]
    error = np.where(depth > 0, depth - distance, np.nan)
    assert np.nanstd(error) == pytest.approx(0.006 * distance**2, rel=0.06)
    assert np.nanmean(error[:, 1:] * error[:, :-1]) > 0.7 * np.nanvar(error)


def test_pixels_are_lost_in_patches():
    lost = sense(wall(0.5))[:, 40:] == 0
    assert lost.mean() == pytest.approx(0.05, abs=0.005)
    assert lost[:, 1:][lost[:, :-1]].mean() > 0.7


def test_nothing_is_read_in_the_blind_range_or_the_void():
    assert not sense(wall(0.169)).any()
    assert not sense(wall(np.inf)).any()


def test_an_edge_has_a_shadow_on_its_left_and_flying_pixels():
    scene = wall(0.6)
    scene[:, 200:260] = 0.3
    depth = sense(scene)
    shadow = np.flatnonzero(~depth.any(0)[100:]) + 100
    assert shadow[-1] == 199
    assert len(shadow) == pytest.approx(d435_intrinsics().fx * 0.05 * (1 / 0.3 - 1 / 0.6), abs=1)
    assert ((depth[:, 260] > 0.32) & (depth[:, 260] < 0.58)).mean() > 0.15


def test_a_moving_edge_is_blurred():
    opening, closing = wall(0.5), wall(0.5)
    opening[:100], closing[:106] = 0.45, 0.45
    swept = sense(opening, closing)[100:106]
    assert ((swept > 0.455) & (swept < 0.495)).mean() > 0.3
