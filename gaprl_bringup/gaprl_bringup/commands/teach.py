"""Write the arm's present pose into the profile, as its view, place, a waypoint or the support."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from tyro.conf import Positional, arg

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.commands.options import CellOptions
from gaprl_bringup.console import report
from gaprl_control.controller import Controller
from gaprl_core.body import Body
from gaprl_core.errors import InputError
from gaprl_core.kinematics import Kinematics
from gaprl_core.messages import JointSample
from gaprl_core.profile import Profile
from gaprl_core.profile.editing import set_field

Lesson = Literal["view", "place", "waypoint", "support"]
_LEVEL = np.cos(np.radians(20))


@dataclass(frozen=True, kw_only=True)
class Options(CellOptions):
    lesson: Annotated[Positional[Lesson], arg(metavar="view|place|waypoint|support")]
    """A waypoint is added after any others. For the support, rest the fingertips on it."""
    profile: Annotated[Path | None, arg(metavar="FILE")] = None
    """Left out, the one that the running nodes use."""


def run(options: Options) -> None:
    from gaprl_bringup.ros.pose import read_pose

    path, profile, kinematics, joints = read_pose(options.profile, options.namespace)
    if path.parent.name == "profiles" and path.parent.parent.name == SIM_PROFILE.parents[1].name:
        raise InputError(f"{path}: is one of gaprl's own; copy it, and give the copy as --profile")
    section, field, value = taught(options.lesson, profile, kinematics, joints)
    set_field(path, section, field, value)
    todo = _fault(profile.changed(**{section: {field: value}}), kinematics)
    text = f"Wrote {section}.{field}: {value} to {path}. Launch again to use it."
    result = {"profile": str(path), "field": f"{section}.{field}", "value": value, "fault": todo}
    report(result, options.json, text + (f"\nStill to correct: {todo}" if todo else ""))


def taught(
    lesson: Lesson, profile: Profile, kinematics: Kinematics, joints: JointSample
) -> tuple[str, str, Any]:
    """A section of the profile, a field, and its new value."""
    positions = joints.arm.round(4).tolist()
    if lesson == "waypoint":
        return "arm", "waypoints", [*map(list, profile.arm.waypoints), positions]
    if lesson != "support":
        return "arm", lesson, positions
    tool, gap = kinematics.base_from_tool(joints.arm), profile.gripper.gap_at(joints.gripper)
    if -tool[2, 2] < _LEVEL:
        raise InputError(
            "the tool does not point down; rest the fingertips squarely on the support"
        )
    above = Body(profile, kinematics).headroom(tool, (gap, gap)) + profile.limits.support_clearance
    return "workspace", "support", round(profile.workspace.support + above, 4)


def _fault(profile: Profile, kinematics: Kinematics) -> str | None:
    """Lessons depend on one another, so a cell that is half taught may not work yet."""
    try:
        controller = Controller(profile, kinematics)
        if profile.arm.place:
            controller.transit.chain_to(None)
    except InputError as error:
        return str(error)
    return None
