"""Time each stage on one core, over simulated picks, with perception beside a plain baseline."""

import gc
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from threadpoolctl import threadpool_limits
from tyro.conf import arg

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.console import progress, report
from gaprl_bringup.stack import Stack
from gaprl_core.errors import GaprlError, InputError
from gaprl_core.messages import Phase
from gaprl_core.profile import Profile, load_profile
from gaprl_sim.bench.plain import PlainRoute
from gaprl_sim.episodes import Scenario
from gaprl_sim.loop import advance
from gaprl_sim.options import Count, check_counts
from gaprl_sim.simulation import URDF, Simulation

_WIDTHS = range(424, 1921)
_BASELINE_EVERY = 4
"""Images."""


@dataclass(frozen=True)
class Options:
    episodes: Count = 8
    """Picks to time."""
    width: Annotated[int, arg(metavar="PIXELS")] = 848
    """Of the depth image, which keeps the shape of 848x480."""
    clutter: Count = 0
    """Other objects on the same support. Up to 6."""
    seed: Annotated[int, arg(metavar="S")] = 0
    """Decides every episode."""
    graph: bool = False
    """Also play the picks to the three ROS nodes, and time those."""
    json: bool = False
    """Print JSON instead of a table."""


def run(options: Options) -> None:
    check_counts(episodes=options.episodes)
    if options.width not in _WIDTHS:
        raise InputError(f"--width is {options.width}; give {_WIDTHS[0]} to {_WIDTHS[-1]}")
    shape, profile = (round(options.width * 480 / 848), options.width), load_profile(SIM_PROFILE)
    scenario = Scenario(seed=options.seed, clutter=options.clutter)
    with threadpool_limits(1):
        takes = [
            _film(profile, Simulation(profile, scenario.episode(index), camera_shape=shape))
            for index in progress(range(options.episodes), "Episodes")
        ]
        times = _time_stages(profile, takes)
    if not times:
        raise GaprlError("no pick came to its approach; give more --episodes")
    result: dict[str, Any] = {"image": shape[::-1]}
    lines = []
    if options.graph:
        from gaprl_sim.ros.timing import time_graph

        graph = time_graph(profile, [[tick[:2] for tick in take] for take in takes])
        times |= {"image_to_command_by_ros": graph.latencies, "control_jitter": graph.jitters}
        result |= {"cores": graph.cores, "megabytes": graph.megabytes, "dropped": graph.dropped}
        lines.append(
            f"The nodes took {sum(graph.cores.values()):.2f} cores and "
            f"{sum(graph.megabytes.values()):.0f} MB, and dropped {graph.dropped} images."
        )
    stages = {
        name: {"p50_ms": np.median(ms), "p95_ms": np.percentile(ms, 95), "calls": len(ms)}
        for name, ms in sorted(times.items())
    }
    speedup = stages["plain_perception"]["p50_ms"] / stages["perception"]["p50_ms"]
    table = [f"{'':24}  p50 ms  p95 ms"]
    table += [f"{name:24}{s['p50_ms']:8.2f}{s['p95_ms']:8.2f}" for name, s in stages.items()]
    lines.append(
        f"At {shape[1]}x{shape[0]}, perception is {speedup:.1f} times as fast as the plain route."
    )
    result |= {"stages": stages, "perception_speedup": speedup}
    report(result, options.json, "\n".join(table + lines))


def _film(profile: Profile, simulation: Simulation) -> list[Any]:
    """Each tick's joints, image and the point that chose the target, until the approach ends."""
    stack, take = Stack(profile, URDF), []
    stack.controller.start(simulation.time, simulation.target_point)
    phase = Phase.SEARCH
    while simulation.outcome is None and phase in (Phase.SEARCH, Phase.APPROACH):
        frame = advance(simulation, stack)
        take.append((simulation.joints, frame, simulation.target_point))
        phase = stack.controller.state(simulation.time).phase
    return take


def _time_stages(profile: Profile, takes: Sequence[list[Any]]) -> dict[str, list[float]]:
    """A new stack is given the same inputs, and so does the same, with no physics in between."""
    plain = PlainRoute(profile)
    times: dict[str, list[float]] = defaultdict(list)
    latest: dict[str, float] = {}
    gc.freeze()  # As in the nodes.

    def timed(name: str, call: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: Any) -> Any:
            start = time.perf_counter()
            result = call(*arguments)
            latest[name] = (time.perf_counter() - start) * 1e3
            return result

        return wrapper

    for take in takes:
        stack, seen = Stack(profile, URDF), []
        for name, stage, method in (
            ("perception", stack.perception, "process"),
            ("policy", stack.policy, "step"),
            ("control", stack.controller, "tick"),
        ):
            setattr(stage, method, timed(name, getattr(stage, method)))
        stack.controller.start(0.0, take[0][2])
        for joints, frame, _ in take:
            latest.clear()
            stack.tick(joints.stamp, joints, frame)
            # In the other phases the stages have less to do, which would flatter them.
            if stack.controller.state(joints.stamp).phase is Phase.APPROACH:
                if frame is not None:
                    latest["image_to_command"] = sum(latest.values())
                    seen.append(frame)
                for name, milliseconds in latest.items():
                    times[name].append(milliseconds)
        stamps, arms = zip(*((joints.stamp, joints.arm) for joints, *_ in take), strict=True)
        for frame in seen[::_BASELINE_EVERY]:
            tool = stack.kinematics.base_from_tool(arms[np.searchsorted(stamps, frame.stamp)])
            timed("plain", plain.grasps)(frame, tool @ profile.calibration.pose)
            times["plain_perception"].append(latest["plain"])
    return times
