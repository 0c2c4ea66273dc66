"""The target's motion, and predicting across delays with it."""

from dataclasses import dataclass, replace

import numpy as np

from gaprl_core.poses import Array, exp_rotation, make_pose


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

    def motion(self, seconds: float) -> Array:
        """The transform (4, 4) that carries anything fixed to the target `seconds` ahead."""
        rotation = exp_rotation(self.twist[3:] * seconds)
        shift = self.position + self.twist[:3] * seconds - rotation @ self.position
        return make_pose(shift, rotation)

    def after(self, seconds: float) -> "Target":
        return replace(self, position=self.position + self.twist[:3] * seconds)

    def twist_at(self, point: Array) -> Array:
        """The twist (6,) of a frame at `point` (3,) that rides on the target."""
        spin = self.twist[3:]
        return np.concatenate([self.twist[:3] + np.cross(spin, point - self.position), spin])
