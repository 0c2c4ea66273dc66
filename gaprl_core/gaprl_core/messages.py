"""What the stages hand one another, free of ROS. Stamps are in s; poses in the base frame."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from gaprl_core.grasps import Grasp, GraspSet
from gaprl_core.poses import Array
from gaprl_core.prediction import Target


@dataclass(frozen=True)
class JointSample:
    stamp: float
    arm: Array
    """(J,) rad, in the order of the profile's `arm.joints`."""
    gripper: float
    """The position of the profile's `gripper.joint`."""
    force: Array | None = None
    """(3,) N at the wrist, where one source gives both. Between nodes it has its own topic."""


@dataclass(frozen=True)
class Detection:
    """Perception's answer to one depth image, at that image's stamp."""

    stamp: float
    grasps: GraspSet
    target: Target | None
    points: Array = field(default_factory=lambda: np.empty((0, 3)))
    """(M, 3) m: what has been seen of the target. They are not sent from node to node."""


@dataclass(frozen=True)
class CartesianCommand:
    """The policy's output. It is sent with no grasp too, to show that the policy is alive."""

    stamp: float
    depth_stamp: float
    """The stamp of the newest depth image behind this command."""
    twist: Array
    """(6,) m/s and rad/s: the velocity asked of the tool's origin, along the base's axes."""
    grasp: Grasp | None = None
    """The grasp being approached, predicted to `stamp` and turned the way the tool takes it."""
    target: Target | None = None
    """Predicted to `stamp`. Present whenever `grasp` is."""
    engage: bool = False
    """The gripper action: finish the pick on `grasp`."""


@dataclass(frozen=True)
class Setpoint:
    """Joint positions for the drivers, laid out as in `JointSample`."""

    arm: Array
    gripper: float | None
    """None leaves the gripper alone."""


class Phase(StrEnum):
    IDLE = "idle"
    SEARCH = "search"
    APPROACH = "approach"
    MOVE_FORWARD = "move_forward"
    GRASP = "grasp"
    RETRACT = "retract"
    RECOVER = "recover"
    PLACE = "place"
    RELEASE = "release"
    RETURN = "return"
    STOPPING = "stopping"


COMMITTED = (Phase.GRASP, Phase.RETRACT, Phase.PLACE, Phase.RELEASE, Phase.RETURN)
"""These use neither depth nor commands. So they go on when those fail."""


@dataclass(frozen=True)
class PickState:
    stamp: float
    pick: int
    """Counts the picks started. Perception drops its target when this changes."""
    phase: Phase
    attempts: int = 0
    """Closings of the fingers in this pick."""
    holding: bool = False
    reason: str = ""
    """Why the last pick ended, once the phase is `IDLE`; before that, why the arm is braking."""
    target_point: Array | None = None
    """(3,) m: a point on the object that the application asked for."""
    enabled: bool = True
    """False in a dry run."""
    fault: str = ""
    """The reason that is latched, if one is."""
    depth_stamp: float = 0.0
    """Of the image behind the newest command."""


@dataclass(frozen=True)
class Look:
    """What perception knew when it took an image, besides the image and the earlier looks."""

    joints: JointSample
    """At the image's stamp."""
    pick: PickState
    clicked: Array | None
    """(3,) m: a point that was chosen by hand since the last image."""
    correction: float
    """m: of the hand-eye calibration."""
    corrections: int
    """The images behind that."""
    next_id: int
