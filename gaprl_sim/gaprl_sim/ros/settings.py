"""What the simulator node runs. These are its parameters, and options of `gaprl demo`."""

from dataclasses import dataclass
from typing import Annotated

from tyro.conf import arg

from gaprl_core.errors import InputError
from gaprl_core.profile import Profile
from gaprl_sim.episodes import Scenario
from gaprl_sim.options import Count, MotionName, MovingOptions, check_counts


@dataclass(frozen=True)
class Settings(MovingOptions):
    episodes: Count = 1
    """How many picks to run."""
    motion: MotionName = "conveyor"
    """Any motion of `gaprl bench grasp`."""
    real_time: bool = False
    """Keep to the wall clock and wait for no node, as a real cell would."""
    place: bool = False
    """Put each object down at the profile's arm.place, and go back to the view."""
    patience: Annotated[float, arg(metavar="T")] = 30.0
    """s of wall time after which a silent node is taken to have hung; ten times that at start."""

    def scenario(self) -> Scenario:
        check_counts(patience=self.patience)
        return super().scenario()

    def check_against(self, profile: Profile) -> None:
        if self.motion == "handover" and not profile.perception.handover:
            raise InputError("--motion handover needs a --profile that sets perception.handover")
