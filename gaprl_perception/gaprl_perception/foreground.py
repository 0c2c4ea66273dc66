"""What stands on the support, inside the workspace, and is not the robot's own gripper."""

from typing import NamedTuple

import numpy as np

from gaprl_core.camera import DepthFrame
from gaprl_core.poses import Array, invert, transform
from gaprl_core.profile import Profile
from gaprl_perception.cloud import clusters, deproject, outside_boxes, voxelise
from gaprl_perception.neighbours import nearest
from gaprl_perception.support import SAG, plane_near

_HALO = np.array([[-0.006, -0.012, -0.006], [0.006, 0.012, 0.008]])
"""m round the gripper's boxes, for calibration error and blurred edges."""
_AURA = np.array([[-0.022, -0.03, -0.02], [0.022, 0.03, 0.02]])
"""m round them, for a gripper that is less like its boxes or a camera that is further off."""
_SPECK = 12
"""Voxels. A smaller cluster is noise."""
_LONELY = 0.008
"""m: the grid on which a voxel that has a cell to itself joins nothing to anything."""


class Foreground(NamedTuple):
    points: Array
    """(N, 3) m, in the base frame: one for each voxel."""
    labels: Array
    """(N,): each point's cluster."""
    plane: Array
    """(4,): the support as this image shows it."""
    eye: Array
    """(3,) m: the camera's position."""

    def heights(self, points: Array) -> Array:
        """(N,) m: of any `points` (N, 3) above the support."""
        return np.asarray(points @ self.plane[:3] + self.plane[3])


def foreground(
    frame: DepthFrame, base_from_camera: Array, base_from_tool: Array, gap: float, profile: Profile
) -> Foreground:
    """`gap` is the gripper's, in m, at the image's stamp."""
    support = profile.workspace.support
    bounds = profile.workspace.bounds - [[0, 0, SAG], [0, 0, 0]]
    sparse = deproject(frame, base_from_camera, bounds, sparseness=7)
    plane = plane_near(sparse, eye := base_from_camera[:3, 3], np.array([0.0, 0.0, 1.0, -support]))
    points, _ = voxelise(deproject(frame, base_from_camera, bounds, plane))
    local = transform(invert(base_from_tool), points)
    boxes = profile.gripper.boxes(gap) - (0, 0, profile.gripper.setback(gap))
    apart = outside_boxes(local, boxes + _HALO)
    points, local = points[apart], local[apart]
    labels = _things(points)
    # A cluster that only clings to the gripper is part of it. Chasing that would never end.
    clear = np.bincount(labels, outside_boxes(local, boxes + _AURA))
    solid = clear[labels] >= _SPECK
    return Foreground(points[solid], labels[solid], plane, eye)


def _things(points: Array) -> Array:
    """Cluster labels (N,) that a trail of flying pixels between two objects does not join."""
    cells = voxelise(points, _LONELY)[1]
    dense = np.bincount(cells)[cells] > 1
    labels = np.zeros(len(points), int)
    if dense.any():
        labels[dense] = clusters(points[dense])
        gaps, rows = nearest(points[dense], points[~dense], 2 * _LONELY)
        alone = labels.max() + 1 + np.arange(len(gaps))
        labels[~dense] = np.where(np.isfinite(gaps), np.append(labels[dense], 0)[rows], alone)
    return labels
