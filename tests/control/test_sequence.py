from dataclasses import replace

import numpy as np
import pytest

from gaprl_core.messages import Phase
from gaprl_core.poses import exp_rotation, make_pose

PICK = [Phase.APPROACH, Phase.MOVE_FORWARD, Phase.GRASP, Phase.RETRACT, Phase.STOPPING, Phase.IDLE]


def pad_error(cell):
    """Of the pads' centre, when the fingers first touched."""
    return np.linalg.norm(
        cell.touch_error + np.array([0, 0, cell.profile.gripper.setback(cell.thickness)])
    )


@pytest.mark.parametrize("speed", [0.0, 0.08, -0.24])
@pytest.mark.parametrize("thickness", [0.002, 0.04, 0.075])
def test_picks_from_a_belt(cell, speed, thickness):
    cell.place((0.55, -1.5 * speed, 0.12), (0, speed, 0), thickness)
    cell.start()
    state = cell.run(6)
    assert (state.reason, state.attempts, state.holding) == ("picked", 1, True)
    assert cell.phases == PICK
    # On very thin and very wide things the pads start to rise early, and touch a little higher.
    assert pad_error(cell) < (0.003 if thickness == 0.04 else 0.004)
    assert np.abs(cell.touch_error[:2]).max() < 0.002
    assert cell.touch_rise > 0, "pads that sink as they bite press the object down"
    assert cell.gripped and cell.item[2, 3] > 0.32


def test_the_approach_follows_the_twist_and_shapes_the_fingers(cell):
    twist = [0.05, -0.1, 0.03, 0.1, 0.0, 0.3]
    cell.steer(twist)
    cell.start()
    cell.run(0.5)
    last, before = cell.setpoints[-1].arm, cell.setpoints[-2].arm
    np.testing.assert_allclose(
        cell.kinematics.jacobian(before) @ (last - before) / 0.008, twist, atol=2e-3
    )
    assert cell.gap == pytest.approx(0.065)


@pytest.mark.parametrize(
    ("shift", "degrees", "engage", "expected"),
    [
        (0.045, 14, True, Phase.MOVE_FORWARD),
        (0.045, 170, True, Phase.MOVE_FORWARD),
        (0.045, 14, False, Phase.APPROACH),
        (0.055, 0, True, Phase.APPROACH),
        (0.02, 16, True, Phase.APPROACH),
    ],
)
def test_the_finish_starts_only_when_asked_and_near(cell, shift, degrees, engage, expected):
    cell.place((0, 0, 0))
    cell.item = cell.tool @ make_pose((0, 0, shift), exp_rotation((0, 0, np.radians(degrees))))
    cell.policy = lambda: replace(cell.chase(), twist=np.zeros(6), engage=engage)
    cell.start()
    assert cell.run(0.05).phase is expected


def test_waits_above_a_target_that_is_due_to_swerve_and_dives_once_it_has(cell):
    cell.place((0.55, -0.2, 0.12), (0, 0.05, 0))
    cell.steady_for = 0.1
    cell.start()
    assert cell.run(5).phase is Phase.MOVE_FORWARD
    assert cell.phases == PICK[:2] and cell.tool[2, 3] - cell.item[2, 3] > 0.04
    cell.steady_for = 0.4
    assert cell.run(0.4, until=Phase.GRASP).phase is Phase.GRASP


@pytest.mark.parametrize(("steady_for", "least", "most"), [(np.inf, 0, 0.012), (0.4, 0.014, 0.03)])
def test_closing_starts_on_the_way_down_only_before_a_swerve(cell, steady_for, least, most):
    cell.place((0.55, -0.1, 0.12), (0, 0.05, 0))
    cell.steady_for = steady_for
    cell.start()
    cell.run(5, until=Phase.GRASP)
    pads = cell.tool[2, 3] + cell.profile.gripper.setback(cell.gap)
    assert least < pads - cell.item[2, 3] < most
    assert cell.run(3).reason == "picked" and np.abs(cell.touch_error).max() < 0.006


