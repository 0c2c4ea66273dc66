"""What the simulator node runs. These are its parameters, and options of `gaprl demo`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import arg

from gaprl_core.errors import InputError
from gaprl_sim.episodes import Scenario
from gaprl_sim.movie import check_gif_path


@dataclass(frozen=True)
class Settings:
    episodes: Annotated[int, arg(metavar="N")] = 1
    """How many picks to run."""
    motion: Annotated[str, arg(metavar="M")] = "conveyor"
    """static, conveyor, rotation, line, circle or random."""
    speed: Annotated[float | None, arg(metavar="V")] = None
    """m/s. Left out, 0.08 on the conveyor, and otherwise drawn for each episode."""
    spin: Annotated[float | None, arg(metavar="W")] = None
    """Degrees/s, for rotation, line, circle and random. Left out, drawn for each episode."""
    seed: Annotated[int, arg(metavar="S")] = 0
    """Draws the objects, their motions and the sensor's noise."""
    objects: Annotated[Path | None, arg(metavar="DIR")] = None
    """A folder of meshes, instead of procedural objects."""
    split: Annotated[str | None, arg(metavar="NAME")] = None
    """Takes only this split of the folder's objects.csv."""
    gif: Annotated[Path | None, arg(metavar="OUT.gif")] = None
    """Where to write a GIF of the first episode."""
    patience: Annotated[float, arg(metavar="T")] = 30.0
    """s of wall time after which a silent node is taken to have hung; ten times that at start."""

    def scenario(self) -> Scenario:
        """The episodes. Every setting is checked on the way."""
        for name in ("episodes", "patience"):
            if not (value := getattr(self, name)) >= 1:
                raise InputError(f"--{name} is {value:g}; give 1 or more")
        if self.gif:
            check_gif_path(self.gif)
        return Scenario(self.objects, self.split, self.motion, self.speed, self.spin, self.seed)
