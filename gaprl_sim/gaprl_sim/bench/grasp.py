"""Measure how often the whole stack picks a moving object, in simulation and without ROS."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import torch
from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits
from tyro.conf import arg

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.console import progress, report
from gaprl_bringup.stack import Stack
from gaprl_core.errors import InputError
from gaprl_core.profile import Profile, load_profile
from gaprl_sim.bench.summary import Result, describe, summarise
from gaprl_sim.episodes import Episode, Scenario
from gaprl_sim.loop import advance
from gaprl_sim.movie import Movie, check_gif_path
from gaprl_sim.simulation import URDF, Simulation

_LIMITS = {"speed": 0.6, "acceleration": 3.0, "turn_rate": 1.5}
"""The most that the benchmark allows the tool."""
_JOBS = 8
"""The most processes by default: each holds its own copy of PyTorch."""


@dataclass(frozen=True)
class Options:
    objects: Annotated[Path | None, arg(metavar="DIR")] = None
    """A folder of meshes. Left out, the objects are procedural."""
    split: Annotated[str | None, arg(metavar="NAME")] = None
    """Use only this split of the folder's objects.csv."""
    motion: Annotated[str | None, arg(metavar="M")] = None
    """rotation, line, circle, random, static or conveyor. Left out, the first four in turn."""
    speed: Annotated[float | None, arg(metavar="V")] = None
    """m/s. Left out, 0.08 on the conveyor, and otherwise drawn for each episode."""
    spin: Annotated[float | None, arg(metavar="W")] = None
    """Degrees/s, for the first four motions. Left out, drawn for each episode."""
    episodes: Annotated[int, arg(metavar="N")] = 40
    """The total, spread evenly over objects and motions."""
    seed: Annotated[int, arg(metavar="S")] = 0
    """Decides every episode."""
    jobs: Annotated[int | None, arg(metavar="J")] = None
    """Processes, which do not change the result. Left out, one a core, up to 8."""
    profile: Annotated[Path | None, arg(metavar="FILE")] = None
    """A changed copy of the simulated cell's profile."""
    policy_weights: Annotated[Path | None, arg(metavar="FILE")] = None
    """A policy checkpoint to use instead of the profile's or the shipped one."""
    gif: Annotated[Path | None, arg(metavar="OUT.gif")] = None
    """Write a movie of the first episode here."""
    json: bool = False
    """Print JSON, with every episode's result, instead of text."""


def run(options: Options) -> None:
    jobs = min(cpu_count(), _JOBS) if options.jobs is None else options.jobs
    for name, count in (("episodes", options.episodes), ("jobs", jobs)):
        if count < 1:
            raise InputError(f"--{name} is {count}; give 1 or more")
    if options.gif:
        check_gif_path(options.gif)
    profile = _profile(options)
    scenario = Scenario(
        options.objects, options.split, options.motion, options.speed, options.spin, options.seed
    )
    policy = Stack(profile, URDF).policy.name  # Also refuses bad weights before any worker starts.
    results = Parallel(min(jobs, options.episodes), return_as="generator", max_nbytes=None)(
        delayed(run_episode)(profile, scenario.episode(index), None if index else options.gif)
        for index in range(options.episodes)
    )
    summary = summarise(list(progress(results, "Episodes", options.episodes)))
    report({"policy": policy, "seed": options.seed} | summary, options.json, describe(summary))


def run_episode(profile: Profile, episode: Episode, gif: Path | None = None) -> Result:
    """One pick by a new stack. It uses one thread, as the order of a sum changes its rounding."""
    torch.set_num_threads(1)
    simulation, stack = Simulation(profile, episode), Stack(profile, URDF)
    movie = Movie(simulation)
    stack.controller.start(simulation.time)
    with threadpool_limits(1):
        while simulation.outcome is None:
            frame = advance(simulation, stack)
            if gif:
                grasps = stack.detection.grasps if stack.detection else None
                movie.record(frame, stack.controller.state(simulation.time).phase, grasps)
    if gif:
        movie.save(gif)
    return Result.of(simulation)


def _profile(options: Options) -> Profile:
    profile = load_profile(options.profile or SIM_PROFILE)
    for name, most in _LIMITS.items():
        if getattr(profile.limits, name) > most:
            raise InputError(f"limits.{name} is over the benchmark's limit; give at most {most:g}")
    if options.policy_weights:
        policy = profile.policy.model_copy(update={"weights": options.policy_weights.absolute()})
        return profile.model_copy(update={"policy": policy})
    return profile
