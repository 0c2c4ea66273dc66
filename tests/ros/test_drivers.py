import math

import numpy as np
import pytest
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray

from gaprl_core.errors import GaprlError
from gaprl_core.messages import JointSample
from gaprl_sim.ros.drivers import Drivers


def test_the_simulator_refuses_to_share_a_domain_with_an_arm(graph):
    drivers = Drivers(graph.node, "")
    graph.node.create_publisher(JointState, "/joint_states", 1)
    with pytest.raises(GaprlError, match="a domain of its own"):
        drivers.publish(JointSample(1.0, np.ones(6), 0.0), None)


@pytest.mark.parametrize("wrong", [[1.0] * 5, [math.nan] * 6])
def test_a_malformed_command_is_ignored(graph, wrong):
    drivers, profile = Drivers(graph.node, ""), graph.node.profile
    arm, gripper = (
        graph.node.create_publisher(Float64MultiArray, topic, 1)
        for topic in (profile.arm.topic, profile.gripper.topic)
    )
    seen = graph.listen(Float64MultiArray, profile.arm.topic)
    for count, positions in enumerate(([0.5] * 6, wrong), 1):
        arm.publish(Float64MultiArray(data=positions))
        graph.until(lambda count=count: len(seen) == count)
        drivers.take_setpoint()
    gripper.publish(Float64MultiArray(data=[0.25]))
    setpoint = graph.until(lambda: (s := drivers.take_setpoint()).gripper and s)
    assert (list(setpoint.arm), setpoint.gripper) == ([0.5] * 6, 0.25)
