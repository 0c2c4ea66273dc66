"""What one depth image says of places in the base frame."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from gaprl_core.camera import DepthFrame
from gaprl_core.errors import InputError
from gaprl_core.poses import Array, invert, transform

_NOISE = 0.008
"""m."""
_PATCH = 0.025
"""rad round a chosen pixel, from which a reading is taken if it has none."""


@dataclass(frozen=True)
class Sight:
    frame: DepthFrame
    camera_from_base: Array

    def shows(self, points: Array, slack: float = _NOISE, border: int = 0) -> Array:
        """A mask (N,) of the `points` (N, 3) that are in view, with nothing in front of them.

        They may be `slack` m behind what was seen, and must be `border` pixels inside the image.
        """
        frame, lens = self.frame, np.array(self.frame.intrinsics, float)
        return np.asarray(
            _shown(points, self.camera_from_base, frame.depth, frame.scale, lens, slack, border)
        )

    def point_at(self, column: float, row: float) -> Array | None:
        """(3,) m: the reading nearest to a pixel, or None if there is none close by."""
        (height, width), (fx, fy, cx, cy) = self.frame.depth.shape, self.frame.intrinsics
        if not (0 <= column < width and 0 <= row < height):
            raise InputError(
                f"pixel {column:g} {row:g} is outside the {width}x{height} image; "
                "give its column, then its row"
            )
        points = self.frame.points()
        rays = points[:, :2] / points[:, 2:] - ((column - cx) / fx, (row - cy) / fy)
        angles = np.linalg.norm(rays, axis=1)
        if not (angles < _PATCH).any():
            return None
        return transform(invert(self.camera_from_base), points[angles.argmin()])


@njit(cache=True)
def _shown(
    points: Array, pose: Array, image: Array, scale: float, lens: Array, slack: float, border: int
) -> Array:
    seen = np.zeros(len(points), np.bool_)
    height, width = image.shape
    for i in range(len(points)):
        a, b, c = points[i, 0], points[i, 1], points[i, 2]
        x = pose[0, 0] * a + pose[0, 1] * b + pose[0, 2] * c + pose[0, 3]
        y = pose[1, 0] * a + pose[1, 1] * b + pose[1, 2] * c + pose[1, 3]
        z = pose[2, 0] * a + pose[2, 1] * b + pose[2, 2] * c + pose[2, 3]
        if z > slack:
            column, row = x / z * lens[0] + lens[2] + 0.5, y / z * lens[1] + lens[3] + 0.5
            if border <= column < width - border and border <= row < height - border:
                seen[i] = z - slack < image[int(row), int(column)] * scale < np.inf
    return seen
