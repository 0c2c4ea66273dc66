"""Joint states, matched by name."""

import math

import numpy as np
from sensor_msgs.msg import JointState

from gaprl_core.messages import JointSample
from gaprl_core.profile import Profile
from gaprl_core.ros.conversions import time_from_msg

_MAX_SKEW = 0.5
"""s between the readings in one sample. Past it, a joint's publisher is taken to have died."""


class JointAssembler:
    """Builds whole samples from messages in any order, from any number of publishers."""

    def __init__(self, profile: Profile) -> None:
        self._arm = profile.arm.joints
        self._gripper = profile.gripper.joint
        self._positions = dict.fromkeys([*self._arm, self._gripper], math.nan)
        self._stamps = dict.fromkeys(self._positions, -math.inf)
        self._awaited = set(self._arm)
        self.missing = list(self._positions)
        """The joints with no recent reading, as of the last message."""

    def add(self, message: JointState) -> JointSample | None:
        """A sample, once every joint of the arm has been read anew and the gripper lately."""
        stamp = time_from_msg(message.header.stamp)
        # A message may leave its positions out.
        for name, position in zip(message.name, message.position, strict=False):
            if name in self._positions and math.isfinite(position):
                self._positions[name], self._stamps[name] = position, stamp
                self._awaited.discard(name)
        self.missing = [name for name, read in self._stamps.items() if stamp - read > _MAX_SKEW]
        if self._awaited or self.missing:
            return None
        self._awaited = set(self._arm)
        return JointSample(
            min(self._stamps[name] for name in self._arm),
            np.array([self._positions[name] for name in self._arm]),
            self._positions[self._gripper],
        )
