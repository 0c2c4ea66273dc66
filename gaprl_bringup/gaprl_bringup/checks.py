"""The doctor's judgements of what it has measured. Each gives a finding, or raises the remedy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaprl_core.camera import DepthFrame
from gaprl_core.errors import GaprlError
from gaprl_core.poses import Array, transform
from gaprl_core.profile import Profile
from gaprl_perception.support import find_plane

_AHEAD = 0.02
"""s by which a stamp may be ahead of the clock."""
_SCALE = 2.0
"""The factor by which depth may differ from the support's distance, and still be in metres."""
_HEIGHT, _TILT = 0.01, 2.0
"""m and degrees by which the support may appear off its place."""
_FEWEST = 200
"""Readings."""


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    """What was found and, after a failure, its fix."""

    @classmethod
    def of(cls, name: str, judge: Callable[[], str]) -> Self:
        try:
            return cls(name, True, judge())
        except GaprlError as error:
            return cls(name, False, str(error))


def rate(topic: str, stamps: Sequence[float], least: float, remedy: str) -> str:
    if len(set(stamps)) < 2:
        raise GaprlError(f"nothing usable comes on {topic}; {remedy}")
    hertz = (len(set(stamps)) - 1) / (max(stamps) - min(stamps))
    if hertz < least:
        raise GaprlError(f"{topic} comes at {hertz:.0f} Hz, under {least:g}; {remedy}")
    return f"{topic} at {hertz:.0f} Hz"


def clocks(joint_ages: Sequence[float], depth_ages: Sequence[float], profile: Profile) -> str:
    """Ages are in s, as each message arrived."""
    control = profile.control
    joints, depth = float(np.median(joint_ages)), float(np.median(depth_ages))
    finding = f"joint states arrive {joints * 1000:.0f} ms old, and depth {depth * 1000:.0f} ms"
    fresh = joints < control.joint_timeout / 2 and depth < control.depth_timeout / 2
    if not fresh or min(joints, depth) < -_AHEAD:
        raise GaprlError(
            f"{finding}; synchronise the hosts' clocks with chrony, and turn on the camera's "
            "global time"
        )
    return finding


def depth_scale(frame: DepthFrame, base_from_camera: Array, profile: Profile) -> str:
    points = frame.points()
    # How many times as far as the support each reading is, along its own ray.
    shares = (
        -points @ base_from_camera[2, :3] / (base_from_camera[2, 3] - profile.workspace.support)
    )
    if (shares > 0).sum() < _FEWEST:
        raise GaprlError("the camera sees nothing below it; jog the arm to its view")
    share = float(np.median(shares[shares > 0]))
    finding = f"depth is {share:.2f} times the support's distance"
    if not 1 / _SCALE < share < _SCALE:
        raise GaprlError(
            f"{finding}; publish 16UC1 in millimetres or 32FC1 in metres (a D405's raw unit is "
            "0.1 mm), or correct workspace.support"
        )
    return finding


def support_plane(frame: DepthFrame, base_from_camera: Array, profile: Profile) -> str:
    points, (low, high) = transform(base_from_camera, frame.points()), profile.workspace.bounds
    points = points[((low <= points) & (points <= high))[:, :2].all(1)]
    plane = find_plane(points, base_from_camera[:3, 3]) if len(points) > _FEWEST else np.zeros(4)
    if plane[2] < 0.1:
        raise GaprlError(
            "no level surface is seen in the workspace; jog the arm to its view, and check the "
            "calibration, arm.base_frame and the workspace's x and y"
        )
    on_it = points[np.abs(points @ plane[:3] + plane[3]) < _HEIGHT]
    error = float(np.median(on_it[:, 2]) - profile.workspace.support)
    tilt = float(np.degrees(np.arccos(min(plane[2], 1))))
    finding = f"it appears {error * 1000:+.0f} mm from workspace.support, tilted {tilt:.1f} degrees"
    if abs(error) > _HEIGHT or tilt > _TILT:
        raise GaprlError(
            f"{finding}; run `gaprl teach support`, and if that agrees with the profile, check "
            "arm.tool and calibrate the camera again"
        )
    return finding
