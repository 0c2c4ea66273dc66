"""Open the fingers, letting go of whatever they hold."""

from gaprl_bringup.commands.options import CellOptions, trigger

Options = CellOptions


def run(options: Options) -> None:
    trigger("release", options)
