"""What every tracker is given, and what it gives back."""

from typing import NamedTuple, Protocol, Self

import numpy as np

from gaprl_core.camera import DepthFrame
from gaprl_core.poses import Array
from gaprl_core.prediction import Target
from gaprl_perception.cloud import clusters, deproject, farthest_points, voxelise
from gaprl_perception.log.anchors import SCORE
from gaprl_perception.log.detector import Detector
from gaprl_perception.support import plane_near

_REGIONS, _EACH = 48, 3
_SPECK = 12
"""Voxels. A smaller cluster is noise."""
_BOUNDS = np.array([[-0.5, -0.5, -0.1], [0.5, 0.5, 0.5]])


class Snapshot(NamedTuple):
    """One depth image of things within 0.5 m of the base's origin, on a support near z = 0."""

    frame: DepthFrame
    base_from_camera: Array
    points: Array
    """(N, 3) m: one for each voxel above the support."""
    labels: Array
    """(N,): each point's cluster."""
    plane: Array
    """(4,): the support."""

    @classmethod
    def of(cls, frame: DepthFrame, base_from_camera: Array) -> Self:
        sparse = deproject(frame, base_from_camera, _BOUNDS, sparseness=7)
        plane = plane_near(sparse, base_from_camera[:3, 3], np.array([0.0, 0.0, 1.0, 0.0]))
        points, _ = voxelise(deproject(frame, base_from_camera, _BOUNDS, plane))
        labels = clusters(points)
        solid = np.bincount(labels)[labels] >= _SPECK
        return cls(frame, base_from_camera, points[solid], labels[solid], plane)

    @property
    def eye(self) -> Array:
        return self.base_from_camera[:3, 3]


class Tracker(Protocol):
    """Made from the poses (N, 4, 4) of some grasps, and the `Snapshot` that they were found in."""

    @property
    def targets(self) -> list[Target]:
        """The motion of each grasp's object. Empty if this tracker does not estimate it."""

    def update(self, snapshot: Snapshot) -> Array:
        """The grasps' poses (N, 4, 4) now, in their first order."""


def candidates(detector: Detector, snapshot: Snapshot) -> Array:
    """LoG's best grasps (M, 4, 4) at three angles in each region. Empty if nothing is in view."""
    if not len(snapshot.points):
        return np.empty((0, 4, 4))
    centres = snapshot.points[farthest_points(snapshot.points, _REGIONS)]
    proposals = detector.propose(snapshot.points, centres, snapshot.eye, snapshot.plane)
    scores = proposals.outputs[:, SCORE].reshape(len(centres), _EACH, -1)
    orientations = scores.argmax(2) + np.arange(_EACH) * scores.shape[2]
    return proposals.grasps(np.arange(len(centres)).repeat(_EACH), orientations.ravel()).poses
