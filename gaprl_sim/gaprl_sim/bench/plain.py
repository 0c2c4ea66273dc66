"""The speed benchmark's baseline: depth to grasps the plain way, at GAP-RL's sizes."""

import numpy as np
import open3d

from gaprl_core.camera import DepthFrame
from gaprl_core.grasps import GraspSet
from gaprl_core.poses import Array, invert
from gaprl_core.profile import Profile
from gaprl_perception.log.detector import Detector
from gaprl_perception.log.network import LocalGraspNet

_REGIONS, _POINTS = 64, 512
_RADIUS = 0.08
"""m."""
_ABOVE = 0.008
"""m from the support, below which points are cropped."""


class PlainRoute:
    """Open3D, then the same network in eager PyTorch. It checks and tracks nothing."""

    def __init__(self, profile: Profile) -> None:
        self._plane = np.array([0, 0, 1, -profile.workspace.support])
        low, high = profile.workspace.bounds
        self._box = open3d.geometry.AxisAlignedBoundingBox(low + np.array([0, 0, _ABOVE]), high)
        self._detector = Detector(profile.perception.weights, profile.gripper)
        self._detector.network = LocalGraspNet.load(profile.perception.weights).on_arrays

    def grasps(self, frame: DepthFrame, base_from_camera: Array) -> GraspSet:
        height, width = frame.depth.shape
        cloud = open3d.geometry.PointCloud.create_from_depth_image(
            open3d.geometry.Image(frame.depth),
            open3d.camera.PinholeCameraIntrinsic(width, height, *frame.intrinsics),
            invert(base_from_camera),
            1 / frame.scale,
        ).crop(self._box)
        if len(cloud.points) < _REGIONS:
            return GraspSet.empty()
        centres = np.asarray(cloud.farthest_point_down_sample(_REGIONS).points)
        tree = open3d.geometry.KDTreeFlann(cloud)
        regions = [tree.search_hybrid_vector_3d(each, _RADIUS, _POINTS)[1] for each in centres]
        points = np.asarray(cloud.points)[np.unique(np.concatenate(regions))]
        return self._detector.propose(points, centres, base_from_camera[:3, 3], self._plane).best()[
            0
        ]
