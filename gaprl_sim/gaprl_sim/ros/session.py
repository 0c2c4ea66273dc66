"""Makes this process part of a graph of its own, whose other nodes it starts."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

import rclpy
from rclpy.signals import SignalHandlerOptions
from threadpoolctl import threadpool_limits

from gaprl_core.ros.process import make_room_for_images
from gaprl_sim.ros.graph import Process, stop_nodes
from gaprl_sim.ros.isolation import isolated_environment, shared_memory


@contextmanager
def own_graph() -> Iterator[tuple[dict[str, Process], dict[str, str]]]:
    """The nodes to stop at the end, and the environment to start them in."""
    nodes: dict[str, Process] = {}
    with isolated_environment() as environment, threadpool_limits(1), ExitStack() as cleanup:
        cleanup.callback(_set_environment, dict(os.environ))
        _set_environment(environment)
        cleanup.callback(stop_nodes, nodes, shared_memory(), crashed=True)
        make_room_for_images()
        arguments = ["--ros-args", "--disable-external-lib-logs"]
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
        cleanup.callback(rclpy.shutdown)
        yield nodes, environment


def _set_environment(environment: Mapping[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment)
