"""A lagged arm with an object between its fingers, and a policy that is told the truth."""

from collections import deque
from importlib.resources import files

import numpy as np
import pytest

from gaprl_bringup import SIM_PROFILE
from gaprl_control.controller import Controller
from gaprl_core.grasps import Grasp
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import CartesianCommand, JointSample, Phase
from gaprl_core.poses import clip_norm, invert, log_rotation, make_pose, transform
from gaprl_core.prediction import Target
from gaprl_core.profile import load_profile

PERIOD = 0.008
DOWN = np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, -1]])


class Cell:
    """Commands take one period to arrive, and the joints lag them by 30 ms."""

    def __init__(self, profile, kinematics, start=None):
        self.profile, self.kinematics = profile, kinematics
        self.controller = Controller(profile, kinematics)
        self.time = 100.0
        self.arm = np.array(profile.arm.view if start is None else start, float)
        self.gap = self.wanted = profile.gripper.opening
        self.item, self.thickness, self.velocity = None, 0.04, np.zeros(3)
        self.gripped, self.steady_for = False, np.inf
        self.force = np.zeros(3)
        self.touch_error = self.touch_rise = None
        self.policy, self.sensor = self.chase, lambda sample: sample
        self.setpoints, self.phases = [], []
        self._pending = deque([None])
        self._setpoint = None
        self._ticks = 0

    @property
    def tool(self):
        return self.kinematics.base_from_tool(self.arm)

    @property
    def state(self):
        return self.controller.state(self.time)

    def place(self, position, velocity=(0, 0, 0), thickness=0.04):
        self.item, self.velocity = make_pose(position, DOWN), np.array(velocity, float)
        self.thickness = thickness

    def steer(self, twist):
        """Have the policy ask for one twist, towards a grasp that it never takes."""
        self.place((0.6, 0, 0.1))
        self.policy = lambda: self._command(np.array(twist, float), engage=False)

    def chase(self):
        if self.item is None:
            return CartesianCommand(self.time, self.time - 0.06, np.zeros(6))
        tool = self.tool
        shift = self.item[:3, 3] - 0.03 * self.item[:3, 2] - tool[:3, 3]
        turn = log_rotation(self.item[:3, :3] @ tool[:3, :3].T)
        linear = self.velocity + clip_norm(4 * shift, 0.5)
        return self._command(np.concatenate([linear, 4 * turn]), engage=True)

    def start(self, point=None):
        self.controller.start(self.time, point)

    def run(self, seconds, until=Phase.IDLE):
        for _ in range(round(seconds / PERIOD)):
            self.step()
            if self.state.phase is until:
                break
        return self.state

    def step(self):
        self.time += PERIOD
        self._move()
        fingers = self.profile.gripper.position_for(self.gap)
        sample = JointSample(self.time, self.arm, fingers, self.force)
        if (sample := self.sensor(sample)) is not None:
            self.controller.on_joints(sample)
        if self._ticks % 5 == 0 and (command := self.policy()) is not None:
            self.controller.on_command(command)
        self._ticks += 1
        setpoint = self.controller.tick(self.time)
        self._pending.append(setpoint)
        if setpoint is not None:
            self.setpoints.append(setpoint)
        if self.phases[-1:] != [self.state.phase]:
            self.phases.append(self.state.phase)

    def teleport(self, arm):
        """Move the arm as another controller would."""
        self.arm, self._setpoint, self._pending = np.array(arm), None, deque([None])

    def _command(self, twist, engage):
        grasp = Grasp(self.item.copy(), self.thickness + 0.025, 0.9, 1)
        middle, pace = self.item[:3, 3].copy(), np.append(self.velocity, np.zeros(3))
        target = Target(1, middle, pace, 0.0, self.steady_for, middle)
        return CartesianCommand(self.time, self.time - 0.06, twist, grasp, target, engage)

    def _move(self):
        before = self.tool
        self._setpoint = self._pending.popleft() or self._setpoint
        if self._setpoint is not None:
            self.arm = self.arm + (self._setpoint.arm - self.arm) * (1 - np.exp(-PERIOD / 0.03))
            step = self.profile.gripper.speed * PERIOD
            if self._setpoint.gripper is not None:
                self.wanted = self.profile.gripper.gap_at(self._setpoint.gripper)
            self.gap += np.clip(self.wanted - self.gap, -step, step)
        if self.item is None:
            return
        if self.gripped:
            self.item = self.tool @ invert(before) @ self.item
        else:
            self.item[:3, 3] += self.velocity * PERIOD
        offset = transform(invert(self.tool), self.item[:3, 3])
        between = np.abs(offset).max() < 0.02 and self.gap > self.thickness - 0.002
        self.gripped = bool(between and self.gap <= self.thickness)
        if self.gripped:
            self.gap = self.thickness
            if self.touch_error is None:
                self.touch_error, self.touch_rise = offset, (self.tool - before)[2, 3] / PERIOD


@pytest.fixture(scope="session")
def profile():
    return load_profile(SIM_PROFILE)


@pytest.fixture(scope="session")
def urdf():
    return (files("gaprl_sim") / "assets/ur5e.urdf").read_text()


@pytest.fixture(scope="session")
def kinematics(profile, urdf):
    return Kinematics(urdf, profile.arm)


@pytest.fixture(scope="session")
def make_cell():
    return Cell


@pytest.fixture
def cell(profile, kinematics):
    return Cell(profile, kinematics)
