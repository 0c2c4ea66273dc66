"""Calls the controller node. It imports little, so that a stop is quick."""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from geometry_msgs.msg import Point, PointStamped
from rclpy.action import ActionClient
from rclpy.exceptions import InvalidNamespaceException
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.validate_namespace import validate_namespace
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from gaprl_core.errors import GaprlError, InputError
from gaprl_core.ros import topics
from gaprl_msgs.action import Pick

PATIENCE = 5.0
"""s in which a running node is found."""
_ANSWER = 10.0
"""s in which it answers."""
_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def joined(namespace: str) -> Iterator[str]:
    """ROS, for a command's nodes. Gives a name for them."""
    try:
        validate_namespace(namespace := "/" + namespace.strip("/"))
    except InvalidNamespaceException as error:
        raise InputError(f"--namespace is {namespace!r}; give a ROS name, such as left") from error
    arguments = ["--ros-args", "--disable-external-lib-logs", "--log-level", "error"]
    arguments += ["-r", f"__ns:={namespace}"]
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield f"_gaprl_command_{os.getpid()}"
    finally:
        rclpy.shutdown()


def call(service: str, namespace: str) -> str:
    """The answer of a `Trigger` under gaprl/. A refusal is raised."""
    with joined(namespace) as name:
        node = Node(name, start_parameter_services=False)
        client = node.create_client(Trigger, f"gaprl/{service}")
        if not client.wait_for_service(PATIENCE):
            raise _absent(node)
        answer = _answered(node, client.call_async(Trigger.Request()))
    if not answer.success:
        raise GaprlError(answer.message)
    return str(answer.message)


@contextmanager
def picker(namespace: str) -> Iterator[Callable[..., dict[str, Any]]]:
    """Gives a function that runs a pick. Ctrl-C, a kill or a closed terminal cancels it."""
    signals: list[int] = []
    with joined(namespace) as name:
        node = Node(name, start_parameter_services=False)
        client = ActionClient(node, Pick, topics.PICK)
        if not client.wait_for_server(PATIENCE):
            raise _absent(node)

        def pick(point: tuple[float, ...] | None, frame: str, place: bool, stay: bool) -> Any:
            goal = Pick.Goal(place=place, stay=stay)
            if point:
                at = Point(**dict(zip("xyz", point, strict=True)))
                goal.target_point = [PointStamped(header=Header(frame_id=frame), point=at)]
            result = None if signals else _run(node, client, goal, signals)
            if signals:
                raise KeyboardInterrupt
            return {
                field: getattr(result, field) for field in Pick.Result.get_fields_and_field_types()
            }

        handlers = {n: signal.signal(n, lambda n, _: signals.append(n)) for n in _STOPS}
        try:
            yield pick
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)


def _run(node: Node, client: ActionClient, goal: Pick.Goal, signals: list[int]) -> Any:
    phases: list[str] = []

    def show(message: Any) -> None:
        if not signals and phases[-1:] != [phase := message.feedback.phase] and phase != "idle":
            phases.append(phase)
            print(phase, file=sys.stderr)

    handle = _answered(node, client.send_goal_async(goal, show))
    ended, heard = handle.get_result_async(), time.monotonic()
    while not ended.done():
        if signals:
            handle.cancel_goal_async()
            break
        rclpy.spin_once(node, timeout_sec=0.02)
        if client.server_is_ready():
            heard = time.monotonic()
        elif time.monotonic() > heard + 1:
            raise _absent(node)
    return _answered(node, ended).result


def _answered(node: Node, future: Any) -> Any:
    rclpy.spin_until_future_complete(node, future, timeout_sec=_ANSWER)
    if not future.done():
        raise _absent(node)
    return future.result()


def _absent(node: Node) -> GaprlError:
    return GaprlError(
        f"no controller node answers in {node.get_namespace()}; launch it, and check --namespace "
        "and ROS_DOMAIN_ID"
    )
