import numpy as np
import pytest
import torch

from gaprl_core.errors import InputError
from gaprl_core.grasps import grasp_distances
from gaprl_core.poses import make_pose
from gaprl_perception.log import training
from gaprl_perception.log.anchors import UNITS
from gaprl_perception.log.dataset import SYMMETRIES
from gaprl_perception.log.detector import Proposals
from gaprl_perception.log.network import LocalGraspNet
from gaprl_sim.train.views import labelled_views


@pytest.fixture(scope="module")
def regions():
    return labelled_views(3, [], np.random.default_rng(0))


def labelled_grasps(regions, row, symmetry):
    labels = regions.batch(np.array([row]), np.array([symmetry]))[2]
    orientations = np.flatnonzero(labels[0, 0] > 0)
    proposals = Proposals(np.zeros((1, 3)), np.eye(3), labels * UNITS[:, None], 0.085)
    return proposals.grasps(0 * orientations, orientations)


@pytest.mark.parametrize("symmetry", [1, 2, 7, 24, 33, 47])
def test_labels_turn_and_reflect_with_their_points(regions, symmetry):
    row = int((regions.labels[:, 0] > 0).sum(1).argmax())
    plain, mapped = labelled_grasps(regions, row, 0), labelled_grasps(regions, row, symmetry)
    turn = SYMMETRIES[symmetry]
    rotations = turn @ plain.poses[:, :3, :3] @ np.diag([1, np.linalg.det(turn), 1])
    distances, angles = grasp_distances(
        make_pose(plain.positions @ turn.T, rotations), mapped.poses
    )
    assert len(plain) == len(mapped) > 10
    assert (distances + 0.01 * angles).min(1).max() < 1e-5


def test_training_learns_and_a_killed_run_resumes_to_the_same_weights(
    regions, tmp_path, monkeypatch
):
    monkeypatch.setattr(training, "_SAVE_EVERY", 10)
    monkeypatch.setattr(training, "_BATCH", 16)
    (whole := tmp_path / "whole").mkdir()
    expected = training.train(regions, whole, 30)
    early = training.train(regions, tmp_path, 30, progress=lambda steps: steps[:14])
    resumed = training.train(regions, tmp_path, 30)
    torch.testing.assert_close(resumed.state_dict(), expected.state_dict())
    assert training.evaluate(resumed, regions)["loss"] < training.evaluate(early, regions)["loss"]


def test_weights_survive_saving_and_others_are_refused(tmp_path):
    network = LocalGraspNet(8, 32)
    network.save(path := tmp_path / "small.safetensors")
    loaded = LocalGraspNet.load(path).state_dict()
    torch.testing.assert_close(loaded, network.state_dict(), rtol=1e-3, atol=1e-6)
    network.config["hidden"] = 64
    network.save(path)
    with pytest.raises(InputError, match="do not fit"):
        LocalGraspNet.load(path)
