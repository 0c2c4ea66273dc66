"""The target's twist: an iterated Kalman filter on the registration of its views."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaprl_core.poses import Array, clip_norm
from gaprl_core.prediction import Target
from gaprl_perception.registration import View, align, rough_shift

_BASELINE = 0.2
"""s between the views compared. Longer is quieter, and slower to notice a change."""
_PRIOR = np.diag(np.array([0.2, 0.2, 0.02, 0.03, 0.03, 0.25]) ** 2)
"""Of a new target's twist. Things on a support seldom rise or roll."""
_DRIFT = np.diag(np.array([0.04, 0.04, 0.01, 0.02, 0.02, 0.1]) ** 2)
"""What a second adds to the twist's covariance."""
_MISFIT = 0.0008
"""m: the error of a registration."""
_FASTEST = 0.6
"""m/s."""
_FLAT = 0.04
"""The curvature of the misfit that sampling noise alone can give."""
_SPIN_MEMORY = 0.7
"""s over which a turn that the images do not confirm is forgotten."""
_ROUNDS = 2
_GOOD_FIT, _CLEARLY = 0.85, 0.02
"""Below the first, a fresh estimate is made. It wins if its fit is better by the second."""


class MotionFilter:
    def __init__(self, target_id: int, view: View) -> None:
        self._target = Target(target_id, view.points.mean(0), np.zeros(6))
        self._covariance = _PRIOR
        self._first, self._views = view, deque([view])

    @property
    def seen(self) -> float:
        """The stamp of the last view."""
        return self._views[-1].frame.stamp

    def predict(self, stamp: float) -> Target:
        covariance = self._covariance + _DRIFT * (stamp - self.seen)
        sigma = float(np.sqrt(np.linalg.eigvalsh(covariance[:3, :3])[-1]))
        return replace(self._target.after(stamp - self.seen), speed_sigma=sigma)

    def update(self, view: View) -> None:
        stamp, position = view.frame.stamp, view.points.mean(0)
        prior = self.predict(stamp).twist_at(position)
        prior[3:] *= np.exp((self.seen - stamp) / _SPIN_MEMORY)
        covariance = self._covariance + _DRIFT * (stamp - self.seen)
        while len(self._views) > 1 and self._views[1].frame.stamp <= stamp - _BASELINE:
            self._views.popleft()
        earlier = self._views[0]
        # Each longer baseline from the first view supersedes the last, and may undo its error.
        young = earlier is self._first
        estimate = _register(earlier, view, prior, _PRIOR if young else covariance, 1 + young)
        if estimate.fit < _GOOD_FIT:
            # Registration has a short reach, so start again from a guess that needs none.
            shift = rough_shift(earlier, view)[:2]
            velocity = clip_norm(shift / (stamp - earlier.frame.stamp), _FASTEST)
            afresh = _register(earlier, view, np.array([*velocity, 0, 0, 0, 0]), _PRIOR, 2)
            if afresh.fit > estimate.fit + _CLEARLY:
                estimate = afresh
        self._target = Target(self._target.id, position, estimate.twist)
        self._covariance = estimate.covariance
        self._views.append(view)


class _Estimate(NamedTuple):
    twist: Array
    covariance: Array
    fit: float


def _register(
    earlier: View, later: View, prior: Array, covariance: Array, effort: int
) -> _Estimate:
    """The twist about the later view's centroid, by Newton's method from `prior` (6,)."""
    seconds, position = later.frame.stamp - earlier.frame.stamp, later.points.mean(0)
    radius = float(np.sqrt(later.points.var(0).sum())) + 1e-3
    twist, information = prior, np.linalg.inv(covariance)
    for _ in range(_ROUNDS * effort):
        motion = Target(0, position - twist[:3] * seconds, twist).motion(seconds)
        hessian, pull, fit = align(earlier, later, motion, position)
        hessian, pull = _observable(hessian, pull, radius)
        posterior = information + hessian * (seconds / _MISFIT) ** 2
        descent = pull * seconds / _MISFIT**2 - information @ (twist - prior)
        twist = twist + np.linalg.solve(posterior, descent)
    # A large correction means that more is to come.
    return _Estimate(twist, np.linalg.inv(posterior) + np.outer(twist - prior, twist - prior), fit)


def _observable(hessian: Array, pull: Array, radius: float) -> tuple[Array, Array]:
    """Both, less the motions that the shape hides, such as a cup's turn about its axis."""
    units = np.repeat([1.0, radius], 3)
    values, vectors = np.linalg.eigh(hessian / np.outer(units, units))
    trust = np.clip(values / _FLAT - 1, 0, 1)
    directions = units[:, None] * vectors
    return (directions * trust * values) @ directions.T, directions @ (
        trust * (pull / units @ vectors)
    )
