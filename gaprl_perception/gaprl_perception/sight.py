"""What one depth image says of places in the base frame."""

from dataclasses import dataclass

import numpy as np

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

    def shows(self, points: Array) -> Array:
        """A mask (N,) of the `points` (N, 3) that are in view, with nothing in front of them."""
        local = transform(self.camera_from_base, points)
        ahead = local[:, 2] > _NOISE
        pixels = self.frame.intrinsics.project(np.where(ahead[:, None], local, 1.0)).round()
        inside = pixels.clip(0, np.subtract(self.frame.depth.shape[::-1], 1)).astype(int)
        depths = self.frame.depth[inside[:, 1], inside[:, 0]] * self.frame.scale
        clear = np.isfinite(depths) & (depths > local[:, 2] - _NOISE)
        return np.asarray(ahead & (pixels == inside).all(1) & clear)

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
