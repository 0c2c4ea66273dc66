"""One episode's MuJoCo model: the robot, its camera, a table, a driven support and the objects."""

import mujoco
import numpy as np
from scipy.spatial import ConvexHull

from gaprl_core.errors import InputError
from gaprl_core.poses import Array, exp_rotation, make_pose, quaternion_of, transform
from gaprl_core.profile import Profile
from gaprl_sim.clutter import arrange
from gaprl_sim.episodes import Episode
from gaprl_sim.giver import Giver, add_giver, free_joint, hold
from gaprl_sim.item import Item
from gaprl_sim.motions import PERIOD
from gaprl_sim.robot import ARM, GRIPPER, HAND, IMPEDANCE, WORLD, robot_spec
from gaprl_sim.solids import hull_mesh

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
_SPACING = 0.6
"""m along y between objects as they settle."""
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
        height, carried = profile.workspace.support, episode.motion.carried
        _add_supports(spec, height, 2 + _SPACING * len(episode.others))
        for place, (name, item) in enumerate(episode.bodies.items()):
            _add_item(spec, name, item, episode.friction, (0, _SPACING * place, height))
        self.meshes = {name: item.visual for name, item in episode.bodies.items()}
        """What there is to see besides the robot and the supports, by the name of its body."""
        if carried is not None:
            add_giver(spec, grip := hold(episode.item))
            self.meshes["giver"] = hull_mesh(grip.parts)
        for pair in (*CONTACTS, *(("base", name) for name in list(self.meshes)[1:])):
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
        self.forces: Array = data.sensordata.reshape(-1, 3)[: len(CONTACTS)]
        """(C, 3) N for each of `CONTACTS`, in the newest step."""
        self.stray_forces: Array = data.sensordata.reshape(-1, 3)[len(CONTACTS) :]
        """(S, 3) N between the robot and each other object, or the giver."""
        self.item = data.joint("item")
        slides = model.joint("support_x")
        self._support = data.qpos[slides.qposadr[0] :][:3], data.qvel[slides.dofadr[0] :][:3]
        self._path = episode.motion.path * (1, 1, not episode.motion.on_belt)

        data.qpos[self.arm] = data.ctrl[self.arm] = profile.arm.view
        self._support[0][:2] = _ASIDE
        self.giver: Giver | None = None
        if carried is None:
            self._settle([data.joint(name).qpos for name in episode.bodies])
            self._set_off(episode)
        else:
            self._support[0][:], model.geom("support").size[:2] = self._path[0], _BELT_WIDTH
            self.giver = Giver(model, data, grip, make_pose((0, 0, height)) @ carried)
        mujoco.mj_forward(model, data)

    def pose(self, body: str) -> Array:
        """(4, 4) in the base frame."""
        placed = self.data.body(body)
        return make_pose(placed.xpos, placed.xmat.reshape(3, 3))

    def drive_support(self, tick: int) -> None:
        """Gives the support the velocity that takes it to the next row of its path."""
        position, velocity = self._support
        velocity[:] = (self._path[min(tick + 1, len(self._path) - 1)] - position) / PERIOD
        if self.giver:
            self.giver.drive(tick)

    def _settle(self, positions: list[Array]) -> None:
        for _ in range(round(_LONGEST_SETTLING / (25 * STEP))):
            before = np.array(positions)
            mujoco.mj_step(self.model, self.data, 25)
            if np.abs(np.array(positions) - before).max() < 1e-4:
                break

    def _set_off(self, episode: Episode) -> None:
        """Fits the support to the settled objects, and puts them all at the start of the path."""
        mujoco.mj_kinematics(self.model, self.data)
        x, y, yaw = episode.motion.path[0]
        on_belt, bodies = episode.motion.on_belt, episode.bodies
        turn = make_pose(rotation=exp_rotation((0, 0, yaw)))
        shapes = [transform(self.pose(n), np.concatenate(i.parts)) for n, i in bodies.items()]
        # A belt does not turn with the chosen object, so the others are laid out along it.
        rng = np.random.default_rng([episode.noise_seed, 1])
        moves = arrange(shapes, _BELT_WIDTH / 2 if on_belt else np.inf, rng, yaw * on_belt)
        outlines = [transform(m, shape)[:, :2] for m, shape in zip(moves, shapes, strict=True)]
        half = np.abs(np.vstack(outlines)).max(0) + _MARGIN
        # Only shrinking is safe, because the compiled bounding volumes stay as they are.
        size = self.model.geom("support").size
        if on_belt:
            reach = np.linalg.norm(np.abs(outlines[0]).max(0) + _MARGIN)
            across = np.abs(np.vstack(outlines) @ turn[0, :2]).max()
            size[0] = max(_BELT_WIDTH / 2, reach, across)
        else:
            size[:2] = half

        self._support[0][:] = self._path[0]
        self.drive_support(0)
        vx, vy, spin = self._support[1]
        for name, move in zip(bodies, moves, strict=True):
            pose = make_pose((x, y, 0), turn[:3, :3]) @ move @ self.pose(name)
            swept = np.cross((0, 0, spin), pose[:3, 3] - (x, y, 0))
            joint = self.data.joint(name)
            joint.qpos = free_joint(pose)
            joint.qvel = [*(swept + np.array([vx, vy, 0])), *pose[2, :3] * spin]


def _add_camera(spec: mujoco.MjSpec, flange_from_camera: Array, size: Array) -> None:
    position, quaternion = flange_from_camera[:3, 3], np.roll(quaternion_of(flange_from_camera), 1)
    body = spec.body("flange").add_body(name="camera", pos=position, quat=quaternion, gravcomp=1)
    housing = body.add_geom(name="camera", type=_BOX, size=size / 2, pos=(0, 0, -size[2] / 2))
    housing.contype, housing.conaffinity, housing.mass = GRIPPER, 0, 0.075


def _add_supports(spec: mujoco.MjSpec, height: float, half_length: float) -> None:
    table = spec.worldbody.add_body(name="table", pos=(0.7, 0, height - PROUD - 0.02))
    table.add_geom(name="table", type=_BOX, size=(0.55, 1.3, 0.02), **_SCENERY, **_STIFF)
    # It has joints because only those give contacts a velocity, and is too heavy to disturb.
    support = spec.worldbody.add_body(name="support", pos=(0, 0, height - 0.02))
    for name, axis in (("support_x", (1, 0, 0)), ("support_y", (0, 1, 0))):
        support.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis)
    support.add_joint(axis=(0, 0, 1), armature=1e3)
    size = (0.5, half_length, 0.02)
    support.add_geom(name="support", type=_BOX, size=size, mass=1e4, **_SCENERY, **_STIFF)
    spec.add_exclude(bodyname1="table", bodyname2="support")


def _add_item(
    spec: mujoco.MjSpec, name: str, item: Item, friction: float, offset: tuple[float, ...]
) -> None:
    parts = item.parts
    lowest = min(part[:, 2].min() for part in parts)
    body = spec.worldbody.add_body(name=name, pos=np.add((*_ASIDE, -lowest), offset))
    body.add_freejoint(name=name)
    density = item.mass / sum(ConvexHull(part).volume for part in parts)
    for index, part in enumerate(parts):
        spec.add_mesh(name=f"{name}_part_{index}", uservert=part.ravel())
        geom = body.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, **_SCENERY, **_STIFF)
        geom.meshname, geom.density = f"{name}_part_{index}", density
        # The pads have a priority of 1, and the higher one's friction is used.
        geom.priority, geom.friction[0] = 2, friction
