"""Settings of the two learned stages."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, ValidationInfo

from gaprl_core.profile.section import Section


def _beside_profile(path: Path, info: ValidationInfo) -> Path:
    """A launched node's working directory is arbitrary, so paths start at the profile's folder."""
    folder: Path = info.context["folder"] if info.context else Path()
    return folder / path.expanduser()


Weights = Annotated[Path, AfterValidator(_beside_profile)]


class Perception(Section):
    weights: Weights | None = None
    """A detector checkpoint to use instead of the shipped one."""
    explorer: bool = True
    """`off` samples region centres straight from the workspace in every image."""
    handover: bool = False
    """Whether to grasp what is held in the air, which may be a hand."""


class Policy(Section):
    weights: Weights | None = None
    """A policy checkpoint to use instead of the shipped one."""
    rate: float = Field(25.0, ge=5, le=125)
    """Hz."""
