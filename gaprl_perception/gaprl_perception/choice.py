"""Which object to lock on: the one at a point, or else the best one to pick."""

from dataclasses import dataclass, field

import numpy as np

from gaprl_core.grasps import GraspSet
from gaprl_core.poses import Array
from gaprl_perception.explorer import survey
from gaprl_perception.fixtures import FIXTURE, too_long
from gaprl_perception.foreground import Foreground
from gaprl_perception.log.detector import Detector
from gaprl_perception.sight import Sight

_CLOSE, _LOOSE = 0.02, 0.08
"""m from a point to its object: in any case, and if the camera sees that nothing is nearer."""
_SQUASH = np.array([1, 1, 0.25])
"""A point inside an object is far below the top that the camera sees, so height counts less."""
_DISTANCE = 0.5
"""Score that a grasp gives up for each m from the tool."""


@dataclass
class Request:
    """A point (3,) on an object at some moment. The object may move on before it is seen."""

    point: Array
    stamp: float
    velocity: Array = field(default_factory=lambda: np.zeros(3))
    """(3,) m/s: the best guess so far."""

    def nearest(self, scene: Foreground, sight: Sight) -> tuple[int, bool]:
        """The row of the loose point nearest to where this one is by now, and whether it is it."""
        point = self.point + self.velocity * (sight.frame.stamp - self.stamp)
        gaps = np.linalg.norm((scene.points - point) * _SQUASH, axis=1)
        # If the point is on something that may not be picked, what stands beside it will not do.
        allowed = min(_LOOSE if sight.shows(point[None])[0] else _CLOSE, gaps.min() + _CLOSE)
        gaps[scene.labels == FIXTURE] = np.inf
        return int(gaps.argmin()), bool(gaps.min() < allowed)


def survey_grasps(detector: Detector, scene: Foreground, mask: Array) -> tuple[GraspSet, Array]:
    """Grasps from centres spread over the points in `mask` (N,), and each one's centre (G, 3)."""
    centres = survey(scene.points[mask])
    grasps, regions = detector.propose(scene.points, centres, scene.eye, scene.plane).best()
    return detector.fit(grasps, scene.points, scene.plane), centres[regions]


def best_point(
    detector: Detector, scene: Foreground, aloft: Array, tool: Array, bounds: Array
) -> int | None:
    """The row of a point on the best object to pick from the `tool`'s position (3,), if any.

    Its grasp is inside the workspace's `bounds` (2, 3).
    """
    fixed = [FIXTURE, *too_long(scene.points[~aloft], scene.labels[~aloft])]
    loose = ~np.isin(scene.labels, fixed)
    if not loose.any():
        return None
    grasps, centres = survey_grasps(detector, scene, loose)
    usable = ((bounds[0] < grasps.positions) & (grasps.positions < bounds[1])).all(1)
    if not (usable := usable & (grasps.scores > 0)).any():
        return None
    merits = grasps.scores - _DISTANCE * np.linalg.norm(grasps.positions - tool, axis=1)
    centre = centres[usable][merits[usable].argmax()]
    return int(np.linalg.norm(scene.points - centre, axis=1).argmin())
