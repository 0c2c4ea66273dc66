"""Procedural objects. Each fits an 85 mm gripper somewhere."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from gaprl_core.poses import Array, exp_rotation
from gaprl_sim.item import Item
from gaprl_sim.solids import assemble, box, ellipsoid, lathe, rod, shell

_WIDEST = 0.076


def _box(rng: Generator) -> list[Array]:
    size = rng.uniform((0.02, 0.03, 0.012), (_WIDEST, 0.16, rng.choice((0.04, 0.1, 0.18))))
    if rng.random() < 0.6:
        return [box(size)]
    return [lathe([(0.5, 0), (0.5, 1)], 32, rng.uniform(3, 8)) * size]


def _cylinder(rng: Generator) -> list[Array]:
    radius = rng.uniform(0.008, _WIDEST / 2)
    return [lathe([(radius, 0), (radius, rng.uniform(0.02, rng.choice((0.06, 0.18))))], 28)]


def _ball(rng: Generator) -> list[Array]:
    across = rng.uniform(0.03, 0.082)
    stretch = 1 if rng.random() < 0.5 else rng.uniform(0.7, 1.7)
    return [ellipsoid((across, across * rng.uniform(0.9, 1), across * stretch))]


def _bottle(rng: Generator) -> list[Array]:
    radius, height = rng.uniform(0.02, _WIDEST / 2), rng.uniform(0.08, 0.2)
    neck, shoulder = radius * rng.uniform(0.3, 0.7), height * rng.uniform(0.5, 0.75)
    body = lathe([(radius, 0), (radius, shoulder), (neck, 0.86 * height)])
    cap = lathe([(neck, 0.85 * height), (neck * rng.uniform(0.5, 1), height)])
    return [body * (1, rng.choice((1, rng.uniform(1, 1.7))), 1), cap]


def _cup(rng: Generator) -> list[Array]:
    rim, height = rng.uniform(0.024, 0.052), rng.uniform(0.045, 0.12)
    foot = rim * rng.uniform(0.7, 1)
    parts = shell([(foot, 0), (rim, height)], rng.uniform(0.0025, 0.006))
    if rng.random() < 0.4:
        out = rim + rng.uniform(0.02, 0.032)
        corners = [(foot, 0.25), (out, 0.35), (out, 0.75), (rim - 0.002, 0.85)]
        path = np.array([(x, 0, z * height) for x, z in corners])
        parts += [rod(a, b, 0.005) for a, b in pairwise(path)]
    return parts


def _bowl(rng: Generator) -> list[Array]:
    rim, height = rng.uniform(0.05, 0.095), rng.uniform(0.04, 0.075)
    belly = (rim * rng.uniform(0.8, 0.95), height * 0.4)
    return shell(
        [(rim * rng.uniform(0.4, 0.6), 0), belly, (rim, height)], rng.uniform(0.003, 0.006)
    )


def _tool(rng: Generator) -> list[Array]:
    """A handle along x, flat or round, with a head, a blade or a shaft."""
    length, radius = rng.uniform(0.08, 0.18), rng.uniform(0.007, 0.018)
    thickness = rng.uniform(0.008, 0.018) if rng.random() < 0.45 else None
    end = np.array([length / 2, 0, 0])
    handle = box((length, 2 * radius, thickness)) if thickness else rod(-end, end, radius)
    head = box(rng.uniform((0.02, 0.03, 0.5), (0.07, 0.1, 1.4)) * (1, 1, thickness or 2 * radius))
    if rng.random() < 0.3:
        return [handle, rod(end * 0.9, np.add(end, (rng.uniform(0.04, 0.1), 0, 0)), 0.0035)]
    return [handle, head + end + (0, rng.uniform(-0.01, 0.01), 0)]


def _bent(rng: Generator) -> list[Array]:
    """A chain of rods: bananas, hooks and handles."""
    radius, step = rng.uniform(0.007, 0.02), rng.uniform(0.025, 0.045)
    angles = np.arange(5) * rng.uniform(0.1, 0.7)
    path = np.cumsum(np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) * step, 0)
    radii = radius * np.array([rng.uniform(0.4, 1), 1, 1, 1, rng.uniform(0.4, 1)])
    knots = [ellipsoid([2 * r] * 3)[::2] + point for r, point in zip(radii, path, strict=True)]
    return [np.concatenate(pair) for pair in pairwise(knots)]


def _compound(rng: Generator) -> list[Array]:
    parts: list[Array] = []
    anchor = np.zeros(3)
    for _ in range(rng.integers(2, 5)):
        size = rng.uniform((0.01, 0.015, 0.03), (0.05, 0.06, 0.12))
        drum = lathe([(0.5, -0.5), (0.5 * rng.uniform(0.5, 1), 0.5)], 14) * size
        solid = (box(size), ellipsoid(size * 1.2), drum)[rng.integers(3)]
        if rng.random() < 0.7:
            turn = exp_rotation(np.eye(3)[rng.integers(3)] * np.pi / 2)
        else:
            turn = Rotation.from_quat(rng.normal(size=4)).as_matrix()
        parts.append(solid @ turn.T + anchor)
        anchor = parts[0][rng.integers(len(parts[0]))] * rng.uniform(0.4, 0.9)
    return parts


_KINDS: dict[str, tuple[Callable[[Generator], list[Array]], float]] = {
    # The maker, and the chance that its object lies on a side rather than as it was made.
    "box": (_box, 0.0),
    "cylinder": (_cylinder, 0.3),
    "ball": (_ball, 1.0),
    "bottle": (_bottle, 0.3),
    "cup": (_cup, 0.15),
    "bowl": (_bowl, 0.0),
    "tool": (_tool, 0.0),
    "bent": (_bent, 0.0),
    "compound": (_compound, 1.0),
}
_SHARES = np.array([3, 2, 1.5, 1.5, 2, 1, 2.5, 1, 3]) / 17.5


def procedural_item(rng: Generator) -> Item:
    """A random object in a stable pose, named for its kind."""
    name = str(rng.choice(list(_KINDS), p=_SHARES))
    make, toppled = _KINDS[name]
    down = np.array([0.0, 0.0, -1.0])
    if rng.random() < toppled:
        down = rng.normal(size=3) * (1, 1, name == "compound")
    return assemble(name, make(rng), down, rng.uniform(200, 1200))
