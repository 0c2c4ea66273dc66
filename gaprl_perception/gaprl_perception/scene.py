"""Grasps in one image or cloud, in its own frame, with no camera pose or workspace."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from gaprl_core.camera import DepthFrame
from gaprl_core.grasps import GraspSet
from gaprl_core.poses import Array
from gaprl_core.profile.gripper import Gripper
from gaprl_perception.cloud import clear_height, clusters, deproject, farthest_points, voxelise
from gaprl_perception.collision import distinct
from gaprl_perception.log.detector import Detector
from gaprl_perception.scenery import in_view, off_walls
from gaprl_perception.support import find_plane

_GRIPPER = Gripper()
_DEPTH_OF_FIELD = 1.0
"""m beyond the near part of the scene. What lies farther is background."""
_CENTRES = 2000
_SPACING = 0.007
"""m between centres, when there are not too many."""
_CANDIDATES = 1500
_LIMIT = 100
_SPECK = 25
"""Voxels."""


def detect_in_depth(
    frame: DepthFrame, weights: Path | None = None, gripper: Gripper = _GRIPPER
) -> GraspSet:
    """Distinct grasps in the camera's optical frame, best first."""
    grasps = _detect(deproject(frame, np.eye(4)), frame.points(), np.zeros(3), weights, gripper)
    return _best(replace(grasps, scores=grasps.scores * in_view(grasps.positions, frame)))


def detect_in_cloud(
    points: Array,
    weights: Path | None = None,
    gripper: Gripper = _GRIPPER,
    viewpoint: ArrayLike = (0, 0, 0),
) -> GraspSet:
    """Distinct grasps on `points` (N, 3), in m, that were seen from `viewpoint`, best first."""
    points = np.asarray(points, float)[np.isfinite(points).all(1)]
    return _best(_detect(points, points, np.asarray(viewpoint, float), weights, gripper))


def _detect(
    points: Array, readings: Array, eye: Array, weights: Path | None, gripper: Gripper
) -> GraspSet:
    """The detector sees `points`. No grasp touches any of `readings`, however doubtful."""
    if len(points) < _SPECK:
        return GraspSet.empty()
    ranges = np.linalg.norm(points - eye, axis=1)
    points = points[ranges < np.quantile(ranges, 0.05) + _DEPTH_OF_FIELD]
    plane = find_plane(points, eye)
    if np.isfinite(plane[3]):
        noise = clear_height(eye @ plane[:3] + plane[3], np.linalg.norm(points - eye, axis=1))
        points = points[points @ plane[:3] + plane[3] >= noise]
    points, _ = voxelise(points)
    labels = clusters(points)
    points = points[np.bincount(labels)[labels] >= _SPECK]
    centres = points[farthest_points(points, _CENTRES, spacing=_SPACING)]
    if not len(centres):
        return GraspSet.empty()
    detector = Detector(weights, gripper)
    proposals = detector.propose(points, centres, eye, plane)
    grasps, _ = proposals.best(_CANDIDATES)
    grasps = grasps.take(distinct(grasps, _CANDIDATES, 0.006, 0.2))
    grasps = detector.calibrated(detector.fit(grasps, readings, plane), proposals.axes[:, 2])
    return replace(grasps, scores=grasps.scores * off_walls(grasps.positions, points))


def _best(grasps: GraspSet) -> GraspSet:
    grasps = grasps.best_first()
    return grasps.take(distinct(grasps, _LIMIT))
