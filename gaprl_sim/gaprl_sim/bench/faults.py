"""Inject faults into the running ROS graph, and check that the arm stops safely."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Annotated, Any

from tyro.conf import arg

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.console import progress, report
from gaprl_core.errors import GaprlError, InputError
from gaprl_core.profile import load_profile
from gaprl_sim.episodes import Scenario
from gaprl_sim.options import Count, check_counts
from gaprl_sim.ros.faults.plan import chosen

_BELT = 0.12
"""m/s."""


@dataclass(frozen=True)
class Options:
    injections: Count = 200
    """That many make up the whole plan, which takes about 20 minutes."""
    only: Annotated[str, arg(metavar="WORDS")] = ""
    """Inject only what has these words, such as "policy killed" or "joints retract"."""
    seed: Annotated[int, arg(metavar="S")] = 0
    """Decides the order, the objects and each fault's details."""
    profile: Annotated[Path | None, arg(metavar="FILE")] = None
    """A variant of the simulated cell's profile."""
    json: bool = False
    """Print the result as JSON."""


def run(options: Options) -> None:
    check_counts(injections=options.injections)
    scenario = Scenario(motion="conveyor", speed=_BELT, seed=options.seed)
    load_profile(profile := options.profile or SIM_PROFILE)
    if not (injections := chosen(options.seed, options.injections, options.only)):
        raise InputError(f'--only is {options.only!r}, which no fault has; try "policy killed"')
    from gaprl_sim.ros.faults.campaign import run_campaign

    with closing(run_campaign(profile, scenario, injections, options.seed)) as campaign:
        records = [next(campaign) for _ in progress(injections, "Injecting")]
    summary = _summarise(records)
    report(summary, options.json, _describe(summary))
    if summary["violations"]:
        raise GaprlError("the campaign found violations")


def _summarise(records: list[dict[str, Any]]) -> dict[str, Any]:
    stops: dict[str, list[float]] = {}
    for record in records:
        if (distance := record["stopping_distance"]) is not None:
            stops.setdefault(record["reason"] or record["fault"], []).append(distance)
    delays = [record["braking_delay"] for record in records if record["braking_delay"]]
    return {
        "simulated": True,
        "injections": len(records),
        "violations": dict(Counter(name for record in records for name in record["violations"])),
        "slips": sum(record["slipped"] for record in records),
        "longest_braking_delay": max(delays, default=None),
        "stopping_distances": {
            reason: {"count": len(distances), "median": median(distances), "most": max(distances)}
            for reason, distances in sorted(stops.items())
        },
        "results": records,
    }


def _describe(summary: dict[str, Any]) -> str:
    found = ", ".join(f"{name} {count}" for name, count in summary["violations"].items())
    lines = [f"{summary['injections']} injections, simulated. Violations: {found or 'none'}"]
    lines.append(f"Objects that slipped from closed fingers: {summary['slips']}")
    if delay := summary["longest_braking_delay"]:
        lines.append(f"Braking began at most {delay * 1000:.0f} ms after a timeout")
    lines.append("From the fault to rest, in mm:      count  median  most")
    lines += [
        f"  {reason:32} {row['count']:6} {row['median'] * 1000:7.0f} {row['most'] * 1000:5.0f}"
        for reason, row in summary["stopping_distances"].items()
    ]
    return "\n".join(lines)
