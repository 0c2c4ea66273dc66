import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gaprl_core.errors import InputError
from gaprl_core.graspnet import from_graspnet, to_graspnet
from gaprl_core.grasps import GraspSet
from gaprl_core.poses import make_pose, transform
from gaprl_core.profile import Gripper

TIP = Gripper().pad_length / 2


def their_fingertips(row):
    """graspnetAPI draws the fingers at y = +-width / 2, reaching to x = depth."""
    local = np.array([[row[3], side * row[1] / 2, 0] for side in (1, -1)])
    return local @ row[4:13].reshape(3, 3).T + row[13:16]


def our_fingertips(grasp):
    return transform(grasp.pose, np.array([[side * grasp.width / 2, 0, TIP] for side in (1, -1)]))


@given(st.integers(0, 999))
def test_the_fingertips_are_in_the_same_place_both_ways(seed):
    rng = np.random.default_rng(seed)
    turns = Rotation.from_rotvec(rng.normal(size=(3, 3))).as_matrix()
    grasps = GraspSet.untracked(make_pose(rng.normal(size=(3, 3)), turns), *rng.random((2, 3)))
    rows = to_graspnet(grasps)
    np.testing.assert_allclose(np.linalg.det(rows[:, 4:13].reshape(3, 3, 3)), 1)
    np.testing.assert_allclose(their_fingertips(rows[1]), our_fingertips(grasps[1]))
    np.testing.assert_allclose(from_graspnet(rows).poses, grasps.poses, atol=1e-12)
    np.testing.assert_array_equal(rows[:, 0], from_graspnet(rows).scores)
    rows[:, 3] = 0.04
    np.testing.assert_allclose(our_fingertips(from_graspnet(rows)[2]), their_fingertips(rows[2]))


def test_none_and_the_wrong_shape():
    assert len(from_graspnet(to_graspnet(GraspSet.empty()))) == 0
    with pytest.raises(InputError, match="17"):
        from_graspnet(np.zeros((3, 15)))
