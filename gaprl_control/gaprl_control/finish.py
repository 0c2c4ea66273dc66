"""The last centimetres: bringing the pads onto a grasp that moves, and keeping them there."""

import math
from dataclasses import replace

import numpy as np

from gaprl_control.steering import closing_twist
from gaprl_core.body import Body
from gaprl_core.grasps import Grasp, nearest_turn
from gaprl_core.poses import Array, exp_rotation, make_pose, pose_error
from gaprl_core.prediction import Target
from gaprl_core.profile import Profile

_CLEARANCE = 0.03
"""m by which a grasp's width exceeds the object's thickness."""
_THIN = 0.004
"""m: the least thickness that is expected, however narrow the grasp."""
_NEAR = 0.05, math.radians(15)
"""m and rad from the grasp within which the finish may start."""
_JUMP = 0.03, math.radians(20)
"""m and rad. An update that moves the grasp further is of another grasp."""
_SMOOTHING = 0.08
"""s: the time constant with which updates are taken."""
_LINED_UP = 0.005, math.radians(5)
"""m across the approach, and rad."""
_ARRIVED = 0.006, 0.0007
"""m along the approach, which the tool covers before the pads touch: with room, and without."""
_HURRIED = 0.02
"""m. Likewise, with room, if the pads must bite before the target's next swerve."""
_FLAT, _TALL = (0.025, 0.004), (0.06, 0.012)
"""m/s at which, and m by which, the tool rises as the pads bite: a flat object, and a tall one."""
_DEEP = 0.005, 0.025
"""m under the fingertips, between which the one becomes the other."""
_HEAD_START = 0.04
"""s for which the tool rises before tight fingers are closed, as they answer sooner."""
_FUNNEL = 2.5
"""m by which the tool hangs back for each m that it is out of line."""
_HOVER, _PAST = 0.055, 0.03
"""m behind the grasp: where the tool waits for a swerve to end, and from where it goes on."""
_DIVE = 0.28
"""s of a steady course that the fingers need to get beside the object."""
_LEVER = 0.05
"""m: turns a wrong angle into the fingertips' error."""


def is_near(base_from_tool: Array, grasp: Grasp) -> bool:
    return _within(pose_error(base_from_tool, nearest_turn(grasp.pose, base_from_tool)), _NEAR)


