"""Dry runs, latched faults, the robot's own reports, and the wrist force."""

from dataclasses import replace

import numpy as np
import pytest

from gaprl_control.controller import Controller
from gaprl_control.reasons import EXPLANATIONS, Reason
from gaprl_core.messages import Phase


@pytest.fixture
def moving(cell):
    cell.steer((0, 0.5, 0, 0, 0, 0))
    cell.start()
    cell.run(0.3)
    return cell


def speed(cell):
    last, before = (cell.kinematics.base_from_tool(s.arm)[:3, 3] for s in cell.setpoints[-2:])
    return np.linalg.norm(last - before) / 0.008


def test_every_reason_is_explained():
    assert set(EXPLANATIONS) == set(Reason)


@pytest.mark.parametrize(("seen", "reason"), [(True, "dry_run"), (False, "no_grasp")])
def test_a_dry_run_sends_nothing(cell, seen, reason):
    cell.controller.interlock.enabled = False
    if seen:
        cell.place((0.6, 0, 0.12))
    cell.start()
    cell.controller.interlock.enabled = True  # Too late for this pick.
    assert cell.run(3).reason == reason
    assert not cell.setpoints


def test_a_stop_brakes_and_leaves_a_dry_run(moving):
    moving.controller.disable()
    moving.step()
    moving.start()
    state = moving.run(1)
    assert (state.reason, state.enabled, speed(moving) < 0.003) == ("stopped", False, True)
    moving.setpoints.clear()
    moving.start()
    assert (moving.run(1).reason, moving.setpoints) == ("dry_run", [])


@pytest.mark.parametrize("halt", [Reason.PROTECTIVE_STOP, Reason.PROGRAM_STOPPED])
def test_a_stopped_robot_latches_and_does_not_leap_when_it_resumes(moving, halt):
    controller, elsewhere = moving.controller, moving.arm + 0.2
    controller.on_robot(halt, 0.0)
    moving.step()
    assert (moving.state.phase, moving.state.reason, moving.state.fault) == ("idle", halt, halt)
    moving.teleport(elsewhere)  # By hand.
    moving.run(0.1, until=None)
    np.testing.assert_allclose(moving.setpoints[-1].arm, elsewhere)
    assert moving.setpoints[-1].gripper is None
    controller.interlock.reset()
    assert moving.state.fault == halt

    controller.on_robot(None)
    moving.setpoints.clear()
    moving.start()
    assert (moving.run(0.5).reason, moving.setpoints) == (halt, [])
    controller.interlock.reset()
    moving.start()
    assert moving.run(0.1).phase is Phase.APPROACH
    np.testing.assert_allclose(moving.setpoints[0].arm, elsewhere)


def test_a_program_that_is_not_running_yet_is_no_fault_in_a_dry_run(cell):
    cell.controller.interlock.enabled = False
    cell.controller.on_robot(Reason.PROGRAM_STOPPED, 0.0)
    assert (cell.run(0.1, until=None).fault, cell.setpoints) == ("", [])


def test_a_jump_of_the_joint_states_latches_and_is_not_followed(moving):
    moving.sensor = lambda sample: replace(sample, arm=sample.arm + 0.5)
    state = moving.run(1)
    assert (state.reason, state.fault) == ("joint_jump", "joint_jump")
    assert np.abs(np.diff([s.arm for s in moving.setpoints], axis=0)).max() < 0.02


@pytest.mark.parametrize("share", [0.02, 0.3])
def test_speed_scaling_is_followed_smoothly(moving, share):
    moving.controller.on_robot(None, share)
    speeds = [speed(moving) for _ in range(40) if not moving.step()]
    assert np.abs(np.diff(speeds)).max() / 0.008 <= 3.0
    assert 0.8 < speeds[-1] / (0.6 * share) <= 1


def test_a_slowed_robot_still_picks(cell):
    cell.controller.on_robot(None, 0.1)
    cell.place((0.55, 0, 0.25))
    cell.start()
    assert cell.run(15).reason == "picked"


