from unittest.mock import Mock

import numpy as np
import pytest
import torch
from gymnasium import Env

from gaprl_core.grasps import grasp_errors
from gaprl_core.poses import exp_rotation, make_pose
from gaprl_policy import learner, sac
from gaprl_policy.network import PolicyNet, distance_from_tool
from gaprl_policy.observation import shapes
from gaprl_policy.rollouts import Rollouts


class Reaching(Env):
    """One grasp, which the tool has eight steps to reach. The teacher's advice is useless."""

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.offset, self.left = self.np_random.uniform(-0.15, 0.15, 3), 8
        return self.observe()

    def step(self, action):
        self.offset, self.left = self.offset - 0.1 * action["motion"][:3], self.left - 1
        observation, info = self.observe()
        return observation, -5 * np.linalg.norm(self.offset), not self.left, False, info

    def observe(self):
        observation = {key: np.zeros(shape, np.float32) for key, shape in shapes(2).items()}
        observation["poses"][0] = goal = make_pose(self.offset)[:3]
        observation["mask"][0], observation["state"][0] = self.left > 0, self.left / 8
        labels = {"teacher_grasp": 0, "teacher_motions": np.zeros((2, 7)), "goal": goal}
        return observation, labels | {"stage": np.zeros(4)}


def miss(network):
    """The mean distance left, in m."""
    env, distances = Reaching(), []
    for seed in range(1000, 1020):
        observation, ended = env.reset(seed=seed)[0], False
        while not ended:
            observation, _, ended, _, _ = env.step(network.act(observation))
        distances.append(np.linalg.norm(env.offset))
    return np.mean(distances)


def trained(folder, schedule, episodes, progress=iter):
    torch.manual_seed(0)
    network = PolicyNet(points=4, width=32, widest=1)
    torch.nn.init.constant_(network.log_spread.bias, -1)
    folder.mkdir(exist_ok=True)
    sac.train(network, Rollouts(Reaching, folder, episodes), schedule, {}, Mock(), progress)
    return network


def test_sac_learns_from_scratch_with_no_teacher(tmp_path):
    network = trained(tmp_path, sac.Schedule(10, 200, stride=1, rate=2e-3, imitation=0), 40)
    assert miss(network) < 0.05 and miss(PolicyNet(points=4, width=32)) > 0.12


def test_an_interrupted_run_ends_with_the_same_weights(tmp_path):
    schedule = sac.Schedule(3, 5, stride=2, rate=1e-3)
    whole = trained(tmp_path / "whole", schedule, 3)
    halfway = trained(tmp_path / "cut", schedule, 3, lambda rounds: rounds[:2])
    resumed = trained(tmp_path / "cut", schedule, 3)
    torch.testing.assert_close(resumed.state_dict(), whole.state_dict())
    assert not torch.equal(halfway.mean.weight, whole.mean.weight)


def test_a_step_sums_the_rewards_of_its_stride_and_stops_at_the_episodes_end(tmp_path):
    network = PolicyNet(points=4, width=32)
    samples = Rollouts(Reaching, tmp_path, 2).round(0, network, taught=True, whole=True)
    samples["reward"] = np.arange(16, dtype=np.float32)
    (student := learner.Learner(network, samples, stride=3)).remember(samples)
    buffer = student._sac.replay_buffer
    assert buffer.rewards[:9, 0].tolist() == [3, 6, 9, 12, 15, 18, 13, 7, 27]
    assert buffer.dones[:9, 0].tolist() == [0] * 5 + [1] * 3 + [0]
    np.testing.assert_array_equal(buffer.next_observations["poses"][:5, 0], samples["poses"][3:8])


@pytest.mark.parametrize("seed", range(5))
def test_equation_one_and_the_goal_loss(seed):
    rng = np.random.default_rng(seed)
    angle, axis = rng.uniform(0, 1.5), rng.normal(size=3)
    pose = make_pose((0.3, 0, 0.4), exp_rotation(angle * axis / np.linalg.norm(axis)))
    expected = 0.5 + 1 - np.cos(angle / 2)
    assert sum(grasp_errors(pose[None], np.eye(4))) == pytest.approx(expected)
    goal = torch.tensor(pose[None, :3])
    assert distance_from_tool(goal).item() == pytest.approx(expected)
    batch = {"goal": goal, "stage": torch.ones(1, 4, dtype=torch.float64)}
    right = torch.tensor(np.r_[[30] * 4, pose[:3, 3], -2 * pose[:3, 0], pose[:3, 2]][None])
    assert learner.auxiliary_loss(right, batch).item() == pytest.approx(0, abs=1e-6)
    right[0, 4] += 0.1
    assert learner.auxiliary_loss(right, batch).item() == pytest.approx(0.1)
