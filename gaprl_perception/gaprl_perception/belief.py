"""What is known of a body's motion: three Kalman filters that interact.

One expects a steady course, one a bend and one a swerve. A single filter would have to choose
between noise on a belt and lag in a corner.
"""

from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg import expm

from gaprl_core.poses import Array, cross, exp_rotation

STEP, TWIST = slice(0, 6), slice(6, 12)
"""Of the state: a pivot's shift in m and the turn about it in rad; their rates; acceleration."""
_SIZE = 15
_EYE = np.eye(_SIZE)
_PRIOR = np.diag(np.array([1e-5] * 6 + [0.2, 0.2, 0.02, 0.03, 0.03, 0.4, 0.01, 0.01, 0.01]) ** 2)
"""Things on a support seldom rise or roll."""
_STEADY = [0.01, 0.01, 0.005, 0.02, 0.02, 0.12, 0.01, 0.01, 0.01]
_BEND = [0.02, 0.02, 0.02, 0.05, 0.05, 0.25, 0.5, 0.5, 0.1]
_SWERVE = [0.08, 0.08, 0.02, 0.05, 0.05, 0.25, 3.0, 3.0, 0.1]
_DRIFT = np.array([np.diag([0] * 6 + rates) ** 2 for rates in (_STEADY, _BEND, _SWERVE)])
"""What a second adds to each filter's covariance of the twist and the acceleration."""
_PUSH = np.array([0.02, 5.0, 5.0])
"""s for which each expects an acceleration to last."""
_CRAWL = 0.03
"""m/s. Below this, the heading says little."""
_SWITCHES = np.array([[0, 0.1, 5.0], [0.1, 0, 0.1], [0, 0, 0]])
"""How often a second the body goes from a column's way of moving to a row's."""
_JUMP, _JOLT = 0.02, 0.04
"""m and m/s: the errors left in the position and the velocity just after a jump."""
_SPIN_MEMORY = 0.2
"""s over which a turn that the images cannot confirm is forgotten."""


class Belief(NamedTuple):
    means: Array = np.zeros((3, _SIZE))
    covariances: Array = np.array([_PRIOR] * 3)
    chances: Array = np.array([0.7, 0.299, 0.001])
    swerves: float = 0.02
    """How many are expected in a second."""

    @property
    def mean(self) -> Array:
        return np.asarray(self.chances @ self.means)

    def twist(self, seconds: float) -> Array:
        """(6,): its mean over the next so many `seconds`."""
        return np.asarray(self.mean[TWIST] + np.append(self.mean[12:], np.zeros(3)) * seconds / 2)

    def speed_sigma(self, seconds: float) -> float:
        """m/s along the least known direction, after so long without a measurement."""
        later = self.after(seconds) if seconds else self
        covariance = _merged(later.chances, later.means, later.covariances)[1]
        return float(np.sqrt(np.linalg.eigvalsh(covariance[6:9, 6:9])[-1]))

    def after(self, seconds: float, hidden: float = 0.0) -> Self:
        """`hidden`, from 0 to 1, is how well the body's shape hides a turn about the upright."""
        flows = _switching(round(seconds, 5), self.swerves) * self.chances
        chances = flows.sum(1)
        means, covariances = _merged(flows / chances[:, None], self.means, self.covariances)
        steps = _coasting(round(seconds, 5)).copy()
        # In a bend, the acceleration turns with the velocity.
        (vx, vy), (ax, ay) = means[1:, 6:8].T, means[1:, 12:14].T
        bends = (vx * ay - vy * ax) / (vx**2 + vy**2 + _CRAWL**2)
        steps[1:, :, 12:] = steps[1:, :, 12:] @ [exp_rotation((0, 0, b * seconds)) for b in bends]
        steps[:, 11, 11] = np.exp(-hidden * seconds / _SPIN_MEMORY)
        return type(self)(means, covariances + _DRIFT * seconds, chances, self.swerves)._mapped(
            steps
        )

    def given(self, information: Array, vector: Array) -> Self:
        """After a measurement of the step, as an information matrix (6, 6) and vector (6,)."""
        step, shared = self.means[:, STEP], self.covariances[:, STEP]
        surprise, gain = vector - step @ information.T, information @ shared
        innovation = _EYE[STEP, STEP] + gain[..., STEP]
        solved = np.linalg.solve(innovation, np.concatenate([surprise[..., None], gain], 2))
        changes = shared.swapaxes(1, 2) @ solved
        means, covariances = self.means + changes[..., 0], self.covariances - changes[..., 1:]
        covariances = (covariances + covariances.swapaxes(1, 2)) / 2
        evidence = (step * vector + surprise * means[:, STEP]).sum(1)
        odds = np.log(self.chances) + (evidence - np.linalg.slogdet(innovation)[1]) / 2
        chances = np.exp(odds - odds.max())
        chances /= chances.sum()
        return type(self)(means, covariances, np.maximum(chances, 1e-9), self.swerves)

    def jumped(self, shift: Array, velocity: Array | None) -> Self:
        """With a rough new guess at the level shift (2,), and perhaps at the velocity (2,)."""
        means, doubt = self.means.copy(), np.zeros(_SIZE)
        means[:, :2], means[:, 12:], doubt[:2], doubt[6:8] = shift, 0, _JUMP, _JOLT
        if velocity is not None:
            means[:, 6:8], doubt[6:8] = velocity, _PRIOR[6, 6] ** 0.5
        return self._replace(means=means, covariances=self.covariances + np.diag(doubt**2))

    def rebased(self, offset: Array) -> Self:
        """With the mean step taken, and the pivot then moved by `offset` (3,) in m."""
        means, lever = self.means.copy(), _EYE.copy()
        means[:, STEP] -= self.mean[STEP]
        lever[:3, 3:6] = lever[6:9, 9:12] = [cross(offset, axis) for axis in _EYE[:3, :3]]
        return self._replace(means=means)._mapped(lever[None])

    def _mapped(self, maps: Array) -> Self:
        means = (maps @ self.means[..., None])[..., 0]
        return self._replace(means=means, covariances=maps @ self.covariances @ maps.swapaxes(1, 2))


@lru_cache(maxsize=64)
def _switching(seconds: float, swerves: float) -> Array:
    """(3, 3): the chance of each row's way of moving, so long after each column's."""
    rates = _SWITCHES + np.outer((0, 0, swerves), (1, 1, 0))
    return np.asarray(expm((rates - np.diag(rates.sum(0))) * seconds))


@lru_cache(maxsize=64)
def _coasting(seconds: float) -> Array:
    """What each filter expects of the state after so long, as a matrix, on a straight course."""
    steps = np.tile(_EYE + seconds * np.eye(_SIZE, k=6), (3, 1, 1))
    fading = np.eye(3) * np.exp(-seconds / _PUSH)[:, None, None]
    steps[:, 12:, 12:], steps[:, 6:9, 12:] = fading, (np.eye(3) - fading) * _PUSH[:, None, None]
    steps[:, :3, 12:] = steps[:, 6:9, 12:] * seconds / 2
    return steps


def _merged(weights: Array, means: Array, covariances: Array) -> tuple[Array, Array]:
    """The mean and covariance of the filters, mixed by `weights` (..., 3)."""
    apart = means - (mean := weights @ means)[..., None, :]
    spread = (weights[..., None] * apart).swapaxes(-1, -2) @ apart
    return mean, (weights @ covariances.reshape(3, -1)).reshape(spread.shape) + spread
