"""The object that has been locked on: finding it in each image, and following it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaprl_core.grasps import GraspSet
from gaprl_core.messages import Detection
from gaprl_core.poses import Array
from gaprl_core.prediction import Target
from gaprl_core.profile import Profile
from gaprl_perception.follower import Follower
from gaprl_perception.foreground import Foreground
from gaprl_perception.guard import GuardedDetector
from gaprl_perception.handover import FreeEnd, FreePart
from gaprl_perception.lock import Lock
from gaprl_perception.registration import View
from gaprl_perception.sight import Sight

_COAST = (0.6, 1.5)
"""s for which an unseen target is reported: if its place is in plain view, and if it is not."""
_MARGIN, _HAND_MARGIN = 0.004, 0.01
"""m between the gripper and another object, and what may be a hand."""
_LANDED = 0.02
"""m above the support, below which a thing is no longer held."""
_FOLLOWED, _HAND = 0.16, 0.06
"""m from the tip of a held thing, and past its free part. The arm beyond both moves otherwise."""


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
        self._end = FreeEnd(profile.workspace.bounds)
        self._part: FreePart | None = None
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
        unsafe = self._held and self._part is None
        grasps = GraspSet.empty() if unsafe else self._follower.grasps
        return Detection(self._stamp, grasps, self.target, self._follower.points)

    @property
    def centres(self) -> list[Array]:
        """The tracked region centres (K, 3), and the complementary ones."""
        return np.split(self._follower.centres, [self._follower.tracked])

    def coast(self, stamp: float) -> None:
        self.lock.carry(self._follower.coast(stamp))
        self._stamp = stamp

    def look(self, scene: Foreground, sight: Sight, aloft: Array) -> Array:
        """Returns a mask (N,) of its points. `aloft` (N,) marks those that are held in the air."""
        mask, strayed = self.lock.find(scene, sight)
        if not mask.any():
            self._missing = bool(sight.shows(self.lock.own).mean() > 0.5)
            return mask
        points, forbidden = scene.points[mask], self.lock.rest
        heights = scene.heights(points)
        # From close by, the air under a held thing is out of sight.
        self._held = bool(aloft[mask].any() or (self._held and heights.min() > _LANDED))
        self._part = self._end.look(points, self.lock.own, sight) if self._held else None
        if (part := self._part) is not None:
            hand = self.lock.own[part.behind(self.lock.own) > part.length]
            forbidden, behind = np.vstack([forbidden, hand]), part.behind(points)
            points = points[behind < max(behind.min(), 0) + max(_FOLLOWED, part.length + _HAND)]
        self._detector.keep_off(forbidden, _HAND_MARGIN if self._held else _MARGIN, part)

        view = View(sight.frame, sight.camera_from_base, points)
        if self.unseen > _COAST[1] or (strayed and self.lost):
            self._follower = Follower(self._detector, self._ids, view, self._profile.perception)
        self._follower.look(view, scene)
        self._seen = self._stamp
        return mask
