"""Forward kinematics of the profile's arm, from its URDF."""

from dataclasses import dataclass
from xml.etree import ElementTree

import numpy as np
import pinocchio as pin

from gaprl_core.errors import InputError
from gaprl_core.poses import Array
from gaprl_core.profile.cell import Arm


@dataclass(frozen=True)
class Posture:
    """The whole arm at one set of joint positions, in the base frame."""

    base_from_tool: Array
    """(4, 4)."""
    jacobian: Array
    """(6, J): the twist of the tool's origin, along the base's axes, for each joint."""
    base_from_links: Array
    """(J + 1, 4, 4): the base, then each joint's child link, from the base outwards."""


class Kinematics:
    """Joint vectors are (J,), in the order of `arm.joints`. Not safe to share between threads."""

    def __init__(self, urdf: str, arm: Arm) -> None:
        model = _arm_model(_parse(urdf), arm)
        names = list(model.names)[1:]
        self.joints = arm.joints
        self.ranks = np.array([names.index(name) for name in arm.joints])
        """(J,): each joint's place in the chain, counted from the base."""
        self._outwards = np.argsort(self.ranks)

        flange = model.frames[model.getFrameId(arm.flange_frame, pin.BODY)]
        link_from_tool = flange.placement * pin.SE3(arm.tool.pose)
        self._tool = model.addFrame(
            pin.Frame("gaprl_tool", flange.parentJoint, link_from_tool, pin.OP_FRAME)
        )
        self._model, self._data, self._neutral = model, model.createData(), pin.neutral(model)

        joints = [model.joints[int(rank) + 1] for rank in self.ranks]
        # A continuous joint is stored as a cosine and a sine, and has no stops.
        endless = np.array([joint.nq > 1 for joint in joints])
        rows = [joint.idx_q for joint in joints]
        self.lower: Array = np.where(endless, -np.inf, model.lowerPositionLimit[rows])
        """(J,) rad."""
        self.upper: Array = np.where(endless, np.inf, model.upperPositionLimit[rows])
        """(J,) rad."""
        speeds = model.velocityLimit[self.ranks]
        self.max_speed: Array = np.where(speeds > 0, speeds, np.inf)
        """(J,) rad/s."""
        self.mass_centres = np.array([inertia.lever for inertia in model.inertias])
        """(J + 1, 3) m: of each of `Posture.base_from_links`, in its own frame."""

    def base_from_tool(self, positions: Array) -> Array:
        """The tool's pose (4, 4)."""
        pin.forwardKinematics(self._model, self._data, self._configuration(positions))
        return np.array(pin.updateFramePlacement(self._model, self._data, self._tool).homogeneous)

    def jacobian(self, positions: Array) -> Array:
        """(6, J): the twist of the tool's origin, along the base's axes, for each joint."""
        columns = pin.computeFrameJacobian(
            self._model,
            self._data,
            self._configuration(positions),
            self._tool,
            pin.LOCAL_WORLD_ALIGNED,
        )
        return np.ascontiguousarray(columns.reshape(6, -1)[:, self.ranks])

    def posture(self, positions: Array) -> Posture:
        jacobian = self.jacobian(positions)
        tool = pin.updateFramePlacement(self._model, self._data, self._tool)
        placements = self._data.oMi
        links = np.array([placements[link].homogeneous for link in range(len(self.joints) + 1)])
        return Posture(np.ascontiguousarray(tool.homogeneous), jacobian, links)

    def _configuration(self, positions: Array) -> Array:
        ordered = np.asarray(positions, float)[self._outwards]
        return np.asarray(pin.integrate(self._model, self._neutral, ordered))


def _parse(urdf: str) -> pin.Model:
    try:
        # The URDF parser prints its complaints instead of raising them, so XML is checked first.
        ElementTree.fromstring(urdf)
        return pin.buildModelFromXML(urdf)
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(
            f"robot description: not a valid URDF ({error}); give its text, with xacro expanded"
        ) from error


def _arm_model(robot: pin.Model, arm: Arm) -> pin.Model:
    """The chain from the base to the flange, rooted at the base, with all other joints locked."""
    links = {frame.name: frame for frame in robot.frames if frame.type == pin.BODY}
    for field, name in (("base_frame", arm.base_frame), ("flange_frame", arm.flange_frame)):
        if name not in links:
            raise InputError(f"arm.{field}: the URDF has no link {name}; use {', '.join(links)}")
    carriers = list(robot.supports[links[arm.base_frame].parentJoint])
    to_flange = list(robot.supports[links[arm.flange_frame].parentJoint])
    if to_flange[: len(carriers)] != carriers:
        raise InputError(f"arm.base_frame: {arm.base_frame} does not carry the arm; name its base")
    chain = to_flange[len(carriers) :]
    names = [robot.names[joint] for joint in chain]
    if set(names) != set(arm.joints):
        raise InputError(
            f"arm.joints: from {arm.base_frame} to {arm.flange_frame} the URDF has "
            f"{', '.join(names) or 'no joints'}; list exactly those, or correct the frames"
        )
    if any(robot.joints[joint].nv != 1 for joint in chain):
        raise InputError("arm.joints: a joint has several axes; use revolute or prismatic ones")
    others = [joint for joint in range(1, robot.njoints) if joint not in chain]
    model = pin.buildReducedModel(robot, others, pin.neutral(robot))
    root_from_base = model.frames[model.getFrameId(arm.base_frame, pin.BODY)].placement
    model.jointPlacements[1] = root_from_base.inverse() * model.jointPlacements[1]
    return model
