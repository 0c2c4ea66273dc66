"""Putting the object down and coming back, by waypoints and by a planner's paths."""

import numpy as np
import pytest

from gaprl_control.route import distances
from gaprl_core.errors import InputError
from gaprl_core.messages import Phase

WAYPOINT = (0.5, -1.7, 1.4, -1.3, -1.5708, -0.2)


def start(cell, pose=None):
    cell.controller.start(cell.time, None, cell.controller.transit.chain_to(pose))


def carrying(cell, pose=None):
    cell.place((0.6, -0.1, 0.12))
    start(cell, pose)
    assert cell.run(6, until=Phase.PLACE).holding
    cell.setpoints.clear()
    return cell


def nearest(cell, positions):
    return np.abs([s.arm - positions for s in cell.setpoints]).max(1).min()


@pytest.fixture
def routed(profile, kinematics, make_cell):
    return make_cell(profile.changed(arm={"waypoints": [WAYPOINT]}), kinematics)


@pytest.fixture
def planned(profile, kinematics, make_cell):
    return carrying(make_cell(profile.changed(moveit={"package": "ur"}), kinematics))


def answer(cell, make_path):
    cell.run(0.5)
    request = cell.controller.transit.request
    cell.controller.transit.on_plan(request, path := make_path(*request))
    cell.setpoints.clear()
    return path


def test_it_goes_through_the_waypoints_comes_straight_down_and_returns(routed):
    cell, arm = carrying(routed), routed.profile.arm
    assert cell.run(8, until=Phase.RELEASE).phase is Phase.RELEASE
    assert max(nearest(cell, WAYPOINT), nearest(cell, arm.place)) < 0.004
    path = np.array([cell.kinematics.base_from_tool(s.arm)[:3, 3] for s in cell.setpoints])
    assert np.ptp(path[path[:, 2] < path[-1, 2] + 0.09, :2], axis=0).max() < 0.004
    cell.setpoints.clear()
    state = cell.run(8)
    assert (state.reason, state.holding, cell.gripped) == ("placed", False, False)
    assert max(nearest(cell, WAYPOINT), nearest(cell, arm.view)) < 0.004


def test_a_pose_can_be_given_in_place_of_the_taught_one(cell):
    pose = cell.tool
    pose[:3, 3] = 0.45, 0.3, 0.2
    carrying(cell, pose).run(8, until=Phase.RETURN)
    np.testing.assert_allclose(cell.tool, pose, atol=0.003)


@pytest.mark.parametrize("phase", [Phase.PLACE, Phase.RETURN])
def test_after_a_stop_on_the_way_the_next_pick_goes_on_by_the_waypoints(routed, phase):
    cell = carrying(routed)
    cell.run(8, until=phase)
    cell.run(0.4)
    cell.controller.cancel(cell.time)
    assert cell.run(1, until=None).holding == (phase is Phase.PLACE)
    cell.setpoints.clear()
    start(cell)
    cell.step()
    if phase is Phase.PLACE:
        assert cell.run(12).reason == "placed"
    else:
        cell.item = None
        cell.run(8, until=Phase.RETURN)
        assert cell.run(8, until=Phase.SEARCH).phase is Phase.SEARCH
    assert nearest(cell, WAYPOINT) < 0.004


def test_an_object_that_is_lost_on_the_way_is_reported(cell):
    carrying(cell).item = None
    assert cell.run(3).reason == "dropped"


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"arm": {"place": None}}, "gaprl teach place"),
        ({"workspace": {"travel": None}}, "arm.place: .*workspace.travel"),
        ({"arm": {"waypoints": [(3, *WAYPOINT[1:])]}}, r"arm.waypoints\[0\]"),
        ({"limits": {"joint_move": 1}}, "teach a waypoint"),
    ],
)
def test_a_place_that_cannot_be_reached_is_refused(profile, kinematics, make_cell, changes, named):
    with pytest.raises(InputError, match=named):
        start(make_cell(profile.changed(**changes), kinematics))


def test_an_arm_far_from_its_view_is_not_swung_round(profile, kinematics, make_cell):
    cell = make_cell(profile, kinematics, np.add(profile.arm.view, (-2.8, 0, 0, 0, 0, 0)))
    cell.start()
    assert cell.run(2).reason == "too_far"
    assert np.ptp([s.arm for s in cell.setpoints], axis=0).max() < 1e-9


@pytest.mark.parametrize("points", [3, 300])
def test_a_planned_path_is_kept_to(planned, points):
    shares = np.linspace(0, 1, points)[:, None]
    bulge = np.sin(np.pi * shares) * (0, -0.25, 0, 0.3, 0.4, 0)
    path = answer(planned, lambda start, goal: start + shares * (goal - start) + bulge)
    while nearest(planned, path[-1]) > 0.004 if planned.setpoints else True:
        assert planned.run(0.04).phase is Phase.PLACE
    asides = [distances(s.arm, path[:-1], path[1:]).min() for s in planned.setpoints]
    assert max(asides) < 0.03
    planned.run(4, until=Phase.RETURN)
    planned.run(1)
    answer(planned, lambda *ends: np.array(ends))
    assert planned.run(5).reason == "placed"


@pytest.mark.parametrize(
    ("make_path", "reason"),
    [
        (lambda start, goal: np.empty((0, 6)), "no_path"),
        (lambda start, goal: np.array([start, goal + 0.3]), "no_path"),
        (lambda start, goal: np.array([start, goal * np.nan, goal]), "no_path"),
        (lambda start, goal: np.array([start, start + np.eye(6)[1], goal]), "path_blocked"),
    ],
)
def test_a_bad_plan_stops_the_arm_with_its_object(planned, make_path, reason):
    answer(planned, make_path)
    state = planned.run(6)
    assert (state.reason, planned.gripped) == (reason, True)
    assert planned.tool[2, 3] > planned.profile.workspace.support


def test_a_silent_planner_ends_the_pick(planned):
    assert (planned.run(9).reason, planned.gripped) == ("no_path", True)


def test_it_can_wait_at_the_view(cell):
    cell.controller.start(cell.time, stay=True)
    cell.run(3)
    assert np.abs(cell.arm - cell.profile.arm.view).max() < 1e-6
    cell.place((0.55, -0.2, 0.12), (0, 0.08, 0))
    assert cell.run(6).reason == "picked"


def test_waiting_for_an_object_does_not_use_up_the_time_to_pick_it(profile, kinematics, make_cell):
    cell = make_cell(profile.changed(control={"pick_timeout": 3}), kinematics)
    cell.controller.start(cell.time, stay=True)
    cell.run(2.8)
    cell.place((0.55, -0.2, 0.12), (0, 0.08, 0))
    assert cell.run(6).reason == "picked"


def test_from_beside_the_descent_the_way_is_still_planned(planned):
    planned.controller.cancel(planned.time)
    planned.run(1)
    planned.teleport(np.add(planned.profile.arm.place, (0.2, 0, 0, 0, 0, 0)))
    planned.run(0.2, until=None)
    start(planned)
    planned.run(0.3)
    assert planned.controller.transit.request is not None
