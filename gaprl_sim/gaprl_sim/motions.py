"""How the support under an object moves. The first four motions and their ranges are GAP-RL's."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.interpolate import BSpline, CubicSpline

from gaprl_core.errors import InputError
from gaprl_core.poses import Array, exp_rotation, make_pose

PERIOD = 0.008
"""s between a path's rows, and between control ticks."""
TIME_LIMIT = 20.0
"""s."""
BELT_END = 0.5
"""m from the belt's nearest point to either end."""
PAPER = ("rotation", "line", "circle", "random")

_TIMES = np.arange(0, TIME_LIMIT + 1, PERIOD)
_FASTEST_SPIN, _TABLE_SPIN = 90.0, 6.0
"""Degrees/s."""
_TURNTABLES = ("turntable", "conveyor_turntable")
_MIDDLE = np.array([0.6, 0.0])


@dataclass(frozen=True, eq=False)
class Motion:
    name: str
    path: Array
    """(N, 3): x and y in m and yaw in rad, every `PERIOD`, of an object that nothing disturbs."""
    carried: Array | None = None
    """(N, 4, 4): in a handover, the poses of the object's middle, with z from the support."""

    @property
    def on_belt(self) -> bool:
        """Otherwise it is on a plate."""
        return self.name == "conveyor"

    @property
    def downstream(self) -> float:
        """The sign of the y at which a belt ends, or 0 if there is no belt."""
        return float(-np.sign(self.path[0, 1]) * self.name.startswith("conveyor"))


def _square(rng: Generator) -> Array:
    """Low and high corners (2, 2)."""
    return _MIDDLE + rng.uniform(0.18, 0.22) * np.array([[-1], [1]])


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
    square, count = _square(rng), rng.integers(4, 9)
    loop = _loop(rng.uniform(square[0], square[1], (count, 2))).clip(*square)
    return _round(loop, speed or rng.uniform(0.01, 0.06))


def _zigzag(rng: Generator, speed: float | None) -> Array:
    """Straight legs with sharp corners: what training has in place of a user's paths."""
    corners = rng.uniform(-1, 1, (30, 2)) * rng.uniform(0.04, 0.16)
    return np.asarray(_MIDDLE + _round(np.vstack([corners, corners[:1]]), speed or 0.1))


def _handover(rng: Generator, speed: float | None) -> Array:
    """(N, 3). It goes round an uneven ring, which has no sharp turns, from its farthest point."""
    angles = rng.choice((-1, 1)) * np.arange(5) * 2 * np.pi / 5
    ring = np.column_stack([0.1 * np.cos(angles), 0.18 * np.sin(angles)])
    points = (0.63, 0) + ring * rng.uniform(0.7, 1, (5, 1))
    loop = _loop(np.column_stack([points, rng.uniform(0.13, 0.2, 5)]))
    return _round(loop, speed or rng.uniform(0.05, 0.1))


def _loop(points: Array) -> Array:
    """The spline is closed, so that the object never stops."""
    spline = CubicSpline(np.arange(len(points) + 1), [*points, points[0]], bc_type="periodic")
    return np.asarray(spline(np.linspace(0, len(points), 4000)))


def _round(loop: Array, speed: float, start: float = 0.0) -> Array:
    """`start` is a share of the loop's length."""
    lengths = np.r_[0, np.linalg.norm(np.diff(loop, axis=0), axis=1).cumsum()]
    along = (start * lengths[-1] + speed * _TIMES) % lengths[-1]
    return np.column_stack([np.interp(along, lengths, axis) for axis in loop.T])


def _carried(rng: Generator, positions: Array) -> Motion:
    """The arm comes from within 60 degrees of straight ahead, and tilts by up to 30 degrees."""
    phases = 2 * np.pi * (rng.random(3) + _TIMES[:, None] / rng.uniform(6, 12, 3))
    tilts = np.radians(30) / np.sqrt(2) * np.sin(phases) * (1, 1, 0)
    rotations = exp_rotation(tilts) @ exp_rotation((0, 0, np.radians(rng.uniform(-60, 60))))
    still = np.tile([*positions[0, :2], 0], (len(positions), 1))
    return Motion("handover", still, make_pose(positions, rotations))


def _conveyor(rng: Generator, speed: float | None) -> Array:
    y = rng.choice((-1, 1)) * ((speed or 0.08) * _TIMES - BELT_END)
    return np.column_stack([np.full_like(y, rng.uniform(0.5, 0.6)), y])


def _axis(rng: Generator, speed: float | None) -> Array:
    return np.tile([rng.uniform(0.5, 0.6), 0.0], (len(_TIMES), 1))


def _on_turntable(rng: Generator, axis: Array, spin: float | None) -> Array:
    """(N, 3): the path of an object that goes round `axis` (N, 2)."""
    spin = rng.choice((-1, 1)) * _TABLE_SPIN if spin is None else spin
    bearings, yaws = rng.uniform(-np.pi, np.pi, (2, 1)) + np.radians(spin) * _TIMES
    arms = rng.uniform(0.1, 0.15) * np.column_stack([np.cos(bearings), np.sin(bearings)])
    return np.column_stack([axis + arms, yaws])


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
    "turntable": _Kind(_axis, 0.0),
    "conveyor_turntable": _Kind(lambda rng, speed: _conveyor(rng, speed or 0.04), 0.3),
    "handover": _Kind(_handover, 0.1),
    "path": _Kind(_zigzag, 0.3),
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
    if spin is not None and name not in (spun := (*PAPER, *_TURNTABLES)):
        raise InputError(f"--spin does not apply to {name}; set --motion to {', '.join(spun)}")
    if spin is not None and not abs(spin) <= _FASTEST_SPIN:
        raise InputError(f"--spin is {spin:g}; give degrees/s, up to {_FASTEST_SPIN:g} either way")


def draw_motion(
    name: str,
    rng: Generator,
    speed: float | None = None,
    spin: float | None = None,
    points: Array | None = None,
) -> Motion:
    """`speed` in m/s and `spin` in degrees/s replace the ones that would be drawn.

    A `path` goes back and forth along `points` (N, 2), which are centred on the origin.
    """
    if name == "handover":
        return _carried(rng, _handover(rng, speed))
    if name in _TURNTABLES:
        return Motion(name, _on_turntable(rng, _KINDS[name].positions(rng, speed), spin))
    yaw, drawn_spin = rng.uniform(-np.pi, np.pi), rng.uniform(-10, 10) * (name in PAPER)
    yaws = yaw + np.radians(drawn_spin if spin is None else spin) * _TIMES
    if points is None:
        positions = _KINDS[name].positions(rng, speed)
    else:
        positions = _MIDDLE + _round(np.vstack([points, points[::-1]]), speed or 0.1, rng.random())
    return Motion(name, np.column_stack([positions, yaws]))
