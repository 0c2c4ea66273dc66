"""The gripper: its width, its timeouts and whether it holds something."""

import math
from collections import deque
from statistics import median

from gaprl_core.messages import JointSample
from gaprl_core.profile import Profile

_BAND = 0.001
"""m. Fingers that stay within this are still. Their reported velocity is never trusted."""
_TRAVEL = 0.009
"""m. They have settled after being still for as long as this takes at full speed."""
_DEAD_TIME = 0.4
"""s within which a working gripper starts to move."""
_RELEASE = 0.015
"""m. Closed fingers that part by this much were opened from outside."""
_LEAP = 0.12
"""s of travel. A reading that closes by more at once is false, unless the readings stay there."""
_DOUBT = 0.1
"""s for which the readings must deny a hold."""
_WIDE = 0.003
"""m from the full opening, within which fingers are taken to be open."""
_LOOK_AHEAD = 0.08
"""s of warning that the arm needs to make room for the fingers' motion."""


class Fingers:
    def __init__(self, profile: Profile) -> None:
        self._gripper = gripper = profile.gripper
        self._shut = gripper.stroke[0][1]
        self._empty = self._shut + profile.control.empty_gap
        self.gap = gripper.opening
        """m, as measured."""
        self._readings: deque[float] = deque(maxlen=3)
        self._wanted = self.gap
        self._stamp = 0.0
        self._closed_at: float | None = None
        self._gap_before = self._narrowest = self._still_gap = self.gap
        self._still_since = 0.0
        self.settled = False
        """Whether the fingers have come to rest since `close`."""
        self._commanded = self._probing = False
        self.leapt = False
        """Whether the readings have closed faster than fingers can, since `close`."""
        self._stuck_at: float | None = None
        """The gap from which they were told to let go, until they have."""
        self._gripped = self._believed = -math.inf

    @property
    def in_doubt(self) -> bool:
        """Whether they stand part-open for no known reason, and so may hold something."""
        if self.holding or not self._empty < self.gap < self._gripper.opening - _WIDE:
            return False
        return not self._commanded or self._closed_at is not None or self._stuck_at is not None

    @property
    def probing(self) -> bool:
        return self._probing and not self.settled

    def probe(self) -> None:
        """Settle that doubt by closing them, which cannot drop anything."""
        self.close()
        self._probing = True

    @property
    def position(self) -> float | None:
        """The command for the gripper's joint, once there is one."""
        return self._gripper.position_for(self._wanted) if self._commanded else None

    @property
    def gaps(self) -> tuple[float, float]:
        """The gap in m, now and shortly."""
        step = 0.0 if self.settled else self._gripper.speed * _LOOK_AHEAD
        return self.gap, min(max(self._wanted, self.gap - step), self.gap + step)

    @property
    def moved(self) -> bool:
        """Whether the fingers have answered `close` at all."""
        return self._narrowest < self._gap_before - _BAND

    @property
    def holding(self) -> bool:
        """It outlasts a few false readings."""
        return abs(self._stamp - self._gripped) <= _DOUBT

    @property
    def empty(self) -> bool:
        """Whether they have surely closed on nothing, so that opening them drops nothing."""
        return not (self.holding or self.leapt) and self.gap <= self._empty

    def open(self, gap: float) -> None:
        """Go to a gap in m, or the nearest that the stroke allows."""
        if self.holding:
            self._stuck_at = self.gap
        self._wanted = min(max(gap, self._shut), self._gripper.opening)
        self._closed_at, self.settled, self._gripped = None, False, -math.inf
        self._commanded, self._probing = True, False

    def close(self) -> None:
        self._wanted = self._shut
        self._closed_at = self._still_since = self._believed = self._stamp
        self.leapt, self._stuck_at = False, None
        self._gap_before = self._narrowest = self._still_gap = self.gap
        self._commanded, self._probing, self.settled = True, False, False

    def measure(self, sample: JointSample) -> None:
        gap = self._gripper.gap_at(sample.gripper)
        if self._closed_at is not None and gap < self._narrowest - self._gripper.speed * _LEAP:
            if abs(sample.stamp - self._believed) < _DEAD_TIME:
                return
            self.leapt = True
        self._believed = sample.stamp
        self._readings.append(gap)
        self._stamp, self.gap = sample.stamp, median(self._readings)
        if self._stuck_at is not None and abs(self.gap - self._stuck_at) > _WIDE:
            self._stuck_at = None
        if self._closed_at is None:
            return
        self._narrowest = min(self._narrowest, self.gap)
        # Only progress restarts the wait, so jitter cannot hide a stall.
        if self.gap < self._still_gap - _BAND:
            self._still_gap, self._still_since = self.gap, sample.stamp
        patience = _TRAVEL / self._gripper.speed if self.moved else _DEAD_TIME
        if self.gap <= self._empty or sample.stamp - self._still_since >= patience:
            self.settled = True
        released = min(self._narrowest + _RELEASE, self._gripper.opening - _BAND)
        if self.settled and (self.moved or self._probing) and self._empty < self.gap < released:
            self._gripped = sample.stamp
