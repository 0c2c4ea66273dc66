"""Velocities that close a gap quickly and without overshoot."""

import math

import numpy as np

from gaprl_core.poses import Array
from gaprl_core.profile.control import Limits

_EASING = 0.035
"""s: the time constant of the end of a move."""
_BRAKING = 0.5
"""The share of the acceleration limit with which a move plans to stop."""


def closing_rates(error: Array, limits: Limits) -> tuple[float, float]:
    """The shares, per s, of the shift and of the rotation in `error` (6,) to close now."""
    return (
        _rate(math.hypot(*error[:3]), limits.speed, limits.acceleration),
        _rate(math.hypot(*error[3:]), limits.turn_rate, limits.turn_acceleration),
    )


def closing_twist(error: Array, limits: Limits) -> Array:
    """The twist (6,) that closes `error` (6,)."""
    return error * np.repeat(closing_rates(error, limits), 3)


def closing_joints(error: Array, jacobian: Array, limits: Limits) -> tuple[Array, Array]:
    """The twist (6,) and the joint velocity (J,) that close a joint `error` (J,) in a line."""
    motion = jacobian @ error
    rate = min(*closing_rates(motion, limits), limits.turn_rate / (np.abs(error).max() + 1e-9))
    return motion * rate, error * rate


def _rate(distance: float, speed: float, acceleration: float) -> float:
    rate = 2 / (_EASING + math.sqrt(_EASING**2 + 2 * distance / (_BRAKING * acceleration)))
    return min(rate, speed / max(distance, 1e-9))
