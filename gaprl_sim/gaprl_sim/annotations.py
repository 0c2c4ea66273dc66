"""What a tracker is scored against: an object's best grasps, and whether it hides its turning."""

import numpy as np
from scipy.spatial import cKDTree
from scipy.special import logit

from gaprl_core.poses import Array, exp_rotation, frame_along, make_pose
from gaprl_core.profile.gripper import Gripper
from gaprl_perception.cloud import farthest_points
from gaprl_perception.collision import distinct
from gaprl_perception.log.anchors import SCORE, UNITS
from gaprl_perception.log.detector import Proposals
from gaprl_sim.item import Item
from gaprl_sim.labels import SPACING, label_region, sample_item

GRASPS = 10
ROUND = 0.0015
"""m: the sensor's noise at the camera's mean distance, 0.5 m."""
_REGIONS = 24
_CANDIDATES = 600


def best_grasps(item: Item) -> Array:
    """Poses (GRASPS, 4, 4) in the item's frame, or fewer if it has no more distinct grasps."""
    axes, gripper = frame_along((0, 0, -1)), Gripper()
    down_from_item = make_pose(rotation=axes.T)
    surface = sample_item(item, np.random.default_rng(0)).transformed(down_from_item)
    upper = surface.points[surface.normals[:, 2] < 0.2]
    centres = upper[farthest_points(upper, _REGIONS, [upper[:, 2].argmin()])]
    plane, nothing = np.array([0.0, 0.0, -1.0, 0.0]), np.empty((0, 3))
    labels = np.array([label_region(at, surface, nothing, plane, gripper) for at in centres])
    scores = labels[:, SCORE].copy()
    labels *= UNITS[:, None]
    labels[:, SCORE] = logit(scores)
    rows = np.argsort(-scores, None, kind="stable")[:_CANDIDATES]
    proposals = Proposals(centres @ axes.T, axes, labels, gripper.opening)
    grasps = proposals.grasps(*np.divmod(rows, scores.shape[1]))
    return np.asarray(grasps.poses[distinct(grasps, GRASPS)])


def hidden_axis(item: Item) -> Array | None:
    """A point (3,) on the upright axis about which the item's turning cannot be seen, if any.

    Every turn about it must leave the surface within `ROUND` of itself, as a root mean square.
    """
    points, normals, _ = sample_item(item, np.random.default_rng(0))
    centre = points.mean(0)
    points, tree = points - centre, cKDTree(points - centre)
    for angle in np.radians(np.arange(180, 0, -20)):
        turned = points[::3] @ exp_rotation((0, 0, angle))
        gaps, rows = tree.query(turned)
        # The gap to the nearest sample is partly only the space between samples.
        across = np.abs(((turned - points[rows]) * normals[rows]).sum(1))
        if np.mean(np.maximum(across, gaps - SPACING) ** 2) > ROUND**2:
            return None
    return np.asarray(centre)