@pytest.mark.parametrize("axis", range(3))
def test_a_force_at_the_wrist_latches(cell, axis):
    cell.force = np.array([10.0, -20, 15])
    cell.steer((0, 0.3, 0, 0, 0, 0))
    cell.run(0.1, until=None)
    cell.start()
    cell.run(0.1)
    for push, seconds in ((65, 0.1), (500, 0.008), (0, 0.1)):  # Under the limit, then a glitch.
        cell.force = np.array([10.0, -20, 15]) + push * np.eye(3)[axis]
        assert cell.run(seconds).phase is Phase.APPROACH
    cell.force = cell.force + 75 * np.eye(3)[axis]
    assert cell.run(0.016).phase is Phase.STOPPING
    assert cell.run(1).fault == "wrist_force"
    cell.controller.interlock.reset()
    cell.run(0.3, until=None)
    cell.start()
    cell.run(0.1)
    cell.force = np.zeros(3)  # It comes free.
    assert cell.run(0.1).phase is Phase.APPROACH


@pytest.mark.parametrize("force", [None, np.full(3, np.nan)])
def test_a_missing_force_stops_an_arm_that_should_have_one(moving, make_cell, force):
    moving.force = force
    assert moving.run(1).reason == "stale_force"
    other = make_cell(moving.profile.changed(arm={"wrench_topic": None}), moving.kinematics)
    other.force = force
    other.place((0.6, 0, 0.12))
    other.start()
    assert other.run(6).reason == "picked"


def test_coasting_is_bounded_in_distance(profile, kinematics, make_cell):
    cell = make_cell(profile.changed(control={"depth_timeout": 2}), kinematics)
    cell.steer((0, 0.5, 0, 0, 0, 0))
    policy, stamp = cell.policy, cell.time
    cell.policy = lambda: replace(policy(), depth_stamp=stamp)
    cell.start()
    assert cell.run(2, until=Phase.STOPPING).reason == "stale_depth"
    assert kinematics.base_from_tool(cell.setpoints[-1].arm)[1, 3] == pytest.approx(0.15, abs=0.01)


def test_fingers_that_have_not_bitten_let_the_belt_take_its_object(cell):
    cell.place((0.55, -0.2, 0.12), (0, 0.08, 0))
    cell.policy = lambda chase=cell.chase: replace(c := chase(), grasp=replace(c.grasp, width=0.07))
    cell.start()
    cell.run(4, until=Phase.GRASP)
    cell.controller.cancel(cell.time)
    cell.run(1, until=None)
    assert (cell.gripped, cell.gap) == (False, pytest.approx(0.07))


@pytest.mark.parametrize("held", [True, False])
def test_a_restarted_controller_finds_out_whether_it_holds_something(cell, held):
    cell.place((0.6, 0, 0.12))
    cell.start()
    cell.run(6, until=Phase.RETRACT if held else Phase.MOVE_FORWARD)
    cell.controller = Controller(cell.profile, cell.kinematics)
    if not held:
        cell.place((0.5, 0.1, 0.12))
    cell.run(0.3, until=None)
    cell.start()
    state = cell.run(8)
    assert (state.reason, cell.gripped) == ("already_holding" if held else "picked", True)


def test_a_stop_does_not_leave_an_old_command_with_a_stopped_robot(moving):
    moving.controller.on_robot(Reason.PROTECTIVE_STOP, 0.0)
    moving.step()
    moving.controller.disable()
    moving.teleport(elsewhere := moving.arm + 0.2)
    moving.run(0.1, until=None)
    np.testing.assert_allclose(moving.setpoints[-1].arm, elsewhere)


def test_fingers_that_have_not_bitten_open_again_when_the_robot_stops(cell):
    cell.place((0.55, -0.2, 0.12), (0, 0.08, 0))
    cell.policy = lambda chase=cell.chase: replace(c := chase(), grasp=replace(c.grasp, width=0.07))
    cell.start()
    cell.run(4, until=Phase.GRASP)
    cell.controller.on_robot(Reason.PROTECTIVE_STOP, 0.0)
    cell.run(1, until=None)
    assert (cell.gripped, cell.gap) == (False, pytest.approx(0.07))


@pytest.mark.parametrize("doubt", ["false readings", "a release that is lost"])
def test_a_hold_that_came_into_doubt_is_not_let_go_by_the_next_pick(cell, doubt):
    cell.place((0.6, 0, 0.12))
    cell.start()
    cell.run(6)
    if doubt == "false readings":
        cell.sensor = lambda s: replace(s, gripper=cell.profile.gripper.position_for(0.024))
        cell.run(0.04, until=None)
        cell.sensor = lambda sample: sample
    else:
        cell.controller.fingers.open(0.085)
    assert not cell.run(0.3, until=None).holding
    cell.start()
    assert (cell.run(3).reason, cell.gripped) == ("already_holding", True)
