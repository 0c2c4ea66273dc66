"""All that is known of the one object being followed."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from gaprl_core.grasps import GraspSet
from gaprl_core.poses import Array, centroid, invert, transform
from gaprl_core.prediction import Target
from gaprl_core.profile import Perception
from gaprl_perception.explorer import explore
from gaprl_perception.foreground import Foreground
from gaprl_perception.guard import GuardedDetector
from gaprl_perception.memory import ShapeMemory
from gaprl_perception.motion import MotionFilter
from gaprl_perception.registration import View
from gaprl_perception.tracks import Tracks

_DOWN = np.array([0.0, 0.0, -1.0])
_SETTLED = 0.015
"""m/s. Until the velocity is known this well, remembered points would be smeared."""
_ENOUGH, _EXPLORED = 3, 6
"""With this many tracks, only this many regions besides theirs go to the network in an image."""
_SPARE = 28
"""Proposals beyond those that are wanted, as many collide or are alike."""


class Follower:
    """The target and each of its grasps take their id from `ids`."""

    def __init__(
        self, detector: GuardedDetector, ids: Iterator[int], view: View, settings: Perception
    ) -> None:
        self._detector, self._settings = detector, settings
        self._motion = MotionFilter(next(ids), view)
        self._tracks, self._memory = Tracks(ids, settings.grasps), ShapeMemory()
        self._stamp, self._pose = view.frame.stamp, np.eye(4)
        self._anchor = view.middle
        self.points = view.points
        """(N, 3) m: the target, with the parts that are remembered."""
        self.centres: Array = np.empty((0, 3))
        """(K, 3) m: the last region centres, carried along with the target."""
        self._looks = 0
        self.tracked = 0
        """How many of them, from the first, are tracked. The rest are complementary."""

    @property
    def unseen(self) -> float:
        """s since the target was last in view."""
        return self._stamp - self._motion.seen

    @property
    def target(self) -> Target:
        """Its position is the middle of all that is known of it, which the fingers do not move."""
        target, middle = self._motion.predict(self._stamp), centroid(self.points)
        anchor = transform(self._pose, self._anchor)
        return replace(target, position=middle, twist=target.twist_at(middle), anchor=anchor)

    @property
    def grasps(self) -> GraspSet:
        return self._detector.calibrated(self._tracks.grasps, _DOWN)

    def coast(self, stamp: float) -> Array:
        """Carry everything to where the target is thought to be at `stamp`. Returns the move."""
        pose = self._motion.pose_at(stamp)
        motion, self._pose, self._stamp = pose @ invert(self._pose), pose, stamp
        self._tracks.carry(motion)
        self._memory.carry(motion)
        self.centres = transform(motion, self.centres)
        self.points = transform(motion, self.points)
        return np.asarray(motion)

    def look(self, view: View, scene: Foreground) -> None:
        """Take in the `view` that was coasted to, or the first one."""
        if (seconds := self.unseen) > 0:
            self._motion.update(view)
            self.coast(self._stamp)
        if afresh := not self._settings.tracking:
            self._tracks.clear()
        if afresh or self._motion.predict(self._stamp).speed_sigma > _SETTLED:
            self._memory = ShapeMemory()
        recalled = self._memory.recall(view)
        scene = scene._replace(points=np.vstack([scene.points, recalled]))
        tracks, detector = self._tracks, self._detector
        self.points = np.vstack([view.points, recalled])
        tracked, complementary = explore(self.points, self.centres, tracks.seeds)
        self.centres, self.tracked = np.vstack([tracked, complementary]), len(tracked)
        known = len(tracks.grasps)
        # Tracks persist, so once there are enough, the search for better ones can take its time.
        # A held thing has few grasps, and they change as the hand turns.
        unhurried = known >= _ENOUGH and not self._settings.handover
        stride = -(-(len(self.centres) - known) // _EXPLORED) if unhurried else 1
        stride, self._looks = max(stride, 1), self._looks + 1
        centres = np.vstack(
            [self.centres[:known], self.centres[known + self._looks % stride :: stride]]
        )
        proposals = detector.propose(scene.points, centres, scene.eye, scene.plane)

        again = proposals.nearest(np.arange(known), tracks.grasps.poses)
        fresh, regions = proposals.best(self._settings.grasps + _SPARE // stride)
        fitted = detector.fit(GraspSet.join(again, fresh), scene.points, scene.plane)
        tracks.confirm(fitted.take(slice(known)), centres[:known], seconds)
        # A track outlives the detector's doubts, but not the news that a hand is there.
        tracks.grasps = detector.vetted(tracks.grasps)
        odds = partial(detector.odds, down=_DOWN)
        tracks.admit(fitted.take(slice(known, None)), centres[regions], odds)
