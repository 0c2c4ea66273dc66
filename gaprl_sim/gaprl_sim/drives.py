"""What lies between a commanded position and the motors: a delay, and the gripper's drive."""

from collections import deque

import numpy as np

from gaprl_core.messages import Setpoint
from gaprl_core.profile.gripper import Gripper
from gaprl_sim.cell import STEP, Cell
from gaprl_sim.robot import HAND, LAG

CLOSING_SPEED = 0.15
"""m/s of the gap."""
_LEAD = 0.975 * CLOSING_SPEED * (LAG + STEP)
"""m. How far the servo's target leads the gap sets both its speed and its stalled force."""
_ANGLES = (0.779, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.0)
_GAPS = (0.0, 0.0216, 0.0332, 0.0446, 0.0556, 0.0661, 0.0761, 0.0854)
"""The model's linkage: the gap in m at each angle of its drivers."""


class Drives:
    def __init__(self, cell: Cell, gripper: Gripper, delay: float) -> None:
        """`delay`, in s, is taken to the nearest middle of a physics step."""
        self._cell, self._gripper = cell, gripper
        self._drivers = [
            cell.model.joint(f"{HAND}{side}_driver_joint").qposadr[0] for side in ("left", "right")
        ]
        self._newest = np.append(cell.data.ctrl[:6], gripper.opening)
        steps = 1 + int(delay / STEP)
        self._on_the_way = deque([self._newest] * steps, maxlen=steps)

    @property
    def gap(self) -> float:
        """m, as the motor's encoder tells it."""
        left, right = self._cell.data.qpos[self._drivers]
        return float(np.interp(-(left + right) / 2, np.negative(_ANGLES), _GAPS))

    @property
    def commanded_gap(self) -> float:
        return float(self._newest[6])

    def command(self, setpoint: Setpoint) -> None:
        newest = self._newest.copy()
        if setpoint.gripper is not None:
            newest[6] = self._gripper.gap_at(setpoint.gripper)
        newest[self._cell.arm] = setpoint.arm
        if not np.isfinite(newest).all():
            raise ValueError(f"a setpoint is not finite: {setpoint}")
        self._newest = newest

    def update(self) -> None:
        """Sets the controls for one physics step."""
        # The delay ends halfway through a step, so that step gets half of the command.
        arrived = (self._on_the_way[0] + self._on_the_way[1]) / 2
        self._on_the_way.append(self._newest)
        gap = self.gap
        arrived[6] = np.interp(min(max(arrived[6], gap - _LEAD), gap + _LEAD), _GAPS, _ANGLES)
        self._cell.data.ctrl[:] = arrived
