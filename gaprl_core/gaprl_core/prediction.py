"""The target's motion, and predicting across delays with it."""

import math
from dataclasses import dataclass, replace

import numpy as np

from gaprl_core.poses import Array, cross, exp_rotation, make_pose, transform


@dataclass(frozen=True)
class Target:
    """The object being picked, in the base frame, at the stamp of the message that holds it."""

    id: int
    position: Array
    """(3,) m: the point whose velocity `twist` gives."""
    twist: Array
    """(6,): linear velocity in m/s, then angular velocity in rad/s."""
    speed_sigma: float = 0.0
    """m/s: the standard deviation of the linear velocity, along its least known direction."""
    steady_for: float = math.inf
    """s until it is expected to swerve. Not above zero while it does, or is due to."""
    anchor: Array | None = None
    """(3,) m: a point fixed to it. `position` also shifts as more of it comes into view."""

    def motion(self, seconds: float) -> Array:
        """The transform (4, 4) that carries anything fixed to the target `seconds` ahead."""
        rotation = exp_rotation(self.twist[3:] * seconds)
        shift = self.position + self.twist[:3] * seconds - rotation @ self.position
        return make_pose(shift, rotation)

    def after(self, seconds: float) -> "Target":
        return replace(
            self,
            position=self.position + self.twist[:3] * seconds,
            steady_for=self.steady_for - seconds,
            anchor=None if self.anchor is None else transform(self.motion(seconds), self.anchor),
        )

    def twist_at(self, point: Array) -> Array:
        """The twist (6,) of a frame at `point` (3,) that rides on the target."""
        spin = self.twist[3:]
        return np.concatenate([self.twist[:3] + cross(spin, point - self.position), spin])