class Finish:
    """Follows one grasp. With no updates, it coasts on the target's last twist."""

    def __init__(
        self, profile: Profile, body: Body, stamp: float, grasp: Grasp, target: Target, tool: Array
    ) -> None:
        self._profile, self._body = profile, body
        self._stamp, self._target = stamp, target
        self.grasp = replace(grasp, pose=nearest_turn(grasp.pose, tool))
        self._width = min(grasp.width, profile.gripper.opening)
        self._tight = self._width >= profile.gripper.opening - 1e-3
        """Wide open, the width says little of when the pads will touch. It may be at once."""
        self._rising: float | None = None
        self._diving = False
        self.waiting = False
        """Whether the tool is held back only because the target may swerve."""
        self.pace = target.twist_at(grasp.pose[:3, 3])
        """(6,): the twist that keeps the tool with the target."""

    @property
    def lifting(self) -> bool:
        """Whether the tool has begun to rise, so that the object may have left its support."""
        return self._rising is not None

    def target_at(self, now: float) -> Target:
        return self._target.after(now - self._stamp)

    def update(self, stamp: float, grasp: Grasp | None, target: Target) -> None:
        """Take a share of newer estimates, if they are of the same target."""
        seconds = stamp - self._stamp
        if seconds <= 0 or target.id != self._target.id:
            return
        share = 1 - math.exp(-seconds / _SMOOTHING) if target.steady_for == math.inf else 1.0
        expected = self.target_at(stamp)
        pose = self._target.motion(seconds) @ self.grasp.pose
        anchor = target.anchor
        if anchor is not None and expected.anchor is not None:
            # Perception may drop the grasp, and twists alone would then lose it in a corner.
            miss = anchor - expected.anchor
            if math.hypot(*miss) < _JUMP[0]:
                pose[:3, 3] += share * miss
                anchor = expected.anchor + share * miss
        if grasp is not None and grasp.id == self.grasp.id:
            error = pose_error(pose, nearest_turn(grasp.pose, pose))
            if _within(error, _JUMP):
                shift, turn = error[:3] * share, exp_rotation(error[3:] * share)
                pose = make_pose(pose[:3, 3] + shift, turn @ pose[:3, :3])
        twist = expected.twist_at(target.position)
        self._target = replace(target, twist=twist + share * (target.twist - twist), anchor=anchor)
        self._stamp, self.grasp = stamp, replace(self.grasp, pose=pose)

    def advance(self, time: float, tool: Array, gaps: tuple[float, float]) -> tuple[Array, bool]:
        """The twist (6,) for a tool sent to the pose `tool` at `time`, and whether it is there.

        It hangs back until it is lined up and the fingers are open.
        """
        if self._rising is not None:
            return self.escort(time, tool, gaps), time - self._rising >= _HEAD_START
        goal = self._goal(time, gaps)
        approach, error = goal[:3, 2], pose_error(tool, goal)
        along = float(error[:3] @ approach)
        aside = max(math.hypot(*(error[:3] - along * approach)) - _LINED_UP[0], 0.0)
        aside += _LEVER * max(math.hypot(*error[3:]) - _LINED_UP[1], 0.0)
        aside += max((self._width - gaps[0]) / 2 - _LINED_UP[0], 0.0)
        self.waiting = not self._may_dive(time, along)
        back = _HOVER if self.waiting else min(_FUNNEL * aside, max(along, 0.0))
        error[:3] -= approach * back
        hurried = self._target.steady_for < math.inf and not (self._tight or self.waiting)
        short = _HURRIED if hurried else _ARRIVED[self._tight]
        there = aside == 0 and -_ARRIVED[0] < along < short
        if there and self._tight:
            self._rising = time
        return self._closing(error), there and not self._tight

    def escort(self, time: float, tool: Array, gaps: tuple[float, float]) -> Array:
        """The twist (6,), as in `advance`, while the fingers close."""
        # Pads that sink at all as they bite press the object into its support, very hard.
        if self._rising is None and gaps[1] < max(self._width - _CLEARANCE, _THIN):
            self._rising = time
        goal = self._goal(time, gaps)
        if self._rising is None:
            return self._closing(pose_error(tool, goal))
        share = np.interp(self._body.headroom(goal, gaps), _DEEP, (0, 1))
        # What is held out presses on nothing, and there may be a hand just above it.
        share *= not self._profile.perception.handover
        speed, height = np.add(_FLAT, share * np.subtract(_TALL, _FLAT))
        height *= 1 + self._tight
        goal[2, 3] += min(speed * (time - self._rising), height)
        twist = self._closing(pose_error(tool, goal))
        twist[2] += speed * (speed * (time - self._rising) < height)
        return twist

    def _may_dive(self, time: float, along: float) -> bool:
        """A swerve just as the fingers reach the object's top would put it under one of them."""
        if not (self._diving and along < _PAST):
            self._diving = self.target_at(time).steady_for > _DIVE * (not self._diving)
        return self._diving

    def _goal(self, time: float, gaps: tuple[float, float]) -> Array:
        """Where the tool must be sent for the pads to be on the grasp once the arm has followed."""
        ahead = time + self._profile.control.lag - self._stamp
        goal = self._target.motion(ahead) @ self.grasp.pose
        goal[:3, 3] += goal[:3, 2] * self._profile.gripper.setback(gaps[1])
        self.pace = self._target.after(ahead).twist_at(goal[:3, 3])
        # A grasp too low for the fingertips is taken as low as they may go.
        goal[2, 3] -= min(self._body.headroom(goal, gaps), 0.0)
        return np.asarray(goal)

    def _closing(self, error: Array) -> Array:
        return np.asarray(self.pace + closing_twist(error, self._profile.limits))


def _within(error: Array, bounds: tuple[float, float]) -> bool:
    return math.hypot(*error[:3]) <= bounds[0] and math.hypot(*error[3:]) <= bounds[1]
