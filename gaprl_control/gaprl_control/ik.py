"""Differential inverse kinematics at one posture, under linear limits on the joint velocities."""

import numpy as np
from numba import njit
from scipy.optimize import nnls

from gaprl_core.kinematics import Kinematics
from gaprl_core.poses import Array, clip_norm, pose_error

_WEIGHTS = np.array([1.0, 1.0, 1.0, 0.3, 0.3, 0.3])
"""A radian of the tool's rotation counts as 0.3 m of its travel."""
_DAMPING = 0.005
"""m/rad. It matters only at a singularity, and for an arm's spare joints."""
_WATCHED = 3
"""How many of the smallest singular values are watched, as several can vanish together."""


class Solver:
    """Joint velocities are (J,) in rad/s, and twists (6,) as `Posture.jacobian` gives them."""

    def __init__(self, jacobian: Array) -> None:
        self._jacobian = jacobian
        self._left, self._values, self._right = np.linalg.svd(jacobian * _WEIGHTS[:, None])
        self.smallest = float(self._values[-1])
        """m/rad: the smallest singular value."""
        squares = np.full(len(self._right), _DAMPING**2)
        squares[: len(self._values)] += self._values**2
        # In these coordinates, the error in the tool's twist is a plain distance.
        self._basis = self._right.T / np.sqrt(squares)

    def singular_values(self, ranks: Array) -> tuple[Array, Array]:
        """The smallest (3,), and their gradients (3, J)."""
        rows = slice(len(self._values) - _WATCHED, len(self._values))
        left = np.ascontiguousarray(self._left.T[rows] * _WEIGHTS)
        gradients = _gradients(self._jacobian, ranks, left, self._right[rows].copy())
        # At a singularity the sign is arbitrary, and either way leads out.
        gradients[self._values[rows] < 1e-3] = 0.0
        return self._values[rows], gradients

    def velocity(self, twist: Array, preferred: Array) -> Array:
        """The joint velocity that gives `twist`, and is otherwise nearest to `preferred`."""
        error = (twist - self._jacobian @ preferred) * _WEIGHTS**2
        return np.asarray(preferred + self._basis @ (error @ self._jacobian @ self._basis))

    def nearest(self, velocity: Array, rows: Array, least: Array) -> Array:
        """The joint velocity with `rows @ result >= least` whose twist is nearest `velocity`'s.

        If there is none, positive entries of `least` are taken as zero, so that rest is allowed.
        """
        shortfall = least - rows @ velocity
        if shortfall.max() <= 1e-9:
            return velocity
        # Lawson and Hanson's reduction of a least-distance problem to non-negative least squares.
        matrix = np.vstack([(rows @ self._basis).T, shortfall])
        unit = np.zeros(len(matrix))
        unit[-1] = 1.0
        multipliers, _ = nnls(matrix, unit)
        residual = matrix @ multipliers - unit
        if residual[-1] < -1e-6:
            return np.asarray(velocity - self._basis @ residual[:-1] / residual[-1])
        if least.max() > 0:
            return self.nearest(velocity, rows, np.minimum(least, 0.0))
        return np.zeros_like(velocity)


def joints_for(kinematics: Kinematics, base_from_tool: Array, near: Array) -> Array | None:
    """The joint positions (J,) for a pose, on the branch of the positions `near`, if any."""
    positions = np.array(near, float)
    for _ in range(100):
        error = pose_error(kinematics.base_from_tool(positions), base_from_tool)
        if np.abs(error).max() < 1e-5:
            return positions
        step = Solver(kinematics.jacobian(positions)).velocity(error, np.zeros(len(positions)))
        positions += clip_norm(step, 0.2)
    return None


@njit(cache=True)
def _gradients(jacobian: Array, ranks: Array, left: Array, right: Array) -> Array:
    """For each row, `left @ d(jacobian)/dq @ right`, from cross products of the columns."""
    gradients = np.zeros(right.shape)
    for i in range(len(ranks)):
        for j in range(len(ranks)):
            inner, outer = (i, j) if ranks[i] < ranks[j] else (j, i)
            for part in range(0, 6 if inner == i else 3, 3):
                for k in range(3):
                    a, b = (k + 1) % 3, (k + 2) % 3
                    change = jacobian[3 + a, inner] * jacobian[part + b, outer]
                    change -= jacobian[3 + b, inner] * jacobian[part + a, outer]
                    for row in range(len(right)):
                        gradients[row, i] += left[row, part + k] * change * right[row, j]
    return gradients
