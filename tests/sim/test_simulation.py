from dataclasses import replace

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaprl_core.errors import InputError
from gaprl_core.messages import Setpoint
from gaprl_core.poses import invert, transform
from gaprl_sim.episodes import Scenario
from gaprl_sim.motions import MOTIONS, PERIOD
from gaprl_sim.robot import GRIPPER_XML, HAND, skins
from gaprl_sim.simulation import Simulation


@pytest.fixture(scope="module")
def cell(profile):
    return Simulation(profile, Scenario().episode(0), camera_rate=0).cell


@given(st.lists(st.floats(-3, 3), min_size=6, max_size=6))
def test_the_model_agrees_with_the_urdf(cell, profile, kinematics, positions):
    cell.data.qpos[cell.arm] = positions
    mujoco.mj_kinematics(cell.model, cell.data)
    base_from_tool = cell.pose("flange") @ profile.arm.tool.pose
    np.testing.assert_allclose(base_from_tool, kinematics.base_from_tool(positions), atol=1e-6)


def test_the_arm_holds_the_benchmarks_start(rig, profile, kinematics):
    simulation = rig().simulation
    for _ in range(100):
        simulation.advance()
    tool = kinematics.base_from_tool(simulation.joints.arm)
    np.testing.assert_allclose(tool[:3, 3], (0.55, 0, profile.workspace.support + 0.3), atol=2e-4)
    assert tool[2, 2] == pytest.approx(-1)
    np.testing.assert_allclose(simulation.cell.pose("camera")[:3, 3], (0.42, 0, 0.55), atol=2e-4)


def test_joints_trail_commands_by_the_delay_and_the_lag(rig):
    simulation = rig().simulation
    start, speeds = simulation.joints.arm, np.array([0.5, -0.2, -0.3, 0.5, 0.5, 1.5])
    for _ in range(60):
        simulation.command(Setpoint(start + speeds * simulation.time, 0.0))
        simulation.advance()
    behind = simulation.time - (simulation.joints.arm - start) / speeds
    # Holding each command for a period adds half of one, and the integrator half a step.
    np.testing.assert_allclose(behind, 0.01 + 0.03 + 0.004 + 0.002, atol=5e-4)


def test_nothing_moves_until_a_command_arrives(rig):
    simulation = rig().simulation
    start = simulation.joints.arm
    simulation.command(Setpoint(start + 0.01, 0.0))
    simulation.advance()
    assert np.abs(simulation.joints.arm - start).max() < 1e-5
    simulation.advance()
    assert (simulation.joints.arm - start).min() > 1e-4


def test_joints_follow_the_profiles_order(profile):
    arm = profile.arm.model_copy(
        update={"joints": profile.arm.joints[::-1], "view": profile.arm.view[::-1]}
    )
    simulation = Simulation(profile.model_copy(update={"arm": arm}), Scenario().episode(0), 0, 0)
    target = np.add(arm.view, (0.1, 0, 0, 0, 0, 0))
    simulation.command(Setpoint(target, 0.0))
    for _ in range(50):
        simulation.advance()
    np.testing.assert_allclose(simulation.joints.arm, target, atol=1e-3)
    assert simulation.cell.data.joint("wrist_3_joint").qpos == pytest.approx(target[0], abs=1e-3)


def test_another_arm_is_refused(profile):
    other = profile.model_copy(update={"arm": profile.arm.model_copy(update={"joints": ("a",)})})
    with pytest.raises(InputError, match=r"arm\.joints.*UR5e"):
        Simulation(other, Scenario().episode(0))


def test_the_gap_closes_at_the_rated_speed(rig, profile):
    block, gaps = rig(), []
    for _ in range(90):
        block.run(PERIOD, gap=0)
        gaps.append(profile.gripper.gap_at(block.simulation.joints.gripper))
    speeds = -np.diff(gaps) / PERIOD
    assert 0.14 < np.median(speeds) <= speeds.max() <= 0.15
    assert gaps[-1] < profile.control.empty_gap


