"""How far the robot is from the profile's keep-out boxes.

It is covered in spheres, each a smooth limit. The nearest point of a whole link would jump from end
to end beside a flat face, too late for the other end to brake.
"""

from functools import lru_cache
from itertools import product

import numpy as np

from gaprl_core.kinematics import Kinematics, Posture
from gaprl_core.poses import Array, transform
from gaprl_core.profile import Profile
from gaprl_core.profile.gripper import Gripper

_CLEARANCE = 0.004
"""m kept round every sphere."""
_SPACING = 0.6
"""Radii between the spheres along a capsule."""
_CELLS = (0.015, 0.015, 0.02, 0.02, 0.04)
"""m: the most of each of the gripper's boxes that one sphere covers, along any side."""

Capsule = tuple[int, Array, float]
"""The link that carries it, its ends (2, 3), and its radius."""


class KeepOut:
    """`capsules` are the arm's and the camera's, in their links' frames."""

    def __init__(self, profile: Profile, kinematics: Kinematics, capsules: list[Capsule]) -> None:
        boxes = profile.workspace.keep_out_bounds
        self._middles, self._halves = boxes.mean(1), np.ptp(boxes, axis=1) / 2
        self._gripper, self._ranks = profile.gripper, kinematics.ranks
        spheres = [
            (link, centre, radius * np.hypot(1, _SPACING / 2))
            for link, (a, b), radius in capsules
            for centre in np.linspace(a, b, int(np.linalg.norm(b - a) / (_SPACING * radius)) + 2)
            if link  # The base cannot avoid anything, and may stand on a box.
        ]
        self._links, self._centres, self._radii = map(np.array, zip(*spheres, strict=True))

    def margins(self, posture: Posture, gaps: tuple[float, float]) -> tuple[Array, Array]:
        """Room (N,) in m, with the fingers at either gap, and its gradients (N, J)."""
        tool, joints = posture.base_from_tool, len(self._ranks)
        if not len(self._middles):
            return np.empty(0), np.empty((0, joints))
        hand = np.vstack([_spheres(self._gripper, round(gap, 4)) for gap in gaps])
        frames = posture.base_from_links[self._links]
        arm = (frames[:, :3, :3] @ self._centres[..., None])[..., 0] + frames[:, :3, 3]
        centres = np.vstack([arm, transform(tool, hand[:, :3])])[:, None]
        radii, links = (
            np.append(self._radii, hand[:, 3]),
            np.append(self._links, [joints] * len(hand)),
        )

        offsets = centres - self._middles
        beyond = np.abs(offsets) - self._halves
        # From inside, the way out is through the nearest face.
        deepest = beyond.max(2, keepdims=True)
        ways = np.where(deepest > 0, np.maximum(beyond, 0), beyond == deepest)
        lengths = np.linalg.norm(ways, axis=2, keepdims=True)
        distances = np.where(deepest > 0, lengths, deepest)[..., 0]
        normals = np.copysign(ways / lengths, offsets)
        wrenches = np.concatenate([normals, np.cross(centres - tool[:3, 3], normals)], 2)
        gradients = wrenches @ posture.jacobian * (self._ranks < links[:, None, None])
        return (distances - radii[:, None] - _CLEARANCE).ravel(), gradients.reshape(-1, joints)


@lru_cache(maxsize=2048)
def _spheres(gripper: Gripper, gap: float) -> Array:
    """Centres in the tool frame, and radii (S, 4), in m."""
    spheres = []
    for (low, high), cell in zip(gripper.boxes(gap), _CELLS, strict=True):
        counts = np.ceil(np.round((high - low) / cell, 6)).astype(int)
        size = (high - low) / counts
        first = low + size / 2 - (0, 0, gripper.setback(gap))
        cells = product(*map(range, counts))
        spheres += [(*(first + size * steps), np.linalg.norm(size) / 2) for steps in cells]
    return np.array(spheres)
