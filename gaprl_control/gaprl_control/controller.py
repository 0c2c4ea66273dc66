"""The control stage: joint states and the policy's commands in, joint positions out."""

import numpy as np

from gaprl_control.fingers import Fingers
from gaprl_control.reasons import Reason
from gaprl_control.sequence import COMMITTED, Sequence
from gaprl_control.servo import Servo
from gaprl_control.watchdog import Watchdog
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import CartesianCommand, JointSample, Phase, PickState, Setpoint
from gaprl_core.poses import Array
from gaprl_core.profile import Profile

_PATIENCE = 2.0
"""s for which a new pick waits, without moving, for its inputs."""
_INTERRUPTION = 0.1
"""s without a tick, after which the arm has stopped by itself."""
_STILL = 0.1
"""rad/s. An arm that is faster when a pick starts is being moved by something else."""


class Controller:
    """Streams only during a pick, so another controller may move the arm between picks."""

    def __init__(self, profile: Profile, kinematics: Kinematics) -> None:
        self._limits = profile.limits
        self._watchdog = Watchdog(profile)
        self._fingers = Fingers(profile)
        self._servo = Servo(profile, kinematics)
        self._sequence = Sequence(profile, kinematics, self._servo, self._fingers)
        self._pick = 0
        self._point: Array | None = None
        self._started = 0.0
        self._streaming = False

    def on_joints(self, sample: JointSample) -> None:
        self._watchdog.joints.add(sample)
        if self._watchdog.joints.latest is sample:
            self._fingers.measure(sample)

    def on_command(self, command: CartesianCommand) -> None:
        self._watchdog.on_command(command)

    def start(self, now: float, target_point: Array | None = None) -> None:
        """Begin a pick, of the object at `target_point` (3,) if given, in place of any other."""
        self._pick += 1
        self._point, self._started = target_point, now
        if not self._streaming:
            self._watchdog.restart(now)
        self._sequence.start(now, target_point)

    def cancel(self, now: float) -> None:
        """Brake and end the pick."""
        self._sequence.stop(Reason.CANCELLED)

    def tick(self, now: float) -> Setpoint | None:
        """The positions to send now, or None when the arm is not ours to move."""
        sequence, servo = self._sequence, self._servo
        if sequence.phase is Phase.IDLE or not (self._streaming or self._take_over(now)):
            return None
        joints, command = self._watchdog.joints.latest, self._watchdog.command
        assert joints is not None and command is not None
        if (fault := self._fault(now, joints)) is not None:
            sequence.stop(fault)
        twist, velocity = sequence.wish(now, command, joints)
        servo.step(now, self._fingers.gaps, twist, velocity)
        if sequence.phase is Phase.STOPPING and servo.at_rest:
            sequence.phase, self._streaming = Phase.IDLE, False
            if sequence.reason == Reason.PICKED and not self._fingers.holding:
                sequence.reason = Reason.DROPPED.value
        return Setpoint(servo.positions.copy(), self._fingers.position)

    def state(self, now: float) -> PickState:
        sequence = self._sequence
        return PickState(
            now,
            self._pick,
            sequence.phase,
            sequence.attempts,
            self._fingers.holding,
            sequence.reason,
            self._point,
        )

    def _take_over(self, now: float) -> bool:
        """Seed the servo from the measured joints once all is ready, or give the pick up."""
        sequence, joints = self._sequence, self._watchdog.joints
        fault = self._watchdog.joint_fault(now) or self._watchdog.policy_fault(now)
        if fault is None and (joints.in_doubt or np.abs(joints.velocity()).max() > _STILL):
            fault = Reason.ARM_MOVING
        if fault is not None and abs(now - self._started) > _PATIENCE:
            sequence.stop(fault)
        if sequence.phase is Phase.STOPPING:
            sequence.phase = Phase.IDLE
        elif fault is None and joints.latest is not None:
            self._servo.seed(now, joints.latest.arm)
            self._streaming = True
        return self._streaming

    def _fault(self, now: float, joints: JointSample) -> Reason | None:
        if not 0 <= now - self._servo.time <= _INTERRUPTION:
            self._servo.halt()
            return Reason.CLOCK_JUMP
        if (fault := self._watchdog.joint_fault(now)) is not None:
            return fault
        if self._servo.tracking_error(joints) > self._limits.tracking_error:
            return Reason.TRACKING_ERROR
        if self._sequence.phase in COMMITTED:
            return None
        if self._sequence.phase is Phase.SEARCH and self._fingers.holding:
            return Reason.ALREADY_HOLDING
        return self._watchdog.policy_fault(now)
