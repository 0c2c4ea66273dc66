"""Corrects the hand-eye calibration along the closing axis, from where the fingers appear.

That is the direction with the least room for error: a 75 mm object leaves 5 mm a side.
"""

import numpy as np

from gaprl_core.camera import DepthFrame
from gaprl_core.poses import Array, make_pose
from gaprl_core.profile import Profile
from gaprl_perception.cloud import deproject

_MOST = 0.012
"""m. Anything further off is not taken for the fingers."""
_AGREEMENT = 0.004
"""m between the gap that is seen and the gap that the gripper reports."""
_FEWEST = 40
"""Points on each finger."""
_IMAGES = 30
"""Over which the correction is averaged."""
_DUTY = 0.2
"""The share of each second in which it goes on learning, once it has that many."""


class HandEye:
    def __init__(self, profile: Profile) -> None:
        self._gripper, self._calibrated = profile.gripper, profile.calibration.pose
        self.error, self.count = 0.0, 0

    @property
    def tool_from_camera(self) -> Array:
        return np.asarray(make_pose((-self.error, 0, 0)) @ self._calibrated)

    def update(self, frame: DepthFrame, gap: float) -> None:
        """Learns only from an image that shows both fingers, well apart, with nothing between."""
        if gap < 4 * _MOST or (self.count == _IMAGES and frame.stamp % 1 > _DUTY):
            return
        tip = self._gripper.boxes(gap)[0, 1] + (_MOST, _MOST, 0)
        bounds = np.array([-tip, tip]) - (0, 0, self._gripper.setback(gap))
        across = deproject(frame, self._calibrated, bounds)[:, 0]
        left, right = across[across < 0], across[across > 0]
        if min(len(left), len(right)) < _FEWEST:
            return
        low, high = np.sort(left)[-len(left) // 20], np.sort(right)[len(right) // 20]
        if abs(high - low - gap) < _AGREEMENT and abs(error := (low + high) / 2) < _MOST:
            self.count = min(self.count + 1, _IMAGES)
            self.error += (error - self.error) / self.count
