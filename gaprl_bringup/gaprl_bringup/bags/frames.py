"""A bag's /tf, as poses at any recent stamp."""

from bisect import bisect_left
from collections import defaultdict, deque
from typing import Any

import numpy as np

from gaprl_core.poses import Array, exp_rotation, make_pose, pose_error
from gaprl_core.ros.conversions import pose_from_msg, time_from_msg

_SPAN = 5.0
"""s that are kept."""


class Frames:
    def __init__(self) -> None:
        self._parents: dict[str, str] = {}
        self._fixed: dict[str, Any] = {}
        self._moving: dict[str, deque[tuple[float, Any]]] = defaultdict(deque)

    def add(self, message: Any, fixed: bool) -> None:
        for placed in message.transforms:
            child, stamp = placed.child_frame_id.lstrip("/"), time_from_msg(placed.header.stamp)
            self._parents[child] = placed.header.frame_id.lstrip("/")
            if fixed:
                self._fixed[child] = placed.transform
                continue
            history = self._moving[child]
            if history and stamp < history[-1][0] - _SPAN:
                history.clear()
            if not history or stamp > history[-1][0]:
                history.append((stamp, placed.transform))
            while history[0][0] < stamp - _SPAN:
                history.popleft()

    def rewind(self) -> None:
        """Forget what moves, but not the tree."""
        self._moving.clear()

    def ancestors(self, frame: str) -> list[str]:
        """From the frame itself to its root."""
        chain = [frame.lstrip("/")]
        while chain[-1] in self._parents and self._parents[chain[-1]] not in chain:
            chain.append(self._parents[chain[-1]])
        return chain

    def pose(self, frame: str, base: str, stamp: float) -> Array | None:
        """`base_from_frame`, or None if some transform between them does not cover `stamp`."""
        chain, pose = self.ancestors(frame), np.eye(4)
        if base not in chain:
            return None
        for child in chain[: chain.index(base)]:
            if (step := self._step(child, stamp)) is None:
                return None
            pose = step @ pose
        return pose

    def _step(self, child: str, stamp: float) -> Array | None:
        if child in self._fixed:
            return _pose(self._fixed[child])
        history = self._moving[child]
        row = bisect_left(history, stamp - 1e-6, key=lambda entry: entry[0])
        if row == len(history) or (row == 0 and history[0][0] > stamp + 1e-6):
            return None
        (early, first), (late, second) = history[max(row - 1, 0)], history[row]
        if (before := _pose(first)) is None or (after := _pose(second)) is None:
            return None
        change = pose_error(before, after) * (stamp - early) / max(late - early, 1e-6)
        return make_pose(before[:3, 3] + change[:3], exp_rotation(change[3:]) @ before[:3, :3])


def _pose(transform: Any) -> Array | None:
    return pose_from_msg(transform.translation, transform.rotation)
