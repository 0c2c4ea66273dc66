"""A ROS context inside the test process, on loopback and a domain of its own."""

import os
import time
from unittest import mock

import pytest
import rclpy
from rclpy.signals import SignalHandlerOptions

from gaprl_bringup import SIM_PROFILE
from gaprl_core.ros.process import CellNode
from gaprl_sim.ros.isolation import isolated_environment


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
        deadline, prompted = time.monotonic() + 60, 0.0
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
def graph():
    arguments = ["--ros-args", "--disable-external-lib-logs", "-p", "use_sim_time:=true"]
    arguments += ["-p", f"profile:={SIM_PROFILE}"]
    with (
        isolated_environment() as environment,
        mock.patch.dict(os.environ, environment, clear=True),
    ):
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        graph = Graph()
        yield graph
        for node in graph.nodes:
            node.executor.shutdown()
            node.destroy_node()
        rclpy.shutdown()
