import time

import pytest

from gaprl_core.errors import GaprlError
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import make_header
from gaprl_msgs.msg import CartesianCommand, PickState
from gaprl_sim.ros.lockstep import Lockstep
from gaprl_sim.ros.wall_clock import WallClock


@pytest.mark.parametrize(
    ("policy_lag", "controller_lag", "hung"),
    [(0.032, 0.0, None), (0.04, 0.0, "policy"), (0.0, 0.008, "controller")],
)
def test_time_waits_for_work_that_is_due_and_names_a_hung_node(
    graph, policy_lag, controller_lag, hung
):
    steps = Lockstep(graph.node, patience=0.1)
    now = steps.time + 0.008
    for output, kind, topic, lag in (
        (steps.policy, CartesianCommand, topics.COMMAND, policy_lag),
        (steps.controller, PickState, topics.PICK_STATE, controller_lag),
    ):
        publisher = graph.node.create_publisher(kind, topic, topics.NEWEST)
        message = kind(header=make_header(now - lag))
        graph.until(lambda o=output: o.message, lambda p=publisher, m=message: p.publish(m))
    if hung is None:
        steps.advance(now)
        assert steps.time == pytest.approx(now)
    else:
        with pytest.raises(GaprlError, match=f"the {hung} node has not answered"):
            steps.advance(now)


def test_the_wall_clock_goes_on_when_no_node_answers(graph):
    steps = WallClock(graph.node, patience=0.001)
    start, began = steps.time, time.monotonic()
    for tick in range(1, 26):
        steps.await_detection(steps.time)
        steps.advance(start + tick * 0.008)
    assert steps.time - start == pytest.approx(0.2) and time.monotonic() - began >= 0.2
