"""Runs LoG on region centres, and turns its outputs into grasps."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from gaprl_core.grasps import GraspSet
from gaprl_core.poses import Array, frame_along, make_pose
from gaprl_core.profile.gripper import Gripper
from gaprl_core.profile.learned import Device
from gaprl_perception.collision import fit_grasps
from gaprl_perception.log import DETECTOR
from gaprl_perception.log.anchors import OPENING, ORIENTATIONS, SCORE, UNITS
from gaprl_perception.log.calibration import SURE, features
from gaprl_perception.log.regions import (
    CHANNELS,
    CONTEXT,
    GRID,
    PILLAR,
    pool_regions,
    region_context,
)

LEAST_SCORE = 0.1
"""Of quality. Worse grasps are never offered."""
_BATCH, _USUAL = 64, 20
"""Regions: the most at once, and how many an image of a known target has."""
_SIDES = np.array([-1, 1], "f4") * (GRID / 2 + 1) * PILLAR
_UNTURNED = np.tile(np.eye(2), (_BATCH, 1, 1))
_AWKWARDNESS = np.outer((2, 0.5), np.arccos(ORIENTATIONS[:, 2, 2])) + np.abs(ORIENTATIONS[:, 2, 0])
"""Logits. A straight grasp that closes level is preferred. Every other region minds leaning less,
which leaves a choice when straight grasps are blocked or out of reach."""


@dataclass(frozen=True)
class Proposals:
    """A grasp for each of K regions at each of R orientations."""

    centres: Array
    """(K, 3) m."""
    axes: Array
    """(3, 3): the regions' axes. The third is the preferred approach."""
    outputs: Array
    """(K, 5, R): the score's logit, and the rest in m and rad."""
    opening: float

    def grasps(self, regions: Array, orientations: Array) -> GraspSet:
        logits, shifts, depths, widths, turns = self.outputs[regions, :, orientations].T
        x, y, z = (self.axes @ ORIENTATIONS[orientations]).transpose(2, 0, 1)
        positions = self.centres[regions] + shifts[:, None] * x + depths[:, None] * z
        cos, sin = np.cos(turns)[:, None], np.sin(turns)[:, None]
        poses = make_pose(positions, np.stack([cos * x + sin * y, cos * y - sin * x, z], 2))
        return GraspSet.untracked(poses, np.clip(widths, 0, self.opening), expit(logits))

    def best(self, limit: int = 40) -> tuple[GraspSet, Array]:
        """Up to `limit` grasps, best first, and their regions. No region gives more than three."""
        # The logit of SURE times the quality.
        merits = np.log(SURE) - np.log(1 - SURE + np.exp(-self.outputs[:, SCORE].clip(-50, 50)))
        merits -= _AWKWARDNESS[np.arange(len(merits)) % 2]
        by_angle = merits.reshape(len(merits), 3, -1)
        orientations = (by_angle.argmax(2) + np.arange(3) * by_angle.shape[2]).ravel()
        regions = np.repeat(np.arange(len(merits)), 3)
        rows = np.argsort(-merits[regions, orientations], kind="stable")[:limit]
        rows = rows[expit(self.outputs[regions[rows], SCORE, orientations[rows]]) >= LEAST_SCORE]
        return self.grasps(regions[rows], orientations[rows]), regions[rows]

    def nearest(self, regions: Array, poses: Array) -> GraspSet:
        """In each of `regions`, the grasp whose orientation is closest to that of its pose."""
        x, y, z = (poses[:, :3, k] @ self.axes @ ORIENTATIONS[:, :, k].T for k in range(3))
        return self.grasps(regions, (np.abs(x + y) + z).argmax(1))


class Detector:
    def __init__(self, weights: Path | None, gripper: Gripper, device: Device = "cpu") -> None:
        config, run = DETECTOR.load(weights)
        example = [
            np.zeros((_USUAL, *shape), "f4") for shape in ((GRID, GRID, CHANNELS), (CONTEXT,))
        ]
        self.network, self.device = DETECTOR.place(run, weights, device, example)
        self._calibration = np.array(config["calibration"])
        self._gripper = gripper

    def propose(
        self, points: Array, centres: Array, eye: Array, plane: Array, facing: bool = False
    ) -> Proposals:
        """Grasps round `centres` (K, 3) in `points` (N, 3), which were seen from `eye` (3,).

        They lean at most 55 degrees from straight down on to the support `plane` (4,), or from
        the line of sight if `facing` or there is no support.
        """
        facing = facing or not np.isfinite(plane[3])
        axes = frame_along(centres.mean(0) - eye + (0, 0, 1e-9) if facing else -plane[:3])
        # A wider gripper sees a smaller world.
        scale = OPENING / self._gripper.opening
        region_from_world = axes.T * scale
        points, local = (
            (part @ region_from_world.T).astype(np.float32) for part in (points, centres)
        )
        plane = np.append(plane[:3] @ axes, plane[3] * scale)
        context = region_context(local, region_from_world @ eye, plane)
        points = points[points[:, 0].argsort()]
        spans = points[:, 0].searchsorted(local[:, :1] + _SIDES)
        outputs = np.empty((len(centres), len(UNITS), len(ORIENTATIONS)))
        for start in range(0, len(centres), _BATCH):
            rows = slice(start, start + _BATCH)
            pillars = pool_regions(points, local[rows], spans[rows], _UNTURNED)
            (outputs[rows],) = self.network(pillars, context[rows])
        outputs *= (UNITS / (1, scale, scale, scale, 1))[:, None]
        return Proposals(centres, axes, outputs, self._gripper.opening)

    def fit(self, grasps: GraspSet, points: Array, plane: Array) -> GraspSet:
        return fit_grasps(grasps, points, plane, self._gripper)

    def odds(self, grasps: GraspSet, down: Array) -> Array:
        """The log odds (N,) that fitted `grasps` hold."""
        rows = features(grasps, down, self._gripper.opening)
        return np.asarray(rows @ self._calibration)

    def calibrated(self, grasps: GraspSet, down: Array) -> GraspSet:
        """Those grasps, rescored from quality to the chance that they hold, best first."""
        scores = expit(self.odds(grasps, down))
        return replace(grasps, scores=scores).take(grasps.scores >= LEAST_SCORE).best_first()
