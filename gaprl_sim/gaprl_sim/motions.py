"""How the support under an object moves. The first four motions and their ranges are GAP-RL's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.interpolate import BSpline, CubicSpline

from gaprl_core.errors import InputError
from gaprl_core.poses import Array

PERIOD = 0.008
"""s between a path's rows, and between control ticks."""
TIME_LIMIT = 20.0
"""s."""
BELT_END = 0.5
"""m from the belt's nearest point to either end."""
PAPER = ("rotation", "line", "circle", "random")

_TIMES = np.arange(0, TIME_LIMIT + 1, PERIOD)
_FASTEST_SPIN = 90.0
"""Degrees/s."""


@dataclass(frozen=True, eq=False)
class Motion:
    name: str
    path: Array
    """(N, 3): x and y in m and yaw in rad, every `PERIOD`, of an object that nothing disturbs."""

    @property
    def on_belt(self) -> bool:
        """Otherwise it is on a plate."""
        return self.name == "conveyor"


def _square(rng: Generator) -> Array:
    """Low and high corners (2, 2)."""
    return np.array([0.6, 0.0]) + rng.uniform(0.18, 0.22) * np.array([[-1], [1]])


def _uneven_time(rng: Generator, slowest: float, fastest: float) -> Array:
    """The integral (N,) of a speed factor that is drawn at 10 knots and smoothed."""
    knots = np.r_[0, 0, np.linspace(0, TIME_LIMIT, 9), TIME_LIMIT, TIME_LIMIT]
    factor = BSpline(knots, rng.uniform(slowest, fastest, 10), 2)
    return np.asarray(factor.antiderivative()(_TIMES))


def _still(rng: Generator, speed: float | None) -> Array:
    return np.tile(rng.uniform(*_square(rng)), (len(_TIMES), 1))


def _line(rng: Generator, speed: float | None) -> Array:
    radius, bearing = rng.uniform(0.55, 0.65), np.radians(rng.uniform(-30, 30))
    speed = speed or rng.uniform(0.01, 0.06)
    length = TIME_LIMIT * speed + 0.01
    along = np.minimum(speed * _uneven_time(rng, 0.4, 1.2), length) - length / 4
    points = (radius + 1j * rng.choice((-1, 1)) * along) * np.exp(1j * bearing)
    return np.column_stack([points.real, points.imag])


def _circle(rng: Generator, speed: float | None) -> Array:
    centre, radius = rng.uniform((0.55, -0.1), (0.65, 0.1)), rng.uniform(0.1, 0.2)
    rate = (speed / radius if speed else rng.uniform(0.01, 0.3)) * rng.choice((-1, 1))
    angles = rng.uniform(0, 2 * np.pi) + rate * _uneven_time(rng, 0.5, 1.5)
    return np.asarray(centre + radius * np.column_stack([np.cos(angles), np.sin(angles)]))


def _random(rng: Generator, speed: float | None) -> Array:
    """The spline is closed, so that the object never stops."""
    square, count = _square(rng), rng.integers(4, 9)
    points = rng.uniform(square[0], square[1], (count, 2))
    spline = CubicSpline(np.arange(count + 1), [*points, points[0]], bc_type="periodic")
    loop = spline(np.linspace(0, count, 4000)).clip(*square)
    lengths = np.r_[0, np.linalg.norm(np.diff(loop, axis=0), axis=1).cumsum()]
    along = (speed or rng.uniform(0.01, 0.06)) * _TIMES % lengths[-1]
    return np.column_stack([np.interp(along, lengths, axis) for axis in loop.T])


def _conveyor(rng: Generator, speed: float | None) -> Array:
    y = rng.choice((-1, 1)) * ((speed or 0.08) * _TIMES - BELT_END)
    return np.column_stack([np.full_like(y, rng.uniform(0.5, 0.6)), y])


class _Kind(NamedTuple):
    positions: Callable[[Generator, float | None], Array]
    fastest: float
    """m/s: the most that `speed` may be."""


_KINDS = {
    "rotation": _Kind(_still, 0.0),
    "line": _Kind(_line, 0.06),
    "circle": _Kind(_circle, 0.06),
    "random": _Kind(_random, 0.06),
    "static": _Kind(_still, 0.0),
    "conveyor": _Kind(_conveyor, 1.0),
}
MOTIONS = tuple(_KINDS)


def check_motion(name: str, speed: float | None, spin: float | None) -> None:
    """Refuses a speed in m/s or a spin in degrees/s that the motion cannot have."""
    if name not in _KINDS:
        raise InputError(f"--motion: there is no {name!r}; choose {', '.join(MOTIONS)}")
    fastest = _KINDS[name].fastest
    if speed is not None and not fastest:
        moving = ", ".join(other for other, kind in _KINDS.items() if kind.fastest)
        raise InputError(f"--speed does not apply to {name}; set --motion to one of {moving}")
    if speed is not None and not 0 < speed <= fastest:
        faster = ", or use --motion conveyor" if name in PAPER and speed > 0 else ""
        raise InputError(f"--speed is {speed:g}; give m/s above 0 and up to {fastest:g}{faster}")
    if spin is not None and name not in PAPER:
        raise InputError(f"--spin does not apply to {name}; set --motion to {', '.join(PAPER)}")
    if spin is not None and not abs(spin) <= _FASTEST_SPIN:
        raise InputError(f"--spin is {spin:g}; give degrees/s, up to {_FASTEST_SPIN:g} either way")


def draw_motion(
    name: str, rng: Generator, speed: float | None = None, spin: float | None = None
) -> Motion:
    """`speed` in m/s and `spin` in degrees/s replace the ones that would be drawn."""
    yaw, drawn_spin = rng.uniform(-np.pi, np.pi), rng.uniform(-10, 10) * (name in PAPER)
    yaws = yaw + np.radians(drawn_spin if spin is None else spin) * _TIMES
    return Motion(name, np.column_stack([_KINDS[name].positions(rng, speed), yaws]))