def test_a_grasp_that_perception_drops_is_kept_through_a_corner(cell):
    cell.place((0.55, -0.1, 0.12), (0, 0.1, 0))
    cell.steady_for = 0.0
    cell.start()
    cell.run(3, until=Phase.MOVE_FORWARD)
    cell.policy = lambda: replace(cell.chase(), grasp=None)
    for _ in range(25):  # The twist that is reported misses this part of the way.
        cell.item[0, 3] += 0.0008
        cell.step()
    cell.steady_for = 0.4
    assert cell.run(3).reason == "picked" and np.abs(cell.touch_error[:2]).max() < 0.003


def test_lines_up_before_it_advances(cell):
    cell.place((0, 0, 0))
    cell.item = cell.tool @ make_pose((0.025, 0, 0.04))
    cell.start()
    while cell.run(0.008).phase is Phase.MOVE_FORWARD:
        aside, _, above = np.abs(cell.item[:3, 3] - cell.tool[:3, 3])[[1, 0, 2]]
        assert above > 0.02 or aside < 0.008
    assert cell.state.phase is Phase.GRASP


@pytest.mark.parametrize("change", ["lost", "other grasp", "jump", "other target"])
def test_the_finish_coasts_through_useless_updates(cell, change):
    def misled():
        command = cell.chase()
        grasp, target = command.grasp, command.target
        near, far = (make_pose((0, shift, 0)) @ grasp.pose for shift in (0.015, 0.08))
        fields = {
            "lost": {"grasp": None, "target": None},
            "other grasp": {"grasp": replace(grasp, pose=near, id=2)},
            "jump": {"grasp": replace(grasp, pose=far)},
            "other target": {"target": replace(target, id=2, twist=np.zeros(6))},
        }
        return replace(command, **fields[change])

    cell.place((0.55, -0.3, 0.12), (0, 0.2, 0))
    cell.start()
    cell.run(4, until=Phase.MOVE_FORWARD)
    cell.policy = misled
    assert cell.run(4).reason == "picked"
    assert pad_error(cell) < 0.003


def test_the_finish_follows_a_change_of_speed(cell):
    cell.place((0.55, -0.2, 0.12), (0, 0.1, 0))
    cell.start()
    cell.run(4, until=Phase.MOVE_FORWARD)
    cell.velocity[1] = 0.15
    assert cell.run(4).reason == "picked"
    assert pad_error(cell) < 0.005


def test_a_flat_object_is_taken_from_as_low_as_the_support_allows(cell):
    support = cell.profile.workspace.support
    cell.place((0.6, 0, support + 0.0075), thickness=0.05)
    cell.start()
    tips = []
    while cell.run(0.008).phase is not Phase.IDLE:
        tips.append(cell.tool[2, 3] + cell.profile.gripper.setback(cell.gap) - 0.019 - support)
    assert (cell.state.reason, cell.state.attempts) == ("picked", 1)
    assert 0.002 < min(tips) < 0.005


def test_the_lift_ends_at_the_ceiling(cell):
    cell.place((0.5, 0, 0.48))
    cell.start()
    assert cell.run(6).reason == "picked"
    assert 0.585 < cell.tool[2, 3] < 0.6


def test_the_lift_slides_inwards_at_the_edge_of_reach(cell):
    cell.place((0.82, 0.22, 0.11))
    cell.start()
    assert cell.run(6).reason == "picked"
    assert cell.item[2, 3] > 0.31


def test_a_miss_is_retried(cell):
    cell.place((0.55, -0.2, 0.12), (0, 0.08, 0))
    cell.start()
    cell.run(4, until=Phase.GRASP)
    cell.thickness = 0.0
    assert not cell.run(2, until=Phase.RECOVER).holding
    cell.run(2, until=Phase.SEARCH)
    assert cell.tool[2, 3] > 0.19
    cell.thickness = 0.04
    state = cell.run(6)
    assert (state.reason, state.attempts) == ("picked", 2)


def test_a_drop_is_retried(cell):
    cell.place((0.6, 0, 0.12))
    cell.start()
    cell.run(4, until=Phase.RETRACT)
    cell.run(0.2)
    cell.gripped = False
    cell.place((0.65, 0.05, 0.12))
    state = cell.run(8)
    assert Phase.RECOVER in cell.phases
    assert (state.reason, state.attempts, cell.gripped) == ("picked", 2, True)


