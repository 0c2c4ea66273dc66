"""An object's pose and twist, from registering each view of it against a keyframe."""

from typing import NamedTuple

import numpy as np

from gaprl_core.poses import Array, centroid, clip_norm, invert, transform
from gaprl_core.prediction import Target
from gaprl_perception.belief import STEP, TWIST, Belief
from gaprl_perception.cloud import NOISE
from gaprl_perception.corners import Corners
from gaprl_perception.registration import View, align, rough_shift

_BLUR = 0.003
"""m, or more where the camera is so far that its noise needs it."""
_NOISY = 1.4
"""The least blur, in sigmas of that noise."""
_MISFIT = 0.1
"""The error of a registration, as a share of its blur."""
_PLENTY = 100
"""Points that two views must share for that."""
_FASTEST = 0.6
"""m/s."""
_FLAT = 0.002
"""The curvature of the misfit that sampling noise alone can give."""
_ROUND, _OVAL = 0.025, 0.033
"""Curvatures against a turn about the upright: a can gives up to the first, by its outline."""
_RISE, _FALL = 0.15, 3.0
"""s over which that curvature is averaged. A handle that goes out of sight is still there."""
_UPRIGHT, _TIPPED = 0.05, 0.1
"""rad. A body is thought to stay this upright, until it is seen to tip by the second."""
_NEAR, _FAR = (1.6, 1.0), (2.7, 1.6, 1.0, 1.0)
"""Each round's multiple of the blur, from a good guess and from a poor one."""
_GOOD_FIT, _CLEARLY = 0.75, 0.04
"""Below the first, a fresh estimate is made. It wins if its fit is better by the second."""
_YOUTH = 0.15
"""s for which a fresh estimate is always tried, as the first may have been wrong."""
_BASELINE = 0.5
"""Of the range: how far the camera may move round the object before a new keyframe is kept."""
_COVER = 0.4
"""The least share of a view that its keyframe must also show."""
_SCRAP, _PATIENCE = 0.3, 0.7
"""The share of the old keyframe that a new one must show, and s after which any will do."""
_TILTS = np.diag([0.0, 0, 0, 1, 1, 0])
_DAMPING = 1e-3 * np.eye(3)
_KEYFRAMES = 32
_AHEAD = 0.05
"""s. The twist is for predicting, so it is the mean until the next image, or over this at most."""


class _Keyframe(NamedTuple):
    view: View
    first_from_then: Array
    eye: Array
    """(3,) m: where it was seen from, had the object never moved."""


class _Estimate(NamedTuple):
    belief: Belief
    fit: float
    shared: int
    grip: float
    """The curvature against a turn about the upright."""


