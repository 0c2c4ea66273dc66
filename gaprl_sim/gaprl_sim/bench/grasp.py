"""Measure how often the whole stack picks a moving object, in simulation and without ROS."""

from dataclasses import dataclass

from gaprl_bringup.console import report
from gaprl_sim.bench.runner import BenchOptions, measure
from gaprl_sim.bench.summary import describe
from gaprl_sim.options import MovingOptions


@dataclass(frozen=True)
class Options(BenchOptions, MovingOptions):
    pass


def run(options: Options) -> None:
    report(result := measure(options), options.json, describe(result))
