"""What every section of a profile has in common."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, model_validator

Offset = Annotated[float, Field(ge=-1, le=1)]
"""m, on the arm's wrist. The bounds refuse centimetres and millimetres."""
Extent = Annotated[float, Field(gt=0, le=1)]
"""m: a side of something that the wrist carries."""


def _check_topic(name: str) -> str:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
        raise ValueError(f"is {name!r}; give a ROS name, such as /camera/depth")
    return name


Topic = Annotated[str, AfterValidator(_check_topic)]


def beside_profile(path: Path, info: ValidationInfo) -> Path:
    """A launched node's working directory is arbitrary, so paths start at the profile's folder."""
    folder: Path = info.context["folder"] if info.context else Path()
    return folder / path.expanduser()


class Section(BaseModel):
    """Immutable, and refuses unknown keys and numbers that are not finite."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if given is None:  # All of its lines are commented out.
            return {}
        fields = cls.model_fields
        for key, value in given.items() if isinstance(given, dict) else ():
            if key not in fields:
                near = get_close_matches(str(key).lower(), fields, n=1)
                hint = f"did you mean {near[0]!r}?" if near else f"choose {', '.join(fields)}"
                raise ValueError(f"has no field {key!r}; {hint}")
            # Pydantic would read `speed: true` as 1 m/s.
            if isinstance(value, bool) and fields[key].annotation in (int, float):
                raise ValueError(f"has {key}: {str(value).lower()}; give a number")
        return given
