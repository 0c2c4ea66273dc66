"""Pick moving objects on the simulator, through the four ROS 2 nodes."""

import signal
import sys
from contextlib import closing
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated

from tyro.conf import arg

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.bags.writer import check_new
from gaprl_bringup.console import progress, report
from gaprl_core.profile import load_profile
from gaprl_sim.bench.summary import Result, describe, summarise
from gaprl_sim.episodes import Scenario
from gaprl_sim.ros.graph import run_graph
from gaprl_sim.ros.settings import Settings
from gaprl_sim.simulation import URDF, Simulation


@dataclass(frozen=True)
class Options(Settings):
    profile: Annotated[Path | None, arg(metavar="FILE")] = None
    """A variant of the simulated cell's profile."""
    record: Annotated[Path | None, arg(metavar="BAG")] = None
    """Write a rosbag2 to this new folder, for `gaprl replay`."""
    json: bool = False
    """Print the result as JSON."""


def run(options: Options) -> None:
    scenario = options.scenario()
    options.check_against(load_profile(options.profile or SIM_PROFILE))
    if options.record:
        check_new(options.record)
    if options.profile:
        _check_profile(options.profile, scenario)
    # Unwinding, as Ctrl-C does, makes sure that the nodes have gone before this process has.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    settings = {field.name: getattr(options, field.name) for field in fields(Settings)}
    with closing(run_graph(options.profile or SIM_PROFILE, settings, options.record)) as graph:
        records = [next(graph) for _ in progress(range(options.episodes), "Picking")]
    summary = summarise([Result(**record["result"]) for record in records])
    text = describe(summary) + "".join(
        f"\nWrote {path}" for path in (options.gif, options.record) if path
    )
    reasons = [record["reason"] for record in records]
    paces = [record["pace"] for record in records]
    if options.real_time:
        text += f"\nThe slowest episode ran at {min(paces):.0%} of real time"
    summary |= {"policy": records[-1]["policy"], "reasons": reasons, "paces": paces}
    summary["latencies"] = [record["latency"] for record in records]
    summary["memory"] = [record["memory"] for record in records]
    report(summary, options.json, text)


def _check_profile(path: Path, scenario: Scenario) -> None:
    """Build what the nodes will build, so that a fault is reported once and before they start."""
    profile = load_profile(path)
    from gaprl_bringup.stack import Stack  # Slow, and seldom needed.

    Stack(profile, URDF)
    Simulation(profile, scenario.episode(0), camera_rate=0)
