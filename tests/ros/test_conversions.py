from dataclasses import fields, is_dataclass, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from gaprl_core.grasps import GraspSet
from gaprl_core.messages import CartesianCommand, Detection, Phase, PickState
from gaprl_core.poses import make_pose
from gaprl_core.prediction import Target
from gaprl_core.ros import conversions as ros
from gaprl_msgs import msg

rng = np.random.default_rng(0)
GRASPS = GraspSet(
    make_pose(rng.normal(size=(40, 3)), Rotation.random(40, random_state=0).as_matrix()),
    rng.uniform(0, 0.085, 40).astype(np.float32),
    rng.uniform(0, 1, 40).astype(np.float32),
    np.arange(-1, 39),
)
TARGET = Target(np.int64(3), rng.normal(size=3).astype(np.float32), rng.normal(size=6), 0.01)


def assert_same(a, b):
    if is_dataclass(a):
        for field in fields(a):
            assert_same(getattr(a, field.name), getattr(b, field.name))
    elif a is None or isinstance(a, str):
        assert a == b
    else:
        np.testing.assert_allclose(a, b, rtol=0, atol=1e-9)


@pytest.mark.parametrize(
    "detection",
    [
        Detection(12.345, GRASPS, TARGET),
        Detection(1.0, GRASPS, replace(TARGET, steady_for=np.float32(-0.25), anchor=np.ones(3))),
        Detection(0.0, GraspSet.empty(), None),
    ],
)
def test_a_detection_survives_dds(graph, detection):
    message = graph.carry(ros.detection_to_msg(detection, "base_link"))
    assert message.header.frame_id == "base_link"
    assert_same(ros.detection_from_msg(message), detection)


@pytest.mark.parametrize(
    "command",
    [
        CartesianCommand(2.0, 1.9, np.arange(6, dtype=np.float32), GRASPS[7], TARGET, np.True_),
        CartesianCommand(2.0, 0.0, np.zeros(6)),
    ],
)
def test_a_command_survives_dds(graph, command):
    message = graph.carry(ros.command_to_msg(command, "base_link", "learned"))
    assert message.policy == "learned"
    assert_same(ros.command_from_msg(message), command)


@pytest.mark.parametrize(
    "state",
    [PickState(1.0, 0, Phase.IDLE), PickState(1.0, 4, Phase.GRASP, 2, True, "x", np.ones(3))],
)
def test_a_state_survives_dds(graph, state):
    assert_same(ros.state_from_msg(graph.carry(ros.state_to_msg(state, "base_link"))), state)


def test_the_message_names_every_phase():
    assert [getattr(msg.PickState, phase.name) for phase in Phase] == list(Phase)


@given(st.floats(0, 2**31 - 1))
def test_stamps_keep_a_microsecond(seconds):
    assert ros.time_from_msg(ros.time_to_msg(seconds)) == pytest.approx(seconds, rel=0, abs=1e-6)


def test_grasps_with_no_pose_are_left_out():
    message = ros.detection_to_msg(Detection(0.0, GRASPS.take(slice(3)), None), "base_link")
    message.grasps[0].pose.position.x = float("nan")
    message.grasps[1].pose.orientation = type(message.grasps[1].pose.orientation)(w=0.0)
    assert_same(ros.detection_from_msg(message).grasps, GRASPS.take([2]))
