"""The target-referenced tracker: match each first-frame grasp to a detection, then refine it."""

from collections import deque

import numpy as np
import torch
from numba import njit
from torch import Tensor

from gaprl_core.grasps import nearest_turn
from gaprl_core.poses import Array
from gaprl_core.prediction import Target
from gaprl_core.profile.gripper import Gripper
from gaprl_perception.log.detector import Detector
from gaprl_perception.tracking.network import MEMORY, ReferenceNet
from gaprl_perception.tracking.snapshot import Snapshot, candidates

_RADIUS, _HEIGHT = 0.05, 0.06
"""m: the cylinder round a grasp's approach."""
_POINTS = 40


class References:
    """Grasps at `poses` (N, 4, 4) among `points` (P, 3), which were seen from `eye` (3,).

    Training and tracking both advance these, so the network learns from its own mistakes.
    """

    def __init__(self, network: ReferenceNet, poses: Array, points: Array, eye: Array) -> None:
        self.poses, self._network = poses, network
        self._first = self._describe(poses, points, eye)
        self._memory: deque[tuple[Tensor, Tensor]] = deque(maxlen=MEMORY)

    def advance(self, grasps: Array, points: Array, eye: Array) -> tuple[Tensor, Tensor]:
        """The logits (N, M) of matching the detected `grasps`, and the refined poses."""
        poses, features = self.tensor(self.poses), self._describe(grasps, points, eye)
        logits = self._network.match(self._first, poses, features, self.tensor(grasps))
        matches = nearest_turn(grasps[logits.argmax(1).cpu().numpy()], self.poses)
        pairs = np.stack([self.poses, matches], 1)
        described = self._describe(pairs.reshape(-1, 4, 4), points, eye).unflatten(0, (-1, 2))
        self._memory += [(described, self.tensor(pairs))] * (1 if self._memory else MEMORY)
        remembered, earlier = (torch.stack(part, 1) for part in zip(*self._memory, strict=True))
        refined = self._network.refine(self._first, poses, remembered, earlier)
        self.poses = refined.detach().cpu().double().numpy()
        return logits, refined

    def tensor(self, array: Array) -> Tensor:
        return torch.as_tensor(array, dtype=torch.float32, device=self._network.nearness.device)

    def _describe(self, poses: Array, points: Array, eye: Array) -> Tensor:
        groups = group(np.ascontiguousarray(poses), np.asarray(points, float))
        return self._network.describe(*map(self.tensor, (groups, poses, eye)))


class ReferencedTracker:
    def __init__(self, poses: Array, snapshot: Snapshot) -> None:
        self.targets: list[Target] = []
        self._detector = Detector(None, Gripper())
        self._references = References(ReferenceNet.load(), poses, snapshot.points, snapshot.eye)

    def update(self, snapshot: Snapshot) -> Array:
        if len(grasps := candidates(self._detector, snapshot)):
            self._references.advance(grasps, snapshot.points, snapshot.eye)
        return self._references.poses


@njit(cache=True, fastmath=True)
def group(poses: Array, points: Array) -> Array:
    """An even sample (N, P, 3) of the points in each grasp's cylinder, in its frame, or zeros."""
    groups, inside = np.zeros((len(poses), _POINTS, 3)), np.empty((len(points), 3))
    for k, pose in enumerate(poses):
        count = 0
        for i in range(len(points)):
            x, y, z = (
                points[i, 0] - pose[0, 3],
                points[i, 1] - pose[1, 3],
                points[i, 2] - pose[2, 3],
            )
            if x * x + y * y + z * z < _RADIUS**2 + _HEIGHT**2 / 4:
                for axis in range(3):
                    inside[count, axis] = x * pose[0, axis] + y * pose[1, axis] + z * pose[2, axis]
                x, y, z = inside[count]
                count += x * x + y * y < _RADIUS**2 and abs(z) < _HEIGHT / 2
        for i in range(_POINTS if count else 0):
            groups[k, i] = inside[i * count // _POINTS]
    return groups
