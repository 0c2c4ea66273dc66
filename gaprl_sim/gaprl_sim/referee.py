"""Decides an episode by the benchmark's rules, from ground truth alone."""

import numpy as np

from gaprl_sim.cell import STEP, Cell
from gaprl_sim.motions import BELT_END, TIME_LIMIT, Motion

SUCCESS = "success"
HARDEST_PRESS = 50.0
"""N."""
LIFT = 0.1
"""m."""
HOLD = 0.5
"""s."""
_SHUT = 0.005
"""m. A command to a narrower gap is a closing, whatever is between the fingers."""


class Referee:
    def __init__(self, cell: Cell, motion: Motion) -> None:
        self.outcome: str | None = None
        """`SUCCESS` or the cause of failure. Once set, it stays."""
        self.attempts = 0
        """Closings of the fingers."""
        self.grasp_time: float | None = None
        """s from the start until both fingers last took hold of the object."""
        self._forces, self._stray_forces, self._giver = cell.forces, cell.stray_forces, cell.giver
        self._centre = cell.data.body("item").xipos
        self._support, self._size = cell.data.geom("support"), cell.model.geom("support").size
        self._start_height = float(self._centre[2])
        self._downstream = motion.downstream
        self._steps = self._steps_held = 0
        self._closing = False
        self.gripped = False
        """Whether both fingers touch the object."""

    def watch(self, gap: float, commanded_gap: float) -> None:
        """Call after every physics step, with the fingers' gaps in m."""
        if self.outcome is None:
            self._steps += 1
            self._count_closings(gap, commanded_gap)
            self.outcome = self._judge()

    def _count_closings(self, gap: float, commanded_gap: float) -> None:
        """Setting the fingers to a grasp's width is not a closing, unless it grips the object."""
        closing = commanded_gap < _SHUT or (commanded_gap < gap and (self.gripped or self._closing))
        self.attempts += closing and not self._closing
        self._closing = closing

    def _judge(self) -> str | None:
        forces = np.sqrt((self._forces**2).sum(1)).tolist()
        on_support, on_table, on_item, item_on_support, item_on_table, left, right = forces
        resting, gripped = item_on_support + item_on_table, min(left, right) > 0
        if gripped and not self.gripped:
            self.grasp_time = self._steps * STEP
        self.gripped = gripped
        lifted = self._centre[2] - self._start_height >= LIFT and not resting
        stray = np.sqrt((self._stray_forces**2).sum(1)).max(initial=0)
        if self._giver:
            if stray:
                return "touched_hand"
            if resting and not self._giver.holding:
                return "dropped"
            if gripped:
                self._giver.yield_to_pull()
            lifted = not self._giver.holding and self._giver.distance() >= LIFT
        self._steps_held = self._steps_held + 1 if lifted and gripped else 0

        # Pressing through the object counts too. Its own weight or fall does not.
        if on_support + on_table + min(on_item, resting) > HARDEST_PRESS:
            return "pressed"
        if stray > HARDEST_PRESS:
            return "pressed_other"
        if self._centre[2] < self._support.xpos[2] or (item_on_table and self._is_off_support()):
            return "knocked_off"
        if self._centre[1] * self._downstream > BELT_END and not gripped:
            return "conveyor_end"
        if self._steps_held > round(HOLD / STEP):
            return SUCCESS
        return "timeout" if self._steps >= round(TIME_LIMIT / STEP) else None

    def _is_off_support(self) -> bool:
        offset = (self._centre - self._support.xpos) @ self._support.xmat.reshape(3, 3)
        return bool((np.abs(offset) > self._size)[:2].any())
