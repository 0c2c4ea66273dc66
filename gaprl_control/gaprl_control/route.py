"""Following a path in joint space."""

import numpy as np

from gaprl_control.servo import Servo
from gaprl_control.steering import closing_joints
from gaprl_core.poses import Array

_CORNER = 0.015
"""rad by which a corner may be cut."""
_ASTRAY = 0.05
"""rad from the path. Further off, it may no longer be clear."""
_THERE = 0.003
"""rad from the end."""
_PACE = 0.9
"""Of the speed that would just close the gap. At the limit, the supervisor would bend the line."""
_STALL = 1.5, 0.001
"""s within which the arm must gain this many rad."""


def distances(points: Array, start: Array, end: Array) -> Array:
    """rad from joint positions (..., J) to the segments from `start` to `end` (..., J)."""
    line, offsets = end - start, points - start
    along = (offsets * line).sum(-1) / np.maximum((line * line).sum(-1), 1e-18)
    return np.asarray(np.abs(offsets - along.clip(0, 1)[..., None] * line).max(-1))


class Route:
    """Heads for the furthest point that it can reach in a straight line, able to stop there."""

    def __init__(self, servo: Servo, path: Array, now: float) -> None:
        """`path` is (N, J), and leaves out where the arm is."""
        self._servo, self._path = servo, np.vstack([servo.positions, path])
        self._passed, self._aim = 0, 1
        self._nearest, self._gained = np.inf, now
        self.blocked = False
        """Whether a limit has held the arm back, or turned it aside."""

    @property
    def done(self) -> bool:
        last = self._aim == len(self._path) - 1
        return last and bool(np.abs(self._path[-1] - self._servo.positions).max() < _THERE)

    def wish(self, now: float) -> tuple[Array, Array]:
        path, here = self._path, self._servo.positions
        ahead = path[self._passed : self._aim + 1]
        asides = distances(here, ahead[:-1], ahead[1:])
        self._passed += int(asides.argmin())
        while self._aim + 1 < len(path):
            skipped = path[self._passed + 1 : self._aim + 1]
            if distances(skipped, here, path[self._aim + 1]).max() > _CORNER:
                break
            self._aim, self._nearest = self._aim + 1, np.inf
        error = path[self._aim] - here
        if (left := np.abs(error).max()) < self._nearest - _STALL[1]:
            self._nearest, self._gained = left, now
        self.blocked = bool(asides.min() > _ASTRAY or now - self._gained > _STALL[0])
        jacobian, limits = self._servo.posture.jacobian, self._servo.supervisor.limits
        twist, velocity = closing_joints(error, jacobian, limits)
        return twist * _PACE, velocity * _PACE
