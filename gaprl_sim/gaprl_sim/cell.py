"""One episode's MuJoCo model: the robot, its camera, a table, a driven support and the object."""

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from gaprl_core.errors import InputError
from gaprl_core.poses import Array, invert, make_pose, quaternion_of, transform
from gaprl_core.profile import Profile
from gaprl_sim.episodes import Episode
from gaprl_sim.motions import PERIOD
from gaprl_sim.robot import ARM, GRIPPER, HAND, IMPEDANCE, WORLD, robot_spec

STEP = 0.004
"""s."""
PROUD = 0.001
"""m from the table up to the top of the plate or belt."""
CONTACTS = (
    ("base", "support"),
    ("base", "table"),
    ("base", "item"),
    ("item", "support"),
    ("item", "table"),
    (HAND + "left_spring_link", "item"),
    (HAND + "right_spring_link", "item"),
)
"""The pairs of bodies, each with all that it carries, whose contacts `Cell.forces` sums."""

_MARGIN = 0.03
"""m of support round the object's footprint."""
_BELT_WIDTH = 0.3
_LONGEST_SETTLING = 3.0
"""s."""
_ASIDE = (0.7, 0.8)
"""Where the object settles, out of the robot's way."""
_BOX = mujoco.mjtGeom.mjGEOM_BOX
_SCENERY = {"contype": WORLD, "conaffinity": ARM | GRIPPER | WORLD}
_STIFF = {"solref": (2 * STEP, 1), "solimp": IMPEDANCE}


class Cell:
    """Starts with the arm at its view, and the object settled and moving with its support."""

    def __init__(self, profile: Profile, episode: Episode) -> None:
        self.flange_from_camera = (
            profile.arm.tool.pose @ profile.calibration.pose @ episode.calibrated_from_camera
        )
        spec = robot_spec().copy()
        spec.option.timestep = STEP
        _add_camera(spec, self.flange_from_camera, np.array(profile.camera.size))
        _add_supports(spec, profile.workspace.support)
        _add_item(spec, episode, profile.workspace.support)
        for pair in CONTACTS:
            spec.add_sensor(
                type=mujoco.mjtSensor.mjSENS_CONTACT,
                objtype=mujoco.mjtObj.mjOBJ_XBODY,
                objname=pair[0],
                reftype=mujoco.mjtObj.mjOBJ_XBODY,
                refname=pair[1],
                intprm=(1 << int(mujoco.mjtConDataField.mjCONDATA_FORCE), 3, 1),  # The net force.
            )
        self.model = model = spec.compile()
        self.data = data = mujoco.MjData(model)

        names = [model.joint(joint).name for joint in range(6)]
        if sorted(names) != sorted(profile.arm.joints):
            raise InputError(f"arm.joints: the simulated arm is a UR5e; list {', '.join(names)}")
        self.arm = np.array([names.index(name) for name in profile.arm.joints])
        """Where each of the profile's joints is among the positions and the controls."""
        self.forces: Array = data.sensordata.reshape(-1, 3)
        """(C, 3) N for each of `CONTACTS`, in the newest step."""
        self.item = data.joint("item")
        slides = model.joint("support_x")
        self._support = data.qpos[slides.qposadr[0] :][:3], data.qvel[slides.dofadr[0] :][:3]
        self._path = episode.motion.path * (1, 1, not episode.motion.on_belt)

        data.qpos[self.arm] = data.ctrl[self.arm] = profile.arm.view
        self._support[0][:2] = _ASIDE
        self._settle()
        self._set_off(episode)

    def pose(self, body: str) -> Array:
        """(4, 4) in the base frame."""
        placed = self.data.body(body)
        return make_pose(placed.xpos, placed.xmat.reshape(3, 3))

    def drive_support(self, tick: int) -> None:
        """Gives the support the velocity that takes it to the next row of its path."""
        position, velocity = self._support
        velocity[:] = (self._path[min(tick + 1, len(self._path) - 1)] - position) / PERIOD

    def _settle(self) -> None:
        for _ in range(round(_LONGEST_SETTLING / (25 * STEP))):
            before = self.item.qpos.copy()
            mujoco.mj_step(self.model, self.data, 25)
            if np.abs(self.item.qpos - before).max() < 1e-4:
                break

    def _set_off(self, episode: Episode) -> None:
        """Fits the support to the settled object, and puts both at the start of the path."""
        mujoco.mj_kinematics(self.model, self.data)
        settled = self.pose("item")
        outline = transform(settled, np.concatenate(episode.item.parts))[:, :2]
        low, high = outline.min(0), outline.max(0)
        half = (high - low) / 2 + _MARGIN
        # Only shrinking is safe, because the compiled bounding volumes stay as they are.
        size = self.model.geom("support").size
        if episode.motion.on_belt:
            size[0] = max(_BELT_WIDTH / 2, float(np.linalg.norm(half)))
        else:
            size[:2] = half

        x, y, yaw = episode.motion.path[0]
        turn = [[np.cos(yaw), -np.sin(yaw), 0], [np.sin(yaw), np.cos(yaw), 0], [0, 0, 1]]
        pose = make_pose((x, y, 0), turn) @ invert(make_pose([*(low + high) / 2, 0])) @ settled
        self._support[0][:] = self._path[0]
        self.drive_support(0)
        vx, vy, spin = self._support[1]
        swept = np.cross((0, 0, spin), pose[:3, 3] - (x, y, 0))
        self.item.qpos = [*pose[:3, 3], *np.roll(quaternion_of(pose), 1)]
        self.item.qvel = [*(swept + np.array([vx, vy, 0])), *pose[2, :3] * spin]
        mujoco.mj_forward(self.model, self.data)


