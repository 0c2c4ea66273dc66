"""The detector, made to keep the fingers off whatever is not the target."""

from dataclasses import replace

import numpy as np

from gaprl_core.grasps import GraspSet
from gaprl_core.poses import Array
from gaprl_perception.cloud import voxelise
from gaprl_perception.collision import sweeping
from gaprl_perception.handover import FreePart
from gaprl_perception.log.anchors import SCORE
from gaprl_perception.log.detector import Detector, Proposals
from gaprl_perception.neighbours import nearest

_CELL = 0.008
"""m."""
_EDGE, _PINCH = 0.004, 0.002
"""m: the width of an object's edge, and how far ahead of the pads' centres it should be."""


class GuardedDetector(Detector):
    _forbidden, _margin = np.empty((0, 3)), 0.0
    _part: FreePart | None = None

    def keep_off(self, points: Array, margin: float, part: FreePart | None = None) -> None:
        """From now on, refuse grasps that close on `points` (N, 3) or pass within `margin` m.

        A target that is held in the air has a free `part`.
        """
        self._part = part
        self._forbidden, self._margin = voxelise(points, _CELL)[0], margin

    def propose(
        self, points: Array, centres: Array, eye: Array, plane: Array, facing: bool = False
    ) -> Proposals:
        proposals = super().propose(points, centres, eye, plane, facing)
        # Otherwise a hand, which is easy to grasp, would crowd out the grasps of what it holds.
        gaps, _ = nearest(self._forbidden, centres, _CELL + self._margin)
        proposals.outputs[gaps < np.inf, SCORE] = -20
        return proposals

    def fit(self, grasps: GraspSet, points: Array, plane: Array) -> GraspSet:
        grasps = super().fit(grasps, points, plane)
        if self._part is not None:
            grasps = self._pinching(grasps, points)
            grasps = replace(grasps, scores=grasps.scores * self._part.favour(grasps.positions))
        return self.vetted(grasps)

    def vetted(self, grasps: GraspSet) -> GraspSet:
        """With no score left for those that touch what is forbidden."""
        if not len(self._forbidden):
            return grasps
        clear = ~sweeping(grasps, self._forbidden, self._gripper, self._margin)
        return replace(grasps, scores=grasps.scores * clear)

    def _pinching(self, grasps: GraspSet, points: Array) -> GraspSet:
        """Drawn back until the front halves of the pads meet the object's edges.

        No support stops a grasp in the air from going too deep, and linked fingers that touch
        behind their pads' centres curl round the object and squeeze it out.
        """
        poses = grasps.poses.copy()
        for row in np.flatnonzero(grasps.scores):
            x, y, z = ((points - poses[row, :3, 3]) @ poses[row, :3, :3]).T
            between = (abs(x) < grasps.widths[row] / 2) & (abs(y) < self._gripper.finger_width / 2)
            if (between := between & (abs(z) < self._gripper.palm_depth)).any():
                x, z = x[between], z[between]
                edges = np.mean([z[side > side.max() - _EDGE].mean() for side in (x, -x)])
                poses[row, :3, 3] -= poses[row, :3, 2] * max(_PINCH - edges, 0)
        return replace(grasps, poses=poses)
