from dataclasses import replace

import numpy as np
import pytest
import torch

from gaprl_bringup import SIM_PROFILE
from gaprl_core.grasps import GraspSet
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import Detection, JointSample, Phase, PickState
from gaprl_core.poses import HALF_TURN, exp_rotation, make_pose
from gaprl_core.prediction import Target
from gaprl_core.profile import load_profile
from gaprl_policy.network import PolicyNet
from gaprl_policy.observation import Situation, observe
from gaprl_policy.stage import PolicyStage
from gaprl_sim.simulation import URDF

PROFILE = load_profile(SIM_PROFILE)
KINEMATICS = Kinematics(URDF, PROFILE.arm)
VIEW = np.array(PROFILE.arm.view)
TOOL = KINEMATICS.base_from_tool(VIEW)


def detection(offsets, turns=None, velocity=(0, 0, 0)):
    """Grasps at `offsets` in the tool frame."""
    turns = np.zeros((len(offsets), 3)) if turns is None else turns
    poses = TOOL @ make_pose(offsets, [exp_rotation(turn) for turn in turns])
    count = len(poses)
    grasps = GraspSet(poses, np.full(count, 0.06), np.full(count, 0.9), np.arange(count) + 10)
    return Detection(0.0, grasps, Target(0, poses[0, :3, 3], np.array([*velocity, 0, 0, 0]), 0.006))


def random_situation(seed, count=5):
    rng = np.random.default_rng(seed)
    seen = detection(rng.normal(0, 0.1, (count, 3)), rng.normal(0, 0.5, (count, 3)))
    target = replace(seen.target, twist=rng.normal(0, 0.1, 6))
    return Situation(0, 0, TOOL, 0.3, seen.grasps, target, 11)


def outputs(network, observation):
    return network(**{key: torch.from_numpy(value)[None] for key, value in observation.items()})


def command_for(seen, now=0.0):
    stage = PolicyStage(PROFILE, KINEMATICS)
    stage.on_joints(JointSample(now, VIEW, 0.0))
    stage.on_detection(seen)
    return stage.step(now)


@pytest.mark.parametrize("seed", range(3))
def test_padding_and_order_change_nothing(seed):
    torch.manual_seed(seed)
    network, observation = PolicyNet(), observe(random_situation(seed))
    logits, motions = outputs(network, observation)
    observation["poses"][5:], observation["traits"][5:] = 3.0, -2.0
    order = np.random.default_rng(seed).permutation(len(observation["mask"]))
    shuffled = {k: v if k == "state" else v[order] for k, v in observation.items()}
    after, moves = (part[:, np.argsort(order)] for part in outputs(network, shuffled))
    torch.testing.assert_close((after, moves[:, :5]), (logits, motions[:, :5]))
    assert logits.argmax() < 5


@pytest.mark.parametrize("seed", range(3))
def test_moving_the_whole_cell_changes_no_observation(seed):
    before = random_situation(seed)
    move = make_pose((0.3, -1.0, 0.2), exp_rotation((0, 0, seed + 1.0)))
    target = replace(
        before.target,
        position=(move @ [*before.target.position, 1])[:3],
        twist=(before.target.twist.reshape(2, 3) @ move[:3, :3].T).ravel(),
    )
    grasps = before.grasps.transformed(move)
    after = observe(replace(before, base_from_tool=move @ TOOL, grasps=grasps, target=target))
    for key, value in observe(before).items():
        np.testing.assert_allclose(after[key], value, atol=1e-5)


@pytest.mark.parametrize("offset", [(0.15, 0, 0.25), (0, 0.12, 0.25), (-0.1, -0.1, 0.2)])
def test_the_shipped_policy_heads_for_a_grasp_from_either_side(offset):
    seen = detection([offset], [(0, 0, 0.6)])
    command = command_for(seen)
    assert command.twist[:3] @ TOOL[:3, :3] @ offset > 0.03 and not command.engage
    assert command.twist[3:] @ TOOL[:3, 2] > 0.7
    flipped = replace(seen, grasps=replace(seen.grasps, poses=seen.grasps.poses @ HALF_TURN))
    np.testing.assert_allclose(command_for(flipped).twist, command.twist, atol=1e-5)


def test_lined_up_it_keeps_pace_and_engages_on_the_predicted_grasp():
    velocity = np.array([0, 0.15, 0])
    behind = np.array([0, 0, 0.036]) - 0.1 * velocity @ TOOL[:3, :3]
    command = command_for(detection([behind], velocity=velocity), now=0.1)
    assert command.grasp.pose[:3, 3] == pytest.approx((TOOL @ [0, 0, 0.036, 1])[:3])
    assert command.engage and command.twist[:3] == pytest.approx(velocity, abs=0.025)


def test_a_grasp_that_puts_the_camera_in_the_wrist_is_passed_over():
    situations = []
    stage = PolicyStage(PROFILE, KINEMATICS, situations.append)
    stage.on_joints(JointSample(0.0, VIEW, 0.0))
    folded = KINEMATICS.base_from_tool(VIEW + np.array([0, 0, 0, 0, -0.4, -0.4]))
    seen = detection([(0, 0, 0.2), (0, 0, 0.2), (0, 1, 0)])
    seen.grasps.poses[1] = folded
    stage.on_detection(seen)
    stage.step(0.0)
    assert list(situations[0].grasps.ids) == [10]


def test_the_finish_hears_only_of_its_own_grasp_and_a_new_pick_starts_blank():
    stage = PolicyStage(PROFILE, KINEMATICS)
    assert stage.step(0.0) is None
    stage.on_joints(JointSample(0.0, VIEW, 0.0))
    stage.on_detection(seen := detection([(0, 0, 0.04), (0.2, 0, 0.2)]))
    assert stage.step(0.0).grasp.id == 10
    stage.on_pick(PickState(0, 0, Phase.MOVE_FORWARD))
    stage.on_detection(replace(seen, grasps=seen.grasps.take([1])))
    assert stage.step(0.04).grasp is None
    stage.on_detection(replace(seen, grasps=GraspSet.empty()))
    assert stage.step(0.06).target.id == seen.target.id
    stage.on_pick(PickState(0, 1, Phase.SEARCH))
    command = stage.step(0.08)
    assert command.grasp is None and not command.twist.any()
