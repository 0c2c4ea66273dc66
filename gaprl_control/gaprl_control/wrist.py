"""The force at the wrist."""

import math
from collections import deque

import numpy as np

from gaprl_control.reasons import Reason
from gaprl_core.poses import Array
from gaprl_core.profile import Profile


class Wrist:
    """Judges the change since `tare`, because a wrist sensor's zero drifts."""

    def __init__(self, profile: Profile) -> None:
        self._needed = profile.arm.wrench_topic is not None
        self._limit, self._timeout = profile.limits.wrist_force, profile.control.joint_timeout
        self._stamp = -math.inf
        self._readings: deque[list[float]] = deque([[0.0] * 3], maxlen=3)
        self.tare()

    def measure(self, stamp: float, force: Array) -> None:
        """`force` is (3,) N, in any frame."""
        if math.isfinite(sum(reading := force.tolist())):
            self._stamp = stamp
            self._readings.append(reading)

    def tare(self) -> None:
        self._zero = np.median(self._readings, axis=0).tolist()

    def staleness(self, now: float) -> Reason | None:
        late = self._needed and not abs(now - self._stamp) <= self._timeout
        return Reason.STALE_FORCE if late else None

    @property
    def overloaded(self) -> bool:
        """It takes two readings of three. Easing off from a load that was tared is no overload."""
        zero = math.hypot(*self._zero)
        heavy = (
            math.dist(force, self._zero) > self._limit and math.hypot(*force) > zero
            for force in self._readings
        )
        return sum(heavy) > 1
