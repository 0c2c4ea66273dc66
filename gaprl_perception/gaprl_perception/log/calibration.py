"""From a grasp's geometric quality to the chance that it holds, fitted on simulated lifts.

The labels know nothing of friction or of aiming errors. Physics forgives much that they do not,
and shows that a tilted grasp is often out of reach or blocked, and that a sloping one presses.
"""

import numpy as np
from scipy.special import expit, logit

from gaprl_core.grasps import GraspSet
from gaprl_core.poses import Array

IDENTITY = (1.0, 0.0, 0.0, 0.0, 0.0)
"""The weights of the quality's logit, a constant, the slope, the tilt and the tightness."""
SURE = 0.95
"""A higher quality holds no more often."""
_ROOMY = 0.85
"""The share of the opening beyond which a grasp is tight."""


def features(grasps: GraspSet, down: Array, opening: float) -> Array:
    """(N, 5), as `IDENTITY` lays them out, of grasps that are scored by quality."""
    closing, tilts = grasps.poses[:, :3, 0], np.arccos((grasps.poses[:, :3, 2] @ down).clip(-1, 1))
    tightness = np.maximum(grasps.widths / opening - _ROOMY, 0) / (1 - _ROOMY)
    qualities = logit(np.clip(grasps.scores, 1e-3, SURE))
    return np.column_stack(
        [qualities, np.ones(len(grasps)), np.abs(closing @ down), tilts, tightness]
    )


def fit(rows: Array, held: Array) -> tuple[float, ...]:
    """Logistic regression, by Newton's method, of `held` (N,) on `rows` (N, 5) of features."""
    weights = prior = np.array(IDENTITY)
    for _ in range(100):
        chances = expit(rows @ weights)
        hessian = rows.T * (chances * (1 - chances)) @ rows + np.eye(len(prior))
        step = np.linalg.solve(hessian, rows.T @ (held - chances) + prior - weights)
        weights = weights + step / max(1, np.abs(step).max() / 0.3)
    return tuple(weights.round(3).tolist())


def curve(logits: Array, held: Array, bins: int = 5) -> list[dict[str, float]]:
    """The mean score and the share that held, in equal groups from the lowest scores up."""
    return [
        {"lifts": len(rows), "score": expit(logits[rows]).mean(), "held": held[rows].mean()}
        for rows in np.array_split(np.argsort(logits), bins)
        if len(rows)
    ]
