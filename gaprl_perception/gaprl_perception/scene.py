"""Grasps in one image or cloud, in its own frame, with no camera pose or workspace."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import cKDTree

from gaprl_core.camera import DepthFrame
from gaprl_core.grasps import GraspSet
from gaprl_core.poses import Array
from gaprl_core.profile.gripper import Gripper
from gaprl_perception.cloud import clusters, deproject, farthest_points, voxelise
from gaprl_perception.collision import distinct, touching
from gaprl_perception.log.detector import Detector
from gaprl_perception.scenery import among_readings, in_view, off_rails, off_walls
from gaprl_perception.support import clear_of, eye_above, find_plane

_GRIPPER = Gripper()
_DEPTH_OF_FIELD = 1.0
"""m beyond the near part of the scene. What lies farther is background."""
_CENTRES = 2000
_SPACING = 0.007
"""m between centres, when there are not too many."""
_CANDIDATES = 1500
_LIMIT = 100
_TALL = 0.06
"""m. Higher above the support, there is room to grasp from the side."""
_RANGES = ((0.5, 1.0, 2.0), (1.0, 0.85, 0.7))
"""Ranges in m, and the share of its score that a grasp keeps at each, as depth gets noisier."""
_RISKY = 0.75
"""The share kept by a grasp that touches a reading which is probably false."""
_LIKELY = 0.5
"""The least score listed."""
_STRAY = 0.025
"""m."""
_SPECK = 25
"""Voxels."""


def detect_in_depth(
    frame: DepthFrame, weights: Path | None = None, gripper: Gripper = _GRIPPER
) -> GraspSet:
    """Distinct grasps in the camera's optical frame, best first."""
    points, eye = deproject(frame, np.eye(4)), np.zeros(3)
    grasps, supported = _detect(points, frame.points(), eye, weights, gripper)
    factors = in_view(grasps.positions, frame)
    # With no support in sight, the holes are a mask or a range limit that the user chose.
    if supported:
        factors = np.minimum(factors, among_readings(grasps.positions, frame))
    return _best(replace(grasps, scores=grasps.scores * factors))


def detect_in_cloud(
    points: Array,
    weights: Path | None = None,
    gripper: Gripper = _GRIPPER,
    viewpoint: ArrayLike = (0, 0, 0),
) -> GraspSet:
    """Distinct grasps on `points` (N, 3), in m, that were seen from `viewpoint`, best first."""
    points = np.asarray(points, float)[np.isfinite(points).all(1)]
    eye = eye_above(points, np.asarray(viewpoint, float))
    return _best(_detect(points, points, eye, weights, gripper)[0])


def _detect(
    points: Array, readings: Array, eye: Array, weights: Path | None, gripper: Gripper
) -> tuple[GraspSet, bool]:
    """Grasps on `points` that clear all `readings`, and whether a support was found."""
    if len(points) < _SPECK:
        return GraspSet.empty(), False
    stray = _strays(readings, voxelise(points)[0])
    ranges = np.linalg.norm(points - eye, axis=1)
    points = points[ranges < np.quantile(ranges, 0.05) + _DEPTH_OF_FIELD]
    plane = find_plane(points, eye)
    if supported := bool(np.isfinite(plane[3])):
        points = points[clear_of(points, eye, plane)]
    points, _ = voxelise(points)
    labels = clusters(points)
    points = points[np.bincount(labels)[labels] >= _SPECK]
    centres = points[farthest_points(points, _CENTRES, spacing=_SPACING)]
    if not len(centres):
        return GraspSet.empty(), False
    detector = Detector(weights, gripper)
    proposals = detector.propose(points, centres, eye, plane)
    grasps, _ = proposals.best(_CANDIDATES)
    if supported and (tall := centres @ plane[:3] + plane[3] > _TALL).any():
        sides = detector.propose(points, centres[tall][: _CENTRES // 4], eye, plane, facing=True)
        grasps = GraspSet.join(grasps, sides.best(_CANDIDATES // 4)[0])
    grasps = grasps.take(distinct(grasps, len(grasps), 0.006, 0.2))
    grasps = detector.calibrated(
        detector.fit(grasps, readings[~stray], plane), proposals.axes[:, 2]
    )
    walls = off_walls(grasps.positions, points, proposals.axes)
    rails = off_rails(grasps.positions, points, proposals.axes)
    near = np.interp(np.linalg.norm(grasps.positions - eye, axis=1), *_RANGES)
    touches = touching(grasps, readings[stray], gripper)
    # Lone readings that are in the way of half the grasps are the sensor's noise.
    kept = np.interp(touches.sum(), (0, len(touches) / 2 + 1), (_RISKY, 1))
    clear = np.where(touches, kept, 1)
    return replace(
        grasps, scores=grasps.scores * np.minimum(walls, rails) * near * clear
    ), supported


def _strays(readings: Array, surfaces: Array) -> Array:
    """A mask of the lone `readings` that hang in the air, far from the points of `surfaces`."""
    cells = voxelise(readings, _STRAY)[1]
    lone = np.bincount(cells)[cells] <= 2
    lone[lone] = cKDTree(surfaces).query(readings[lone])[0] > _STRAY
    return np.asarray(lone)


def _best(grasps: GraspSet) -> GraspSet:
    grasps = grasps.take(grasps.scores > _LIKELY).best_first()
    return grasps.take(distinct(grasps, _LIMIT))
