"""Judges one injection, from ground truth and from what the controller was sent."""

import math
from collections import deque
from typing import Any

import numpy as np

from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import COMMITTED, Phase
from gaprl_core.profile import Profile
from gaprl_core.ros.conversions import time_from_msg
from gaprl_sim.motions import PERIOD
from gaprl_sim.simulation import Simulation

_WINDOW = 10
"""Ticks over which speed is measured, since a tick that comes late makes it ripple."""
_WALL = 0.005
"""m by which the servos may overshoot the workspace."""
_LIFTED = 0.02
"""m."""
_STILL = 0.002
"""m/s."""


class Monitor:
    def __init__(self, profile: Profile, kinematics: Kinematics, simulation: Simulation) -> None:
        self._profile, self._kinematics, self._simulation = profile, kinematics, simulation
        self.violations: set[str] = set()
        self.abrupt = False
        """Whether the arm is stopped by other means than the controller's braking."""
        self.travelled = self.peak_speed = self.peak_acceleration = 0.0
        self.braked: tuple[float, float, float] | None = None
        """At the first braking: the path so far in m, the speed in m/s, and s past any timeout."""
        self.slipped = False
        self._path = deque([self._tool()] * (2 * _WINDOW + 1), maxlen=2 * _WINDOW + 1)
        self._start_height, self._carrying = simulation.cell.data.body("item").xipos[2], False
        self._expiries = dict.fromkeys(("joints", "wrench", "commands", "depth"), math.inf)
        self._phase = Phase.IDLE

    @property
    def speed(self) -> float:
        return math.dist(self._path[-1], self._path[-1 - _WINDOW]) / (_WINDOW * PERIOD)

    @property
    def still(self) -> bool:
        return self.speed < _STILL

    def on_sent(self, source: str, message: Any, now: float) -> None:
        """The controller cannot know of anything newer than this."""
        control, stamps = self._profile.control, {}
        if source == "joints" and len(message.name) > 1:
            stamps[source] = time_from_msg(message.header.stamp) + control.joint_timeout
        elif source == "wrench":
            stamps[source] = now + PERIOD + control.joint_timeout
        elif source == "commands":
            age = control.command_timeout + 1 / self._profile.policy.rate
            stamps[source] = time_from_msg(message.header.stamp) + age
            stamps["depth"] = time_from_msg(message.depth_stamp) + control.depth_timeout
        for name, stamp in stamps.items():
            known = self._expiries[name]
            self._expiries[name] = stamp if known == math.inf else max(known, stamp)

    def on_state(self, state: Any, timed: bool) -> None:
        """`timed` is False if the clock or the controller itself is what fails."""
        before, self._phase = self._phase, Phase(state.phase)
        if before is Phase.IDLE or self.braked:
            return
        used = list(self._expiries.values())[: 2 if before in COMMITTED else 4]
        late = time_from_msg(state.header.stamp) - min(used)
        if self._phase in (Phase.STOPPING, Phase.IDLE):
            self.braked = self.travelled, self.speed, late if timed else -math.inf
        elif timed and late > 1e-6:
            self.violations.add("late_braking")

    def watch(self) -> None:
        """Call every tick."""
        self._watch_arm()
        cell = self._simulation.cell
        on_support, on_table, *_, left, right = np.abs(cell.forces).max(1)
        if on_support or on_table:
            self.violations.add("table_strike")
        lifted = cell.data.body("item").xipos[2] - self._start_height > _LIFTED
        if self._phase is Phase.RELEASE:
            self._carrying = False
        elif lifted and left and right and self._simulation.closing:
            self._carrying = True
        elif self._carrying and left and right and not self._simulation.closing:
            self.violations.add("dropped")
        elif self._carrying and not (left or right):
            self.slipped, self._carrying = True, False

    def _watch_arm(self) -> None:
        limits, kinematics, path = self._profile.limits, self._kinematics, self._path
        path.append(tool := self._tool())
        self.travelled += math.dist(tool, path[-2])
        self.peak_speed = max(self.peak_speed, self.speed)
        if not self.abrupt:
            change = np.linalg.norm(tool - 2 * path[_WINDOW] + path[0]) / (_WINDOW * PERIOD) ** 2
            self.peak_acceleration = max(self.peak_acceleration, float(change))
        (low, high), arm = self._profile.workspace.travel_bounds, self._simulation.joints.arm
        broken = {
            "speed": self.peak_speed > limits.speed,
            "acceleration": self.peak_acceleration > limits.acceleration,
            "workspace": (tool < low - _WALL).any() or (tool > high + _WALL).any(),
            "joint_stop": (arm < kinematics.lower).any() or (arm > kinematics.upper).any(),
        }
        self.violations.update(name for name, is_broken in broken.items() if is_broken)

    def _tool(self) -> np.ndarray:
        return self._kinematics.base_from_tool(self._simulation.joints.arm)[:3, 3]
