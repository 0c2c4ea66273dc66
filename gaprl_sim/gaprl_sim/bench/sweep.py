"""Measure success against the conveyor's speed, in simulation, and plot it."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from tyro.conf import arg

from gaprl_bringup.console import report
from gaprl_core.errors import InputError
from gaprl_sim.bench import grasp
from gaprl_sim.bench.runner import BenchOptions, measure
from gaprl_sim.bench.summary import describe
from gaprl_sim.options import check_output


@dataclass(frozen=True)
class Options(BenchOptions):
    speeds: Annotated[tuple[float, ...], arg(metavar="V [V ...]")] = (0.08, 0.16, 0.24, 0.32, 0.4)
    """m/s. Each gets --episodes episodes."""
    plot: Annotated[Path | None, arg(metavar="OUT.png")] = None
    """Draw the rates and their 95% intervals here."""


def run(options: Options) -> None:
    shared = {field.name: getattr(options, field.name) for field in fields(BenchOptions)}
    speeds = sorted(set(options.speeds))
    runs = [grasp.Options(**shared, motion="conveyor", speed=speed) for speed in speeds]
    if not runs:
        raise InputError("--speeds is empty; give one or more, in m/s")
    if options.plot:
        check_output(options.plot, "--plot", ".png")
    for each in runs:
        each.scenario()
    results = [{"speed": each.speed} | measure(each) for each in runs]
    text = "\n\n".join(f"At {each['speed']:g} m/s:\n{describe(each)}" for each in results)
    report({"speeds": results}, options.json, text)
    if options.plot:
        _figure(results).savefig(options.plot, dpi=110)


def _figure(results: list[dict[str, Any]]) -> Figure:
    figure = Figure((6, 3.4), layout="constrained")
    axes, speeds = figure.subplots(), [100 * each["speed"] for each in results]
    for name, label in (("success", "With retries"), ("first_attempt", "At the first attempt")):
        rates = np.array([each[f"{name}_rate"] for each in results])
        spans = np.abs(np.array([each[f"{name}_interval"] for each in results]).T - rates)
        axes.errorbar(speeds, rates, spans, marker="o", capsize=3, label=label)
    title = f"{results[0]['policy']}: {results[0]['episodes']} simulated picks at each speed"
    axes.set(title=title, xlabel="Conveyor speed, cm/s", ylabel="Picked", ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(alpha=0.3)
    axes.legend()
    return figure
