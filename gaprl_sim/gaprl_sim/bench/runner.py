"""Runs episodes through the stack, in parallel, and reports how they ended."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from tyro.conf import arg

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.console import progress
from gaprl_bringup.presets import Preset, with_preset
from gaprl_bringup.stack import Stack
from gaprl_core.errors import InputError
from gaprl_core.profile import Profile, load_profile
from gaprl_core.profile.learned import PolicyName
from gaprl_policy.actor import POLICY
from gaprl_sim.bench.summary import Result, summarise
from gaprl_sim.episodes import Episode
from gaprl_sim.loop import advance
from gaprl_sim.movie import Movie
from gaprl_sim.options import EpisodeOptions, WorkerOptions
from gaprl_sim.simulation import URDF, Simulation

_LIMITS = {"speed": 0.6, "acceleration": 3.0, "turn_rate": 1.5}
"""The most that the benchmark allows the tool."""

MakeStack = Callable[[Profile, str], Stack]


@dataclass(frozen=True)
class BenchOptions(EpisodeOptions, WorkerOptions):
    profile: Annotated[Path | None, arg(metavar="FILE")] = None
    """A changed copy of the simulated cell's profile."""
    policy: PolicyName | None = None
    """The learned one, `ggn`, or a scripted baseline. Left out, the profile's."""
    preset: Preset = "default"
    """`paper` is GAP-RL as published: its settings, and weights that were trained with them."""
    clean: bool = False
    """Leave out the sensor model, to see what it costs. The result says so."""
    policy_weights: Annotated[Path | None, arg(metavar="FILE")] = None
    """A policy checkpoint to use instead of the profile's or the shipped one."""
    json: bool = False
    """Print JSON, with every episode's result, instead of text."""


def measure(options: BenchOptions, make_stack: MakeStack = Stack) -> dict[str, Any]:
    """The summary of the episodes, and what they were run with."""
    workers = options.workers()
    if options.gif and options.ray_address:
        raise InputError("--gif would be written on a worker; leave out --ray-address")
    scenario = options.scenario()
    profile = _profile(options, "handover" in scenario.motions)
    policy = Stack(profile, URDF).policy.name  # Also refuses bad weights before any worker starts.
    episodes = map(scenario.episode, range(options.skip, options.skip + options.episodes))
    results = replace(workers, jobs=min(workers.jobs, options.episodes)).map(
        run_episode,
        (
            (profile, replace(episode, clean=options.clean), make_stack, None if k else options.gif)
            for k, episode in enumerate(episodes)
        ),
    )
    summary = summarise(list(progress(results, "Episodes", options.episodes)))
    usual = load_profile(SIM_PROFILE)
    changed = [
        f"{name}.{key}"
        for name, part in profile
        for key, value in part
        if value != getattr(getattr(usual, name), key)
    ]
    changed += ["clean depth"] * options.clean
    return {
        "policy": policy,
        "preset": options.preset,
        "seed": options.seed,
        "changed": changed,
    } | summary


def run_episode(
    profile: Profile, episode: Episode, make_stack: MakeStack = Stack, gif: Path | None = None
) -> Result:
    """One pick by a new stack."""
    simulation, stack = Simulation(profile, episode), make_stack(profile, URDF)
    movie = Movie(simulation)
    stack.controller.start(simulation.time, simulation.target_point)
    while simulation.outcome is None:
        frame = advance(simulation, stack)
        if frame is not None and stack.detection is not None:
            simulation.switches.watch(stack.detection)
        if gif:
            grasps = stack.detection.grasps if stack.detection else None
            movie.record(frame, stack.controller.state(simulation.time).phase, grasps)
    if gif:
        movie.save(gif)
    return Result.of(simulation)


def _profile(options: BenchOptions, handover: bool) -> Profile:
    profile = with_preset(load_profile(options.profile or SIM_PROFILE), options.preset)
    for name, most in _LIMITS.items():
        if getattr(profile.limits, name) > most:
            raise InputError(f"limits.{name} is over the benchmark's limit; give at most {most:g}")
    if options.policy:
        profile = profile.changed(policy={"name": options.policy})
    if options.policy_weights:
        if profile.policy.name != "ggn":
            raise InputError(f"{profile.policy.name} has no weights; leave out --policy-weights")
        profile = profile.changed(policy={"weights": options.policy_weights.absolute()})
    if profile.policy.name == "ggn":
        trained = "default" if POLICY.load(profile.policy.weights)[0]["informed"] else "paper"
        if trained != options.preset:
            raise InputError(
                f"the policy's weights are for --preset {trained}; give that, or --policy-weights "
                f"from `gaprl train policy --preset {options.preset}`"
            )
    return profile.changed(perception={"handover": True}) if handover else profile
