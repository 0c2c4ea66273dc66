"""GAP-RL's staged reward, and the targets of its auxiliary losses, from ground truth."""

import numpy as np

from gaprl_core.grasps import grasp_errors
from gaprl_core.poses import Array, invert, transform
from gaprl_sim.referee import LIFT, SUCCESS
from gaprl_sim.sensor import SHAPE, d435_intrinsics
from gaprl_sim.simulation import Simulation

STEP = 0.2
"""s: GAP-RL's."""
FAILURE = -STEP / (1 - 0.98)
"""What it costs to earn nothing for ever, at GAP-RL's discount."""
_BEST = 7.5
_NEAR = 0.05, 1 - np.cos(np.radians(15) / 2)


def staged_reward(distance: float, turn: float, in_view: bool, to_lift: float | None) -> float:
    """For one of GAP-RL's steps short of success. `to_lift`, in m, is None unless it is held."""
    approach = sum(3 * (1 - np.tanh(5 * np.clip(error, 0.01, 0.5))) for error in (distance, turn))
    lift = 0.0 if to_lift is None else 3 + 2 * (1 - np.tanh(5 * max(to_lift, 0)))
    return float(3 * in_view + approach + lift) / 2


class Judge:
    """GAP-RL's episodes never end, and pay most for each step of success. Ours do end, so each s
    costs the share of that pay which it falls short by. The best policy is the same.
    """

    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._goals = simulation, np.empty((0, 4, 4))
        self._height = simulation.base_from_item[2, 3]

    def annotate(self, poses: Array) -> None:
        """From now on the goals are these grasps (N, 4, 4), which ride on the true object."""
        self._goals = invert(self._simulation.base_from_item) @ poses

    def goal(self, base_from_tool: Array) -> Array:
        """(4, 4) in the base frame: the nearest, by Equation 1."""
        goals = self._simulation.base_from_item @ self._goals
        return np.asarray(goals[np.argmin(sum(grasp_errors(goals, base_from_tool)))])

    def assess(self, base_from_tool: Array) -> tuple[float, Array]:
        """The reward for each s, and the stages (4,): in view, near, held and lifted."""
        simulation, goal = self._simulation, self.goal(base_from_tool)
        distance, turn = (float(error[0]) for error in grasp_errors(goal[None], base_from_tool))
        local = transform(invert(simulation.cell.pose("camera")), goal[None, :3, 3])
        pixel = d435_intrinsics().project(local)[0]
        in_view = bool(local[0, 2] > 0 and (pixel >= 0).all() and (pixel < SHAPE[::-1]).all())
        held = simulation.referee.gripped
        to_lift = LIFT + self._height - simulation.base_from_item[2, 3] if held else None
        near = distance < _NEAR[0] and turn < _NEAR[1]
        stages = np.array([in_view, near, held, simulation.outcome == SUCCESS])
        return staged_reward(distance, turn, in_view, to_lift) / _BEST - 1, stages
