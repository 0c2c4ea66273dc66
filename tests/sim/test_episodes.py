from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gaprl_core.errors import InputError
from gaprl_core.poses import log_rotation
from gaprl_sim.episodes import Scenario
from gaprl_sim.motions import PAPER, PERIOD, draw_motion

SEEDS = st.integers(0, 10**6)


def draw(name, seed, **options):
    path = draw_motion(name, np.random.default_rng(seed), **options).path[:2500]
    steps = np.diff(path, axis=0) / PERIOD
    return path[:, :2], np.linalg.norm(steps[:, :2], axis=1), np.degrees(steps[:, 2])


@settings(max_examples=25)
@given(SEEDS)
def test_the_papers_motions_keep_to_its_ranges(seed):
    for name, slowest, fastest in (("rotation", 0, 0), ("line", 0, 0.072), ("circle", 5e-4, 0.09)):
        _, speeds, spins = draw(name, seed)
        assert slowest <= speeds.min() <= speeds.max() <= fastest
        assert np.abs(spins).max() <= 10
        assert np.ptp(spins) < 1e-6
    points = draw("line", seed)[0]
    nearest = points[np.linalg.norm(points, axis=1).argmin()]
    assert 0.55 <= np.linalg.norm(nearest) <= 0.65
    assert abs(np.degrees(np.arctan2(nearest[1], nearest[0]))) <= 30.1


@settings(max_examples=25)
@given(SEEDS)
def test_random_stays_in_its_square_and_never_stops(seed):
    points, speeds, _ = draw("random", seed, speed=0.06)
    assert np.abs(points - (0.6, 0)).max() <= 0.22
    assert np.percentile(speeds, (1, 100)) == pytest.approx(0.06, rel=0.01)


def test_the_conveyor_runs_either_way_and_static_is_still():
    starts = set()
    for seed in range(10):
        points, speeds, spins = draw("conveyor", seed, speed=0.2)
        assert 0.5 <= points[0, 0] == points[-1, 0] <= 0.6
        assert points[625, 1] == pytest.approx(-points[0, 1])
        assert speeds == pytest.approx(0.2)
        assert not spins.any()
        assert not np.any(draw("static", seed)[1:])
        starts.add(points[0, 1])
    assert starts == {-0.5, 0.5}


@settings(max_examples=10)
@given(SEEDS)
def test_a_turntable_carries_its_object_round_and_a_belt_carries_the_turntable(seed):
    points, speeds, spins = draw("turntable", seed, spin=36)
    radii = np.linalg.norm(points - points.mean(0), axis=1)
    assert 0.1 <= radii.min() <= radii.max() <= 0.15 and np.ptp(radii) < 1e-6
    assert spins == pytest.approx(36) and speeds == pytest.approx(radii[0] * np.radians(36), 1e-4)
    assert np.abs(draw("turntable", seed)[2]) == pytest.approx(6)
    points = draw("conveyor_turntable", seed, spin=36)[0]
    assert np.abs(points[1250] - points[0]) == pytest.approx((0, 0.4))


@pytest.mark.parametrize("spin", [0, -30])
def test_spin_can_be_set(spin):
    assert draw("circle", 0, spin=spin)[2] == pytest.approx(spin)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"motion": "belt"}, "choose rotation, .*conveyor"),
        ({"speed": 0.05}, "--speed does not apply to rotation"),
        ({"motion": "line", "speed": 0.2}, "use --motion conveyor"),
        ({"motion": "conveyor", "speed": 8}, "give m/s"),
        ({"motion": "conveyor", "speed": 0}, "above 0"),
        ({"motion": "conveyor", "speed": float("nan")}, "--speed is nan"),
        ({"motion": "static", "spin": 5}, "--spin does not apply"),
        ({"spin": 1000}, "degrees/s"),
        ({"seed": -1}, "--seed"),
        ({"split": "seen"}, "give --objects"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(InputError, match=message):
        Scenario(**options)


@pytest.mark.parametrize("count", [1, 3, 6, 8])
def test_episodes_are_spread_evenly(count):
    scenario = Scenario()
    scenario.items = list(range(count))
    pairs = [(e.item, e.motion.name) for e in map(scenario.episode, range(4 * count))]
    assert len(set(pairs)) == 4 * count
    for total in range(1, len(pairs)):
        items, motions = map(Counter, zip(*pairs[:total], strict=True))
        assert np.ptp([items[item] for item in scenario.items]) <= 1
        assert np.ptp([motions[name] for name in PAPER]) <= 1


def test_an_episode_depends_on_its_seed_index_and_purpose_alone():
    def key(index, **options):
        episode = Scenario(**options).episode(index)
        return episode.item.visual.vertices.sum(), episode.motion.path.sum(), episode.noise_seed

    assert key(5, seed=1) == key(5, seed=1)
    keys = [key(i, seed=s, training=t) for i in range(3) for s in range(3) for t in (False, True)]
    assert all(len(set(column)) == 18 for column in zip(*keys, strict=True))


def test_friction_and_hand_eye_error_follow_the_rules():
    episodes = list(map(Scenario(motion="static").episode, range(200)))
    frictions = [episode.friction for episode in episodes]
    assert 0.5 <= min(frictions) < 0.52 < 0.98 < max(frictions) <= 1
    errors = np.array([episode.calibrated_from_camera for episode in episodes])
    assert errors[:, :3, 3].std() == pytest.approx(0.002, rel=0.1)
    assert np.degrees(log_rotation(errors[:, :3, :3]).std()) == pytest.approx(0.5, rel=0.1)
