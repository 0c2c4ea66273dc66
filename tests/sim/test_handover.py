import numpy as np
import pytest
from scipy.spatial import Delaunay

from gaprl_core.poses import make_pose, transform
from gaprl_sim.episodes import Scenario
from gaprl_sim.giver import hold
from gaprl_sim.motions import PERIOD

ROD, HELD = (0.16, 0.03, 0.03), np.tile(make_pose((0.6, 0, 0.12)), (2600, 1, 1))


@pytest.mark.parametrize("index", range(8))
def test_a_long_object_is_carried_by_one_end_within_the_rules(index):
    episode = Scenario(motion="handover").episode(index)
    poses, grip = episode.motion.carried, hold(episode.item)
    speeds = np.linalg.norm(np.diff(poses[:, :3, 3], axis=0), axis=1) / PERIOD
    assert 0.049 < speeds.min() <= speeds.max() < 0.101 and np.ptp(poses[:, 2, 3]) > 0.01
    assert 10 < np.degrees(np.arccos(poses[:, 2, 2].min())) <= 30
    vertices = transform(grip.giver_from_item, episode.item.visual.vertices)
    covered = Delaunay(grip.parts[0]).find_simplex(vertices) >= 0
    assert grip.length >= 0.1 and covered.any() and not covered.all()


def test_the_hand_lets_go_when_pulled_and_success_is_10_cm_away(rig):
    held = rig(size=ROD, carried=HELD)
    held.run(1.5, to=(0.55, 0, 0.21))
    held.run(0.7, gap=0)
    assert held.simulation.cell.giver.holding
    held.run(1.2, to=(0.55, 0, 0.28))
    assert not held.simulation.cell.giver.holding and held.simulation.outcome is None
    held.run(1.2, to=(0.55, 0, 0.35))
    assert held.simulation.outcome == "success"


def test_touching_the_hand_fails(rig):
    held = rig(size=ROD, carried=HELD)
    held.run(0.7, to=(0.7, 0, 0.35), gap=0)
    held.run(1.5, to=(0.7, 0, 0.2), speed=0.1)
    assert held.simulation.outcome == "touched_hand"
