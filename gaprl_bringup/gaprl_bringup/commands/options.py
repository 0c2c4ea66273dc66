"""What those commands have in common."""

from dataclasses import dataclass
from typing import Annotated

from tyro.conf import arg

from gaprl_bringup.console import report


@dataclass(frozen=True, kw_only=True)
class CellOptions:
    namespace: Annotated[str, arg(metavar="NS")] = ""
    """The one that the nodes were launched in."""
    json: bool = False
    """Print the result as JSON."""


def trigger(service: str, options: CellOptions) -> None:
    """Call one of the controller's services, and print its answer."""
    from gaprl_bringup.ros.client import call

    message = call(service, options.namespace)
    report({"message": message}, options.json, message)
