"""The perception stage: depth images in, one target's grasps and twist out."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaprl_core.camera import DepthFrame, Intrinsics
from gaprl_core.grasps import GraspSet
from gaprl_core.joints import JointHistory
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import COMMITTED, Detection, JointSample, Look, Phase, PickState
from gaprl_core.poses import Array, invert, make_pose
from gaprl_core.profile import Profile
from gaprl_core.profile.learned import Device
from gaprl_perception.choice import Request, best_point, survey_grasps
from gaprl_perception.cloud import outside_boxes
from gaprl_perception.collision import distinct
from gaprl_perception.fixtures import FIXTURE, without_fixtures
from gaprl_perception.foreground import Foreground, foreground
from gaprl_perception.guard import GuardedDetector
from gaprl_perception.hand_eye import HandEye
from gaprl_perception.handover import aloft
from gaprl_perception.lock import Lock
from gaprl_perception.quarry import Quarry
from gaprl_perception.sight import Sight

CLOUDS = ("cloud", "centres/tracked", "centres/complementary")
_CHOOSING = (Phase.IDLE, Phase.SEARCH, Phase.APPROACH)
_FRESH = 0.05
"""s for which a point still marks its object, however that moves."""
_TRIAL = 0.25
"""s for which an object is followed before its velocity is trusted."""
_PATIENCE = (0.3, 2.0)
"""s for which a target that nobody asked for is kept with no grasp, and while unseen."""


class _Ids(Iterator[int]):
    unused = 0

    def __next__(self) -> int:
        self.unused += 1
        return self.unused - 1


class PerceptionStage:
    def __init__(
        self, profile: Profile, kinematics: Kinematics | None, device: Device = "cpu"
    ) -> None:
        """Without `kinematics`, it can only `process_at`."""
        self._profile, self._kinematics = profile, kinematics
        self._keep_out = profile.workspace.keep_out_bounds
        self._hand_eye = HandEye(profile)
        self._detector = GuardedDetector(profile.perception.weights, profile.gripper, device)
        self.device = self._detector.device
        self._joints = JointHistory()
        self._pick = PickState(0.0, 0, Phase.IDLE)
        self._ids = _Ids()
        self._stamp = self._graspable = -math.inf
        self._reset()

    def _reset(self) -> None:
        self._quarry: Quarry | None = None
        self._request: Request | None = None
        """Until it is answered, the quarry is only on trial."""
        self._pixel: tuple[float, float] | None = None
        self._asked = self._clicked = False
        self._cloud = np.empty((0, 3))
        self._surveyed = GraspSet.empty()

    def on_joints(self, sample: JointSample) -> None:
        self._joints.add(sample)

    def on_pick(self, state: PickState) -> None:
        if state.pick != self._pick.pick:
            if state.target_point is not None:
                self.choose_point(state.target_point, state.stamp)
            elif not (self._clicked and self._quarry and not self._quarry.lost):
                self._reset()
            self._clicked &= not state.enabled
        elif state.phase is Phase.IDLE and self._pick.phase is not Phase.IDLE and not self._clicked:
            self._request, self._asked = None, False
        self._pick = state

    def choose_point(self, point: Array, stamp: float) -> None:
        """Lock on the object that was at `point` (3,) at `stamp`, and never on another."""
        self._reset()
        self._request, self._asked = Request(point, stamp), True

    def choose_pixel(self, column: float, row: float) -> None:
        """Likewise, on the object at this pixel of the next image that has a reading there."""
        self._reset()
        self._pixel, self._asked = (column, row), True

    def process(self, frame: DepthFrame) -> Detection | None:
        """None if the joint states do not cover the image's stamp."""
        if (joints := self._joints.at(frame.stamp)) is None:
            return None
        return self._process(frame, joints)

    def look_for(self, stamp: float, pick: PickState, clicked: Array | None) -> Look | None:
        """All that `repeat` needs besides the image. None if the joints do not cover `stamp`."""
        if (joints := self._joints.at(stamp)) is None:
            return None
        return Look(
            joints, pick, clicked, self._hand_eye.error, self._hand_eye.count, self._ids.unused
        )

    def repeat(self, frame: DepthFrame, look: Look) -> Detection:
        """From a pick's first look on, the same looks and images give the same detections."""
        self._hand_eye.error, self._hand_eye.count = look.correction, look.corrections
        self._ids.unused = look.next_id
        self.on_pick(look.pick)
        if look.clicked is not None and look.pick.phase in _CHOOSING:
            # It stands for the next pick that moves the arm, or for the one under way.
            self.choose_point(look.clicked, frame.stamp)
            self._clicked = look.pick.phase is Phase.IDLE
        return self._process(frame, look.joints)

    @property
    def clouds(self) -> dict[str, Array]:
        """Points (N, 3) to draw: the cropped cloud, and both kinds of region centre."""
        quarry = self._quarry
        centres = quarry.centres if quarry and not quarry.lost else [np.empty((0, 3))] * 2
        return dict(zip(CLOUDS, (self._cloud, *centres), strict=True))

    def _process(self, frame: DepthFrame, joints: JointSample) -> Detection:
        assert self._kinematics is not None
        gap = self._profile.gripper.gap_at(joints.gripper)
        return self.process_at(frame, self._kinematics.base_from_tool(joints.arm), gap)

    def warm_up(self) -> None:
        """Compile the kernels, by following a made-up block through images of both types."""
        above = self._profile.workspace.bounds.mean(0) + np.array([0, 0, 0.3])
        base_from_tool = make_pose(above, np.diag([1, -1, -1])) @ invert(
            self._profile.calibration.pose
        )
        depth = np.pad(np.full((20, 20), 300), 20)
        self.choose_point(above - (0, 0, 0.3), 0.0)
        for step, kind in enumerate((np.uint16, np.uint16, np.float32, np.float32)):
            frame = DepthFrame(step / 30, depth.astype(kind), 0.001, Intrinsics(200, 200, 30, 30))
            self.process_at(frame, base_from_tool, self._profile.gripper.opening)
        self._reset()
        self._stamp = -math.inf

    def process_at(self, frame: DepthFrame, base_from_tool: Array, gap: float) -> Detection:
        """Given the tool's pose, and the fingers' gap in m, at the image's stamp."""
        seconds, self._stamp = frame.stamp - self._stamp, frame.stamp
        # Once the fingers are closing, what moves the object is no longer its support.
        gripping = self._pick.phase in COMMITTED
        if seconds < 0:
            self._reset()
        if self._quarry:
            self._quarry.coast(frame.stamp)
            self._quarry.lock.disturbed |= gripping
        if seconds != 0 and not gripping:
            self._hand_eye.update(frame, gap)
            base_from_camera = base_from_tool @ self._hand_eye.tool_from_camera
            scene = foreground(frame, base_from_camera, base_from_tool, gap, self._profile)
            self._cloud = scene.points
            self._look(scene, Sight(frame, invert(base_from_camera)), base_from_tool[:3, 3])
        # Once it is lifted, where its support would have taken it is of no use.
        gone = self._pick.phase is not Phase.GRASP and (
            gripping or (self._quarry and self._quarry.lost)
        )
        if not self._quarry or self._request or gone:
            return Detection(frame.stamp, GraspSet.empty(), None)
        if len((detection := self._quarry.detection).grasps):
            self._graspable = frame.stamp
        explorer = self._profile.perception.explorer
        return detection if explorer else replace(detection, grasps=self._surveyed)

    def _look(self, scene: Foreground, sight: Sight, tool: Array) -> None:
        if self._pixel and (point := sight.point_at(*self._pixel)) is not None:
            self.choose_point(point, self._stamp)
        # With no arm to keep off a hand, what is held in the air is an object like any other.
        held = aloft(scene, sight) if self._kinematics else np.zeros(len(scene.points), bool)
        if self._quarry and held.any():
            held &= ~self._quarry.lock.standing(scene)
        # The gripper's shadow cuts an arm into pieces, and none of them is an object by itself.
        labels = np.where(held, scene.labels.max(initial=0) + 1, scene.labels)
        labels = without_fixtures(scene.points, labels, ~held)
        labels = np.where(outside_boxes(scene.points, self._keep_out), labels, FIXTURE)
        if not self._profile.perception.handover:
            labels, held = np.where(held, FIXTURE, labels), np.zeros_like(held)
        scene = scene._replace(labels=labels)
        quarry, loose = self._quarry, scene.labels != FIXTURE
        mask = quarry.look(scene, sight, held) if quarry else np.zeros_like(held)
        self._surveyed = GraspSet.empty()
        if not loose.any():
            return
        row, bounds = None, self._profile.workspace.bounds
        if self._request:
            row = self._answer(self._request, scene, sight, mask)
        elif not self._asked and self._may_change():
            self._detector.keep_off(np.empty((0, 3)), 0)
            row = best_point(self._detector, scene, held, tool, bounds)
        if row is not None and not mask[row]:
            lock = Lock(
                scene.points[scene.labels == scene.labels[row]], scene.points[row], self._stamp
            )
            self._quarry = Quarry(self._detector, self._ids, lock, self._profile, self._stamp)
            self._quarry.look(scene, sight, held)
        if not self._profile.perception.explorer:
            grasps = survey_grasps(self._detector, scene, loose)[0].best_first()
            grasps = grasps.take(distinct(grasps, self._profile.perception.grasps))
            grasps = replace(grasps, ids=np.fromiter(self._ids, int, len(grasps)))
            self._surveyed = self._detector.calibrated(grasps, -scene.plane[:3])

    def _may_change(self) -> bool:
        if self._quarry is None or self._quarry.unseen > _PATIENCE[1]:
            return True
        return not self._quarry.unseen and self._stamp - self._graspable > _PATIENCE[0]

    def _answer(self, request: Request, scene: Foreground, sight: Sight, mask: Array) -> int | None:
        """The row of a point on the object to follow next.

        An object is the one asked for once its own velocity takes it back to the point.
        """
        known = self._stamp - request.stamp < _FRESH
        if (quarry := self._quarry) and mask.any() and not known:
            if self._stamp - quarry.since < _TRIAL:
                return None
            request.velocity = quarry.target.twist[:3]
        row, found = request.nearest(scene, sight)
        if found and (known or mask[row]):
            self._request = None
        return row
