"""The Cartesian servo."""

import math
from collections import deque

import numpy as np

from gaprl_control.supervisor import Supervisor
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import JointSample
from gaprl_core.poses import Array
from gaprl_core.profile import Profile

_LONGEST_STEP = 0.024
"""s. After a later tick the arm loses ground rather than leaping."""
_SLACK = 0.1
"""s by which the arm may trail its commands, beyond the profile's lag."""
_REST = 0.002
"""rad/s."""


class Servo:
    """Integrates supervised joint velocities from its last command.

    Integrating from the measured joints would slow the arm by a factor that depends on its lag.
    """

    def __init__(self, profile: Profile, kinematics: Kinematics) -> None:
        self.supervisor = Supervisor(profile, kinematics)
        self._kinematics = kinematics
        self._memory = profile.control.lag + _SLACK
        self.travelled = 0.0
        """m: the length of the tool's commanded path."""
        self.seed(0.0, np.array(profile.arm.view))

    def seed(self, now: float, positions: Array) -> None:
        """Start from rest at joint positions (J,)."""
        self.time = now
        self.positions = np.array(positions, float)
        """(J,) rad: the last command."""
        self.posture = self._kinematics.posture(self.positions)
        self._sent = deque([(now, self.positions)])
        self.halt()
        self.supervisor.reset()

    def halt(self) -> None:
        """Forget the velocity, because the stream was interrupted and the arm has stopped."""
        self._twist, self._velocity = np.zeros(6), np.zeros(len(self.positions))

    @property
    def at_rest(self) -> bool:
        return bool(np.abs(self._velocity).max() < _REST)

    def step(
        self, now: float, gaps: tuple[float, float], twist: Array, velocity: Array | None = None
    ) -> None:
        """Move on to `now`, as near to the tool's `twist` (6,) as is safe.

        `velocity` (J,) settles what the twist leaves open. `gaps` are the fingers', in m.
        """
        seconds, self.time = min(now - self.time, _LONGEST_STEP), now
        if seconds <= 0:
            return
        wish = twist, np.zeros(len(self.positions)) if velocity is None else velocity
        self._velocity = self.supervisor.filter(
            self.positions, self.posture, gaps, (self._twist, self._velocity), wish, seconds
        )
        self._twist = self.posture.jacobian @ self._velocity
        self.travelled += math.hypot(*self._twist[:3]) * seconds
        self.positions = self.positions + self._velocity * seconds
        self.posture = self._kinematics.posture(self.positions)
        self._sent.append((now, self.positions))

    def tracking_error(self, sample: JointSample) -> float:
        """How far, in rad, the measured joints are from the nearest recent command."""
        while len(self._sent) > 1 and self._sent[0][0] < sample.stamp - self._memory:
            self._sent.popleft()
        sent = np.array([positions for _, positions in self._sent])
        return float(np.abs(sent - sample.arm).max(1).min())
