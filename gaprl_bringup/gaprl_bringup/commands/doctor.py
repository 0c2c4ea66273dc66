"""Check a profile, and a live cell without moving it."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

from tyro.conf import arg

from gaprl_bringup import SIM_PROFILE
from gaprl_bringup.checks import Check
from gaprl_bringup.commands.options import CellOptions
from gaprl_bringup.console import report
from gaprl_core.errors import GaprlError
from gaprl_core.profile import load_profile


@dataclass(frozen=True, kw_only=True)
class Options(CellOptions):
    profile: Annotated[Path | None, arg(metavar="FILE")] = None
    """Left out, the one that the running nodes use, or else the simulated cell's."""
    offline: bool = False
    """Check only the file."""


def run(options: Options) -> None:
    path = options.profile or SIM_PROFILE
    load_profile(path)
    checks: list[Check] = []
    if not options.offline:
        from gaprl_bringup.ros.examination import examine

        path, checks = examine(options.profile, options.namespace)
    checks.insert(0, Check("profile", True, str(path)))
    lines = [f"{'ok' if c.ok else 'FAIL':4}  {c.name:14}  {c.detail}" for c in checks]
    report({"checks": list(map(asdict, checks))}, options.json, "\n".join(lines))
    if failed := [check.name for check in checks if not check.ok]:
        raise GaprlError(f"these checks failed: {', '.join(failed)}")
