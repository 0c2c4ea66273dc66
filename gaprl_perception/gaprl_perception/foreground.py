"""What stands on the support, inside the workspace, and is not the robot's own gripper."""

from typing import NamedTuple

import numpy as np

from gaprl_core.camera import DepthFrame
from gaprl_core.poses import Array, invert, transform
from gaprl_core.profile import Profile
from gaprl_perception.cloud import clusters, deproject, outside_boxes, voxelise
from gaprl_perception.support import refit_plane

_SAG = 0.03
"""m by which the support may appear off its height in the profile."""
_HALO = np.array([[-0.006, -0.012, -0.006], [0.006, 0.012, 0.008]])
"""m round the gripper's boxes, for calibration error and blurred edges."""
_SPECK = 12
"""Voxels. A smaller cluster is noise."""


class Foreground(NamedTuple):
    points: Array
    """(N, 3) m, in the base frame: one for each voxel."""
    labels: Array
    """(N,): each point's cluster."""
    plane: Array
    """(4,): the support as this image shows it."""


def foreground(
    frame: DepthFrame, base_from_tool: Array, gap: float, profile: Profile
) -> Foreground:
    """`gap` is the gripper's, in m, at the image's stamp."""
    base_from_camera = base_from_tool @ profile.calibration.pose
    support = profile.workspace.support
    bounds = profile.workspace.bounds - [[0, 0, _SAG], [0, 0, 0]]
    sparse = deproject(frame, base_from_camera, bounds, sparseness=7)
    plane = refit_plane(sparse, np.array([0.0, 0.0, 1.0, -support]))
    points, _ = voxelise(deproject(frame, base_from_camera, bounds, plane))
    boxes = profile.gripper.boxes(gap) + _HALO - (0, 0, profile.gripper.setback(gap))
    points = points[outside_boxes(transform(invert(base_from_tool), points), boxes)]
    labels = clusters(points)
    solid = np.bincount(labels)[labels] >= _SPECK
    return Foreground(points[solid], labels[solid], plane)
