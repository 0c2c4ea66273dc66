"""Which images the perception node answers, and when."""

import numpy as np
import pytest

from gaprl_core.camera import DepthFrame
from gaprl_core.messages import JointSample
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import time_from_msg
from gaprl_msgs.msg import GraspArray
from gaprl_perception.node import PerceptionNode
from gaprl_sim.ros.drivers import Drivers
from gaprl_sim.sensor import SCALE, SHAPE, d435_intrinsics
from gaprl_sim.simulation import URDF


def test_an_image_waits_for_its_joints_and_only_the_newest_is_answered(graph):
    drivers = Drivers(graph.node, URDF)
    node = graph.add(PerceptionNode())
    answers = graph.listen(GraspArray, topics.GRASPS)

    def publish(joints, image=None):
        frame = image and DepthFrame(image, np.zeros(SHAPE, np.uint16), SCALE, d435_intrinsics())
        drivers.publish(JointSample(joints, np.array(node.profile.arm.view), 0.0), frame)

    graph.until(lambda: answers, lambda: publish(10.0, 10.0))
    for image in (10.03, 10.06, 10.2):
        publish(10.0, image)
        graph.until(lambda image=image: node._waiting and node._waiting[-1].stamp > image - 1e-6)
    publish(10.1)
    graph.until(lambda: time_from_msg(answers[-1].header.stamp) > 10)
    later = [stamp for a in answers if (stamp := time_from_msg(a.header.stamp)) > 10]
    assert later == [pytest.approx(10.06)]
    assert (answers[-1].header.frame_id, answers[-1].grasps) == ("base_link", [])


def test_depth_in_a_frame_that_was_not_calibrated_is_ignored(graph):
    drivers, node, warnings = Drivers(graph.node, URDF), graph.add(PerceptionNode()), []
    node.profile = node.profile.changed(calibration={"frame": "camera_color_optical_frame"})
    node.warn = warnings.append
    frame = DepthFrame(11.0, np.zeros(SHAPE, np.uint16), SCALE, d435_intrinsics())
    joints = JointSample(10.0, np.array(node.profile.arm.view), 0.0)
    graph.until(lambda: "ignoring depth" in str(warnings), lambda: drivers.publish(joints, frame))
    assert not node._waiting
