"""The control stage: joint states and the policy's commands in, joint positions out."""

import numpy as np

from gaprl_control.fingers import Fingers
from gaprl_control.interlock import Interlock
from gaprl_control.reasons import Reason
from gaprl_control.sequence import Job, Sequence
from gaprl_control.servo import Servo
from gaprl_control.watchdog import Watchdog
from gaprl_control.wrist import Wrist
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import COMMITTED, CartesianCommand, JointSample, Phase, PickState, Setpoint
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

    def __init__(self, profile: Profile, kinematics: Kinematics, enabled: bool = True) -> None:
        self._limits = profile.limits
        self.interlock = Interlock(enabled)
        self.watchdog = Watchdog(profile)
        self.wrist = Wrist(profile)
        self.fingers = Fingers(profile)
        self._servo = Servo(profile, kinematics)
        self._sequence = Sequence(profile, kinematics, self._servo, self.fingers)
        self.transit = self._sequence.transit
        self._pick = self._jumps = 0
        self._started = 0.0
        self._streaming = self._streamed = self._dry = False

    def on_joints(self, sample: JointSample) -> None:
        self.watchdog.joints.add(sample)
        if self.watchdog.joints.latest is sample:
            self.fingers.measure(sample)
        if sample.force is not None:
            self.wrist.measure(sample.stamp, sample.force)

    def on_command(self, command: CartesianCommand) -> None:
        self.watchdog.on_command(command)

    def on_robot(self, halt: Reason | None, scaling: float = 1.0) -> None:
        """The driver's report: why the robot stands, if it does, and the share of speed allowed."""
        self.interlock.halt = halt
        self._servo.supervisor.scale(scaling)

    def start(
        self,
        now: float,
        target_point: Array | None = None,
        chain: Array | None = None,
        stay: bool = False,
    ) -> None:
        """Begin a pick in place of any other. The arguments are a `Job`'s."""
        self._pick += 1
        self._started, self._dry = now, not self.interlock.enabled
        if not self._streaming:
            self.watchdog.restart(now)
        self._sequence.start(Job(target_point, chain, stay))
        if fault := self.interlock.fault or (self._dry and self._streaming and Reason.STOPPED):
            self._sequence.stop(fault)

    def cancel(self, now: float) -> None:
        """Brake and end the pick."""
        self._sequence.stop(Reason.CANCELLED)

    def disable(self) -> None:
        """Likewise, and go back to a dry run."""
        self.interlock.enabled = False
        self._sequence.stop(Reason.STOPPED)

    def tick(self, now: float) -> Setpoint | None:
        """The positions to send now, or None when the arm is not ours to move."""
        sequence, servo = self._sequence, self._servo
        if self.interlock.halt and (self.interlock.enabled or self._streamed):
            return self._shadow(now, self.interlock.halt)
        if sequence.phase is Phase.IDLE or not (self._streaming or self._take_over(now)):
            return None
        joints, command = self.watchdog.joints.latest, self.watchdog.command
        assert joints is not None and command is not None
        if (fault := self._fault(now, joints)) is not None:
            self.interlock.note(fault)
            sequence.stop(fault)
        twist, velocity = sequence.wish(now, command, joints)
        servo.step(now, self.fingers.gaps, twist, velocity)
        if sequence.phase is Phase.STOPPING and servo.at_rest:
            sequence.phase, self._streaming = Phase.IDLE, False
            if sequence.reason == Reason.PICKED and not self.fingers.holding:
                sequence.reason = Reason.DROPPED.value
        return Setpoint(servo.positions.copy(), self.fingers.position)

    def state(self, now: float) -> PickState:
        sequence = self._sequence
        return PickState(
            now,
            self._pick,
            sequence.phase,
            sequence.attempts,
            self.fingers.holding,
            sequence.reason,
            sequence.job.point,
            self.interlock.enabled,
            self.interlock.fault or "",
            self.watchdog.command.depth_stamp if self.watchdog.command else 0.0,
        )

    def arm_fault(self, now: float) -> Reason | None:
        """Why the arm could not be taken over now."""
        joints = self.watchdog.joints
        if fault := self.watchdog.joint_fault(now) or self.wrist.staleness(now):
            return fault
        moving = joints.in_doubt or np.abs(joints.velocity()).max() > _STILL
        return Reason.ARM_MOVING if moving else None

    def _take_over(self, now: float) -> bool:
        """Seed the servo from the measured joints once all is ready, or give the pick up."""
        sequence, watchdog = self._sequence, self.watchdog
        fault = self.arm_fault(now) or watchdog.policy_fault(now, self._servo.travelled)
        if self._dry and fault is None:
            fault = Reason.NO_GRASP
            if watchdog.command is not None and watchdog.command.grasp is not None:
                sequence.stop(Reason.DRY_RUN)
        if fault is not None and abs(now - self._started) > _PATIENCE:
            sequence.stop(fault)
        if sequence.phase is Phase.STOPPING:
            sequence.phase = Phase.IDLE
        elif fault is None and watchdog.joints.latest is not None:
            self._servo.seed(now, watchdog.joints.latest.arm)
            self._streaming, self._jumps = True, watchdog.joints.jumps
            self._streamed = True
            self.wrist.tare()
            if self.fingers.in_doubt:
                self.fingers.probe()
        return self._streaming

    def _shadow(self, now: float, halt: Reason) -> Setpoint | None:
        """Keep the command where the stopped robot is, or it would leap there when it resumes."""
        sequence, joints, closing = self._sequence, self.watchdog.joints, False
        if self.interlock.enabled or self._streaming:
            self.interlock.note(halt)
            closing = sequence.phase is Phase.GRASP
            sequence.stop(halt)
            sequence.phase, self._streaming = Phase.IDLE, False
        elif sequence.phase is not Phase.IDLE:
            self._dry = True
            self._take_over(now)
        # Fingers are told nothing while the robot stands, except perhaps to open again.
        fingers = self.fingers.position if closing else None
        if joints.latest is None or joints.in_doubt or self.watchdog.joint_fault(now):
            return Setpoint(self._servo.positions.copy(), fingers) if closing else None
        return Setpoint(joints.latest.arm, fingers)

    def _fault(self, now: float, joints: JointSample) -> Reason | None:
        if not 0 <= now - self._servo.time <= _INTERRUPTION:
            self._servo.halt()
            return Reason.CLOCK_JUMP
        if self.watchdog.joints.jumps != self._jumps:
            return Reason.JOINT_JUMP
        if self.wrist.overloaded:
            return Reason.WRIST_FORCE
        if fault := self.watchdog.joint_fault(now) or self.wrist.staleness(now):
            return fault
        if self._servo.tracking_error(joints) > self._limits.tracking_error:
            return Reason.TRACKING_ERROR
        if self._sequence.phase in COMMITTED:
            return None
        return self.watchdog.policy_fault(now, self._servo.travelled)