def test_an_object_that_leaves_the_workspace_is_not_closed_on(cell):
    cell.place((0.5, 0.4, 0.12), (0, 0.1, 0))
    cell.start()
    cell.run(4, until=Phase.MOVE_FORWARD)
    cell.velocity[1] = 0.4
    state = cell.run(2, until=Phase.RECOVER)
    assert (state.phase, state.attempts) == (Phase.RECOVER, 0)


def test_an_empty_cell_is_searched_until_the_timeout(cell):
    cell.start()
    assert cell.run(21).reason == "no_grasp"
    assert cell.time == pytest.approx(120, abs=0.3)
    path = np.array([cell.kinematics.base_from_tool(s.arm)[:3, 3] for s in cell.setpoints])
    assert np.all(path.min(0) < (0.43, -0.2, 0.381)) and np.all(path.max(0) > (0.62, 0.2, 0.46))
    assert path[:, 2].min() > 0.37


def test_a_policy_that_never_engages_times_out(cell):
    cell.steer(np.zeros(6))
    cell.start()
    assert cell.run(21).reason == "timeout"


def test_a_lost_target_is_followed_from_above(cell):
    cell.place((0.5, 0.1, 0.12), (0, 0.1, 0))
    cell.start()
    cell.run(0.5)
    item, cell.item = cell.item, None
    assert cell.run(0.85).phase is Phase.SEARCH
    np.testing.assert_allclose(cell.tool[:3, 3], (0.5, item[1, 3] + 0.085, 0.38), atol=0.015)


def test_the_point_asked_for_is_looked_at(cell):
    cell.start(np.array([0.4, 0.3, 0.1]))
    np.testing.assert_array_equal(cell.run(1.3).target_point, (0.4, 0.3, 0.1))
    np.testing.assert_allclose(cell.tool[:3, 3], (0.4, 0.3, 0.38), atol=0.02)


@pytest.mark.parametrize("y", np.arange(0.1, 0.45, 0.04))
def test_the_fingers_close_only_where_the_tool_can_still_keep_pace(cell, y):
    cell.place((0.55, y, 0.11), velocity=(0, 0.2, 0))
    cell.start()
    state = cell.run(5)
    assert state.attempts == 0 or (state.reason == "picked" and abs(cell.touch_error).max() < 0.006)


def test_the_time_limit_never_leaves_an_object_clamped_on_its_belt(profile, kinematics, make_cell):
    def begun(profile):
        cell = make_cell(profile, kinematics)
        cell.place((0.55, -0.2, 0.11), velocity=(0, 0.15, 0))
        cell.start()
        return cell, cell.time

    cell, start = begun(profile)
    cell.run(5, until=Phase.GRASP)
    control = profile.control.model_copy(update={"pick_timeout": cell.time - start + 0.1})
    cell, _ = begun(profile.model_copy(update={"control": control}))
    assert cell.run(5).reason == "picked"


def test_the_finish_follows_the_target_when_its_grasp_is_no_longer_reported(cell):
    cell.place((0.55, -0.2, 0.11), velocity=(0, 0.15, 0))
    cell.start()
    cell.run(5, until=Phase.MOVE_FORWARD)
    cell.velocity, cell.policy = np.zeros(3), lambda: replace(cell.chase(), grasp=None)
    assert cell.run(3).reason == "picked" and cell.gripped


def test_the_pads_rise_less_where_a_hand_may_be(make_cell, profile, kinematics):
    rises = []
    for handover in (False, True):
        cell = make_cell(profile.changed(perception={"handover": handover}), kinematics)
        cell.place((0.55, 0, 0.2), thickness=0.075)
        cell.start()
        cell.run(6, until=Phase.RETRACT)
        rises.append(cell.tool[2, 3] + profile.gripper.setback(0.075) - 0.2)
    assert 0 < rises[1] < 0.008 < rises[0] < 0.024


def test_a_thing_is_drawn_gently_from_a_hand_and_then_lifted(make_cell, profile, kinematics):
    cell = make_cell(profile.changed(perception={"handover": True}), kinematics)
    cell.place((0.55, 0, 0.2))
    cell.start()
    cell.run(6, until=Phase.RETRACT)
    height = cell.tool[2, 3]
    cell.run(0.45)
    assert 0.015 < cell.tool[2, 3] - height < 0.025
    cell.run(3, until=Phase.IDLE)
    assert cell.controller.state(cell.time).reason == "picked"