def _add_camera(spec: mujoco.MjSpec, flange_from_camera: Array, size: Array) -> None:
    position, quaternion = flange_from_camera[:3, 3], np.roll(quaternion_of(flange_from_camera), 1)
    body = spec.body("flange").add_body(name="camera", pos=position, quat=quaternion, gravcomp=1)
    housing = body.add_geom(name="camera", type=_BOX, size=size / 2, pos=(0, 0, -size[2] / 2))
    housing.contype, housing.conaffinity, housing.mass = GRIPPER, 0, 0.075


def _add_supports(spec: mujoco.MjSpec, height: float) -> None:
    table = spec.worldbody.add_body(name="table", pos=(0.7, 0, height - PROUD - 0.02))
    table.add_geom(name="table", type=_BOX, size=(0.55, 1.3, 0.02), **_SCENERY, **_STIFF)
    # It has joints because only those give contacts a velocity, and is too heavy to disturb.
    support = spec.worldbody.add_body(name="support", pos=(0, 0, height - 0.02))
    for name, axis in (("support_x", (1, 0, 0)), ("support_y", (0, 1, 0))):
        support.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis)
    support.add_joint(axis=(0, 0, 1), armature=1e3)
    support.add_geom(name="support", type=_BOX, size=(0.5, 2, 0.02), mass=1e4, **_SCENERY, **_STIFF)
    spec.add_exclude(bodyname1="table", bodyname2="support")


def _add_item(spec: mujoco.MjSpec, episode: Episode, height: float) -> None:
    parts = episode.item.parts
    lowest = min(part[:, 2].min() for part in parts)
    body = spec.worldbody.add_body(name="item", pos=(*_ASIDE, height - lowest))
    body.add_freejoint(name="item")
    density = episode.item.mass / sum(ConvexHull(part).volume for part in parts)
    for index, part in enumerate(parts):
        spec.add_mesh(name=f"part_{index}", uservert=part.ravel())
        geom = body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, **_SCENERY, **_STIFF)
        geom.meshname, geom.density = f"part_{index}", density
        # The pads have a priority of 1, and the higher one's friction is used.
        geom.priority, geom.friction[0] = 2, episode.friction
