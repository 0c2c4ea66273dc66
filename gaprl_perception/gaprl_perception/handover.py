"""Keeps grasps to the free end of whatever is held in the air.

Depth does not tell a hand from what it holds. So all is taken to be the hand but the last few
centimetres, at the end that no arm leads away from, and as much more as is seen to be bare.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from gaprl_core.poses import Array
from gaprl_perception.foreground import Foreground
from gaprl_perception.neighbours import nearest
from gaprl_perception.sight import Sight

FREE = 0.05
"""m from the tip that are always taken to be the object."""
FOOT = 0.04
"""m. A thing that is seen to reach this near the support stands on it."""
_OPEN_BENEATH = 0.08
"""The share of a held thing under which the camera must see the support."""
_CUT = 0.08
"""m: the widest gap between two pieces of one arm."""
_END, _BEYOND = 0.015, 0.03
"""m: the length of an end, and how far past it there must be nothing for it to be free."""
_ARM = 0.14, 1.8
"""The least length in m, and length over width, at which the points show where the arm leads."""
_RISE = 0.5
"""Of the way to the tip, for each m along the support. A tall thing is held below its top."""
_SLICE, _LONGEST = 0.01, 0.35
"""m along a held thing: between measures of its outline, and the most that is measured."""
_WIDER, _HIGHER = 0.015, 0.008
"""m by which a finger swells that outline, at least, within two slices."""
_PALM = 0.06
"""m. Whatever grows to this width may be a hand, however gradually."""
_SPARE = 0.015
"""m before a swelling that are taken to be the hand too."""
_MEASURES = 15
"""Of the bare length, whose median is used."""
_COVERED, _GRASPED = 0.04, 0.03
"""m of an object that a hand is thought to cover, and that a grasp needs beside its centre."""
_TIP = (0.005, 0.022), (0.4, 1.0)
"""m from the tip, and the share of its score that a grasp keeps there."""
_LEVER = (0.015, 0.06), (1.0, 0.3)
"""Likewise from the middle. A long thing that is held elsewhere swings out of the pads."""


class FreePart(NamedTuple):
    """The part of a held thing that may be grasped."""

    way: Array
    """(3,): the unit vector towards the tip."""
    tip: float
    """m along that."""
    length: float = FREE
    middle: float | None = None
    """m from the tip to where it is best held, if that is known."""

    def behind(self, points: Array) -> Array:
        """m (N,) from the tip to `points` (N, 3)."""
        return np.asarray(self.tip - points @ self.way)

    def favour(self, positions: Array) -> Array:
        """The share (N,) of its score that a grasp keeps at each of `positions` (N, 3)."""
        behind = self.behind(positions)
        levers = 0 if self.middle is None else np.abs(behind - self.middle)
        return np.asarray(np.interp(behind, *_TIP) * np.interp(levers, *_LEVER))


class FreeEnd:
    """Remembers what was seen of it, as the gripper hides it from close by."""

    def __init__(self, bounds: Array) -> None:
        self._bounds = bounds
        self._way: Array | None = None
        self._bare: deque[float] = deque(maxlen=_MEASURES)

    def look(self, points: Array, known: Array, sight: Sight) -> FreePart | None:
        """From the held `points` (N, 3) in view, and all that are `known` (M, 3)."""
        if (way := towards_tip(points, sight, self._bounds)) is not None:
            if self._way is not None and way @ self._way < 0.5:  # It is another end.
                self._bare.clear()
            self._way = way
        if self._way is None:
            return None
        level = np.append(self._way[:2], 0) / np.linalg.norm(self._way[:2])
        if (bare := bare_length(points, level)) is not None:
            self._bare.append(bare)
        if (length := float(np.median(self._bare or [0])) - _SPARE) <= FREE:
            return FreePart(self._way, (known @ self._way).max())
        behind = (part := FreePart(level, (known @ level).max(), length)).behind(known)
        middle = behind[behind < length + _SPARE].mean() + _COVERED / 2
        return part._replace(middle=min(middle, length - _GRASPED))


def aloft(scene: Foreground, sight: Sight) -> Array:
    """A mask (N,) of the points whose cluster has only air under it."""
    heights = scene.heights(scene.points)
    high = np.bincount(scene.labels, heights < FOOT)[scene.labels] == 0
    feet = scene.points[high] - heights[high, None] * scene.plane[:3]
    counts = np.bincount(scene.labels)
    beneath = np.bincount(scene.labels[high], sight.shows(feet), len(counts))
    held: Array = (beneath > _OPEN_BENEATH * counts)[scene.labels]
    if held.any():
        # Holes cut pieces off an arm, and the air under a piece may be out of view.
        gaps = nearest(scene.points[held], scene.points[high], _CUT)[0]
        held |= np.isin(scene.labels, scene.labels[high][gaps < _CUT])
    return held


def towards_tip(points: Array, sight: Sight, bounds: Array) -> Array | None:
    """The unit vector (3,) from the arm to the free end of the held `points` (N, 3).

    The arm's end is the one that leaves the view or the workspace's `bounds` (2, 3). None unless
    just one does, and enough of the arm is in view.
    """
    axes = np.linalg.eigh(np.cov(points[:, :2].T))[1]
    width, length = np.ptp(points[:, :2] @ axes, axis=0)
    if length < max(_ARM[0], _ARM[1] * width):
        return None
    axis, free = np.append(axes[:, 1], 0), []
    for way in (axis, -axis):
        along = points @ way
        beyond = points[along > along.max() - _END] + _BEYOND * way
        inside = ((bounds[0] < beyond) & (beyond < bounds[1])).all(1)
        if (inside & sight.shows(beyond)).mean() > 0.6:
            free.append(way + np.array([0, 0, _RISE]))
    return free[0] / np.linalg.norm(free[0]) if len(free) == 1 else None


def bare_length(points: Array, way: Array) -> float | None:
    """m from the tip to where the held `points` (N, 3) first swell, as they would under a finger.

    The level `way` (3,) leads to the tip. None if some of that is hidden; zero if nothing swells.
    """
    along, across = points @ way, points @ (-way[1], way[0], 0)
    slices, first = ((along.max() - along) / _SLICE).astype(int), round(FREE / _SLICE) - 2
    widths: list[float] = []
    tops: list[float] = []
    for index in range(round(_LONGEST / _SLICE)):
        if (inside := slices == index).sum() < (3 if index else 1):
            return None
        widths.append(np.ptp(across[inside]))
        tops.append(points[inside, 2].max())
        if index < first + 2:
            continue
        # The thing may be tilted.
        rise = tops[-1] - tops[-3] - 2 * np.median(np.diff(tops[1:-1]))
        palm = widths[-1] > max(_PALM, min(widths[first:]) + _WIDER)
        if palm or widths[-1] - widths[-3] > _WIDER or rise > _HIGHER:
            return (index - 1) * _SLICE
    return 0.0
