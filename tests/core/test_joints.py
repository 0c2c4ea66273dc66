import numpy as np
import pytest

from gaprl_core.joints import JointHistory
from gaprl_core.messages import JointSample

START, VELOCITY = np.array([1.0, -2.0, 0.5]), np.array([0.5, 0.0, -1.0])


def sample(stamp):
    return JointSample(stamp, START + VELOCITY * stamp, 0.1 * stamp)


@pytest.fixture
def history():
    history = JointHistory(span=0.5)
    for stamp in np.linspace(0, 1, 101):
        history.add(sample(stamp))
    return history


def test_interpolates_within_its_span_only(history):
    for stamp in (0.51, 0.7234, 1.0):
        found = history.at(stamp)
        np.testing.assert_allclose(found.arm, sample(stamp).arm)
        assert (found.stamp, found.gripper) == (stamp, pytest.approx(0.1 * stamp))
    assert history.at(0.4) is None
    assert history.at(1.01) is None
    assert JointHistory().at(0.0) is None


def test_velocity(history):
    np.testing.assert_allclose(history.velocity(), VELOCITY, atol=1e-9)
    single = JointHistory()
    single.add(sample(0.0))
    assert not single.velocity().any()


@pytest.mark.parametrize(
    "false",
    [
        JointSample(1.01, np.zeros(3), 0.0),
        JointSample(1.01, START + 2, 0.0),
        JointSample(1.01, np.full(3, np.nan), 0.0),
        JointSample(1.01, sample(1.01).arm, np.inf),
        JointSample(np.nan, sample(1.01).arm, 0.0),
        sample(0.8),
    ],
)
def test_one_false_sample_is_left_out(history, false):
    history.add(false)
    history.add(false)
    assert history.latest.stamp == 1.0
    history.add(sample(1.02))
    assert not history.in_doubt
    np.testing.assert_allclose(history.at(1.01).arm, sample(1.01).arm)


@pytest.mark.parametrize(("stamp", "arm"), [(1.01, START + 2), (1.01, np.zeros(3)), (0.0, START)])
def test_a_jump_that_lasts_starts_a_new_history(history, stamp, arm):
    history.add(JointSample(stamp, arm, 0.0))
    assert history.in_doubt
    history.add(JointSample(stamp + 0.01, arm, 0.0))
    np.testing.assert_array_equal(history.latest.arm, arm)
    assert history.at(0.9) is None
    assert not history.velocity().any()


def test_a_first_sample_of_zeros_is_not_believed():
    history = JointHistory()
    history.add(JointSample(0.0, np.zeros(3), 0.0))
    assert history.latest is None


def test_a_repeated_stamp_replaces_its_sample(history):
    history.add(JointSample(1.0, sample(1.0).arm, 0.7))
    assert history.at(1.0).gripper == pytest.approx(0.7)
