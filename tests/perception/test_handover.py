from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaprl_core.poses import exp_rotation
from gaprl_perception.handover import FREE, FreeEnd, bare_length

WAY = np.array([-1.0, 0, 0])
BOUNDS = np.array([[-1] * 3, [1] * 3])
SIGHT = SimpleNamespace(shows=lambda points: points[:, 0] < 0)


def top(start, stop, width, height):
    """What is seen from above of a bar along x, whose tip is at zero."""
    x, y = np.meshgrid(np.arange(start, stop, 0.004), np.arange(-width / 2, width / 2, 0.004))
    return np.column_stack([x.ravel(), y.ravel(), np.full(x.size, height)])


def held(bare, wider=0.03, higher=0.015):
    """A handle, then 4 cm of it under fingers, then a palm and an arm."""
    fingers = top(bare, bare + 0.04, 0.025 + wider, higher)
    return np.vstack([top(0, bare, 0.025, 0), fingers, top(bare + 0.04, 0.45, 0.08, 0.02)])


@settings(max_examples=40)
@given(st.floats(0.06, 0.25), st.floats(-0.5, 0.5), st.sampled_from([(0.025, 0), (0, 0.013)]))
def test_the_bare_length_stops_just_short_of_any_finger(bare, tilt, swell):
    points = held(bare, *swell) @ exp_rotation((0, tilt, 0)).T
    assert -0.035 < bare_length(points, WAY) - bare * np.cos(tilt) < 0.005


def test_a_long_thing_is_best_held_at_its_middle():
    part = FreeEnd(BOUNDS).look(points := held(0.16), points, SIGHT)
    assert 0.12 < part.length < 0.15
    tip, middle = part.favour(np.array([[0.025, 0, 0], [0.1, 0, 0]]))
    assert middle == 1 and tip < 0.4


@pytest.mark.parametrize(
    "points",
    [top(0, 0.45, 0.05, 0), held(0.16)[np.abs(held(0.16)[:, 0] - 0.09) > 0.015], held(0.06)],
    ids=["no hand is seen", "some is hidden", "short"],
)
def test_otherwise_only_the_tip_is_free(points):
    assert FreeEnd(BOUNDS).look(points, points, SIGHT).length == FREE


def test_the_free_part_is_remembered_under_the_gripper_but_follows_a_hand_that_moves_up():
    end, points = FreeEnd(BOUNDS), held(0.16)
    length = end.look(points, points, SIGHT).length
    assert end.look(points[np.abs(points[:, 0] - 0.09) > 0.02], points, SIGHT).length == length
    for _ in range(2):
        part = end.look(held(0.09), held(0.09), SIGHT)
    assert part.length < 0.09
