"""One YAML file describes a cell. Its fields are declared in this package, once."""

import reprlib
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from gaprl_core.errors import InputError
from gaprl_core.profile.cell import Arm, Camera, Placement, Workspace
from gaprl_core.profile.control import Control, Limits
from gaprl_core.profile.gripper import Gripper
from gaprl_core.profile.learned import Perception, Policy
from gaprl_core.profile.section import Section

_UNITS = "metres, radians and seconds"
_REMEDIES = {
    "float_parsing": f"give a number such as 0.25, with no unit ({_UNITS})",
    "less_than_equal": f"give at most {{le:g}} (units are {_UNITS})",
    "greater_than_equal": f"give at least {{ge:g}} (units are {_UNITS})",
    "tuple_type": "give a list in square brackets",
    "too_long": "give {max_length} values, with points for decimals",
    "model_type": "give its fields, indented under it as `name: value`",
    "path_type": "give a file's path",
}
"""By Pydantic's type of error, where its own words would not say what to type."""


class Profile(Section):
    arm: Arm
    gripper: Gripper = Gripper()
    camera: Camera = Camera()
    calibration: Placement
    """The camera's optical frame in the tool frame."""
    workspace: Workspace
    limits: Limits = Limits()
    control: Control = Control()
    perception: Perception = Perception()
    policy: Policy = Policy()

    def changed(self, **sections: dict[str, Any]) -> Self:
        """A checked copy, with new values for some fields of some sections."""
        return self.model_validate(
            {name: dict(section) | sections.pop(name, {}) for name, section in self} | sections
        )


def load_profile(path: Path) -> Profile:
    try:
        document = YAML(typ="safe", pure=True).load(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; give the path of a profile") from error
    except ReaderError as error:
        raise InputError(f"{path}: is not Unicode text; save the profile as UTF-8") from error
    except (MarkedYAMLError, ValueError) as error:
        raise InputError(f"{path}: {_syntax_fault(error)}") from error
    if not isinstance(document, dict):
        cause = "is empty" if document is None else "is not a profile"
        raise InputError(f"{path}: {cause}; give at least arm, calibration and workspace")
    try:
        return Profile.model_validate(document, context={"folder": path.absolute().parent})
    except ValidationError as error:
        raise InputError(f"{path}: {_field_fault(error)}") from error


def _syntax_fault(error: Exception) -> str:
    if not isinstance(error, MarkedYAMLError):  # YAML read it as a date or number, and failed.
        return f"{error}; correct that value, or quote it"
    problem, where = " ".join(str(error.problem).split()), f"line {error.problem_mark.line + 1}"
    if isinstance(error, DuplicateKeyError):
        return f"{where}: {problem.partition(' with value')[0]}; keep one of the two"
    if r"'\t'" in problem:
        return f"{where}: has a tab; use spaces"
    return f"{where}: is not valid YAML ({problem}); check it and the line before"


def _field_fault(error: ValidationError) -> str:
    """Only the first fault: one slip, such as a wrong unit or indent, often makes many."""
    fault = error.errors()[0]
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"])
    field = "".join(steps).lstrip(".") or "the profile"
    kind, given = fault["type"], "empty" if fault["input"] is None else reprlib.repr(fault["input"])
    if kind == "value_error":
        return f"{field} {fault['ctx']['error']}"
    if kind == "missing":
        return f"{field} is missing; add it"
    remedy = _REMEDIES[kind].format(**fault.get("ctx", {})) if kind in _REMEDIES else fault["msg"]
    return f"{field} is {given}; {remedy.replace('Input', 'it')}"
