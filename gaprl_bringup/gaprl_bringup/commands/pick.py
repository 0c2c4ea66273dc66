"""Pick an object on a live cell. In a dry run, only say how."""

from dataclasses import dataclass
from typing import Annotated

from tyro.conf import arg

from gaprl_bringup.commands.options import CellOptions
from gaprl_bringup.console import report
from gaprl_control.reasons import SUCCESSES, Reason
from gaprl_core.errors import GaprlError, InputError

_MISSES = (Reason.TIMEOUT, Reason.DROPPED)
_MOST_MISSES = 3
"""In a row, after which something is wrong with the cell."""


@dataclass(frozen=True, kw_only=True)
class Options(CellOptions):
    point: Annotated[tuple[float, float, float] | None, arg(metavar="X Y Z")] = None
    """m, in --frame: a point on the object. Left out, perception chooses."""
    frame: Annotated[str, arg(metavar="NAME")] = "base_link"
    """The profile's arm.base_frame."""
    place: bool = False
    """Put it down at the profile's arm.place, and go back to the view."""
    continuous: bool = False
    """For a belt: wait at the view, pick, place and return, until Ctrl-C or a fault."""


def run(options: Options) -> None:
    if options.continuous and options.point:
        raise InputError("--point names one object; leave it out with --continuous")
    from gaprl_bringup.ros.client import picker

    misses, place = 0, options.place or options.continuous
    with picker(options.namespace) as pick:
        while True:
            result = pick(options.point, options.frame, place, options.continuous)
            reason, text = result["reason"], f"{result['reason']}: {result['message']}"
            misses = 0 if reason in SUCCESSES else misses + (reason in _MISSES)
            usual = reason in (Reason.NO_GRASP, *_MISSES) and misses < _MOST_MISSES
            good = reason in (*SUCCESSES, Reason.DRY_RUN) or (options.continuous and usual)
            if good or options.json:
                report(result, options.json, text)
            if not good:
                raise (InputError if reason in ("bad_target", "bad_place") else GaprlError)(text)
            if not options.continuous or reason == Reason.DRY_RUN:
                return
