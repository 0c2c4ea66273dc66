"""Settings of the two learned stages."""

from pathlib import Path

from pydantic import Field

from gaprl_core.profile.section import Section


class Perception(Section):
    weights: Path | None = None
    """A detector checkpoint to use instead of the shipped one."""


class Policy(Section):
    weights: Path | None = None
    """A policy checkpoint to use instead of the shipped one."""
    rate: float = Field(25.0, ge=5, le=125)
    """Hz."""
