"""The safety supervisor, which turns any wish into a joint velocity that keeps every limit.

Each limit on position is a margin that may shrink no faster than the arm can brake. That is a
linear bound on the joint velocities, so the nearest allowed motion slides along the limit.
"""

import math

import numpy as np

from gaprl_control.ik import Solver
from gaprl_core.body import Body
from gaprl_core.errors import InputError
from gaprl_core.kinematics import Kinematics, Posture
from gaprl_core.poses import Array, clip_norm
from gaprl_core.profile import Profile

_USED = 0.95
"""The share of each speed limit that is used. The rest is for the servos."""
_USED_ACCELERATION = 0.88
"""The same for accelerations, to which a load that is lifted adds jolts."""
_BRAKING = 0.45
"""The share of the acceleration that one limit may ask for, as several can ask at once."""
_EASING = 0.03
"""s: the time constant of the last millimetres before a limit."""
_PUSH_BACK = 0.08
"""The greatest rate, per s, at which a margin that was overdrawn is restored."""
_WALL = 0.002
"""m kept inside the workspace."""
_STOP = 0.03
"""rad kept from a joint's stop."""
_JOINT_ACCELERATION = 20.0
"""rad/s^2 spent on a change of wish. It binds near singularities, and for spare joints."""
_CALM = 35.0
"""rad/s of any joint for each m/rad of the smallest singular value. Faster, the arm would whip."""
_SLOWEST = 0.005
"""The least share of the speed limits. A robot that reports less has stopped by itself."""
_SIDES = np.array([[1.0], [-1.0]])
_FAULTS = (
    "puts the tool outside the workspace; correct one of them, or arm.base_frame",
    "is at a joint's stop; choose another",
    "makes the robot touch itself or the support; choose another, or correct limits.link_radii",
    "is too near a singularity; bend the elbow and the wrist further",
    "puts the robot in a box of workspace.keep_out; correct one of them",
)


