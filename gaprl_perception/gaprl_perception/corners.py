"""For how long a target will keep its course, going by the sudden turns that it has made."""

import math

import numpy as np

from gaprl_core.poses import Array

_CORNER = 0.04
"""m/s by which the velocity changes in a corner."""
_SUDDEN = 0.45
"""s within which it does so. A slower change must be larger."""
_SETTLED = 0.5
"""The chance of a steady course at which a corner is over."""
_FIRST_LEG, _LONGEST_LEG = 0.45, 1.5
"""s between corners: assumed until that has been seen, and beyond which the course is trusted."""
_LEGS = 5
"""That are remembered."""
_RATES = 0.02, 1.0
"""Swerves expected in a second: of any target, and of one that has lately turned a corner."""


class Corners:
    def __init__(self) -> None:
        self._stamp, self._velocity = -math.inf, np.zeros(2)
        """When the course was last steady, and the velocity then."""
        self._corner, self._legs = -math.inf, [_FIRST_LEG]
        self._turning, self._swerved = False, -math.inf

    def watch(self, stamp: float, velocity: Array, chances: Array) -> None:
        """Takes the level `velocity` (2,) in m/s, and a `Belief`'s chances (3,)."""
        self._turning = chances[0] < _SETTLED
        if chances[2] > _SETTLED:
            self._swerved = stamp
        if self._turning:
            return
        seconds, change = stamp - self._stamp, np.linalg.norm(velocity - self._velocity)
        if change > _CORNER * max(seconds / _SUDDEN, 1):
            if self._recent(stamp):
                self._legs = [*self._legs[1 - _LEGS :], self._stamp - self._corner]
            self._corner = stamp
        self._stamp, self._velocity = stamp, velocity

    def rate(self, stamp: float) -> float:
        """Swerves to expect in a second."""
        return _RATES[self._recent(stamp)]

    def steady_for(self, stamp: float) -> float:
        """s from `stamp` until the next corner is due. Negative once it is."""
        if self._turning and (self._recent(stamp) or stamp - self._swerved < _SUDDEN):
            return 0.0
        if not self._recent(stamp):
            return math.inf
        return self._corner + max(float(np.median(self._legs)), _FIRST_LEG) - stamp

    def _recent(self, stamp: float) -> bool:
        return bool(stamp - self._corner < _LONGEST_LEG)
