from functools import partial

import numpy as np
import pytest

from gaprl_bringup import SIM_PROFILE
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import Setpoint
from gaprl_core.poses import clip_norm
from gaprl_core.profile import load_profile
from gaprl_sim.episodes import Episode
from gaprl_sim.item import Item
from gaprl_sim.motions import PERIOD, Motion
from gaprl_sim.simulation import URDF, Simulation
from gaprl_sim.solids import box, hull_mesh


@pytest.fixture(scope="session")
def profile():
    return load_profile(SIM_PROFILE)


@pytest.fixture(scope="session")
def kinematics(profile):
    return Kinematics(URDF, profile.arm)


class Rig:
    """A block that starts under the tool, unless `start` says otherwise, and a steered tool."""

    def __init__(
        self,
        profile,
        kinematics,
        size=(0.04, 0.04, 0.06),
        mass=0.2,
        friction=0.7,
        start=(0.55, 0),
        belt=0,
        camera_rate=0,
        others=0,
        carried=None,
    ):
        parts = (box(size) + np.array([0, 0, size[2] / 2]),)
        path = np.array([*start, 0]) + np.outer(np.arange(2600) * PERIOD, (0, belt, 0))
        motion = Motion("conveyor" if belt else "static", path, carried)
        block = Item("block", hull_mesh(parts), parts, mass)
        episode = Episode(block, motion, friction, np.eye(4), 0, (block,) * others)
        self.simulation = Simulation(profile, episode, camera_rate=camera_rate)
        self._gripper, self._kinematics = profile.gripper, kinematics
        self._arm, self._gap = np.array(profile.arm.view), profile.gripper.opening

    def run(self, seconds, to=None, gap=None, speed=0.2):
        """Moves the tool, unturned, towards the point `to`, and the fingers towards `gap`."""
        self._gap = self._gap if gap is None else gap
        for _ in range(round(seconds / PERIOD)):
            if to is not None:
                error = to - self._kinematics.base_from_tool(self._arm)[:3, 3]
                twist = [*clip_norm(10 * error, speed), 0, 0, 0]
                self._arm += np.linalg.solve(self._kinematics.jacobian(self._arm), twist) * PERIOD
            self.simulation.command(Setpoint(self._arm, self._gripper.position_for(self._gap)))
            self.simulation.advance()


@pytest.fixture
def rig(profile, kinematics):
    return partial(Rig, profile, kinematics)
