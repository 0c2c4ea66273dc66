"""Keeps the controller's newest inputs, and says when they cannot be acted on."""

import math

import numpy as np

from gaprl_control.reasons import Reason
from gaprl_core.joints import JointHistory
from gaprl_core.messages import CartesianCommand
from gaprl_core.profile import Profile

_ABSURD = 1e6
"""No true speed or length is this large, and below it no arithmetic overflows."""


class Watchdog:
    """A stamp far in the future is as stale as one far in the past: the clocks disagree."""

    def __init__(self, profile: Profile) -> None:
        self._control = profile.control
        self._command_age = profile.control.command_timeout + 1 / profile.policy.rate
        self.joints = JointHistory()
        self._sighted = -math.inf, 0.0
        """The newest depth stamp, and how far the tool had travelled when it came."""
        self.restart(-math.inf)

    def restart(self, now: float) -> None:
        """Disregard every command made before `now`."""
        self.command: CartesianCommand | None = None
        self._newest = now
        self._corrupt = False

    def on_command(self, command: CartesianCommand) -> None:
        if not _is_sound(command):
            self._corrupt = True
        elif command.stamp >= self._newest - 1e-6:
            self.command, self._newest = command, command.stamp

    def joint_fault(self, now: float) -> Reason | None:
        sample = self.joints.latest
        if sample is None or abs(now - sample.stamp) > self._control.joint_timeout:
            return Reason.STALE_JOINTS
        return None

    def policy_fault(self, now: float, travelled: float) -> Reason | None:
        """`travelled` is the length, in m, of the tool's path so far."""
        if self._corrupt:
            return Reason.BAD_COMMAND
        if self.command is None or abs(now - self.command.stamp) > self._command_age:
            return Reason.STALE_COMMANDS
        if not abs(now - self.command.depth_stamp) <= self._control.depth_timeout:
            return Reason.STALE_DEPTH
        if self.command.depth_stamp != self._sighted[0]:
            self._sighted = self.command.depth_stamp, travelled
        coasted = travelled - self._sighted[1]
        return Reason.STALE_DEPTH if coasted > self._control.coast_distance else None


def _is_sound(command: CartesianCommand) -> bool:
    grasp, target = command.grasp, command.target
    numbers = [command.twist]
    if grasp is not None:
        if target is None:
            return False
        numbers += [grasp.pose.ravel(), np.array([grasp.width]), target.position, target.twist]
    if not (math.isfinite(command.stamp) and np.abs(np.concatenate(numbers)).max() < _ABSURD):
        return False
    return grasp is None or bool(abs(np.linalg.det(grasp.pose[:3, :3]) - 1) < 0.01)
