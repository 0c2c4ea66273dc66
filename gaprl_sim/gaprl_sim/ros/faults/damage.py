"""Spoils the messages of one source."""

import array
import math
from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np

from gaprl_core.ros.conversions import time_from_msg, time_to_msg


class Damage:
    def __init__(
        self, source: str, kind: str, rng: np.random.Generator, now: Callable[[], float]
    ) -> None:
        self._source, self._kind, self._rng, self._now = source, kind, rng, now
        self._delay, self._loss = rng.uniform(0.05, 0.6), rng.choice([0.75, 1.0])
        self._style, self._twist = (
            int(rng.integers(3)),
            rng.normal(0, 100, 6) - (0, 0, 100, 0, 0, 0),
        )
        self._held: deque[tuple[float, Any]] = deque()

    def __call__(self, source: str, message: Any) -> list[Any]:
        """What arrives in place of a message."""
        if source != self._source:
            return [message]
        if self._kind == "dropped":
            return [message] * bool(self._rng.random() >= self._loss)
        if self._kind in ("delayed", "reordered"):
            return self._hold(message)
        if self._kind == "jumping":
            message.position[0] += 0.5 * (len(message.name) > 1)
        elif self._kind in ("extreme", "nan"):
            twist, values = message.twist, self._twist * (math.nan if self._kind == "nan" else 1)
            twist.linear.x, twist.linear.y, twist.linear.z = values[:3].tolist()
            twist.angular.x, twist.angular.y, twist.angular.z = values[3:].tolist()
            message.engage = False
        elif self._rng.random() < 0.3:
            self._corrupt(message)
        return [message]

    def _hold(self, message: Any) -> list[Any]:
        self._held.append((self._now() + self._delay, message))
        if self._kind == "reordered":
            return [self._held.pop()[1] for _ in range(4)] if len(self._held) == 4 else []
        return [self._held.popleft()[1] for due, _ in list(self._held) if due <= self._now()]

    def _corrupt(self, message: Any) -> None:
        wild = (math.nan, 0.0, float(self._rng.normal(0, 3)))[self._style]
        if self._style == 1 and self._source in ("depth", "grasps", "commands"):
            stamp = time_from_msg(message.header.stamp) + self._rng.normal(0, 20)
            message.header.stamp = time_to_msg(stamp)
        elif self._source == "joints":
            message.position = [wild] * len(message.name)
        elif self._source == "wrench":
            message.wrench.force.z = wild * 100
        elif self._source == "depth":
            length = len(message.data) // (1 + (self._style == 0))
            message.data = array.array("B", self._rng.bytes(length))
        else:
            for target in message.target:
                target.twist.linear.z = wild
            for grasp in message.grasps if self._source == "grasps" else message.grasp:
                grasp.pose.position.z += wild
