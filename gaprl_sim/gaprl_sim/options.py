"""The options that choose episodes, shared by the demo and the benchmarks."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from tyro.conf import arg

from gaprl_core.errors import InputError
from gaprl_core.workers import Workers, local_jobs
from gaprl_sim.episodes import Scenario

Count = Annotated[int, arg(metavar="N")]
MotionName = Annotated[str | None, arg(metavar="M")]


def check_counts(**counts: float) -> None:
    for name, count in counts.items():
        if not count >= 1:
            raise InputError(f"--{name.replace('_', '-')} is {count:g}; give 1 or more")


def check_output(path: Path, option: str, suffix: str) -> None:
    """Refuses, before any episode is run, a path that a picture should not be saved to."""
    writable = os.access(path if path.exists() else path.parent, os.W_OK)
    if path.suffix.lower() != suffix or path.is_dir() or not writable:
        raise InputError(
            f"{option} is {path}; name a {suffix} file in a folder that you can write to"
        )


@dataclass(frozen=True, kw_only=True)
class WorkerOptions:
    jobs: Annotated[int | None, arg(metavar="J")] = None
    """Processes, which do not change the result. Left out, one for each core."""
    ray_address: Annotated[str | None, arg(metavar="HOST:PORT")] = None
    """Use this Ray cluster in their place."""

    def workers(self) -> Workers:
        check_counts(jobs=(jobs := local_jobs() if self.jobs is None else self.jobs))
        return Workers(jobs, self.ray_address)


@dataclass(frozen=True)
class EpisodeOptions:
    episodes: Count = 40
    """The total, spread evenly over objects and motions."""
    objects: Annotated[Path | None, arg(metavar="DIR")] = None
    """A folder of meshes. Left out, the objects are procedural."""
    split: Annotated[str | None, arg(metavar="NAME")] = None
    """Use only this split of the folder's objects.csv."""
    seed: Annotated[int, arg(metavar="S")] = 0
    """Decides every episode."""
    skip: Count = 0
    """Start after this many of the seed's episodes, to see one again."""
    gif: Annotated[Path | None, arg(metavar="OUT.gif")] = None
    """Write a movie of the first episode here."""

    def scenario(self) -> Scenario:
        """The episodes. Every option is checked on the way."""
        check_counts(episodes=self.episodes)
        if self.gif:
            check_output(self.gif, "--gif", ".gif")
        if self.skip < 0:
            raise InputError(f"--skip is {self.skip}; give 0 or more")
        return Scenario(self.objects, self.split, seed=self.seed, **self._scene())

    def _scene(self) -> dict[str, Any]:
        return {"motion": "static"}


@dataclass(frozen=True)
class MovingOptions(EpisodeOptions):
    motion: MotionName = None
    """rotation, line, circle, random, static, conveyor, turntable, conveyor_turntable, handover or
    path. Left out, the first four."""
    speed: Annotated[float | None, arg(metavar="V")] = None
    """m/s. Left out, 0.08 on the conveyor, 0.04 with its turntable, 0.1 on a path, else drawn."""
    spin: Annotated[float | None, arg(metavar="W")] = None
    """Degrees/s. Left out, 6 on a turntable, and drawn for rotation, line, circle and random."""
    paths: Annotated[Path | None, arg(metavar="DIR")] = None
    """For --motion path: a folder of CSV files, whose rows are x,y in millimetres."""
    clutter: Count = 0
    """Other objects on the same support, 3 to 10 cm apart. Up to 6."""

    def _scene(self) -> dict[str, Any]:
        names = "motion", "speed", "spin", "clutter", "paths"
        return {name: getattr(self, name) for name in names}
