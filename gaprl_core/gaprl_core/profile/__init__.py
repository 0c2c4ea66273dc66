"""One YAML file describes a cell. Its fields are declared in this package, once."""

from pathlib import Path
from typing import Any, Self

from pydantic import ValidationInfo, field_validator

from gaprl_core.profile.calibration import Calibration, from_easy_handeye
from gaprl_core.profile.cell import Arm, Camera, Workspace
from gaprl_core.profile.control import Control, Limits, MoveIt
from gaprl_core.profile.gripper import Gripper
from gaprl_core.profile.learned import Perception, Policy
from gaprl_core.profile.reading import read
from gaprl_core.profile.section import Section, beside_profile


class Profile(Section):
    arm: Arm
    gripper: Gripper = Gripper()
    camera: Camera = Camera()
    calibration: Calibration
    """The camera's optical frame in the tool frame."""
    workspace: Workspace
    limits: Limits = Limits()
    control: Control = Control()
    moveit: MoveIt = MoveIt()
    perception: Perception = Perception()
    policy: Policy = Policy()

    @field_validator("calibration", mode="before")
    @classmethod
    def _read_calibration(cls, given: Any, info: ValidationInfo) -> Any:
        """A path, in place of the fields, names a file that easy_handeye2 saved."""
        if given == "tf":
            return {"tf": True}
        if isinstance(given, str | Path) and "arm" in info.data:
            return from_easy_handeye(beside_profile(Path(given), info), info.data["arm"])
        return given

    def changed(self, **sections: dict[str, Any]) -> Self:
        """A checked copy, with new values for some fields of some sections."""
        return self.model_validate(
            {name: dict(section) | sections.pop(name, {}) for name, section in self} | sections
        )


def load_profile(path: Path) -> Profile:
    return read(path, Profile, "profile")
