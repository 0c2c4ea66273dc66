"""What the policy sees and does. All is relative to the tool, so that it fits any cell."""

from dataclasses import dataclass
from typing import TypedDict

import numpy as np
from pinocchio import skew
from scipy.special import logit

from gaprl_core.grasps import GraspSet
from gaprl_core.poses import Array, invert, transform
from gaprl_core.prediction import Target

TRAITS, STATE = 6, 11
POSTURE = 4
"""Of the state: its first values, which are of the tool alone."""
_CLOUD = 48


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
    period: float
    """s until the next decision."""
    points: Array
    """(M, 3) m, on the target. There may be none."""


class Action(TypedDict):
    grasp: int
    """A row of the situation's grasps."""
    motion: Array
    """(7,): the twist along the tool's axes in m/s and rad/s, then over 0 to finish the pick."""


def shapes(count: int) -> dict[str, tuple[int, ...]]:
    """Of an observation of up to `count` grasps. Fewer are padded, and the padding is masked."""
    grasps = {"poses": (count, 3, 4), "traits": (count, TRAITS), "mask": (count,)}
    return {**grasps, "state": (STATE,), "cloud": (_CLOUD, 3)}


def observe(situation: Situation, count: int) -> dict[str, Array]:
    grasps, target = situation.grasps, situation.target
    tool_from_base, axes = invert(situation.base_from_tool), situation.base_from_tool[:3, :3]
    velocities = target.twist[:3] + (grasps.positions - target.position) @ skew(target.twist[3:]).T
    poses, traits, _, state, cloud = (np.zeros(each, np.float32) for each in shapes(count).values())
    poses[: len(grasps)] = (tool_from_base @ grasps.poses)[:, :3]
    traits[: len(grasps)] = np.column_stack(
        [
            velocities @ axes * 5,
            logit(grasps.scores.clip(0.01, 0.99)) - 1.5,
            grasps.widths * 20,
            grasps.ids == situation.chosen,
        ]
    )
    state[:] = [
        *axes[2] * 2,
        situation.height * 3,
        *transform(tool_from_base, target.position) * 3,
        *target.twist[3:] @ axes * 2,
        min(target.speed_sigma * 30, 2),
    ]
    if len(points := situation.points):
        cloud[:] = transform(tool_from_base, points[np.arange(_CLOUD) * len(points) // _CLOUD])
    mask = (np.arange(count) < len(grasps)).astype(np.int8)
    return {"poses": poses, "traits": traits, "mask": mask, "state": state, "cloud": cloud}
