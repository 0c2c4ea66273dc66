"""The supervisor's limits and the pick sequence's settings."""

from typing import Annotated

from pydantic import Field

from gaprl_core.profile.section import Section

_Radius = Annotated[float, Field(gt=0, le=0.5)]


class Limits(Section):
    speed: float = Field(0.25, gt=0, le=2)
    """m/s of the tool."""
    acceleration: float = Field(3.0, gt=0, le=20)
    """m/s^2 of the tool."""
    turn_rate: float = Field(1.5, gt=0, le=6.3)
    """rad/s of the tool."""
    turn_acceleration: float = Field(12.0, gt=0, le=100)
    """rad/s^2 of the tool."""
    support_clearance: float = Field(0.0025, ge=0.001, le=0.1)
    """m between the support and the lowest part of the gripper."""
    link_radii: tuple[_Radius, ...] = Field((0.085, 0.075, 0.07, 0.042), min_length=1)
    """m: of the base, then of each link outwards. The last serves for the rest. For a UR5e."""
    singular_value: float = Field(0.03, ge=0.01, le=0.2)
    """m/rad: the least that the Jacobian may have, with its rotations taken at 0.3 m."""
    tracking_error: float = Field(0.04, gt=0, le=0.5)
    """rad by which the measured joints may differ from every recent command."""
    wrist_force: float = Field(70.0, ge=5, le=500)
    """N by which the force at the wrist may change during a pick."""
    joint_move: float = Field(2.0, gt=0, le=3.15)
    """rad that any joint but the last may turn in one move that was not planned."""


class Control(Section):
    rate: float = Field(125.0, ge=125, le=1000)
    """Hz at which joint positions are streamed."""
    lag: float = Field(0.04, ge=0, le=0.3)
    """s by which the arm trails its commands."""
    command_timeout: float = Field(0.15, gt=0, le=1)
    """s by which the policy's next command may be late."""
    depth_timeout: float = Field(0.4, gt=0, le=2)
    """s: the greatest age of the depth image behind a command."""
    coast_distance: float = Field(0.15, gt=0, le=1)
    """m that the tool may travel before a newer depth image is behind its commands."""
    joint_timeout: float = Field(0.1, gt=0, le=1)
    """s: the greatest age of the joint states and of the wrist force."""
    pick_timeout: float = Field(20.0, gt=0, le=3600)
    """s in which a pick must have hold of its object."""
    lift: float = Field(0.25, gt=0, le=1)
    """m by which the object is raised, if the ceiling allows."""
    empty_gap: float = Field(0.001, gt=0, le=0.02)
    """m. Fingers that close to within this of their stop hold nothing."""


class MoveIt(Section):
    package: str | None = None
    """A MoveIt configuration package. With one, moves to the view and place are planned."""
    group: str = "ur_manipulator"
    """Its planning group of the arm's joints."""
    srdf: str | None = None
    """The semantic description's path in that package, if it is not where MoveIt looks."""
    mappings: dict[str, str] = Field(default_factory=dict)
    """Arguments for that file, if it is a xacro."""
