"""Where the camera looks while there is nothing to grasp."""

import numpy as np

from gaprl_control.servo import Servo
from gaprl_control.steering import closing_joints, closing_twist
from gaprl_core.kinematics import Kinematics
from gaprl_core.poses import Array, make_pose, pose_error
from gaprl_core.prediction import Target
from gaprl_core.profile import Profile

_LOOKS = ((-0.13, 0.0, 0.1), (0.08, 0.0, 0.07), (-0.06, 0.25, 0.08), (-0.06, -0.25, 0.08))
"""m from the view: away from the base, to the left and up. They uncover what the gripper hides."""
_AT_VIEW = 0.4
"""s spent at the view."""
_AT_LOOK = 0.9
"""s allowed for each other look, with the move to it."""
_ARRIVED = 0.02
"""rad."""


class Search:
    """Goes round a list of looks, in which `None` is the profile's view."""

    def __init__(self, profile: Profile, kinematics: Kinematics, servo: Servo) -> None:
        self._servo, self._limits = servo, profile.limits
        self._view = np.array(profile.arm.view)
        self._base_from_view = kinematics.base_from_tool(self._view)
        x, y, _ = position = self._base_from_view[:3, 3]
        cos, sin = np.array([x, y]) / max(np.hypot(x, y), 1e-9)
        axes = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        self._around = list(position + np.array(_LOOKS) @ axes)
        self.start(0.0, None)

    def start(self, now: float, point: Array | None, stay: bool = False) -> None:
        """Begin at the view. Unless it is to `stay`, a `point` (3,) that was asked for is next."""
        self._stay = stay
        asked = [] if point is None else [self._over(point)]
        self._looks: list[Array | None] = [None, *asked, *self._around]
        self._lost: Target | None = None
        self._since = now

    def resume(self, now: float, lost: Target) -> None:
        """Begin above a target that was lost at `now`, keeping pace with it."""
        while self._looks[0] is not None:
            self._next(now)
        self._lost, self._since = lost, now

    def wish(self, now: float) -> tuple[Array, Array | None]:
        """The tool's twist (6,) and, on the way to the view, the joints' velocity (J,)."""
        if self._lost is not None and now - self._since > _AT_LOOK:
            self._lost, self._since = None, now
        if self._lost is not None:
            twist = self._towards(self._over(self._lost.after(now - self._since).position))
            twist[:2] += self._lost.twist[:2]
            return twist, None
        look = self._looks[0]
        if now - self._since > (_AT_VIEW if look is None else _AT_LOOK):
            self._next(now)
        if look is not None:
            return self._towards(look), None
        # In joint space, which also unwinds the wrist and leads out of a singularity.
        error = self._view - self._servo.positions
        if self._stay or np.abs(error).max() > _ARRIVED:
            self._since = now
        return closing_joints(error, self._servo.posture.jacobian, self._limits)

    def _next(self, now: float) -> None:
        self._looks.append(self._looks.pop(0))
        self._since = now

    def _over(self, point: Array) -> Array:
        return np.append(point[:2], self._base_from_view[2, 3])

    def _towards(self, position: Array) -> Array:
        goal = make_pose(position, self._base_from_view[:3, :3])
        return closing_twist(pose_error(self._servo.posture.base_from_tool, goal), self._limits)
