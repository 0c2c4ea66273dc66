"""A node as a process: its start, its one thread and its end."""

import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from threadpoolctl import threadpool_limits

from gaprl_core.errors import GaprlError, InputError
from gaprl_core.profile import load_profile

POLL = 0.2
"""s. The longest sleep in the executor, which Python's signal handlers cannot interrupt."""
WARNING_PERIOD = 10.0
"""s of wall time."""


class CellNode(Node):
    """A node that is given the cell's profile, and runs its own callbacks."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        if (path := self.option("profile")) is None:
            raise InputError("profile: not set; add --ros-args -p profile:=FILE")
        self.profile = load_profile(Path(str(path)).expanduser())
        # Not the cheaper EventsExecutor: on simulated time it can fire a timer twice, then skip it.
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)
        self._quiet_until = 0.0

    def now(self) -> float:
        """s on the ROS clock."""
        return float(self.get_clock().now().nanoseconds / 1e9)

    def warn(self, text: str) -> None:
        """Log a fault that may recur with every message, without flooding the log."""
        if (now := time.monotonic()) >= self._quiet_until:
            self._quiet_until = now + WARNING_PERIOD
            self.get_logger().warning(text)

    def option(self, name: str) -> Any:
        """Declare a parameter that is fixed at start. None if it is unset or empty."""
        descriptor = ParameterDescriptor(read_only=True, dynamic_typing=True)
        value = self.declare_parameter(name, None, descriptor).value
        return None if value == "" else value

    def spin_once(self, timeout: float = POLL) -> None:
        """Run one callback, waiting up to `timeout` s for it."""
        self._spinner.spin_once(timeout)

    def run(self) -> None:
        self.get_logger().info("ready")
        while True:
            self.spin_once()


def run_node(make_node: Callable[[], CellNode]) -> None:
    """The `main` of a node. SIGINT and SIGTERM end it quietly; our own errors, in one line."""
    threadpool_limits(1)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        with suppress(KeyboardInterrupt):
            _on_stop_signals(_interrupt)
            make_node().run()
    except RuntimeError:
        # An interrupt that lands while rclpy is building a message comes out as this instead.
        if signal.getsignal(signal.SIGTERM) is not _ignore:
            raise
    except GaprlError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        # DDS removes its shared memory as Python exits, when handlers no longer run.
        _on_stop_signals(signal.SIG_IGN)
        rclpy.shutdown()


def _interrupt(*_: object) -> None:
    # Under `ros2 launch`, Ctrl-C arrives twice.
    _on_stop_signals(_ignore)
    raise KeyboardInterrupt


def _ignore(*_: object) -> None:
    """The handler from the first stop signal on."""


def _on_stop_signals(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)
