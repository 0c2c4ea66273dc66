"""Simulated time that keeps to the wall clock, as a real cell's does, and waits for no node."""

from time import monotonic, sleep

from gaprl_sim.motions import PERIOD
from gaprl_sim.ros.lockstep import Lockstep

_BACKLOG = 0.1
"""s. After a longer pause, such as building an episode, time goes on and does not catch up."""


class WallClock(Lockstep):
    _due = 0.0

    def await_detection(self, stamp: float) -> None:
        """A slow node makes its grasps late, and nothing else."""

    def advance(self, time: float) -> None:
        self.set_time(time)
        shown = monotonic()
        self._due = PERIOD + (self._due if shown - self._due < _BACKLOG else shown)
        self._node.spin_once(0)
        sleep(max(self._due - monotonic(), 0))
        # It catches up after its own delays, but never cuts the controller's period short.
        while monotonic() < shown + PERIOD and not self.controller.is_after(time - PERIOD / 2):
            sleep(PERIOD / 20)
