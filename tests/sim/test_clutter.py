import numpy as np
import pytest

from gaprl_core.errors import InputError
from gaprl_core.grasps import GraspSet
from gaprl_core.messages import Detection
from gaprl_core.poses import transform
from gaprl_core.prediction import Target
from gaprl_sim.bench.summary import Result, describe, summarise
from gaprl_sim.clutter import gap_between
from gaprl_sim.episodes import Scenario
from gaprl_sim.simulation import Simulation
from gaprl_sim.solids import box


def _gaps(simulation):
    shapes = [
        transform(simulation.cell.pose(name), np.concatenate(item.parts))
        for name, item in simulation.episode.bodies.items()
    ]
    return np.array([[gap_between(a, b) for a in shapes if a is not b] for b in shapes])


def test_the_gap_between_footprints():
    cube = box((0.1, 0.1, 0.1))
    assert gap_between(cube, cube + np.array([0.13, 0.14, 1])) == pytest.approx(0.05)
    assert gap_between(cube, cube + np.array([0.13, 0.02, 0])) == pytest.approx(0.03)
    assert gap_between(cube, cube / 2) == 0


@pytest.mark.parametrize(("motion", "clutter"), [("conveyor", 3), ("circle", 3), ("conveyor", 6)])
@pytest.mark.parametrize("index", range(2))
def test_others_start_3_to_10_cm_apart_and_ride_along(profile, motion, clutter, index):
    episode = Scenario(motion=motion, clutter=clutter).episode(index)
    simulation = Simulation(profile, episode, camera_rate=0)
    gaps = _gaps(simulation)
    assert len(gaps) == clutter + 1
    assert gaps.min() > 0.0295 and gaps.min(1).max() < 0.1005
    for _ in range(60):
        simulation.advance()
    assert _gaps(simulation) == pytest.approx(gaps, abs=0.005)


def test_clutter_changes_nothing_else(profile):
    alone, among = (Scenario(clutter=count).episode(1) for count in (0, 2))
    assert (alone.item.mass, alone.noise_seed) == (among.item.mass, among.noise_seed)
    assert np.array_equal(alone.motion.path, among.motion.path)
    assert Simulation(profile, alone, camera_rate=0).target_point is None


def test_a_target_on_another_object_is_a_switch(profile):
    simulation = Simulation(profile, Scenario(clutter=2).episode(0), camera_rate=0)
    simulation.advance()
    other = simulation.cell.data.body("other_1").xipos
    for point, switched in ((simulation.target_point, False), (other, True)):
        target = Target(0, point, np.zeros(6))
        simulation.switches.watch(Detection(simulation.time, GraspSet.empty(), target))
        assert Result.of(simulation).switched is switched
    rows = [Result("box", "line", "timeout", 0, None, index == 0) for index in range(4)]
    assert "Switched to another object: 25%" in describe(summarise(rows))


def test_pressing_another_object_fails(rig):
    block = rig(others=1)
    x, y, _ = block.simulation.cell.pose("other_0")[:3, 3]
    block.run(1, to=(x, y, 0.2), gap=0)
    block.run(1, to=(x, y, 0.1))
    assert block.simulation.outcome == "pressed_other"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"clutter": -1}, "give 0 to 6"),
        ({"clutter": 7}, "give 0 to 6"),
        ({"clutter": 1, "motion": "handover"}, "does not apply to handover"),
    ],
)
def test_bad_clutter_is_named(options, message):
    with pytest.raises(InputError, match=message):
        Scenario(**options)
