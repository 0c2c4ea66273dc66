"""Velocities that close a gap quickly and without overshoot."""

import math

import numpy as np

from gaprl_core.poses import Array, log_rotation
from gaprl_core.profile.control import Limits

_EASING = 0.035
"""s: the time constant of the end of a move."""
_BRAKING = 0.5
"""The share of the acceleration limit with which a move plans to stop."""


def pose_error(base_from_tool: Array, base_from_goal: Array) -> Array:
    """(6,) m and rad: the shift and the rotation vector from the tool to the goal."""
    turn = log_rotation(base_from_goal[:3, :3] @ base_from_tool[:3, :3].T)
    return np.concatenate([base_from_goal[:3, 3] - base_from_tool[:3, 3], turn])


def closing_rates(error: Array, limits: Limits) -> tuple[float, float]:
    """The shares, per s, of the shift and of the rotation in `error` (6,) to close now."""
    return (
        _rate(math.hypot(*error[:3]), limits.speed, limits.acceleration),
        _rate(math.hypot(*error[3:]), limits.turn_rate, limits.turn_acceleration),
    )


def closing_twist(error: Array, limits: Limits) -> Array:
    """The twist (6,) that closes `error` (6,)."""
    return error * np.repeat(closing_rates(error, limits), 3)


def _rate(distance: float, speed: float, acceleration: float) -> float:
    rate = 2 / (_EASING + math.sqrt(_EASING**2 + 2 * distance / (_BRAKING * acceleration)))
    return min(rate, speed / max(distance, 1e-9))
