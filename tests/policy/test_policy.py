from dataclasses import replace

import numpy as np
import pytest
import torch

from gaprl_bringup import SIM_PROFILE
from gaprl_core.errors import InputError
from gaprl_core.grasps import GraspSet
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import Detection, JointSample, Phase, PickState
from gaprl_core.poses import HALF_TURN, exp_rotation, make_pose, transform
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
    return Situation(0, 0, TOOL, 0.3, seen.grasps, target, 11, 0.04, rng.normal(0, 0.1, (60, 3)))


def outputs(network, observation):
    logits, each = network({k: torch.from_numpy(v)[None] for k, v in observation.items()})
    return logits, network.mean(network.trunk(each))


def command_for(seen, now=0.0, **settings):
    stage = PolicyStage(PROFILE.changed(policy=settings), KINEMATICS)
    stage.on_joints(JointSample(now, VIEW, 0.0))
    stage.on_detection(seen)
    return stage.step(now)


@pytest.mark.parametrize(
    ("seed", "encoder"), list(enumerate([None, "ggn", "keypoints", "poses", "pointnet"]))
)
def test_padding_and_order_change_nothing(seed, encoder):
    torch.manual_seed(seed)
    network = PolicyNet(encoder or "ggn", chooses=not encoder)
    observation = observe(random_situation(seed), 12)
    logits, motions = outputs(network, observation)
    observation["poses"][5:], observation["traits"][5:] = 3.0, -2.0
    order = np.random.default_rng(seed).permutation(len(observation["mask"]))
    shuffled = {k: v if k in ("state", "cloud") else v[order] for k, v in observation.items()}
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
    after = replace(before, base_from_tool=move @ TOOL, grasps=grasps, target=target)
    after = observe(replace(after, points=transform(move, before.points)), 12)
    for key, value in observe(before, 12).items():
        np.testing.assert_allclose(after[key], value, atol=1e-5)


def test_an_uninformed_network_sees_only_poses_and_the_points_encoder_needs_points():
    situation, network = random_situation(0), PolicyNet(chooses=False, informed=False)
    grasps = replace(situation.grasps, scores=np.full(5, 0.3), widths=np.full(5, 0.02))
    other = replace(situation, grasps=grasps, target=Target(0, np.ones(3), np.ones(6), 1.0))
    torch.testing.assert_close(*(outputs(network, observe(s, 5)) for s in (situation, other)))
    network = PolicyNet("points", chooses=False)
    assert network.act(observe(situation, 5))["motion"].shape == (7,)
    with pytest.raises(InputError, match="need the object's points"):
        network.act(observe(replace(situation, points=np.empty((0, 3))), 5))


def test_only_the_predictive_baseline_keeps_pace_and_only_with_velocity_on():
    seen = detection([(0, 0, 0.036), (0.2, 0, 0.2)], velocity=(0, 0.15, 0))
    commands = [
        command_for(seen, name="predictive"),
        command_for(seen, name="predictive", velocity=False),
        command_for(seen, name="heuristic"),
    ]
    assert [command.grasp.id for command in commands] == [10] * 3
    assert [command.twist[1] for command in commands] == pytest.approx([0.15, 0, 0], abs=1e-3)
    assert not commands[1].target.twist.any()


def test_the_step_limits_hold_whatever_the_policy_asks():
    seen = detection([(0.15, -0.1, 0.25)], [(0, 0, 0.6)])
    twist = command_for(seen, axis_speed=0.05, axis_turn_rate=0.25).twist
    assert np.abs(twist.reshape(2, 3) @ TOOL[:3, :3]).max(1) == pytest.approx((0.05, 0.25))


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


def test_a_grasp_that_puts_a_finger_in_a_keep_out_box_is_passed_over():
    situations, rail = [], {"x": (0.5, 0.6), "y": (0.13, 0.135), "z": (0, 0.18)}
    stage = PolicyStage(
        PROFILE.changed(workspace={"keep_out": [rail]}), KINEMATICS, situations.append
    )
    stage.on_joints(JointSample(0.0, VIEW, 0.0))
    seen = detection([(0, 0, 0.2), (0, 0, 0.2)])
    seen.grasps.poses[0, 1, 3] = 0.1
    stage.on_detection(seen)
    stage.step(0.0)
    assert list(situations[0].grasps.ids) == [11]


def test_a_grasp_is_taken_the_other_way_round_if_only_that_can_be_reached():
    folded = KINEMATICS.base_from_tool(VIEW + np.array([0, 0, 0, 0, -0.4, -0.4]))
    seen = detection([(0, 0, 0.2)])
    seen.grasps.poses[0] = folded
    np.testing.assert_allclose(command_for(seen).grasp.pose, folded @ HALF_TURN, atol=1e-9)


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