class Supervisor:
    def __init__(self, profile: Profile, kinematics: Kinematics) -> None:
        self.body = Body(profile, kinematics)
        self._kinematics, self._limits = kinematics, profile.limits
        self.limits = profile.limits
        """The profile's, with its speeds scaled as the robot asks."""
        self.roaming = False
        """Whether the tool may use `workspace.travel`."""
        boxes = profile.workspace.bounds, profile.workspace.travel_bounds
        self._boxes = np.add(boxes, [[_WALL], [-_WALL]])
        # Finite, so that an endless joint needs no case of its own.
        self._stops = np.clip([kinematics.lower + _STOP, kinematics.upper - _STOP], -1e3, 1e3)
        self._max_speed = np.minimum(kinematics.max_speed, 2 * np.pi) * _USED
        count = len(kinematics.joints)
        self._joint_rows = np.concatenate([np.eye(count), -np.eye(count)])
        self._least_speeds = -np.tile(self._max_speed, 2)

        self._open = (profile.gripper.opening,) * 2
        if fault := self.fault_at(view := np.array(profile.arm.view), roaming=False):
            raise InputError(f"arm.view: {fault}")
        groups = self._standing_margins(view, roaming=False)
        # Joints and singular values brake gently, as the tool may be a long lever away.
        slowest = min(self._limits.acceleration, self._limits.turn_acceleration / 4)
        shares = np.repeat([1.0, 0.6, 1.0, 0.25, 1.0], list(map(len, groups)))
        self._braking = _BRAKING * slowest * shares
        self._allowance = np.full(len(shares), -np.inf)

    def fault_at(self, positions: Array, roaming: bool) -> str | None:
        """What is wrong with standing at joint positions (J,), with open fingers."""
        groups = zip(_FAULTS, self._standing_margins(positions, roaming), strict=True)
        return next((fault for fault, margins in groups if margins.min(initial=0) < 0), None)

    def scale(self, share: float) -> None:
        """Keep to this share, up to 1, of the speed limits."""
        share, whole = min(max(share, _SLOWEST), 1.0), self._limits
        if self.limits.speed != whole.speed * share:
            speeds = {"speed": whole.speed * share, "turn_rate": whole.turn_rate * share}
            self.limits = whole.model_copy(update=speeds)

    def reset(self) -> None:
        """Accept the next state, even if it is past a limit. It may then only get better."""
        self._allowance[:] = -np.inf

    def filter(
        self,
        positions: Array,
        posture: Posture,
        gaps: tuple[float, float],
        last: tuple[Array, Array],
        wish: tuple[Array, Array],
        seconds: float,
    ) -> Array:
        """The joint velocity (J,) for the next `seconds`.

        `last` and `wish` are each a twist (6,) and a joint velocity (J,), which decides only what
        the twist leaves open. `gaps` are the fingers', in m.
        """
        limits, jacobian = self.limits, posture.jacobian
        solver = Solver(jacobian)
        rows, least = self._bounds(positions, posture, solver, gaps)

        # Braking for the limits has first call on the acceleration. The wish gets what is left.
        steady = solver.velocity(*last)
        safe = self._slowed(solver.nearest(steady, rows, least), jacobian)
        braking = jacobian @ (safe - steady)
        share = self._affordable(np.zeros(6), braking, seconds)
        if share < 1:
            velocity = steady + share * (safe - steady)
        else:
            twist, preferred = wish
            linear = clip_norm(twist[:3], limits.speed * _USED)
            angular = clip_norm(twist[3:], limits.turn_rate * _USED)
            wanted = solver.velocity(np.concatenate([linear, angular]), preferred)
            wanted = self._slowed(solver.nearest(wanted, rows, least), jacobian)
            calm = _CALM * max(solver.smallest, limits.singular_value)
            change = wanted / max(1.0, np.abs(wanted).max() / calm) - safe
            share = min(
                self._affordable(braking, jacobian @ change, seconds),
                _JOINT_ACCELERATION * seconds / max(np.abs(change).max(), 1e-12),
            )
            velocity = safe + share * change
        return np.asarray(velocity / max(1.0, (np.abs(velocity) / self._max_speed).max() * _USED))

    def _standing_margins(self, positions: Array, roaming: bool) -> list[Array]:
        posture = self._kinematics.posture(positions)
        groups = self._margins(positions, posture, Solver(posture.jacobian), self._open, roaming)
        return [margins for margins, _ in groups]

    def _margins(
        self,
        positions: Array,
        posture: Posture,
        solver: Solver,
        gaps: tuple[float, float],
        roaming: bool,
    ) -> list[tuple[Array, Array]]:
        """Margins (N,) and their gradients (N, J), in the order of `_FAULTS`."""
        tool, linear = posture.base_from_tool[:3, 3], posture.jacobian[:3]
        values, gradients = solver.singular_values(self._kinematics.ranks)
        return [
            (
                ((tool - self._boxes[int(roaming)]) * _SIDES).ravel(),
                np.concatenate([linear, -linear]),
            ),
            (((positions - self._stops) * _SIDES).ravel(), self._joint_rows),
            self.body.margins(posture, gaps),
            (values - self._limits.singular_value, gradients),
            self.body.keep_out.margins(posture, gaps),
        ]

    def _bounds(
        self, positions: Array, posture: Posture, solver: Solver, gaps: tuple[float, float]
    ) -> tuple[Array, Array]:
        """`rows` (N, J) and `least` (N,) such that `rows @ velocity >= least` is safe."""
        groups = self._margins(positions, posture, solver, gaps, self.roaming)
        parts, gradients = zip(*groups, strict=True)
        margins = np.concatenate(parts)
        np.maximum(self._allowance, np.minimum(margins, 0.0), out=self._allowance)
        margins -= self._allowance
        eased = self._braking * _EASING
        closing = np.sqrt(eased**2 + 2 * self._braking * np.maximum(margins, 0.0)) - eased
        least = np.where(margins < 0, np.minimum(-margins / _EASING, _PUSH_BACK), -closing)
        rows = np.concatenate([*gradients, self._joint_rows])
        return rows, np.concatenate([least, self._least_speeds])

    def _slowed(self, velocity: Array, jacobian: Array) -> Array:
        twist = (jacobian @ velocity).tolist()
        speed = math.hypot(*twist[:3]) / self.limits.speed
        turn = math.hypot(*twist[3:]) / self.limits.turn_rate
        return velocity / max(1.0, speed / _USED, turn / _USED)

    def _affordable(self, spent: Array, change: Array, seconds: float) -> float:
        """The share, up to 1, of a `change` of twist that can be added to the change `spent`."""
        share = 1.0
        for part, limit in (
            (slice(0, 3), self._limits.acceleration),
            (slice(3, 6), self._limits.turn_acceleration),
        ):
            a, b = spent[part], change[part]
            if (square := b @ b) > 1e-18:
                along, room = a @ b, (limit * _USED_ACCELERATION * seconds) ** 2 - a @ a
                share = min(share, (math.sqrt(max(along**2 + square * room, 0.0)) - along) / square)
        return share
