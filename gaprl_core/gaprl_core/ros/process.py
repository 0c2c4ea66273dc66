"""A node as a process: its start, its one thread and its end."""

import gc
import json
import os
import signal
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import QoSProfile
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer
from std_msgs.msg import String
from threadpoolctl import threadpool_limits

from gaprl_core.errors import GaprlError, InputError
from gaprl_core.profile import Profile, load_profile
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import make_header
from gaprl_core.ros.health import Health
from gaprl_core.ros.inbox import Unwatched

POLL = 0.2
"""s. The longest sleep in the executor, which Python's signal handlers cannot interrupt."""
_SELDOM = 10
"""Waits of the executor, in two of which it watches the parameters' services."""
WARNING_PERIOD = 10.0
"""s of wall time."""


class CellNode(Node):
    """A node that is given the cell's profile, and runs its own callbacks."""

    parameters: Mapping[str, str] = {}
    """What each parameter means, besides `profile`."""

    def __init__(self, name: str, profile: Profile | None = None, **options: Any) -> None:
        """Without a `profile`, it reads the file that its parameter of that name gives."""
        super().__init__(name, **options)
        self.health = Health()
        if profile is None:
            if (path := self.option("profile")) is None:
                raise InputError("profile: not set; add --ros-args -p profile:=FILE")
            self.profile_path = Path(str(path)).expanduser().absolute()
            profile = load_profile(self.profile_path)
            self.health.values["profile"] = self.profile_path
        self.profile = profile
        # Not the cheaper EventsExecutor: on simulated time it can fire a timer twice, then skip it.
        self._spinner = SingleThreadedExecutor()
        self._spinner.add_node(self)
        self._quiet_until = 0.0
        # So far these serve only the parameters, which are fixed and seldom asked for.
        self._seldom, self._waits = Unwatched(), 0
        for service in self.services:
            service.callback_group = self._seldom
        self._diagnostics = self.publisher(DiagnosticArray, topics.DIAGNOSTICS, topics.SERIES)
        self._notes: Publisher | None = None
        self.every(1.0, self._diagnose)

    def publisher(self, kind: type, topic: str, qos: QoSProfile = topics.NEWEST) -> Publisher:
        """One whose events add nothing to each wait of the executor."""
        return self.create_publisher(kind, topic, qos, callback_group=Unwatched())

    def every(self, seconds: float, callback: Callable[[], None], wall: bool = True) -> Timer:
        """A timer on the steady clock, which cannot be set back, or else on any simulated time."""
        simulated = not wall and self.get_parameter("use_sim_time").value
        clock = self.get_clock() if simulated else Clock(clock_type=ClockType.STEADY_TIME)
        return self.create_timer(seconds, callback, clock=clock)

    def now(self) -> float:
        """s on the ROS clock."""
        return float(self.get_clock().now().nanoseconds / 1e9)

    def warn(self, text: str) -> None:
        """Log a fault that may recur with every message, without flooding the log."""
        self.health.warn(text)
        if (now := time.monotonic()) >= self._quiet_until:
            self._quiet_until = now + WARNING_PERIOD
            self.get_logger().warning(text)

    def note(self, **facts: Any) -> None:
        """Publish what a recording should keep, as JSON."""
        self._notes = self._notes or self.publisher(String, topics.NOTES, topics.ALL_LATCHED)
        self._notes.publish(String(data=json.dumps({"node": self.get_name()} | facts, default=str)))

    def option(self, name: str) -> Any:
        """Declare a parameter that is fixed at start. None if it is unset or empty."""
        meaning = {"profile": "The path of the cell's profile", **self.parameters}[name]
        descriptor = ParameterDescriptor(description=meaning, read_only=True, dynamic_typing=True)
        value = self.declare_parameter(name, None, descriptor).value
        return None if value == "" else value

    def spin_once(self, timeout: float | None = POLL) -> None:
        """Run one callback, waiting up to `timeout` s for it."""
        if signal.getsignal(signal.SIGTERM) is _ignore:
            raise KeyboardInterrupt  # The first was lost in a callback from C.
        self._waits += 1
        self._seldom.opened = self._waits % _SELDOM < 2
        self._spinner.spin_once(timeout)

    def wait_for[T](self, done: Callable[[], T], seconds: float) -> T:
        """Run callbacks until `done` gives something, or for `seconds` of wall time."""
        end = time.monotonic() + seconds
        while not (result := done()) and (left := end - time.monotonic()) > 0:
            self.spin_once(min(left, 0.02))
        return result

    def pause(self, seconds: float) -> None:
        self.wait_for(lambda: False, seconds)

    def run(self) -> None:
        self.get_logger().info("ready")
        self.every(POLL, lambda: None)  # Cheaper than a timeout, which makes a timer for each wait.
        while True:
            self.spin_once(None)

    def _diagnose(self) -> None:
        status = self.health.status(self.get_fully_qualified_name())
        self._diagnostics.publish(DiagnosticArray(header=make_header(self.now()), status=[status]))


def make_room_for_images() -> None:
    """Call before ROS starts, in a process that publishes depth. A user's own settings stand."""
    settings = Path(__file__).with_name("fastdds.xml")
    os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(settings))


def run_node(make_node: Callable[[], CellNode]) -> None:
    """The `main` of a node. SIGINT and SIGTERM end it quietly; our own errors, in one line."""
    threadpool_limits(1)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        with suppress(KeyboardInterrupt):
            _run(make_node)
    except GaprlError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        # DDS removes its shared memory as Python exits, when handlers no longer run.
        _on_stop_signals(signal.SIG_IGN)
        rclpy.shutdown()


def _run(make_node: Callable[[], CellNode]) -> None:
    _on_stop_signals(_interrupt)
    sys.unraisablehook = _unless_interrupt
    try:
        node = make_node()
        # A full collection over all that was imported would outlast the watchdog's timeouts.
        gc.freeze()
        node.run()
    except RuntimeError:
        # An interrupt that lands while rclpy is building a message comes out as this instead.
        if signal.getsignal(signal.SIGTERM) is not _ignore:
            raise
    finally:
        _on_stop_signals(_ignore)


def _interrupt(*_: object) -> None:
    # Under `ros2 launch`, Ctrl-C arrives twice.
    _on_stop_signals(_ignore)
    raise KeyboardInterrupt


def _unless_interrupt(lost: Any) -> None:
    if lost.exc_type is not KeyboardInterrupt:
        sys.__unraisablehook__(lost)


def _ignore(*_: object) -> None:
    """The handler from the first stop signal on."""


def _on_stop_signals(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)
