"""The phases of a pick, and what each asks of the arm and the fingers."""

from typing import NamedTuple

import numpy as np

from gaprl_control.fingers import Fingers
from gaprl_control.finish import Finish, is_near
from gaprl_control.reasons import Reason
from gaprl_control.search import Search
from gaprl_control.servo import Servo
from gaprl_control.steering import closing_twist
from gaprl_control.transit import Transit
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import COMMITTED, CartesianCommand, JointSample, Phase
from gaprl_core.poses import Array, clip_norm
from gaprl_core.prediction import Target
from gaprl_core.profile import Profile

_UP = np.array([0.0, 0.0, 1.0])
_BACK_OFF = 0.1
"""m along the approach, after a miss."""
_PARTING = 0.06
"""m of lift over which the support's velocity is given up."""
_EASE = 0.05, 0.5
"""m/s at which, and s for which, a thing is drawn from a hand. A yank would overload the wrist."""
_THERE = 0.01
"""m from the end of a lift or of backing off."""
_SPARE_TIME = 1.0
"""s allowed for a short move, beyond twice its time at full speed."""
_FINISH = 0.1
"""m: the length of move for which Move Forward is given time."""
_BITE = 0.045
"""m that the fingers close by, about, before they hold."""
_LIFT_OFF = 0.2
"""s from then until the object is clear of its support."""
_STUCK = 2
"""Closings in a row that the fingers may ignore."""
_LET_GO = 0.03, 0.01
"""m by which the fingers are opened at the place, and by which they must have, to leave."""


class Job(NamedTuple):
    """What the application asked for."""

    point: Array | None = None
    """(3,) m: on the object."""
    chain: Array | None = None
    """The way to the place, from `Transit.chain_to`."""
    stay: bool = False
    """Whether to wait at the view instead of looking around."""


