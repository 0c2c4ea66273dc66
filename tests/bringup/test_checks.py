"""The doctor tells a sound cell from each of the usual slips."""

from dataclasses import replace

import numpy as np
import pytest

from gaprl_bringup import SIM_PROFILE, checks
from gaprl_core.errors import GaprlError
from gaprl_core.kinematics import Kinematics
from gaprl_core.poses import exp_rotation, make_pose
from gaprl_core.profile import load_profile
from gaprl_sim.episodes import Scenario
from gaprl_sim.simulation import URDF, Simulation

PROFILE = load_profile(SIM_PROFILE)
CAMERA = Kinematics(URDF, PROFILE.arm).base_from_tool(PROFILE.arm.view) @ PROFILE.calibration.pose


@pytest.fixture(scope="module")
def frame():
    simulation = Simulation(PROFILE, Scenario(motion="static", clutter=2).episode(0))
    return next(filter(None, iter(simulation.advance, 0)))


def test_a_sound_cell_passes(frame):
    assert "times the support" in checks.depth_scale(frame, CAMERA, PROFILE)
    assert "mm from workspace.support" in checks.support_plane(frame, CAMERA, PROFILE)
    assert checks.clocks([0.004], [0.06], PROFILE).endswith("depth 60 ms")
    assert checks.rate("/depth", np.arange(30) / 30, 14, "") == "/depth at 30 Hz"


@pytest.mark.parametrize("scale", [0.0001, 0.01, 1.0])
def test_a_wrong_depth_unit_is_named(frame, scale):
    with pytest.raises(GaprlError, match="millimetres"):
        checks.depth_scale(replace(frame, scale=scale), CAMERA, PROFILE)


@pytest.mark.parametrize(
    "error",
    [make_pose((0, 0, 0.025)), *(make_pose(rotation=exp_rotation((a, 0, 0))) for a in (0.08, 1.5))],
)
def test_a_wrong_calibration_shows_in_the_support(frame, error):
    with pytest.raises(GaprlError, match="calibrat"):
        checks.support_plane(frame, CAMERA @ error, PROFILE)


@pytest.mark.parametrize(("joints", "depth"), [(0.004, 15), (0.004, -0.1), (0.3, 0.06), (-2, -2)])
def test_skewed_clocks_are_named(joints, depth):
    with pytest.raises(GaprlError, match="synchronise"):
        checks.clocks([joints], [depth], PROFILE)


@pytest.mark.parametrize("stamps", [[], [1.0] * 9, np.arange(9) / 7])
def test_a_slow_or_silent_topic_is_named(stamps):
    with pytest.raises(GaprlError, match=r"/depth.*; the fix"):
        checks.rate("/depth", stamps, 14, "the fix")
