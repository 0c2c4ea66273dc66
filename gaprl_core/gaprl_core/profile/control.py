"""The supervisor's limits and the pick sequence's settings."""

from pydantic import Field

from gaprl_core.profile.section import Section


class Limits(Section):
    speed: float = Field(0.25, gt=0, le=2)
    """m/s of the tool."""
    acceleration: float = Field(3.0, gt=0, le=20)
    """m/s^2 of the tool."""
    turn_rate: float = Field(1.5, gt=0, le=6.3)
    """rad/s of the tool."""


class Control(Section):
    rate: float = Field(125.0, ge=125, le=1000)
    """Hz at which joint positions are streamed."""
