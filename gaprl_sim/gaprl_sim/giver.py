"""The hand and forearm that hold an object out in a handover."""

from typing import NamedTuple

import mujoco
import numpy as np
from scipy.spatial import ConvexHull
from trimesh.intersections import slice_faces_plane

from gaprl_core.poses import (
    Array,
    exp_rotation,
    invert,
    log_rotation,
    make_pose,
    quaternion_of,
    transform,
)
from gaprl_sim.item import Item
from gaprl_sim.motions import PERIOD
from gaprl_sim.robot import ARM, GRIPPER
from gaprl_sim.solids import ellipsoid, rod

SHORTEST = 0.1
"""m: the least length of an object that is handed over."""
_COVERED = 0.04
"""m of the object's end."""
_FINGER = 0.015
"""m thick."""
_FOREARM = 0.6 * np.array([np.cos(0.35), 0, np.sin(0.35)])
"""m from the wrist. It rises towards the person."""
_WRIST = 6.0
"""MuJoCo's torque scale: how firmly the hold resists a turn."""
_PULLED = 0.015
"""m by which the object must be drawn out of place for the hand to let go."""


class Hold(NamedTuple):
    """The giver's frame is at the middle of the object, with z up and the arm towards +x."""

    giver_from_item: Array
    parts: list[Array]
    """The vertices (V, 3) of the hand, then of the forearm."""
    length: float
    """m, of the object."""


def hold(item: Item) -> Hold:
    """The object keeps its upright: a tall one is held by its foot, and any other by one end."""
    vertices = item.visual.vertices
    x, y = np.linalg.eigh(np.cov(vertices[:, :2].T))[1][:, 1]
    rotation = exp_rotation((0, 0, -np.arctan2(y, x)))
    vertices = vertices @ rotation.T
    middle, size = (vertices.min(0) + vertices.max(0)) / 2, np.ptp(vertices, axis=0)
    end = np.array([0.0, 0, -1] if size[2] > size[0] else [1.0, 0, 0])
    length = float(abs(size @ end))
    edge = length / 2 - _COVERED
    covered = slice_faces_plane(vertices - middle, item.visual.faces, end, edge * end)[0]
    covered = covered[ConvexHull(covered).vertices]
    palm = np.array([covered[:, 0].max() + 0.02, *(covered.min(0) + covered.max(0))[1:] / 2])
    fingers = (covered[:, None] + ellipsoid([2 * _FINGER] * 3)[::3]).reshape(-1, 3)
    hand = np.vstack([fingers, palm + ellipsoid((0.1, 0.085, 0.05))])
    hand += np.maximum(edge - hand @ end, 0)[:, None] * end
    parts = [hand[ConvexHull(hand).vertices], rod(palm, palm + _FOREARM, 0.026, 0.045)]
    return Hold(make_pose(-middle, rotation), parts, length)


def add_giver(spec: mujoco.MjSpec, grip: Hold) -> None:
    """Like the support, it is too heavy to disturb. Only the robot collides with it."""
    body = spec.worldbody.add_body(name="giver", gravcomp=1)
    body.add_freejoint(name="giver")
    for index, part in enumerate(grip.parts):
        spec.add_mesh(name=f"giver_{index}", uservert=part.ravel())
        geom = body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname=f"giver_{index}", mass=1e4)
        geom.contype, geom.conaffinity = 0, ARM | GRIPPER
    spec.add_equality(
        name="hold",
        type=mujoco.mjtEq.mjEQ_WELD,
        objtype=mujoco.mjtObj.mjOBJ_BODY,
        name1="giver",
        name2="item",
        solref=(0.08, 1),
    )


def free_joint(pose: Array) -> list[float]:
    """The position, then the quaternion with w first."""
    return [*pose[:3, 3], *np.roll(quaternion_of(pose), 1)]


class Giver:
    """Carries the object through `poses` (N, 4, 4), one a tick, and stops once it has let go."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, grip: Hold, poses: Array
    ) -> None:
        # The hold's spring acts at the centre of mass, so that the object does not droop.
        centre = model.body("item").ipos
        self._held = transform(grip.giver_from_item, centre)
        turn = free_joint(grip.giver_from_item)[3:]
        model.equality("hold").data[:11] = [*centre, *self._held, *turn, _WRIST]
        self._data, self._joint, self._poses = data, data.joint("giver"), poses
        self.grip, self._pose = grip, poses[0]
        self.drive(0)
        item, pose = data.joint("item"), poses[0] @ grip.giver_from_item
        item.qpos, item.qvel[:3] = free_joint(pose), self._joint.qvel[:3]

    @property
    def holding(self) -> bool:
        return bool(self._data.eq_active[-1])

    def drive(self, tick: int) -> None:
        if self.holding:
            self._pose, following = self._poses[min(tick, len(self._poses) - 2) :][:2]
            shift, turn = following[:3, 3] - self._pose[:3, 3], invert(self._pose) @ following
            self._joint.qpos = free_joint(self._pose)
            self._joint.qvel = np.append(shift, log_rotation(turn[:3, :3])) / PERIOD

    def yield_to_pull(self) -> None:
        """Call while the robot grips the object. A mere knock does not open the hand."""
        if self.holding and self._moved() > _PULLED:
            self._data.eq_active[-1], self._joint.qvel = False, 0

    def distance(self) -> float:
        """m from the object's centre of mass to the hand, or to where it was held if nearer."""
        centre = self._data.body("item").xipos
        gaps = np.linalg.norm(transform(self._pose, self.grip.parts[0]) - centre, axis=1)
        return min(float(gaps.min()), self._moved())

    def _moved(self) -> float:
        held = transform(self._pose, self._held)
        return float(np.linalg.norm(self._data.body("item").xipos - held))
