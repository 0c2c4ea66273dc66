import math

from hypothesis import given
from hypothesis import strategies as st
from sensor_msgs.msg import JointState

from gaprl_bringup import SIM_PROFILE
from gaprl_core.profile import load_profile
from gaprl_core.ros.conversions import make_header
from gaprl_core.ros.joints import JointAssembler

PROFILE = load_profile(SIM_PROFILE)
ARM = {name: 0.1 * (row + 1) for row, name in enumerate(PROFILE.arm.joints)}
GRIPPER = {PROFILE.gripper.joint: 0.7}


def state(stamp, positions):
    return JointState(
        header=make_header(stamp),
        name=list(positions),
        position=list(positions.values()),
        velocity=[math.nan] * len(positions),
    )


@given(st.permutations([*ARM.items(), *GRIPPER.items(), ("another_joint", 9.0)]))
def test_joints_are_matched_by_name(pairs):
    sample = JointAssembler(PROFILE).add(state(1.0, dict(pairs)))
    assert (sample.stamp, list(sample.arm), sample.gripper) == (1.0, list(ARM.values()), 0.7)


def test_a_sample_survives_dds(graph):
    sample = JointAssembler(PROFILE).add(graph.carry(state(1.5, ARM | GRIPPER)))
    assert (sample.stamp, list(sample.arm), sample.gripper) == (1.5, list(ARM.values()), 0.7)


def test_the_gripper_may_have_a_publisher_of_its_own():
    assembler = JointAssembler(PROFILE)
    assert assembler.add(state(1.0, ARM)) is None
    assert assembler.missing == list(GRIPPER)
    assert assembler.add(state(1.01, GRIPPER)).stamp == 1.0
    assert assembler.add(state(1.02, GRIPPER)) is None, "the arm's old reading passed for new"
    assert assembler.add(state(1.03, ARM)).stamp == 1.03


def test_a_joint_that_falls_silent_stops_the_samples():
    assembler = JointAssembler(PROFILE)
    assembler.add(state(1.0, ARM | GRIPPER))
    assert assembler.add(state(2.0, ARM)) is None
    assert assembler.missing == list(GRIPPER)


def test_a_position_that_is_absent_or_not_a_number_is_never_made_up():
    assembler = JointAssembler(PROFILE)
    assert assembler.add(JointState(name=list(ARM | GRIPPER))) is None
    assert assembler.add(state(0.0, ARM | GRIPPER | {"elbow_joint": math.nan})) is None
    assert assembler.missing == ["elbow_joint"]
