"""Pinhole depth images, in the optical frame: x right, y down, z ahead."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaprl_core.errors import InputError
from gaprl_core.poses import Array

MAX_READINGS = 10_000_000
"""Pixels or points, in one image or cloud."""
DEPTH_FRAME = "camera_depth_optical_frame"
"""The optical frame's name in realsense-ros, for a camera with the default name."""


def check_pixels(height: int, width: int) -> None:
    if height * width > MAX_READINGS:
        raise InputError(
            f"a {width}x{height} depth image is over the limit of {MAX_READINGS:,} pixels; "
            "crop or downsample it"
        )


class Intrinsics(NamedTuple):
    """Focal lengths and principal point, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float

    def project(self, points: Array) -> Array:
        """The pixels (..., 2), column then row, of points (..., 3)."""
        return np.asarray(points[..., :2] / points[..., 2:] * self[:2] + self[2:])


@dataclass(frozen=True)
class DepthFrame:
    stamp: float
    """s: the middle of the exposure."""
    depth: Array
    """(H, W) uint16 or float32. Zero, NaN and infinity mean no reading."""
    scale: float
    """Metres per unit of `depth`."""
    intrinsics: Intrinsics

    def points(self) -> Array:
        """Every reading (N, 3), in m."""
        rows, columns = np.nonzero((self.depth > 0) & np.isfinite(self.depth))
        fx, fy, cx, cy = self.intrinsics
        rays = np.column_stack([(columns - cx) / fx, (rows - cy) / fy, np.ones(len(rows))])
        return np.asarray(rays * (self.depth[rows, columns, None] * self.scale))
