"""Seeded scenes in which three objects, each moving its own way, pass, graze and hide a fourth."""

import os

import numpy as np
import pytest

from gaprl_core.poses import exp_rotation, make_pose, transform
from gaprl_sim.clutter import gap_between
from gaprl_sim.solids import box, ellipsoid, lathe

STAMPS = np.arange(60) / 30


def _solid(rng, tallest):
    size = rng.uniform((0.03, 0.04, 0.025), (0.065, 0.11, tallest))
    can = lathe([(size[0] / 2, 0), (size[0] / 2, size[2])])
    return (box(size), can, ellipsoid(size))[rng.integers(3)]


def _path(rng, meeting, moment):
    """(T, 3): x, y and yaw. It is at `meeting` at `moment`."""
    heading, yaw = rng.uniform(-np.pi, np.pi, 2)
    velocity = rng.uniform(0.02, 0.16) * np.array([np.cos(heading), np.sin(heading)])
    times = STAMPS[:, None] - moment
    return np.hstack([meeting + velocity * times, yaw + rng.uniform(-0.5, 0.5) * times])


def _placed(solid, x, y, yaw):
    return transform(make_pose((x, y, 0), exp_rotation((0, 0, yaw))), solid)


def _gaps(first, second):
    """(T / 3,) m between two things that each are a solid and its path."""
    rows = range(0, len(STAMPS), 3)
    return np.array([gap_between(*(_placed(s, *p[k]) for s, p in (first, second))) for k in rows])


def crossing(seed):
    """Four solids with their paths (T, 3). Each other starts apart and comes within 15 mm."""
    rng = np.random.default_rng(seed)
    solid = _solid(rng, 0.1)
    things = [(solid, _path(rng, (0.57, 0), 1))]
    while len(things) < 4:
        solid, row = _solid(rng, 0.18), rng.integers(20, 50)
        path = _path(rng, things[0][1][row, :2] + rng.uniform(-0.09, 0.09, 2), STAMPS[row])
        if np.linalg.norm(path[:, :2] - things[0][1][:, :2], axis=1).min() > 0.035:
            gaps = _gaps(things[0], (solid, path))
            if gaps[0] > 0.03 and 0 < gaps.min() < 0.015:
                things.append((solid, path))
    return things


def run_crossing(watch, seed):
    """Whether the target was ever nearer to another object, and whether there is one at the end."""
    things, switched = crossing(seed), False
    solid, path = things[0]
    watch.stage.choose_point(np.array([*path[0, :2], 0.08 + np.ptp(solid[:, 2])]), 0)
    for row, stamp in enumerate(STAMPS):
        seen = watch.see(stamp, *((solid, *path[row]) for solid, path in things))
        if seen.target is not None:
            spot = seen.target.position + box((1e-4,) * 3)
            gaps = [gap_between(spot, _placed(solid, *path[row])) for solid, path in things]
            switched |= bool(np.argmin(gaps))
    return switched, seen.target is not None


@pytest.mark.parametrize("seed", range(int(os.environ.get("GAPRL_CROSSINGS", "3"))))
def test_the_target_stays_on_its_object(watch, seed):
    switched, found = run_crossing(watch, seed)
    assert not switched, "switched"
    assert found, "lost"
