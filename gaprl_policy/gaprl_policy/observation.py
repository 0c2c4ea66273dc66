"""What the policy sees and does. All is relative to the tool, so that it fits any cell."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from scipy.special import logit

from gaprl_core.grasps import GraspSet
from gaprl_core.poses import Array, invert, transform
from gaprl_core.prediction import Target

GRASPS = 12
"""The most that are looked at. Fewer are padded, and the padding is masked."""
TRAITS, STATE = 6, 11
TWIST_UNITS = np.array([0.6, 0.6, 0.6, 1.5, 1.5, 1.5])
"""The m/s and rad/s that an action of 1 stands for."""


@dataclass(frozen=True)
class Situation:
    """The newest detection, predicted to `stamp`, in the base frame."""

    stamp: float
    depth_stamp: float
    base_from_tool: Array
    height: float
    """m from the support to the tool."""
    grasps: GraspSet
    """One at least, each turned the way that is nearer to the tool."""
    target: Target
    chosen: int | None
    """The id of the grasp that the last action chose."""


class Action(TypedDict):
    grasp: int
    """A row of the situation's grasps."""
    motion: Array
    """(7,): the twist along the tool's axes in `TWIST_UNITS`, then over 0 to finish the pick."""


def observe(situation: Situation) -> dict[str, Array]:
    """`poses` (GRASPS, 3, 4), their `traits` (GRASPS, TRAITS) and `mask`, and `state` (STATE,)."""
    grasps, target = situation.grasps, situation.target
    tool_from_base, axes = invert(situation.base_from_tool), situation.base_from_tool[:3, :3]
    velocities = target.twist[:3] + np.cross(target.twist[3:], grasps.positions - target.position)
    poses = np.zeros((GRASPS, 3, 4), np.float32)
    traits = np.zeros((GRASPS, TRAITS), np.float32)
    poses[: len(grasps)] = (tool_from_base @ grasps.poses)[:, :3]
    traits[: len(grasps)] = np.column_stack(
        [
            velocities @ axes * 5,
            logit(grasps.scores.clip(0.01, 0.99)) - 1.5,
            grasps.widths * 20,
            grasps.ids == situation.chosen,
        ]
    )
    state = [
        *transform(tool_from_base, target.position) * 3,
        *target.twist[3:] @ axes * 2,
        *axes[2] * 2,
        situation.height * 3,
        min(target.speed_sigma * 30, 2),
    ]
    mask = (np.arange(GRASPS) < len(grasps)).astype(np.int8)
    return {"poses": poses, "traits": traits, "mask": mask, "state": np.array(state, np.float32)}
