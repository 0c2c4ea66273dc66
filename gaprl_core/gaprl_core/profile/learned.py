"""Settings of the two learned stages."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field

from gaprl_core.poses import Array
from gaprl_core.profile.section import Section, beside_profile

Weights = Annotated[Path, AfterValidator(beside_profile)]
Device = Literal["auto", "cpu", "cuda"]
PolicyName = Literal["ggn", "predictive", "heuristic"]


class Perception(Section):
    weights: Weights | None = None
    """A detector checkpoint to use instead of the shipped one."""
    device: Device = "auto"
    """Where the live node runs the detector. `auto` takes a GPU if that is faster."""
    explorer: bool = True
    """`off` samples region centres straight from the workspace in every image."""
    tracking: bool = True
    """`off` finds grasps afresh in every image, with new ids."""
    grasps: int = Field(12, ge=1, le=64)
    """The most that are reported."""
    handover: bool = False
    """Whether to grasp what is held in the air, which may be a hand."""


class Policy(Section):
    name: PolicyName = "ggn"
    """The learned policy, or a scripted baseline."""
    weights: Weights | None = None
    """A policy checkpoint to use instead of the shipped one."""
    rate: float = Field(25.0, ge=5, le=125)
    """Hz."""
    eager: bool = True
    """Whether new grasps are acted on at once, and not at the next period."""
    velocity: bool = True
    """`off` treats the target as still, in the approach and in the finish."""
    axis_speed: float = Field(0.6, gt=0, le=2)
    """m/s: the most that is asked for along each of the tool's axes."""
    axis_turn_rate: float = Field(1.5, gt=0, le=6.3)
    """rad/s: likewise, about each."""

    @property
    def bounds(self) -> Array:
        """(6,): those two, as a twist."""
        return np.repeat([self.axis_speed, self.axis_turn_rate], 3)
