"""Objects that wander over a table like clockwork toys, pass close, and never touch."""

import cmath
from collections.abc import Sequence
from itertools import count

import numpy as np
from numba import njit
from numpy.random import Generator

from gaprl_core.poses import Array, exp_rotation, make_pose
from gaprl_sim.item import Item

RATE = 30.0
"""Hz."""
SPEEDS = (0.02, 0.16)
"""m/s."""
SPINS = np.radians((10, 45))
"""rad/s."""
_ARENA = 0.13
"""m from the origin, beyond which an object turns back."""
_SWERVE = 0.4
"""m/s^2: the most that steering accelerates an object."""
_WARY = 0.05
"""m between two objects, within which they steer apart."""
_DISCS = 6


def wander(items: Sequence[Item], frames: int, rng: Generator) -> tuple[Array, Array]:
    """Poses (frames, items, 4, 4), and their origins' velocities (frames, items, 3) in m/s.

    Each keeps its speed, and the first has the highest. Their spins rise and fall.
    """
    discs = np.array([_footprint(item) for item in items])
    speeds = np.append(SPEEDS[1], rng.uniform(*SPEEDS, len(items) - 1))
    times = np.arange(frames)[:, None] / RATE
    for trial in count():
        phases, periods = rng.uniform((0, 6), (2 * np.pi, 20), (len(items), 2)).T
        spins = SPINS.mean() + np.ptp(SPINS) / 2 * np.sin(phases + 2 * np.pi * times / periods)
        signs, starts = rng.choice((-1, 1), len(items)), rng.uniform(0, 2 * np.pi, (2, len(items)))
        yaws = starts[0] + signs * np.cumsum(spins, 0) / RATE
        # Large objects need more room.
        arena = _ARENA * (1 + trial / 1000)
        places = rng.uniform(-arena, arena, (len(items), 2))
        bends = rng.normal(0, 0.4, len(items))
        if len(path := _steer(places, starts[1], speeds, bends, yaws, discs, arena)):
            break
    path = np.stack([path.real, path.imag, 0 * path.real], -1)
    turns = exp_rotation(yaws.reshape(-1, 1) * (0, 0, 1)).reshape(frames, -1, 3, 3)
    return make_pose(path[:, 0], turns), path[:, 1]


def _footprint(item: Item) -> Array:
    """Discs (x, y, radius) in a row along the object, which together cover it from above."""
    points = item.visual.vertices[item.visual.faces][..., :2]
    shares = np.linspace(0, 1, 9)[:, None, None, None]
    points = (shares * points + (1 - shares) * np.roll(points, 1, 1)).reshape(-1, 2)
    axes = np.linalg.eigh(np.cov(points.T))[1]
    low, high = (points @ axes).min(0), (points @ axes).max(0)
    reach = max(high[1] - low[1] - 0.8 * (high[0] - low[0]), 0) / 2
    centres = ((low + high) / 2 + np.outer(np.linspace(-1, 1, _DISCS), (0, reach))) @ axes.T
    gaps = np.linalg.norm(points[:, None] - centres, axis=2)
    return np.column_stack([centres, (gaps * (gaps == gaps.min(1, keepdims=True))).max(0)])


@njit(cache=True)
def _steer(
    places: Array,
    headings: Array,
    speeds: Array,
    bends: Array,
    yaws: Array,
    discs: Array,
    arena: float,
) -> Array:
    """Positions and velocities (frames, 2, items) as x + iy, or no frames if two objects touch."""
    path = np.zeros((len(yaws), 2, len(places)), np.complex128)
    at, ahead = places[:, 0] + 1j * places[:, 1], np.exp(1j * headings)
    for frame in range(len(yaws)):
        turns = np.exp(1j * yaws[frame]).reshape(-1, 1)
        centres = at.reshape(-1, 1) + turns * (discs[:, :, 0] + 1j * discs[:, :, 1])
        for a in range(len(at)):
            wish = ahead[a] * np.exp(1j * bends[a] / RATE)
            wish -= at[a] / abs(at[a]) * max(abs(at[a]) / arena - 1, 0)
            for b in range(len(at)):
                if a != b:
                    offsets = (centres[a].reshape(-1, 1) - centres[b]).ravel()
                    gaps = np.abs(offsets) - (discs[a, :, 2:] + discs[b, :, 2]).ravel()
                    if gaps.min() < 0:
                        return path[:0]
                    away = offsets[gaps.argmin()]
                    wish += 3 * away / abs(away) * max(1 - gaps.min() / _WARY, 0) ** 2
            most = _SWERVE / speeds[a] / RATE
            ahead[a] *= np.exp(1j * min(most, max(-most, cmath.phase(wish / ahead[a]))))
        path[frame, 0], path[frame, 1] = at, speeds * ahead
        at += speeds * ahead / RATE
    return path