class Sequence:
    """Its phase ends at `STOPPING`, with a `reason`. Stopping is left to the controller."""

    def __init__(
        self, profile: Profile, kinematics: Kinematics, servo: Servo, fingers: Fingers
    ) -> None:
        self._profile, self._kinematics = profile, kinematics
        self._servo, self._fingers = servo, fingers
        self._search = Search(profile, kinematics, servo)
        self.transit = Transit(profile, kinematics, servo)
        self.job = Job()
        self._finish: Finish
        self._begun = self._released = False
        self._clear = 0.0
        self._seen: Target | None = None
        self.phase = Phase.IDLE
        self.reason = ""
        self.attempts = self._ignored = 0
        self._deadline = self._move_deadline = self._easing = 0.0
        self._origin, self._direction, self._length = np.zeros(3), _UP, 0.0

    def start(self, job: Job) -> None:
        self.job, self.phase, self.reason, self._seen = job, Phase.SEARCH, "", None
        self.attempts = self._ignored = 0
        self._begun = self._released = False

    def stop(self, reason: Reason) -> None:
        """End the pick. The first reason stands.

        Fingers that are closing open again if nothing can have been lifted, so that a belt does
        not pull at the gripper. Otherwise they stay as they are.
        """
        if self.phase is Phase.GRASP and not self._finish.lifting:
            self._fingers.open(self._finish.grasp.width)
        if self.phase not in (Phase.IDLE, Phase.STOPPING):
            self.phase, self.reason = Phase.STOPPING, reason.value
            self.transit.cancel()

    def wish(
        self, now: float, command: CartesianCommand, joints: JointSample
    ) -> tuple[Array, Array | None]:
        """The tool's twist (6,), and sometimes the joints' velocity (J,), for `Servo.step`."""
        if not (self._begun or self._set_out(now)):
            return np.zeros(6), None
        if now >= self._deadline and self.phase not in COMMITTED:
            self.stop(Reason.NO_GRASP if self._seen is None else Reason.TIMEOUT)
        if self.phase in (Phase.SEARCH, Phase.APPROACH):
            self._watch(now, command, joints)
        match self.phase:
            case Phase.SEARCH:
                return self._search.wish(now)
            case Phase.APPROACH:
                return command.twist, None
            case Phase.MOVE_FORWARD:
                return self._move_forward(now, command), None
            case Phase.GRASP:
                return self._grasp(now), None
            case Phase.RETRACT:
                return self._retract(now), None
            case Phase.RECOVER:
                return self._recover(now), None
            case Phase.PLACE | Phase.RETURN:
                return self._travel(now)
            case Phase.RELEASE:
                self._release(now)
        return np.zeros(6), None

    @property
    def _tool(self) -> Array:
        return self._servo.posture.base_from_tool

    def _set_out(self, now: float) -> bool:
        """Choose the first move, once it is known whether the fingers hold something."""
        if self.phase is not Phase.SEARCH or self._fingers.probing:
            return False
        self._begun = True
        if self._fingers.holding:
            self._carry(Reason.ALREADY_HOLDING)
        elif self.transit.to_view(from_place=False):
            self.phase, self._servo.supervisor.roaming = Phase.RETURN, True
        else:
            self._look(now)
        return True

    def _look(self, now: float) -> None:
        self.phase, self._servo.supervisor.roaming = Phase.SEARCH, False
        self._servo.supervisor.reset()
        self._deadline = now + self._profile.control.pick_timeout
        self._search.start(now, self.job.point, self.job.stay)

    def _watch(self, now: float, command: CartesianCommand, joints: JointSample) -> None:
        grasp, target = command.grasp, command.target
        if grasp is None or target is None:
            if self.phase is Phase.APPROACH and self._seen is not None:
                self._search.resume(now, self._seen)
            self.phase = Phase.SEARCH
            if self._seen is None:
                self._fingers.open(self._profile.gripper.opening)
            return
        if self.job.stay and self._seen is None:
            self._deadline = now + self._profile.control.pick_timeout
        self.phase, self._seen = Phase.APPROACH, target
        self._fingers.open(grasp.width)
        ready = command.engage and self._has_room(grasp.pose[:3, 3], target.twist, 2 * _LIFT_OFF)
        if ready and is_near(self._kinematics.base_from_tool(joints.arm), grasp):
            body = self._servo.supervisor.body
            self._finish = Finish(self._profile, body, command.stamp, grasp, target, self._tool)
            self._begin(now, Phase.MOVE_FORWARD, grasp.pose[:3, 2], _FINISH)

    def _has_room(self, position: Array, twist: Array, seconds: float) -> bool:
        """Whether the tool can keep pace while the fingers close, and for `seconds` more."""
        end = (position + twist[:3] * (_BITE / self._profile.gripper.speed + seconds))[:2]
        low, high = self._profile.workspace.bounds[:, :2]
        return bool(np.all((low < end) & (end < high)))

    def _move_forward(self, now: float, command: CartesianCommand) -> Array:
        if command.target is not None:
            self._finish.update(command.stamp, command.grasp, command.target)
        twist, arrived = self._finish.advance(self._servo.time, self._tool, self._fingers.gaps)
        if self._finish.waiting and command.grasp is not None:
            self._begin(now, Phase.MOVE_FORWARD, self._direction, _FINISH)
        if not self._has_room(self._tool[:3, 3], self._finish.pace, _LIFT_OFF):
            self._back_off(now)
        elif arrived:
            self.phase = Phase.GRASP
            self.attempts += 1
            self._fingers.close()
        elif now > self._move_deadline:
            self._back_off(now)
        return twist

    def _grasp(self, now: float) -> Array:
        fingers = self._fingers
        if fingers.settled:
            self._ignored = 0 if fingers.moved else self._ignored + 1
            if fingers.holding:
                room = self._profile.workspace.ceiling - self._tool[2, 3]
                self._begin(now, Phase.RETRACT, _UP, min(self._profile.control.lift, room))
                if self._profile.perception.handover:
                    self._easing = now + _EASE[1]
                    self._move_deadline += _EASE[1]
            elif fingers.leapt and self._finish.lifting:
                self.stop(Reason.GRIPPER_STUCK)
            else:
                self._back_off(now)
            if self._ignored >= _STUCK:
                self.stop(Reason.GRIPPER_STUCK)
        return self._finish.escort(self._servo.time, self._tool, fingers.gaps)

    def _retract(self, now: float) -> Array:
        twist, left = self._withdraw(_EASE[0] if now < self._easing else np.inf)
        if self._fingers.empty:
            self._back_off(now, max(_BACK_OFF - (self._length - left), 0.0))
        elif not self._fingers.holding:
            self.stop(Reason.GRIPPER_STUCK)  # The readings cannot be true, so nothing is let go.
        elif left < _THERE or now > self._move_deadline:
            if left >= max(self._length / 2, _THERE):
                self.stop(Reason.LIFT_BLOCKED)
            else:
                self._carry(Reason.PICKED)
        return twist

    def _carry(self, otherwise: Reason) -> None:
        """Take what is held to the place, or end the pick if there is none."""
        if self.job.chain is None:
            return self.stop(otherwise)
        self.phase, self._servo.supervisor.roaming = Phase.PLACE, True
        self.transit.to_place(self.job.chain)

    def _travel(self, now: float) -> tuple[Array, Array | None]:
        wish, fingers = self.transit.wish(now), self._fingers
        if self.transit.failure:
            self.stop(self.transit.failure)
        elif self.phase is Phase.PLACE and not fingers.holding:
            self.stop(Reason.DROPPED if fingers.empty else Reason.GRIPPER_STUCK)
        elif self.transit.done and self.phase is Phase.PLACE:
            self._begin(now, Phase.RELEASE, _UP, 0.0)
            self._clear = min(fingers.gap + _LET_GO[1], self._profile.gripper.opening - 0.002)
            fingers.open(fingers.gap + _LET_GO[0])
        elif self.transit.done and self._released:
            self.stop(Reason.PLACED)
        elif self.transit.done:
            self._look(now)
        return wish

    def _release(self, now: float) -> None:
        if self._fingers.gap >= self._clear:
            self.phase, self._released = Phase.RETURN, True
            self.transit.to_view(from_place=True)
        elif now > self._move_deadline:
            self._fingers.probe()  # Or they would let go whenever they come back to life.
            self.stop(Reason.GRIPPER_STUCK)

    def _recover(self, now: float) -> Array:
        twist, left = self._withdraw()
        if left < _THERE or now > self._move_deadline:
            self.phase = Phase.SEARCH
            self._search.resume(now, self._finish.target_at(now))
        return twist

    def _back_off(self, now: float, length: float = _BACK_OFF) -> None:
        self._fingers.open(self._finish.grasp.width)
        self._begin(now, Phase.RECOVER, -self._tool[:3, 2], length)

    def _begin(self, now: float, phase: Phase, direction: Array, length: float) -> None:
        """Enter a phase that is a straight move, relative to the target."""
        self.phase, self._direction, self._length = phase, direction, length
        self._origin = self._tool[:3, 3]
        self._move_deadline = now + _SPARE_TIME + 2 * length / self._servo.supervisor.limits.speed

    def _withdraw(self, speed: float = np.inf) -> tuple[Array, float]:
        """The twist (6,) of a lift or of backing off, and the distance left in m."""
        done = float((self._tool[:3, 3] - self._origin) @ self._direction)
        left = self._length - done
        twist = closing_twist(np.append(self._direction * left, np.zeros(3)), self._profile.limits)
        twist[:3] = clip_norm(twist[:3], speed)
        # Open fingers stay with the object until they are clear of it.
        fading = done / _PARTING if self.phase is Phase.RETRACT else 0.0
        return twist + self._finish.pace * min(max(1 - fading, 0.0), 1.0), left
