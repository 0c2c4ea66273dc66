"""Which grasps the arm can take. A tilted one often needs the camera to be where the wrist is."""

import numpy as np

from gaprl_core.body import Body
from gaprl_core.grasps import GraspSet
from gaprl_core.kinematics import Kinematics
from gaprl_core.poses import Array, clip_norm, pose_error
from gaprl_core.profile import Profile

_RECHECK = 0.3
"""s for which an answer stands."""
_STEPS = 8
_DAMPING = 1e-4
_CLOSE = 0.004
"""m and rad."""
_ROOM = 0.002
"""m between the robot's parts, beyond what the supervisor keeps."""


class Reach:
    def __init__(self, profile: Profile, kinematics: Kinematics) -> None:
        self._kinematics, self._body = kinematics, Body(profile, kinematics)
        self._answers: dict[int, tuple[float, bool]] = {}

    def prefer(self, now: float, grasps: GraspSet, positions: Array) -> GraspSet:
        """Those that the arm can reach from `positions` (J,), or all if it can reach none yet."""
        fresh = {k: v for k, v in self._answers.items() if 0 <= now - v[0] < _RECHECK}
        self._answers = fresh
        for key, pose in zip(grasps.ids, grasps.poses, strict=True):
            if key not in fresh:
                fresh[key] = now, self._reaches(pose, positions)
        reachable = [fresh[key][1] for key in grasps.ids]
        return grasps.take(reachable) if any(reachable) else grasps

    def _reaches(self, base_from_grasp: Array, positions: Array) -> bool:
        kinematics = self._kinematics
        for _ in range(_STEPS):
            error = pose_error(kinematics.base_from_tool(positions), base_from_grasp)
            if error @ error < _CLOSE**2:
                inside = np.all((kinematics.lower < positions) & (positions < kinematics.upper))
                return bool(inside) and self._body.room(kinematics.posture(positions)) > _ROOM
            jacobian = kinematics.jacobian(positions)
            step = jacobian.T @ np.linalg.solve(jacobian @ jacobian.T + _DAMPING * np.eye(6), error)
            positions = positions + clip_norm(step, 1.0)
        return False
