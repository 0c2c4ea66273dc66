"""What the running nodes say of themselves."""

import time
from pathlib import Path, PurePosixPath

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rclpy.node import Node

from gaprl_core.ros import topics
from gaprl_core.ros.inbox import Inbox

_ROUND = 2.5
"""s in which every node has been found, and has reported."""


def statuses(name: str) -> dict[str, DiagnosticStatus]:
    """By the names, less `gaprl_`, of the nodes in this namespace."""
    node = Node(name, start_parameter_services=False)
    inbox, end = Inbox(node, DiagnosticArray, topics.DIAGNOSTICS, topics.SERIES), time.monotonic()
    while time.monotonic() < end + _ROUND:
        rclpy.spin_once(node, timeout_sec=0.1)
    found = {PurePosixPath(s.name): s for message in inbox.take() for s in message.status}
    namespace = node.get_namespace()
    node.destroy_node()
    return {
        path.name.removeprefix("gaprl_"): status
        for path, status in found.items()
        if str(path.parent) == namespace and path.name.startswith("gaprl_")
    }


def running_profile(found: dict[str, DiagnosticStatus]) -> Path | None:
    """The file that they use, if it is on this host."""
    paths = (Path(v.value) for s in found.values() for v in s.values if v.key == "profile")
    return next((path for path in paths if path.is_file()), None)
