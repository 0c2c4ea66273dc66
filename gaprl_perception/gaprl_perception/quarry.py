"""The object that has been locked on: finding it in each image, and following it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaprl_core.grasps import GraspSet
from gaprl_core.messages import Detection
from gaprl_core.poses import Array
from gaprl_core.prediction import Target
from gaprl_core.profile import Profile
from gaprl_perception.cloud import NO_PLANE
from gaprl_perception.follower import Follower
from gaprl_perception.foreground import Foreground
from gaprl_perception.guard import GuardedDetector
from gaprl_perception.handover import FREE, towards_tip
from gaprl_perception.lock import Lock
from gaprl_perception.registration import View
from gaprl_perception.sight import Sight

_COAST = (0.6, 1.5)
"""s for which an unseen target is reported: if its place is in plain view, and if it is not."""
_MARGIN, _HAND_MARGIN = 0.004, 0.01
"""m between the gripper and another object, and what may be a hand."""
_LANDED = 0.02
"""m above the support, below which a thing is no longer held."""
_FOLLOWED = 0.16
"""m from the tip of a held thing. The arm beyond that moves in other ways."""


class Quarry:
    def __init__(
        self,
        detector: GuardedDetector,
        ids: Iterator[int],
        lock: Lock,
        profile: Profile,
        stamp: float,
    ) -> None:
        self.lock, self.since = lock, stamp
        self._detector, self._ids, self._profile = detector, ids, profile
        self._id, self._stamp = next(ids), stamp
        self._follower: Follower
        self._tipwards: Array | None = None
        self._held = self._missing = False
        self._seen = -np.inf

    @property
    def unseen(self) -> float:
        """s since it was last in view."""
        return self._stamp - self._seen

    @property
    def lost(self) -> bool:
        """Whether it has been unseen for too long to act on. It may yet be found again."""
        return self.unseen > _COAST[not self._missing]

    @property
    def target(self) -> Target:
        return replace(self._follower.target, id=self._id)

    @property
    def detection(self) -> Detection:
        # Until an arm's end is known, any part could be the hand.
        unsafe = self._held and self._tipwards is None
        grasps = GraspSet.empty() if unsafe else self._follower.grasps
        return Detection(self._stamp, grasps, self.target, self._follower.points)

    def coast(self, stamp: float) -> None:
        self.lock.carry(self._follower.coast(stamp))
        self._stamp = stamp

    def look(self, scene: Foreground, sight: Sight, aloft: Array) -> Array:
        """Returns a mask (N,) of its points. `aloft` (N,) marks those that are held in the air."""
        mask, strayed = self.lock.find(scene, sight)
        if not mask.any():
            self._missing = bool(sight.shows(self.lock.own).mean() > 0.5)
            return mask
        points, forbidden, end = scene.points[mask], self.lock.rest, NO_PLANE
        heights = scene.heights(points)
        # From close by, the air under a held thing is out of sight.
        self._held = bool(aloft[mask].any() or (self._held and heights.min() > _LANDED))
        if (
            self._held
            and (way := towards_tip(points, sight, self._profile.workspace.bounds)) is not None
        ):
            self._tipwards = way
        if self._held and (way := self._tipwards) is not None:
            tip = (along := self.lock.own @ way).max()
            end = np.append(-way, tip)
            forbidden = np.vstack([forbidden, self.lock.own[along < tip - FREE]])
            points = points[points @ way > min(tip, (points @ way).max()) - _FOLLOWED]
        self._detector.keep_off(forbidden, _HAND_MARGIN if self._held else _MARGIN, end)

        view = View(sight.frame, sight.camera_from_base, points)
        if self.unseen > _COAST[1] or (strayed and self.lost):
            self._follower = Follower(self._detector, self._ids, view, self._profile.perception)
        self._follower.look(view, scene)
        self._seen = self._stamp
        return mask
