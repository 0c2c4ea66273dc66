"""A ROS context inside the test process, on loopback and a domain of its own."""

import os
import time
from unittest import mock

import numpy as np
import pytest
import rclpy
from rclpy.action import ActionClient
from rclpy.signals import SignalHandlerOptions
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from gaprl_bringup import SIM_PROFILE
from gaprl_control.node import ControllerNode
from gaprl_core.grasps import Grasp
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import CartesianCommand, JointSample
from gaprl_core.prediction import Target
from gaprl_core.profile import load_profile
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import command_to_msg, time_to_msg
from gaprl_core.ros.process import CellNode
from gaprl_msgs import msg
from gaprl_msgs.action import Pick
from gaprl_sim.ros.drivers import Drivers
from gaprl_sim.ros.isolation import isolated_environment
from gaprl_sim.ros.pick_call import PickCall
from gaprl_sim.simulation import URDF


class Graph:
    """Nodes that take turns on the test's thread."""

    def __init__(self):
        self.nodes = []
        self.node = self.add(CellNode("test"))

    def add(self, node):
        self.nodes.append(node)
        return node

    def until(self, done, prompt=lambda: None):
        """Run callbacks until `done`, calling `prompt` now and then."""
        deadline, prompted = time.monotonic() + 40, 0.0
        while not (result := done()):
            assert time.monotonic() < deadline, "the graph has stalled"
            if time.monotonic() > prompted + 0.1:
                prompted = time.monotonic()
                prompt()
            for node in self.nodes:
                node.spin_once(0.0001)
        return result

    def listen(self, kind, topic):
        """A list that gathers a topic's messages."""
        received = []
        self.node.create_subscription(kind, topic, lambda m: received.append(m), 100)
        return received

    def carry(self, message):
        """`message` as a subscriber gets it."""
        topic = f"carried_{time.monotonic_ns()}"
        received = self.listen(type(message), topic)
        publisher = self.node.create_publisher(type(message), topic, 1)
        return self.until(lambda: received, lambda: publisher.publish(message))[0]


@pytest.fixture
def changes():
    """To the simulated cell's profile, by section. Tests give their own as a parameter."""
    return {}


@pytest.fixture
def profile_path(changes, tmp_path):
    path = tmp_path / "cell.yaml"
    path.write_text(load_profile(SIM_PROFILE).changed(**changes).model_dump_json())
    return path


@pytest.fixture
def graph(profile_path):
    arguments = ["--ros-args", "--disable-external-lib-logs", "-p", "use_sim_time:=true"]
    arguments += ["-p", f"profile:={profile_path}"]
    with (
        isolated_environment() as environment,
        mock.patch.dict(os.environ, environment, clear=True),
    ):
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        try:
            yield (graph := Graph())
            for node in graph.nodes:
                node.executor.shutdown()
                node.destroy_node()
        finally:
            rclpy.shutdown()


OBJECT_WIDTH = 0.04


class Cell:
    """The real controller node, with an arm that goes exactly where it is told.

    Its policy engages on an object that lies just ahead of the fingers, if it `sees` it.
    """

    def __init__(self, graph):
        self.graph, node = graph, graph.node
        self.profile = profile = node.profile
        self.drivers = Drivers(node, URDF)
        self.controller = graph.add(ControllerNode())
        self.clock = node.create_publisher(Clock, topics.CLOCK, 1)
        self.commands = node.create_publisher(msg.CartesianCommand, topics.COMMAND, 1)
        self.states = graph.listen(msg.PickState, topics.PICK_STATE)
        self.client = ActionClient(node, Pick, topics.PICK)
        self.ticks, self.sees, self.frame = 1000, False, profile.arm.base_frame
        self.arm, self.width = np.array(profile.arm.view), OBJECT_WIDTH
        self.gap = self.wanted = profile.gripper.opening
        pose = Kinematics(URDF, profile.arm).base_from_tool(self.arm)
        pose[2, 3] -= 0.02
        self.grasp, self.target = Grasp(pose, 0.06, 1.0), Target(1, pose[:3, 3], np.zeros(6))
        graph.until(lambda: self.states and self.client.server_is_ready(), self.publish)

    @property
    def setpoints(self):
        return self.drivers.arm.commands

    def call(self, service):
        client = self.graph.node.create_client(Trigger, f"gaprl/{service}")
        self.graph.until(client.service_is_ready)
        self.run(5)
        self.graph.until((answer := client.call_async(Trigger.Request())).done)
        self.graph.node.destroy_client(client)
        return answer.result()

    def enable(self):
        """The controller may not have found every driver yet."""
        self.graph.until(lambda: self.call("enable").success)
        return self

    def run(self, ticks):
        self.run_until(lambda end=self.ticks + ticks: self.ticks >= end)

    def publish(self):
        self.ticks += 1
        now = self.ticks * 0.008
        joints = JointSample(now, self.arm, self.profile.gripper.position_for(self.gap))
        self.drivers.publish(joints, None)
        seen = (self.grasp, self.target, True) if self.sees else ()
        command = CartesianCommand(now, now, np.zeros(6), *seen)
        self.commands.publish(command_to_msg(command, self.frame, "test"))
        self.clock.publish(Clock(clock=time_to_msg(now)))
        return time_to_msg(now)

    def run_until(self, done):
        for _ in range(2000):
            if result := done():
                return result
            now = self.publish()
            self.graph.until(lambda now=now: self.states[-1].header.stamp == now)
            setpoint = self.drivers.take_setpoint()
            self.arm = setpoint.arm
            if setpoint.gripper is not None:
                self.wanted = self.profile.gripper.gap_at(setpoint.gripper)
            self.gap = max(self.gap + np.clip(self.wanted - self.gap, -0.0012, 0.0012), self.width)
        pytest.fail(f"still in {self.states[-1]}")

    def pick(self, **goal):
        call = PickCall(self.client, Pick.Goal(**goal))
        self.graph.until(lambda: call.begun)
        return call

    def ending(self, call):
        response = self.run_until(lambda: call.response)
        return response.status, response.result.reason


@pytest.fixture
def dry(graph):
    return Cell(graph)


@pytest.fixture
def cell(dry):
    return dry.enable()
