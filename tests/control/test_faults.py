from dataclasses import replace

import numpy as np
import pytest

from gaprl_core.messages import Phase

SIDEWAYS = (0, 0.3, 0, 0, 0, 0)


def tool_path(cell):
    return np.array([cell.kinematics.base_from_tool(s.arm)[:3, 3] for s in cell.setpoints])


def assert_braked(cell, reason):
    state = cell.run(1.5)
    assert (state.phase, state.reason) == (Phase.IDLE, reason)
    velocities = np.diff(tool_path(cell), axis=0) / 0.008
    assert np.linalg.norm(np.diff(velocities, axis=0), axis=1).max() / 0.008 <= 3.0
    assert np.linalg.norm(velocities[-1]) < 0.003
    assert cell.controller.tick(cell.time + 0.008) is None


def silence_policy(cell):
    cell.policy = lambda: None


def freeze_depth(cell):
    policy, stamp = cell.policy, cell.time
    cell.policy = lambda: replace(policy(), depth_stamp=stamp)


def silence_joints(cell):
    cell.sensor = lambda sample: None


def freeze_joints(cell):
    arm = cell.arm
    cell.sensor = lambda sample: replace(sample, arm=arm)


def cancel(cell):
    cell.controller.cancel(cell.time)


FAULTS = {
    "stale_commands": silence_policy,
    "stale_depth": freeze_depth,
    "stale_joints": silence_joints,
    "tracking_error": freeze_joints,
    "cancelled": cancel,
}


@pytest.fixture
def moving(cell):
    cell.steer(SIDEWAYS)
    cell.start()
    cell.run(0.3)
    return cell


@pytest.mark.parametrize("reason", FAULTS)
def test_a_fault_brakes_and_is_named(moving, reason):
    FAULTS[reason](moving)
    assert moving.run(0.42, until=Phase.STOPPING).reason == reason
    assert_braked(moving, reason)


@pytest.mark.parametrize("phase", [Phase.GRASP, Phase.RETRACT])
@pytest.mark.parametrize("reason", FAULTS)
def test_no_fault_drops_the_object(cell, phase, reason):
    cell.place((0.55, -0.2, 0.12), (0, 0.08, 0))
    cell.start()
    cell.run(4, until=phase)
    while not cell.gripped:
        cell.step()
    sent = len(cell.setpoints)
    FAULTS[reason](cell)
    assert_braked(cell, "picked" if reason in ("stale_commands", "stale_depth") else reason)
    assert {s.gripper for s in cell.setpoints[sent:]} == {cell.profile.gripper.position_for(0)}


def test_a_new_pick_does_not_drop_the_last_object(cell):
    cell.place((0.6, 0, 0.12))
    cell.start()
    cell.run(6)
    cell.start()
    state = cell.run(1)
    assert (state.pick, state.reason, state.holding) == (2, "already_holding", True)
    assert cell.gripped
    cell.teleport(cell.arm)
    cell.gripped, cell.gap = False, 0.085
    cell.place((0.5, 0.1, 0.12))
    assert not cell.run(0.15, until=None).holding
    cell.start()
    assert cell.run(6).reason == "picked"


@pytest.mark.parametrize("value", [np.nan, np.inf, -1e300])
@pytest.mark.parametrize("field", ["twist", "pose", "width", "position", "pace"])
def test_absurd_commands_never_reach_the_arm(moving, field, value):
    command = moving.policy()
    grasp, target = command.grasp, command.target
    fields = {
        "twist": {"twist": np.full(6, value)},
        "pose": {"grasp": replace(grasp, pose=np.full((4, 4), value))},
        "width": {"grasp": replace(grasp, width=value)},
        "position": {"target": replace(target, position=np.full(3, value))},
        "pace": {"target": replace(target, twist=np.full(6, value))},
    }
    moving.controller.on_command(replace(command, **fields[field]))
    assert_braked(moving, "bad_command")
    assert all(np.isfinite([*s.arm, s.gripper]).all() for s in moving.setpoints)


def test_a_grasp_with_no_rotation_is_a_bad_command(moving):
    command = moving.policy()
    moving.controller.on_command(
        replace(command, grasp=replace(command.grasp, pose=np.zeros((4, 4))))
    )
    assert_braked(moving, "bad_command")


def test_a_command_that_was_overtaken_is_ignored(moving):
    late = replace(moving.policy(), stamp=moving.time - 0.1, twist=-np.array(SIDEWAYS))
    silence_policy(moving)
    moving.controller.on_command(late)
    moving.run(0.05)
    assert np.diff(tool_path(moving)[-2:, 1])[0] / 0.008 == pytest.approx(0.3, rel=0.01)


@pytest.mark.parametrize("jump", [-50.0, 0.5, 50.0])
def test_a_jump_of_the_clock_ends_the_pick_where_the_arm_is(moving, jump):
    last = moving.setpoints[-1].arm
    moving.time += jump
    assert moving.run(0.1).reason == "clock_jump"
    np.testing.assert_allclose(moving.setpoints[-1].arm, last, atol=1e-9)


