"""The stack's knowledge of its own hand, against the simulator's meshes."""

from dataclasses import replace

import mujoco
import numpy as np
import pytest

from gaprl_core.body import Body
from gaprl_core.messages import Setpoint
from gaprl_core.poses import exp_rotation, invert, make_pose
from gaprl_perception.foreground import foreground
from gaprl_perception.hand_eye import HandEye
from gaprl_sim.episodes import Scenario
from gaprl_sim.motions import Motion
from gaprl_sim.simulation import Simulation


def images(profile, error, gap, seconds):
    """With nothing on the table in view, as the fingers go to `gap`."""
    episode = Scenario(motion="static", training=True).episode(0)
    aside = Motion("static", np.tile([0.3, 1.0, 0.0], (len(episode.motion.path), 1)))
    simulation = Simulation(profile, replace(episode, motion=aside, calibrated_from_camera=error))
    simulation.command(Setpoint(simulation.joints.arm, profile.gripper.position_for(gap)))
    gaps = [profile.gripper.opening]
    while simulation.time < seconds:
        frame = simulation.advance()
        gaps.append(profile.gripper.gap_at(simulation.joints.gripper))
        if frame is not None:
            yield frame, gaps[-9]


def three_sigma_error(seed):
    signs = np.random.default_rng(seed).choice([-1, 1], (2, 3))
    return make_pose(0.004 * signs[0], exp_rotation(np.radians(1.0) * signs[1]))


@pytest.mark.parametrize("seed", range(6))
def test_the_gripper_is_never_taken_for_an_object(profile, kinematics, seed):
    tool = kinematics.base_from_tool(np.array(profile.arm.view))
    for frame, gap in images(profile, three_sigma_error(seed), 0.0, 0.7):
        assert not len(
            foreground(frame, tool @ profile.calibration.pose, tool, gap, profile).points
        )


@pytest.mark.parametrize("seed", range(4))
def test_the_fingers_correct_the_calibration_across_the_gap(profile, seed):
    hand_eye, error = HandEye(profile), three_sigma_error(seed)
    for frame, gap in images(profile, error, 0.085, 0.15):
        hand_eye.update(frame, gap)
    true_from_tool = invert(profile.calibration.pose @ error)
    assert abs((hand_eye.tool_from_camera @ true_from_tool)[0, 3]) < 0.001


def test_the_camera_is_clear_of_the_arm_wherever_the_supervisor_allows(profile, kinematics, rig):
    cell, body = rig().simulation.cell, Body(profile, kinematics)
    model, data = cell.model, cell.data
    arm = np.flatnonzero(
        np.isin(model.geom_bodyid, [model.body(n).id for n in ("forearm_link", "wrist_1_link")])
    )
    refused = 0
    for change in np.random.default_rng(0).uniform(-1, 1, (1500, 6)) * (0, 0.3, 0.5, 1, 1, 3):
        data.qpos[:6] = positions = profile.arm.view + change
        mujoco.mj_kinematics(model, data)
        camera = model.geom("camera").id
        room = min(mujoco.mj_geomDistance(model, data, camera, geom, 1, None) for geom in arm)
        allowed = body.room(kinematics.posture(positions)) >= 0
        assert room > 0 or not allowed
        refused += room <= 0
    assert refused > 20
