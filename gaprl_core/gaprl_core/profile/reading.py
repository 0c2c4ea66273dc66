"""Reads a YAML file into a model, or says in one line what is wrong with it."""

import reprlib
from pathlib import Path

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from gaprl_core.errors import InputError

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


def read[Model: BaseModel](path: Path, model: type[Model], noun: str) -> Model:
    """Messages call the file a `noun`."""
    try:
        document = YAML(typ="safe", pure=True).load(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; give the path of a {noun}") from error
    except ReaderError as error:
        raise InputError(f"{path}: is not Unicode text; save the {noun} as UTF-8") from error
    except (MarkedYAMLError, ValueError) as error:
        raise InputError(f"{path}: {_syntax_fault(error)}") from error
    if not isinstance(document, dict):
        cause = "is empty" if document is None else f"is not a {noun}"
        needed = (name for name, field in model.model_fields.items() if field.is_required())
        raise InputError(f"{path}: {cause}; give at least {', '.join(needed)}")
    try:
        return model.model_validate(document, context={"folder": path.absolute().parent})
    except ValidationError as error:
        raise InputError(f"{path}: {_field_fault(error, noun)}") from error


def _syntax_fault(error: Exception) -> str:
    if not isinstance(error, MarkedYAMLError):  # YAML read it as a date or number, and failed.
        return f"{error}; correct that value, or quote it"
    problem, where = " ".join(str(error.problem).split()), f"line {error.problem_mark.line + 1}"
    if isinstance(error, DuplicateKeyError):
        return f"{where}: {problem.partition(' with value')[0]}; keep one of the two"
    if r"'\t'" in problem:
        return f"{where}: has a tab; use spaces"
    return f"{where}: is not valid YAML ({problem}); check it and the line before"


def _field_fault(error: ValidationError, noun: str) -> str:
    """Only the first fault: one slip, such as a wrong unit or indent, often makes many."""
    fault = error.errors()[0]
    steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in fault["loc"])
    field = "".join(steps).lstrip(".") or f"the {noun}"
    kind, given = fault["type"], "empty" if fault["input"] is None else reprlib.repr(fault["input"])
    if kind == "value_error":
        return f"{field} {fault['ctx']['error']}"
    if kind == "missing":
        return f"{field} is missing; add it"
    remedy = _REMEDIES[kind].format(**fault.get("ctx", {})) if kind in _REMEDIES else fault["msg"]
    return f"{field} is {given}; {remedy.replace('Input', 'it')}"
