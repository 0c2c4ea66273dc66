"""Let picks move the arm. This activates its controller, and moves nothing yet."""

from gaprl_bringup.commands.options import CellOptions, trigger

Options = CellOptions


def run(options: Options) -> None:
    trigger("enable", options)
