"""The target's twist: an iterated Kalman filter on the registration of its views."""

from collections import deque
from dataclasses import replace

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
_MISFIT, _ROUGHNESS = 0.0008, 0.007
"""m: the errors of a registration and of a rough shift."""
_FASTEST = 0.6
"""m/s."""
_FLAT = 0.04
"""The curvature of the misfit that sampling noise alone can give."""
_SPIN_MEMORY = 0.7
"""s over which a turn that the images do not confirm is forgotten."""
_ROUNDS = 2
_UNSURE = 0.04
"""m/s. With more doubt than this, the estimate starts afresh."""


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
        predicted = self.predict(stamp)
        prior = twist = predicted.twist_at(position)
        prior[3:] *= np.exp((self.seen - stamp) / _SPIN_MEMORY)
        information = np.linalg.inv(self._covariance + _DRIFT * (stamp - self.seen))
        while len(self._views) > 1 and self._views[1].frame.stamp <= stamp - _BASELINE:
            self._views.popleft()
        earlier = self._views[0]
        seconds = stamp - earlier.frame.stamp
        radius = float(np.sqrt(view.points.var(0).sum())) + 1e-3
        rounds = _ROUNDS
        if earlier is self._first or predicted.speed_sigma > _UNSURE:
            # Each longer baseline from the first view supersedes the last, and may undo its error.
            information = np.linalg.inv(_PRIOR)
            velocity = clip_norm(rough_shift(earlier, view)[:2] / seconds, _FASTEST)
            gain = _PRIOR[0, 0] / (_PRIOR[0, 0] + (_ROUGHNESS / seconds) ** 2)
            twist = prior = np.array([*gain * velocity, 0, 0, 0, 0])
            rounds *= 2
        for _ in range(rounds):
            motion = Target(0, position - twist[:3] * seconds, twist).motion(seconds)
            hessian, pull = _observable(*align(earlier, view, motion, position), radius)
            posterior = information + hessian * (seconds / _MISFIT) ** 2
            descent = pull * seconds / _MISFIT**2 - information @ (twist - prior)
            twist = twist + np.linalg.solve(posterior, descent)
        self._target = Target(self._target.id, position, twist)
        # A large correction means that more is to come: registration has a short reach.
        correction = twist - prior
        self._covariance = np.linalg.inv(posterior) + np.outer(correction, correction)
        self._views.append(view)


def _observable(hessian: Array, pull: Array, radius: float) -> tuple[Array, Array]:
    """Both, less the motions that the shape hides, such as a cup's turn about its axis."""
    units = np.repeat([1.0, radius], 3)
    values, vectors = np.linalg.eigh(hessian / np.outer(units, units))
    trust = np.clip(values / _FLAT - 1, 0, 1)
    directions = units[:, None] * vectors
    return (directions * trust * values) @ directions.T, directions @ (
        trust * (pull / units @ vectors)
    )
