"""Time each stage on one core, over simulated picks, with perception beside a plain baseline."""

import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from tyro.conf import arg

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.console import progress, report
from gaprl_bringup.stack import Stack
from gaprl_core.errors import InputError
from gaprl_core.messages import Phase
from gaprl_core.profile import load_profile
from gaprl_sim.bench.plain import PlainRoute
from gaprl_sim.episodes import Scenario
from gaprl_sim.loop import advance
from gaprl_sim.options import check_counts
from gaprl_sim.simulation import URDF, Simulation

_WIDTHS = range(424, 1921)
_BASELINE_EVERY = 4
"""Images."""


@dataclass(frozen=True)
class Options:
    episodes: Annotated[int, arg(metavar="N")] = 8
    """Picks to time."""
    width: Annotated[int, arg(metavar="PIXELS")] = 848
    """Of the depth image, which keeps the shape of 848x480."""
    seed: Annotated[int, arg(metavar="S")] = 0
    """Decides every episode."""
    json: bool = False
    """Print JSON instead of a table."""


def run(options: Options) -> None:
    check_counts(episodes=options.episodes)
    if options.width not in _WIDTHS:
        raise InputError(f"--width is {options.width}; give {_WIDTHS[0]} to {_WIDTHS[-1]}")
    shape = (round(options.width * 480 / 848), options.width)
    torch.set_num_threads(1)
    with threadpool_limits(1):
        times = _time_stages(Scenario(seed=options.seed), options.episodes, shape)
    stages = {
        name: {"p50_ms": np.median(ms), "p95_ms": np.percentile(ms, 95), "calls": len(ms)}
        for name, ms in sorted(times.items())
    }
    speedup = stages["plain_perception"]["p50_ms"] / stages["perception"]["p50_ms"]
    lines = [f"{'':17}  p50 ms  p95 ms"]
    lines += [f"{name:17}{s['p50_ms']:8.2f}{s['p95_ms']:8.2f}" for name, s in stages.items()]
    lines += [
        f"At {shape[1]}x{shape[0]}, perception is {speedup:.1f} times as fast as the plain route."
    ]
    result = {"image": shape[::-1], "stages": stages, "perception_speedup": speedup}
    report(result, options.json, "\n".join(lines))


def _time_stages(
    scenario: Scenario, episodes: int, shape: tuple[int, int]
) -> dict[str, list[float]]:
    profile = load_profile(SIM_PROFILE)
    plain = PlainRoute(profile)
    times: dict[str, list[float]] = defaultdict(list)
    latest: dict[str, float] = {}

    def timed(name: str, call: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: Any) -> Any:
            start = time.perf_counter()
            result = call(*arguments)
            latest[name] = (time.perf_counter() - start) * 1e3
            return result

        return wrapper

    for index in progress(range(episodes), "Episodes"):
        simulation = Simulation(profile, scenario.episode(index), camera_shape=shape)
        stack = Stack(profile, URDF)
        stack.perception.warm_up()
        for name, stage, method in (
            ("perception", stack.perception, "process"),
            ("policy", stack.policy, "step"),
            ("control", stack.controller, "tick"),
        ):
            setattr(stage, method, timed(name, getattr(stage, method)))
        stack.controller.start(simulation.time)
        while simulation.outcome is None:
            latest.clear()
            frame = advance(simulation, stack)
            # In the other phases the stages have less to do, which would flatter them.
            if stack.controller.state(simulation.time).phase is not Phase.APPROACH:
                continue
            if frame is not None and len(times["perception"]) % _BASELINE_EVERY == 0:
                timed("plain_perception", plain.grasps)(frame, simulation.cell.pose("camera"))
            for name, milliseconds in latest.items():
                times[name].append(milliseconds)
    return times