@pytest.mark.parametrize("reason", ["stale_commands", "stale_joints"])
def test_nothing_is_sent_while_an_input_is_missing(cell, reason):
    FAULTS[reason](cell)
    cell.start()
    assert cell.run(3).reason == reason
    assert not cell.setpoints


def test_an_arm_that_something_else_moves_is_left_alone(cell):
    cell.sensor = lambda sample: replace(sample, arm=sample.arm + 0.3 * (sample.stamp - 100))
    cell.run(0.1, until=None)
    cell.start()
    assert cell.run(3).reason == "arm_moving"
    assert not cell.setpoints


@pytest.mark.parametrize("start", [(0, 0, 0, 0, 0, 0), (-0.24, -1.47, 1.34, -1.45, 0, -0.24)])
def test_leaves_a_singular_start(profile, kinematics, make_cell, start):
    cell = make_cell(profile, kinematics, start)
    cell.start()
    cell.run(5)
    path = np.array([setpoint.arm for setpoint in cell.setpoints])
    assert np.abs(path - profile.arm.view).max(1).min() < 0.01
    assert np.abs(np.diff(path, axis=0)).max() / 0.008 < np.pi


def test_a_lagging_arm_travels_as_far_as_it_is_asked(cell):
    before = cell.tool[:3, 3]
    cell.steer((0.01, 0, 0, 0, 0, 0))
    cell.start()
    cell.run(2)
    cancel(cell)
    cell.run(0.3, until=None)
    np.testing.assert_allclose(cell.tool[:3, 3] - before, (0.02, 0, 0), atol=2e-4)


def test_resumes_from_where_another_controller_left_the_arm(moving):
    cancel(moving)
    moving.run(1)
    elsewhere = moving.arm + 0.2
    moving.teleport(elsewhere)
    moving.setpoints.clear()
    moving.start()
    moving.run(0.1)
    np.testing.assert_allclose(moving.setpoints[0].arm, elsewhere, atol=1e-9)
    assert moving.state.phase is Phase.APPROACH


def test_starts_on_joints_that_never_change(cell):
    freeze_joints(cell)
    cell.steer(SIDEWAYS)
    cell.start()
    cell.run(0.02)
    assert cell.setpoints
    assert_braked(cell, "tracking_error")


@pytest.mark.parametrize("value", [0.0, np.nan])
def test_blank_joint_states_change_nothing(profile, kinematics, make_cell, value):
    def glitch(sample):
        blank = round(sample.stamp / 0.008) % 7 == 0
        return replace(sample, arm=np.full(6, value), gripper=value) if blank else sample

    clean, noisy = make_cell(profile, kinematics), make_cell(profile, kinematics)
    noisy.sensor = glitch
    for cell in (clean, noisy):
        cell.place((0.6, 0.1, 0.12))
        cell.start()
        assert cell.run(6).reason == "picked"
    np.testing.assert_allclose(noisy.tool, clean.tool, atol=0.002)


@pytest.mark.parametrize("thickness", [0.008, 0.04])
@pytest.mark.parametrize("reading", [0.0, 0.8])
@pytest.mark.parametrize("seconds", [0.008, 0.07])
def test_false_readings_of_the_fingers_drop_nothing(cell, reading, seconds, thickness):
    cell.place((0.6, 0, 0.12), thickness=thickness)
    cell.start()
    cell.run(4, until=Phase.RETRACT)
    stamp = cell.time + 0.2
    cell.sensor = lambda s: replace(s, gripper=reading) if 0 <= s.stamp - stamp < seconds else s
    assert cell.run(2).reason == "picked"
    assert Phase.RECOVER not in cell.phases


@pytest.mark.parametrize("reading", [0.0, 0.8])
def test_readings_that_leap_and_stay_wrong_do_not_open_the_fingers(cell, reading):
    cell.place((0.6, 0, 0.12))
    cell.start()
    cell.run(4, until=Phase.RETRACT)
    cell.sensor = lambda sample: replace(sample, gripper=reading)
    cell.run(2, until=None)
    assert cell.gripped and not cell.state.holding


@pytest.mark.parametrize(("thickness", "held"), [(0.04, True), (0.002, True), (0.0, False)])
def test_jitter_does_not_hide_where_the_fingers_stopped(cell, thickness, held):
    rng = np.random.default_rng(0)
    cell.sensor = lambda s: replace(s, gripper=s.gripper + rng.uniform(-0.004, 0.004))
    cell.place((0.6, 0, 0.12), thickness=thickness)
    cell.start()
    cell.run(4, until=Phase.GRASP)
    state = cell.run(0.5)
    assert (state.phase, state.holding) == (Phase.RETRACT if held else Phase.RECOVER, held)


def test_fingers_that_never_move_hold_nothing(cell):
    cell.sensor = lambda sample: replace(sample, gripper=0.0)
    cell.place((0.6, 0, 0.12))
    cell.start()
    state = cell.run(10)
    assert (state.reason, state.holding) == ("gripper_stuck", False)
    assert Phase.RETRACT not in cell.phases
