import numpy as np
import pytest

from gaprl_core.grasps import GraspSet, grasp_distances
from gaprl_core.poses import exp_rotation, invert, make_pose, transform
from gaprl_core.profile import Gripper
from gaprl_perception.collision import distinct, fit_grasps

GRIPPER = Gripper()
DOWN = np.diag([1.0, -1.0, -1.0])
TABLE = np.array([0.0, 0.0, 1.0, 0.0])


def random_grasps(rng, count):
    turns = [exp_rotation(rng.normal(0, 0.25, 3)) @ DOWN for _ in range(count)]
    poses = make_pose(rng.normal((0, 0, 0.025), 0.01, (count, 3)), turns)
    return GraspSet.untracked(poses, rng.uniform(0.02, 0.085, count), rng.uniform(0.1, 1, count))


@pytest.mark.parametrize("seed", range(8))
def test_kept_grasps_hold_points_and_touch_nothing(seed):
    rng = np.random.default_rng(seed)
    block = rng.uniform((-0.015, -0.03, 0), (0.015, 0.03, 0.04), (400, 3))
    points = np.vstack([block, rng.uniform((-0.15, -0.15, 0), (0.15, 0.15, 0.1), (20, 3))])
    grasps = fit_grasps(random_grasps(rng, 200), points, TABLE, GRIPPER)
    kept = grasps.take(grasps.scores > 0)
    assert 0 < len(kept) < 200
    for pose, width in zip(kept.poses, kept.widths, strict=True):
        local, boxes = transform(invert(pose), points), GRIPPER.boxes(width)
        assert not ((boxes[:, None, 0] < local) & (local < boxes[:, None, 1])).all(2).any()
        assert (np.abs(local) < (width / 2, 0.0135, 0.019)).all(1).sum() >= 3
        corners = [boxes[:, [i, j, k], [0, 1, 2]] for i, j, k in np.ndindex(2, 2, 2)]
        assert transform(pose, np.vstack(corners))[:, 2].min() > 0
        assert width <= GRIPPER.opening


def test_a_clear_grasp_stays_put_and_an_empty_one_scores_zero():
    points = np.random.default_rng(0).uniform((-0.01, -0.01, 0), (0.01, 0.01, 0.05), (200, 3))
    poses = make_pose([[0, 0, 0.03], [0.3, 0, 0.03]], DOWN)
    fitted = fit_grasps(
        GraspSet.untracked(poses, np.full(2, 0.05), np.ones(2)), points, TABLE, GRIPPER
    )
    np.testing.assert_allclose(fitted.poses, poses, atol=2e-4)
    assert list(fitted.scores) == [1, 0]


def test_suppression_keeps_the_first_of_each_kind_and_covers_the_rest():
    grasps = random_grasps(np.random.default_rng(0), 150).best_first()
    rows = distinct(grasps, 150)
    distances, angles = grasp_distances(grasps.poses[rows], grasps.poses)
    alike = (distances < 0.02) & (angles < 0.5)
    assert rows[0] == 0 and alike.any(0).all() and alike[:, rows].sum() == len(rows)
