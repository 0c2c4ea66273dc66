"""Perception on a recording that comes with no cell: no profile, and perhaps no camera pose."""

import itertools
from dataclasses import replace

import numpy as np

from gaprl_core.camera import DepthFrame
from gaprl_core.grasps import UNTRACKED, GraspSet, grasp_distances
from gaprl_core.messages import Detection
from gaprl_core.poses import Array, frame_along, invert, make_pose, transform
from gaprl_core.prediction import Target
from gaprl_core.profile import Gripper, Perception, Profile
from gaprl_perception.cloud import deproject
from gaprl_perception.files import in_metres
from gaprl_perception.scene import detect_in_depth
from gaprl_perception.sight import Sight
from gaprl_perception.stage import CLOUDS, PerceptionStage
from gaprl_perception.support import find_plane

_SAME = 0.02, np.radians(25)
"""m and rad within which a grasp is one from the last image."""
_PATIENCE = 0.5
"""s without a target, after which the best grasp's object is taken instead."""
_REACH = 2.0
"""m from the camera, along the support."""


class Unmounted:
    """The support that the images show stands in for the cell. Results are in the world's frame.

    With a `pixel`, they are the grasps of the object there. Otherwise they are the whole scene's,
    as in one file, and the target is the best one's object.
    """

    def __init__(
        self, gripper: Gripper, settings: Perception, pixel: tuple[float, float] | None, top: int
    ) -> None:
        self._gripper, self._settings, self._pixel, self._top = gripper, settings, pixel, top
        self._stage: PerceptionStage | None = None
        self._world_from_table = np.eye(4)
        self._last, self._ids = Detection(0.0, GraspSet.empty(), None), itertools.count()
        self._seen = -np.inf

    @property
    def supported(self) -> bool:
        """Whether a support has been found. Until then, nothing can be followed."""
        return self._stage is not None

    @property
    def clouds(self) -> dict[str, Array]:
        found = self._stage.clouds if self._stage else dict.fromkeys(CLOUDS, np.empty((0, 3)))
        return {name: transform(self._world_from_table, points) for name, points in found.items()}

    def process(self, frame: DepthFrame, world_from_camera: Array) -> Detection:
        if self._pixel:
            return self._follow(frame, world_from_camera, None)
        frame = replace(frame, depth=in_metres(frame.depth, frame.scale), scale=1.0)
        grasps = detect_in_depth(frame, self._settings.weights, self._gripper)
        grasps = grasps.take(slice(self._top)).transformed(world_from_camera)
        overdue = len(grasps) and abs(frame.stamp - self._seen) > _PATIENCE
        target = self._follow(
            frame, world_from_camera, grasps.positions[0] if overdue else None
        ).target
        if target or overdue:
            self._seen = frame.stamp
        self._last = Detection(frame.stamp, self._identified(grasps, frame.stamp), target)
        return self._last

    def _follow(
        self, frame: DepthFrame, world_from_camera: Array, point: Array | None
    ) -> Detection:
        if (stage := self._stage or self._find_support(frame, world_from_camera)) is None:
            return Detection(frame.stamp, GraspSet.empty(), None)
        table_from_world = invert(self._world_from_table)
        if point is not None:
            stage.choose_point(transform(table_from_world, point), frame.stamp)
        # The gripper that the stage expects is put well behind the camera.
        seen = stage.process_at(
            frame, table_from_world @ world_from_camera @ make_pose((0, 0, -1)), 0
        )
        target, pose = seen.target, self._world_from_table
        if target is not None:
            twist = (target.twist.reshape(2, 3) @ pose[:3, :3].T).ravel()
            target = Target(target.id, transform(pose, target.position), twist, target.speed_sigma)
        return Detection(frame.stamp, seen.grasps.transformed(pose), target)

    def _find_support(self, frame: DepthFrame, world_from_camera: Array) -> PerceptionStage | None:
        if self._pixel:
            Sight(frame, np.eye(4)).point_at(*self._pixel)  # It refuses one outside the image.
        points = deproject(frame, np.eye(4))
        plane = find_plane(points[points[:, 2] < _REACH], np.zeros(3))
        if not np.isfinite(plane[3]):
            return None
        camera_from_table = make_pose(-plane[3] * plane[:3], frame_along(plane[:3]))
        self._world_from_table, sides = world_from_camera @ camera_from_table, (-_REACH, _REACH)
        cell = {
            "arm": {"joints": ["none"], "view": [0], "tool": {"position": (0, 0, 0)}},
            "calibration": {"position": (0, 0, 1)},
            "workspace": {"x": sides, "y": sides, "support": 0, "ceiling": 0.5},
        }
        settings = {"gripper": self._gripper, "perception": self._settings}
        self._stage = PerceptionStage(Profile.model_validate(cell | settings), None)
        if self._pixel:
            self._stage.choose_pixel(*self._pixel)
        return self._stage

    def _identified(self, grasps: GraspSet, stamp: float) -> GraspSet:
        """Each takes the id of the nearest grasp of the last image, still or on the target."""
        last, ids = self._last, np.full(len(grasps), UNTRACKED)
        moves = [np.eye(4), *([last.target.motion(stamp - last.stamp)] if last.target else [])]
        old = GraspSet.join(*(last.grasps.transformed(move) for move in moves))
        distances, angles = grasp_distances(grasps.poses, old.poses)
        costs = np.maximum(distances / _SAME[0], angles / _SAME[1])
        for row, column in sorted(np.argwhere(costs < 1).tolist(), key=lambda at: costs[*at]):
            if ids[row] == UNTRACKED and old.ids[column] not in ids:
                ids[row] = old.ids[column]
        new = ids == UNTRACKED
        ids[new] = np.fromiter(self._ids, int, new.sum())
        return replace(grasps, ids=ids)
