"""The controller node against the drivers' interfaces and habits, over DDS."""

import gc

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from std_msgs.msg import Float64MultiArray
from trajectory_msgs.msg import JointTrajectory

from gaprl_control import node as control_node
from gaprl_core.errors import GaprlError
from gaprl_core.ros import topics

UR = {"controller": "forward_position_controller", "safety_topic": "/io/safety_mode"}
TRAJECTORY = {
    "interface": "trajectory",
    "controller": "joint_trajectory_controller",
    "topic": "/joint_trajectory_controller/joint_trajectory",
}
ACTIONS = [
    {"gripper": {"interface": name, "topic": "/hand/gripper_cmd", "states_topic": "/hand/states"}}
    for name in ("gripper_command", "parallel_gripper_command")
]


def pick(cell):
    cell.sees = True
    cell.ending(call := cell.pick())
    return call.response.result


def test_it_starts_in_a_dry_run_that_says_what_it_would_do(dry):
    result = pick(dry)
    assert (result.reason, dry.setpoints, dry.wanted) == ("dry_run", 0, 0.085)
    assert "x 0.550" in result.message
    assert "dry run" in dry.call("release").message


def test_a_stop_ends_a_pick_and_the_next_is_a_dry_run(cell):
    call = cell.pick()
    cell.run_until(lambda: cell.setpoints > 5)
    assert not cell.call("enable").success
    assert cell.call("stop").success
    assert cell.ending(call)[1] == "stopped"
    assert pick(cell).reason == "dry_run"


@pytest.mark.parametrize(
    ("changes", "on_stall"),
    [({}, None), (ACTIONS[0], "abort"), (ACTIONS[1], "succeed"), (ACTIONS[1], "hang")],
)
def test_every_gripper_keeps_the_contract(cell, on_stall):
    """Whatever its goals report, only the fingers' position tells a hold from a miss."""
    cell.drivers.gripper.on_stall, cell.width, cell.sees = on_stall, 0.0, True
    call = cell.pick()
    cell.run_until(lambda: cell.states[-1].phase == "recover")
    assert not any(state.holding for state in cell.states)
    cell.run_until(lambda: cell.states[-1].phase == "approach" and cell.gap > 0.05)
    cell.width = 0.04
    cell.grasp.pose[:] = cell.controller.kinematics.base_from_tool(cell.arm)
    cell.grasp.pose[2, 3] -= 0.04
    assert (cell.ending(call)[1], cell.states[-1].holding, cell.wanted) == ("picked", True, 0.0)
    assert pick(cell).reason == "already_holding"
    assert cell.call("release").success
    cell.run_until(lambda: cell.gap > 0.084 and not cell.states[-1].holding)
    if on_stall:
        goals = [goal.command for goal in cell.drivers.gripper.goals]
        assert len(goals) < 12
        assert {getattr(goal, "max_effort", None) or goal.effort[0] for goal in goals} == {40.0}


@pytest.mark.parametrize("changes", ACTIONS)
def test_nothing_moves_without_a_gripper(cell):
    cell.drivers.gripper.server.destroy()
    # rclpy frees the server only once nothing refers to it.
    cell.graph.until(
        lambda: "no gripper answers at /hand" in cell.call("enable").message, gc.collect
    )
    assert (pick(cell).reason, cell.setpoints) == ("not_ready", 0)


@pytest.mark.parametrize("changes", [{"arm": UR}, {"arm": TRAJECTORY}])
def test_enabling_activates_the_controller_from_where_the_arm_is(dry):
    arm, manager = dry.profile.arm, dry.drivers.arm.manager
    kind = JointTrajectory if arm.interface == "trajectory" else Float64MultiArray
    sent, start = dry.graph.listen(kind, arm.topic), dry.arm + 0.02
    dry.drivers.hold(start)
    assert manager.active == "scaled_joint_trajectory_controller"
    dry.enable().enable()
    assert (manager.active, sent) == (arm.controller, [])
    assert pick(dry).reason == "picked"
    if kind is Float64MultiArray:
        np.testing.assert_allclose(sent[0].data, start)
    else:
        starts, ends = np.transpose([[p.positions for p in m.points] for m in sent], (1, 0, 2))
        np.testing.assert_allclose(starts, [start, *ends[:-1]])
        assert {m.points[0].time_from_start.nanosec for m in sent} == {0}


@pytest.mark.parametrize("changes", [{"arm": UR}])
@pytest.mark.parametrize("spoil", [reversed, lambda names: [n[:-8] + "velocity" for n in names]])
def test_a_controller_that_would_misread_the_positions_is_not_activated(dry, spoil):
    manager = dry.drivers.arm.manager
    manager.interfaces = list(spoil(manager.interfaces))
    dry.graph.until(lambda: "in that order" in dry.call("enable").message)
    assert (manager.active, pick(dry).reason) == ("scaled_joint_trajectory_controller", "dry_run")


@pytest.mark.parametrize(
    ("changes", "protective", "reason"),
    [
        ({"arm": UR}, True, "protective_stop"),
        ({"arm": UR}, False, "program_stopped"),
        ({}, True, "program_stopped"),
    ],
)
def test_a_stop_of_the_robot_latches_until_it_is_reset(cell, protective, reason):
    diagnostics = cell.graph.listen(DiagnosticArray, topics.DIAGNOSTICS)
    call = cell.pick()
    cell.run(70)
    cell.drivers.halt(protective)
    assert cell.ending(call)[1] == reason
    assert "pendant" in cell.call("reset").message
    stood = cell.arm
    cell.drivers.resume()
    cell.run(5)
    np.testing.assert_allclose(cell.arm, stood)
    assert pick(cell).reason == "faulted"
    cell.graph.until(lambda: DiagnosticStatus.ERROR in [m.status[0].level for m in diagnostics])
    assert cell.call("reset").success
    assert pick(cell).reason == "picked"


def test_the_speed_scaling_is_in_percent(cell):
    cell.drivers.scaling, tool = 0.1, cell.controller.kinematics.base_from_tool
    cell.pick()
    cell.run(90)
    before = tool(cell.arm)[:3, 3]
    cell.run(10)
    assert 0.04 < np.linalg.norm(tool(cell.arm)[:3, 3] - before) / 0.08 <= 0.06


def test_a_second_controller_is_refused_and_the_first_goes_on(cell, monkeypatch):
    monkeypatch.setattr(control_node, "_LEASE", 0.1)
    with pytest.raises(GaprlError, match="another node commands this arm"):
        control_node.ControllerNode()
    assert pick(cell).reason == "picked"


def test_nothing_moves_while_another_node_commands_the_arm(cell):
    cell.graph.node.create_publisher(Float64MultiArray, cell.profile.arm.topic, 1)
    assert "another node" in cell.call("enable").message
    assert (pick(cell).reason, cell.setpoints) == ("not_ready", 0)