class MotionFilter:
    """Errors add up only from one keyframe to the next, so a still object never drifts."""

    def __init__(self, target_id: int, view: View, calm: bool = True) -> None:
        """If `calm`, a nearly round thing gets no spin, for a gripper would turn to follow noise.

        That loses the real turning of an egg, or of a mug whose handle has yet to be seen.
        """
        self._calm = calm
        self._target = Target(target_id, view.middle, np.zeros(6))
        self._pose, self._belief, self._grip = np.eye(4), Belief(), 0.0
        self._corners = Corners()
        self._predicted: tuple[float, Target] | None = None
        self._keyframes, self._surprised = [_Keyframe(view, self._pose, view.eye)], True
        self.seen = self._anchored = view.frame.stamp
        """The stamp of the last view."""

    def predict(self, stamp: float) -> Target:
        if self._predicted is None or self._predicted[0] != stamp:
            later = self._target.after(seconds := stamp - self.seen)
            sigma, steady_for = self._belief.speed_sigma(seconds), self._corners.steady_for(stamp)
            self._predicted = (
                stamp,
                Target(later.id, later.position, later.twist, sigma, steady_for),
            )
        return self._predicted[1]

    def pose_at(self, stamp: float) -> Array:
        """The transform (4, 4) that carries anything on the object from its first view to then."""
        return np.asarray(self._target.motion(stamp - self.seen) @ self._pose)

    def update(self, view: View) -> None:
        seconds, self._predicted = view.frame.stamp - self.seen, None
        hidden = float(np.interp(self._grip, (_ROUND, _OVAL), (1, 0))) if self._grip else 0.0
        belief = self._belief._replace(swerves=self._corners.rate(self.seen))
        prior = belief.after(seconds, hidden * self._calm)
        keyframe, staleness = self._nearest(view, self._stepped(prior))
        age = view.frame.stamp - self._keyframes[0].view.frame.stamp
        unsure = self._surprised or age < _YOUTH
        estimate = self._register(keyframe, view, prior, _FAR if unsure else _NEAR)
        jumped = False
        poor = estimate.fit < _GOOD_FIT or estimate.shared < _SCRAP * len(view.points)
        if poor or age < _YOUTH:
            # Registration has a short reach, so start again from a guess that needs none.
            motion = self._stepped(prior) @ keyframe.first_from_then
            miss = rough_shift(keyframe.view, view, motion)[:2]
            velocity = prior.mean[TWIST][:2] + miss / (age if age < _YOUTH else seconds)
            # One jump is a glitch. Only a second tells of a speed.
            guess = prior.jumped(
                prior.mean[:2] + miss, clip_norm(velocity, _FASTEST) if unsure else None
            )
            afresh = self._register(keyframe, view, guess, _FAR)
            better = afresh.fit * afresh.shared > (estimate.fit + _CLEARLY) * estimate.shared
            # A ragged view of a long thing always fits a little better somewhere else along it.
            convincing = age < _YOUTH or afresh.fit > min(_GOOD_FIT, 1.5 * estimate.fit)
            if jumped := better and convincing:
                estimate = afresh
        mean, position = estimate.belief.mean, view.middle
        self._pose = self._stepped(estimate.belief)
        self._belief = estimate.belief.rebased(position - self._target.position - mean[:3])
        self._target = Target(self._target.id, position, self._belief.twist(min(seconds, _AHEAD)))
        if age > _YOUTH:
            self._corners.watch(view.frame.stamp, mean[TWIST][:2], self._belief.chances)
        memory = _RISE if estimate.grip > self._grip else _FALL
        rate = 1 - np.exp(-seconds / memory) if self._grip else 1
        self._grip += rate * (estimate.grip - self._grip)
        self.seen, self._surprised = view.frame.stamp, jumped
        self._anchor(view, keyframe, staleness, estimate)

    def _anchor(self, view: View, old: _Keyframe, staleness: float, estimate: _Estimate) -> None:
        """A keyframe keeps its error for good, so wait a while for a view that is worth keeping."""
        sound = estimate.fit > _GOOD_FIT and estimate.shared > _SCRAP * len(old.view.points)
        if staleness < _BASELINE and estimate.shared > _COVER * len(view.points):
            self._anchored = self.seen
        elif sound or self.seen - self._anchored > _PATIENCE:
            self._anchored, back = self.seen, invert(self._pose)
            self._keyframes.append(_Keyframe(view, back, transform(back, view.eye)))
            del self._keyframes[1:-_KEYFRAMES]

    def _stepped(self, belief: Belief) -> Array:
        return np.asarray(
            Target(0, self._target.position, belief.mean[STEP]).motion(1) @ self._pose
        )

    def _nearest(self, view: View, pose: Array) -> tuple[_Keyframe, float]:
        """The keyframe most like `view`, and how far it is from showing the same."""
        eyes = transform(pose, np.array([keyframe.eye for keyframe in self._keyframes]))
        gaps = np.linalg.norm(eyes - view.eye, axis=1)
        gaps /= np.linalg.norm(view.eye - self._target.position)
        sizes = np.array([len(keyframe.view.points) for keyframe in self._keyframes])
        gaps += _BASELINE * np.maximum(1 - sizes / len(view.points), 0)
        return self._keyframes[gaps.argmin()], gaps.min()

    def _register(
        self, keyframe: _Keyframe, view: View, prior: Belief, rounds: tuple[float, ...]
    ) -> _Estimate:
        """Newton's method on the misfit and the `prior` together."""
        spread = centroid((view.points - view.middle) ** 2)
        units = np.append(np.ones(3), np.sqrt(spread.sum() - spread) + 2e-3)
        finest = max(_BLUR, _NOISY * NOISE * ((view.eye - self._target.position) ** 2).sum())
        belief = prior
        for coarseness in rounds:
            step, pose = belief.mean[STEP], self._stepped(belief)
            motion, pivot = pose @ keyframe.first_from_then, self._target.position + step[:3]
            hessian, pull, fit, shared = align(
                keyframe.view, view, motion, pivot, coarseness * finest
            )
            give = np.linalg.solve(hessian[:3, :3] + _DAMPING, hessian[:3, 5])
            grip = (hessian[5, 5] - hessian[5, :3] @ give) / (spread[:2].sum() + 1e-6)
            hessian, pull = _observable(hessian, pull, units)
            weight = min(1, shared / _PLENTY) / (_MISFIT * finest) ** 2
            # Without this, a ball would be free to roll away from its grasps.
            righting = np.array([0, 0, 0, pose[1, 2], -pose[0, 2], 0])
            upright = (_UPRIGHT * (1 + righting @ righting / _TIPPED**2)) ** -2
            information = weight * hessian + upright * _TILTS
            belief = prior.given(
                information, information @ step + weight * pull + upright * righting
            )
        return _Estimate(belief, fit, shared, grip)


def _observable(hessian: Array, pull: Array, units: Array) -> tuple[Array, Array]:
    """Both, less the motions that the shape hides, such as a plane's slide along itself.

    `units` (6,) are how far a unit of each motion moves the points.
    """
    values, vectors = np.linalg.eigh(hessian / np.outer(units, units))
    values = np.maximum(values - _FLAT, 0)
    trust, directions = np.minimum(values / _FLAT, 1), units[:, None] * vectors
    pull = directions @ (trust * (pull / units @ vectors))
    return (directions * values) @ directions.T, pull
