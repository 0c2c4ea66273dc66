"""Scripted policies to measure the learned one against. The teacher shares the predictive law."""

import numpy as np
from scipy.special import logit

from gaprl_core.grasps import grasp_errors
from gaprl_core.poses import Array, log_rotation
from gaprl_policy.observation import Action, Situation

_GAIN, _SHARE = 8.0, 0.6
"""The share of an error that is closed in each s, and at most in each step."""
_SPEED, _TURN_RATE = 0.6, 1.5
"""m/s and rad/s, relative to the object."""
_NEAREST, _FARTHEST = 0.036, 0.16
"""m behind the grasp: the two ends of the funnel that the tool comes down."""


def heuristic(situation: Situation) -> Action:
    """GAP-RL's baseline: straight at the nearest grasp, as if it stood still."""
    nearness = sum(grasp_errors(situation.grasps.poses, situation.base_from_tool))
    offsets, turns = _errors(situation)
    linear = _closing_in(offsets, _SPEED, situation)
    motions = _motions(situation, linear, _closing_in(turns, _TURN_RATE, situation), True)
    return {"grasp": (row := int(np.argmin(nearness))), "motion": motions[row]}


def predictive(situation: Situation) -> Action:
    target = situation.target
    row = int(merits(situation).argmax())
    return {"grasp": row, "motion": funnel(situation, target.position, target.twist)[row]}


def merits(situation: Situation) -> Array:
    """(N,): good, upright, near grasps at the object's middle come first."""
    grasps = situation.grasps
    distances, angles = (_norms(error)[:, 0] for error in _errors(situation))
    tilts = np.arccos(np.clip(-grasps.poses[:, 2, 2], -1, 1))
    # An object that is held far from its middle swings out of the pads.
    levers = _norms((grasps.positions - situation.target.position)[:, :2])[:, 0]
    gains = 0.5 * logit(grasps.scores) + 0.3 * (grasps.ids == situation.chosen)
    return np.asarray(gains - 0.9 * tilts - 0.15 * angles - 2 * distances - 5 * levers)


def funnel(situation: Situation, origin: Array, twist: Array) -> Array:
    """The motion (N, 7) to each grasp of an object whose `origin` (3,) has a `twist` (6,)."""
    approaches, (offsets, turns) = situation.grasps.poses[:, :3, 2], _errors(situation)
    ahead = (offsets * approaches).sum(1, keepdims=True)
    aside, angles = _norms(across := offsets - ahead * approaches), _norms(turns)

    # It comes close only once it is lined up, so that the fingers straddle the object.
    astray = np.maximum(aside - 0.008, 0) + 0.08 * np.maximum(angles - 0.14, 0)
    behind = np.minimum(_NEAREST + astray, _FARTHEST)
    riding = twist[:3] + np.cross(twist[3:], situation.grasps.positions - origin)
    # Fingers that are out of line and already down beside the object draw back first.
    freedom = np.clip(np.maximum((ahead - 0.03) / 0.03, 1 - astray / 0.04), 0.1, 1)
    errors = freedom * across + (ahead - behind) * approaches
    linear = riding + _closing_in(errors, _SPEED, situation)
    angular = twist[3:] + freedom * _closing_in(turns, _TURN_RATE, situation)
    ready = (_norms(offsets) < 0.07) & (aside < 0.014) & (angles < 0.22)
    return _motions(situation, linear, angular, ready & (situation.target.speed_sigma < 0.025))


def _errors(situation: Situation) -> tuple[Array, Array]:
    """The shifts (N, 3) in m and turns (N, 3) in rad from the tool to each grasp."""
    poses, tool = situation.grasps.poses, situation.base_from_tool
    return poses[:, :3, 3] - tool[:3, 3], log_rotation(poses[:, :3, :3] @ tool[:3, :3].T)


def _motions(situation: Situation, linear: Array, angular: Array, ready: Array | bool) -> Array:
    axes = situation.base_from_tool[:3, :3]
    return np.hstack([linear @ axes, angular @ axes, np.ones((len(linear), 1)) * (2 * ready - 1)])


def _norms(vectors: Array) -> Array:
    return np.asarray(np.linalg.norm(vectors, axis=1, keepdims=True))


def _closing_in(errors: Array, limit: float, situation: Situation) -> Array:
    sizes, gain = _norms(errors) + 1e-9, min(_GAIN, _SHARE / situation.period)
    return np.asarray(errors / sizes * limit * np.tanh(gain * sizes / limit))
