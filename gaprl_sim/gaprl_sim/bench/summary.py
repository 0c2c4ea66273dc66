"""What a set of episodes adds up to."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any, Self

from scipy.stats import binomtest

from gaprl_sim.referee import SUCCESS
from gaprl_sim.simulation import Simulation


@dataclass(frozen=True)
class Result:
    item: str
    motion: str
    outcome: str
    """`SUCCESS` or the cause of failure."""
    attempts: int
    grasp_time: float | None
    """s from the start until both fingers last took hold, if they did."""
    switched: bool | None = None
    """Whether perception's target was ever another object. None if there were no others."""

    @classmethod
    def of(cls, simulation: Simulation) -> Self:
        episode, referee = simulation.episode, simulation.referee
        outcome = referee.outcome or "unfinished"
        names = episode.item.name, episode.motion.name
        switched = simulation.switches.switched if episode.others else None
        return cls(*names, outcome, referee.attempts, referee.grasp_time, switched)


def wilson_interval(successes: int, episodes: int) -> tuple[float, float]:
    """The 95% interval of a rate."""
    low, high = binomtest(successes, episodes).proportion_ci(method="wilson")
    return float(low), float(high)


def summarise(results: Sequence[Result]) -> dict[str, Any]:
    """Ready for JSON. Needs at least one result."""
    won = [result for result in results if result.outcome == SUCCESS]
    first = sum(result.attempts <= 1 for result in won)
    times = [result.grasp_time for result in won if result.grasp_time is not None]
    switches = [result.switched for result in results if result.switched is not None]
    return {
        "simulated": True,
        "episodes": len(results),
        "successes": len(won),
        "success_rate": len(won) / len(results),
        "success_interval": wilson_interval(len(won), len(results)),
        "first_attempt_rate": first / len(results),
        "first_attempt_interval": wilson_interval(first, len(results)),
        "failures": dict(Counter(r.outcome for r in results if r.outcome != SUCCESS).most_common()),
        "median_grasp_time": median(times) if times else None,
        "switch_rate": sum(switches) / len(switches) if switches else None,
        "switch_interval": wilson_interval(sum(switches), len(switches)) if switches else None,
        "results": [asdict(result) for result in results],
    }


def describe(summary: dict[str, Any]) -> str:
    """A summary as lines of text."""

    def rate(name: str) -> str:
        low, high = summary[f"{name}_interval"]
        return f"{summary[f'{name}_rate']:.0%} (95% interval {low:.0%} to {high:.0%})"

    picked = f"{summary['successes']} of {summary['episodes']}"
    lines = [f"Picked {picked}, simulated: {rate('success')}"]
    if summary["successes"]:
        lines.append(f"At the first attempt: {rate('first_attempt')}")
        lines.append(f"Median time to grasp: {summary['median_grasp_time']:.1f} s")
    if summary["switch_rate"] is not None:
        lines.append(f"Switched to another object: {rate('switch')}")
    if failures := summary["failures"]:
        lines.append("Failures: " + ", ".join(f"{cause} {n}" for cause, n in failures.items()))
    if changed := summary.get("changed"):
        lines.append(f"Not the standard cell: {', '.join(changed)}")
    return "\n".join(lines)
