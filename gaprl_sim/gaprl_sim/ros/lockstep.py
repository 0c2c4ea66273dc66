"""Simulated time, which moves on only when the other nodes have done the work that was due."""

import math
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import Any

from rosgraph_msgs.msg import Clock

from gaprl_core.errors import GaprlError
from gaprl_core.ros import topics
from gaprl_core.ros.conversions import time_from_msg, time_to_msg
from gaprl_core.ros.inbox import Inbox
from gaprl_core.ros.process import POLL, CellNode
from gaprl_msgs.msg import CartesianCommand, GraspArray, PickState

_EPSILON = 1e-6
"""s. Stamps this close are the same instant."""
_GLANCE = 0.0002
"""s between looks at what is awaited."""
_START = 100.0
"""s. A stamp of zero means "never", and must not pass for recent."""
_START_FACTOR = 10
"""How much longer a node may take over its first message, as it imports and compiles."""


class Output:
    """The newest message of one node."""

    def __init__(self, node: CellNode, name: str, kind: type, topic: str) -> None:
        self.name = name
        self.inbox = Inbox(node, kind, topic, topics.NEWEST)
        self.started = False

    def is_after(self, stamp: float) -> bool:
        return self.stamp > stamp

    @property
    def message(self) -> Any:
        return self.inbox.newest

    @property
    def stamp(self) -> float:
        return time_from_msg(message.header.stamp) if (message := self.message) else -math.inf


class Lockstep:
    def __init__(self, node: CellNode, patience: float) -> None:
        """`patience` is the wall time, in s, after which a silent node is taken to have hung."""
        self._node = node
        self._patience = patience
        self._clock = node.publisher(Clock, topics.CLOCK)
        self.time = _START
        self.perception = Output(node, "perception", GraspArray, topics.GRASPS)
        self.policy = Output(node, "policy", CartesianCommand, topics.COMMAND)
        self.controller = Output(node, "controller", PickState, topics.PICK_STATE)

    def await_nodes(self, prompt: Callable[[], None]) -> None:
        """Call `prompt`, which publishes a tick, until each node has answered one."""
        outputs = (self.perception, self.policy, self.controller)
        for output in outputs:
            self.wait(output, output.inbox.subscription.get_publisher_count)
        for output in outputs:
            output.started = False
            self.wait(output, partial(output.is_after, self.time + _EPSILON), prompt)
            output.started = True

    def await_detection(self, stamp: float) -> None:
        self.wait(self.perception, lambda: self.perception.stamp > stamp - _EPSILON)

    def set_time(self, time: float) -> None:
        """Move the clock, waiting for nobody."""
        # Rounded, or a nanosecond of error would put a timer off by a whole period.
        self.time = round(time, 6)
        self._publish_time()

    def advance(self, time: float) -> None:
        """Move the clock, and wait for the timers that this makes due."""
        self.set_time(time)
        policy_due = self.time - 1 / self._node.profile.policy.rate + _EPSILON
        self.wait(self.policy, lambda: self.policy.stamp > policy_due)
        self.wait(self.controller, lambda: self.controller.stamp > self.time - _EPSILON)

    def wait(
        self, output: Output, done: Callable[[], object], prompt: Callable[[], None] | None = None
    ) -> None:
        """Run callbacks until `done`, which depends on the node behind `output`.

        Meanwhile `prompt` is called now and then. By default it repeats the time, which nodes
        take by best effort and may have missed.
        """
        patience = self._patience * (1 if output.started else _START_FACTOR)
        silence, polled = 0.0, monotonic()
        while not done():
            if monotonic() - polled >= POLL:
                # Counted, so that time for which the run was suspended is not held against a node.
                silence, polled = silence + POLL, monotonic()
                if silence > patience:
                    raise GaprlError(
                        f"the {output.name} node has not answered for {patience:g} s; check that "
                        "it is running with use_sim_time and the same profile, or raise patience"
                    )
                (prompt or self._publish_time)()
            self._node.spin_once(_GLANCE)

    def _publish_time(self) -> None:
        self._clock.publish(Clock(clock=time_to_msg(self.time)))