@pytest.mark.parametrize("gap", [0.085, 0.07, 0.05, 0.03, 0.01])
def test_the_profile_describes_the_gripper(rig, profile, gap):
    block, gripper = rig(), profile.gripper
    block.run(0.8, gap=gap)
    cell = block.simulation.cell
    tool_from_base = invert(cell.pose("flange") @ profile.arm.tool.pose)
    pads = [cell.data.geom(f"{HAND}left_pad{half}").xpos for half in (1, 2)]
    x, y, z = transform(tool_from_base, np.mean(pads, 0))
    assert (2 * (abs(x) - 0.004), y, -z) == pytest.approx((gap, 0, gripper.setback(gap)), abs=5e-4)

    meshes = [transform(cell.pose(skin.body), skin.mesh.vertices) for skin in skins(GRIPPER_XML)]
    points = transform(tool_from_base, np.concatenate(meshes)) - (0, 0, z)
    low, high = gripper.boxes(gap).transpose(1, 0, 2)[:, :, None]
    outside = np.maximum(low - points, points - high).max(2).min(0)
    # The links behind the pads lean out of their boxes. The fingertips must not.
    assert outside[points[:, 2] > -0.015].max() < 0.001
    assert outside.max() < 0.011


@pytest.mark.parametrize("width", [0.02, 0.05, 0.08])
def test_a_pad_presses_with_at_most_100_newtons(rig, profile, width):
    block = rig(size=(0.04, width, 0.06))
    block.run(1.8, to=(0.55, 0, 0.125))
    block.run(0.9, gap=0)
    pads = np.linalg.norm(block.simulation.cell.forces[-2:], axis=1)
    assert 50 < pads.min() <= pads.max() <= 100
    assert profile.gripper.gap_at(block.simulation.joints.gripper) == pytest.approx(width, abs=1e-3)


def test_the_objects_friction_governs_its_contacts(rig):
    block = rig(friction=0.53)
    block.run(1.8, to=(0.55, 0, 0.125))
    block.run(0.6, gap=0)
    assert block.simulation.cell.forces[-2:].any(1).all()
    np.testing.assert_allclose(block.simulation.cell.data.contact.friction[:, 0], 0.53)


@pytest.mark.parametrize("motion", [name for name in MOTIONS if name not in ("handover", "path")])
def test_objects_ride_their_support_from_the_start(rig, profile, motion):
    item = rig().simulation.episode.item
    episode = replace(Scenario(motion=motion).episode(1), item=item)
    simulation, path = Simulation(profile, episode, camera_rate=0), episode.motion.path
    np.testing.assert_allclose(
        simulation.item_twist[[0, 1, 5]], (path[1] - path[0]) / PERIOD, atol=1e-4
    )
    for _ in range(400):
        simulation.advance()
    (x, y, yaw), pose = path[400], simulation.base_from_item
    np.testing.assert_allclose(pose[:3, 3], (x, y, profile.workspace.support), atol=1e-3)
    np.testing.assert_allclose(pose[:2, 0], (np.cos(yaw), np.sin(yaw)), atol=0.01)


def test_scanned_objects_stay_on_their_plates(profile, data):
    scenario = Scenario(data / "ycb", "validation", "circle")
    for index in range(len(scenario.items)):
        simulation = Simulation(profile, scenario.episode(index), camera_rate=0)
        start = invert(simulation.cell.pose("support")) @ simulation.base_from_item
        for _ in range(400):
            simulation.advance()
        end = invert(simulation.cell.pose("support")) @ simulation.base_from_item
        assert np.linalg.norm((end - start)[:3, 3]) < 0.003


def test_an_episode_repeats_exactly(profile):
    def images():
        simulation = Simulation(profile, Scenario(seed=3).episode(2))
        return [frame.depth for _ in range(30) if (frame := simulation.advance())]

    np.testing.assert_array_equal(images(), images())
