"""The recent past of the joint states."""

import math
from bisect import bisect_left
from collections import deque

import numpy as np

from gaprl_core.messages import JointSample
from gaprl_core.poses import Array

_FASTEST = 10.0
"""rad/s. No arm's joint gets from one true sample to the next faster than this."""
_NOISE = 0.05
"""rad, allowed on top of that for stamps that bunch up."""
_BASELINE = 0.015
"""s over which velocity is measured, to quieten jitter in the stamps."""
_EPSILON = 1e-6
"""s. Stamps this close are the same instant, rounded differently."""


class JointHistory:
    """Keeps the last `span` seconds of samples, leaving out those that cannot be true.

    A sample that jumps, in position or back in time, is believed only if the next one agrees
    with it. The history then starts again from there.
    """

    def __init__(self, span: float = 2.0) -> None:
        self._span = span
        self._samples: deque[JointSample] = deque()
        self._suspect: JointSample | None = None
        self.jumps = 0
        """How often the positions have leapt, and stayed there."""

    @property
    def latest(self) -> JointSample | None:
        return self._samples[-1] if self._samples else None

    @property
    def in_doubt(self) -> bool:
        """Whether a sample newer than `latest` contradicts it."""
        return self._suspect is not None

    def add(self, sample: JointSample) -> None:
        if not math.isfinite(sample.stamp + sample.gripper + sample.arm.sum()):
            return
        if not _follows(self.latest, sample):
            suspect = self._suspect
            if suspect is None or suspect.stamp == sample.stamp or not _follows(suspect, sample):
                self._suspect = sample
                return
            if (last := self.latest) and not (_follows(last, suspect) or _follows(suspect, last)):
                self.jumps += 1
            self._samples = deque([suspect])
        self._suspect = None
        if self._samples and self._samples[-1].stamp == sample.stamp:
            self._samples.pop()
        self._samples.append(sample)
        while self._samples[0].stamp < sample.stamp - self._span:
            self._samples.popleft()

    def at(self, stamp: float) -> JointSample | None:
        """The sample interpolated at `stamp`, or None outside the history."""
        samples = self._samples
        if not samples or not samples[0].stamp - _EPSILON <= stamp <= samples[-1].stamp + _EPSILON:
            return None
        row = min(bisect_left(samples, stamp, key=lambda sample: sample.stamp), len(samples) - 1)
        after = samples[row]
        if row == 0:
            return JointSample(stamp, after.arm, after.gripper)
        before = samples[row - 1]
        share = (stamp - before.stamp) / (after.stamp - before.stamp)
        return JointSample(
            stamp,
            before.arm + share * (after.arm - before.arm),
            before.gripper + share * (after.gripper - before.gripper),
        )

    def velocity(self) -> Array:
        """The arm's newest velocity (J,) in rad/s; zero after one sample. Needs `latest`."""
        newest = self._samples[-1]
        for earlier in reversed(self._samples):
            if newest.stamp - earlier.stamp >= _BASELINE:
                break
        if earlier is newest:
            return np.zeros(len(newest.arm))
        return np.asarray((newest.arm - earlier.arm) / (newest.stamp - earlier.stamp))


def _follows(previous: JointSample | None, sample: JointSample) -> bool:
    # Drivers publish exact zeros when they have no reading, so those get no benefit of the doubt.
    blank = not sample.arm.any()
    if previous is None:
        return not blank
    seconds = sample.stamp - previous.stamp
    reach = _NOISE if blank else _NOISE + _FASTEST * seconds
    return seconds >= 0 and bool(np.abs(sample.arm - previous.arm).max() <= reach)
