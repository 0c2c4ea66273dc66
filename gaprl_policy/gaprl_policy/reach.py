"""Which grasps the arm can take. A tilted one often needs the camera to be where the wrist is."""

from dataclasses import replace

import numpy as np

from gaprl_core.body import Body
from gaprl_core.grasps import Grasp, GraspSet
from gaprl_core.kinematics import Kinematics
from gaprl_core.poses import HALF_TURN, Array, clip_norm, pose_error
from gaprl_core.profile import Profile

_RECHECK = 0.3
"""s for which an answer stands."""
_STEPS = 10
_DAMPING = 1e-4
_CLOSE = 0.004
"""m and rad."""
_ROOM = 0.002
"""m between the robot's parts, beyond what the supervisor keeps."""


class Reach:
    def __init__(self, profile: Profile, kinematics: Kinematics) -> None:
        self._kinematics, self._body = kinematics, Body(profile, kinematics)
        self._answers: dict[tuple[int, bool], tuple[float, Array, bool]] = {}
        """By id, and whether it is turned from the first one checked: time, x axis and answer."""

    def prefer(self, now: float, grasps: GraspSet, positions: Array) -> GraspSet:
        """Those that the arm can reach from `positions` (J,), or all if it can reach none yet.

        Only if none can be reached as it is given are their half turns tried, as those take longer.
        """
        fresh = {
            key
            for (key, turned), (then, *_) in self._answers.items()
            if not turned and 0 <= now - then < _RECHECK
        }
        self._answers = {k: v for k, v in self._answers.items() if k[0] in fresh}
        for turned in (grasps, replace(grasps, poses=grasps.poses @ HALF_TURN)):
            rows = [self._answer(now, turned[row], positions) for row in range(len(grasps))]
            if any(rows):
                return turned.take(rows)
        return grasps

    def _answer(self, now: float, grasp: Grasp, positions: Array) -> bool:
        first = self._answers.get((grasp.id, False))
        key = grasp.id, first is not None and bool(first[1] @ grasp.pose[:3, 0] < 0)
        if key not in self._answers:
            self._answers[key] = now, grasp.pose[:3, 0], self._reaches(grasp, positions)
        return self._answers[key][2]

    def _reaches(self, grasp: Grasp, positions: Array) -> bool:
        kinematics = self._kinematics
        for _ in range(_STEPS):
            error = pose_error(kinematics.base_from_tool(positions), grasp.pose)
            if error @ error < _CLOSE**2:
                inside = np.all((kinematics.lower < positions) & (positions < kinematics.upper))
                posture, gaps = kinematics.posture(positions), (grasp.width, grasp.width)
                free = (self._body.keep_out.margins(posture, gaps)[0] > 0).all()
                return bool(inside and free) and self._body.room(posture) > _ROOM
            jacobian = kinematics.jacobian(positions)
            step = jacobian.T @ np.linalg.solve(jacobian @ jacobian.T + _DAMPING * np.eye(6), error)
            positions = positions + clip_norm(step, 1.0)
        return False
