"""Brake the arm and go back to a dry run. This is not an emergency stop."""

from gaprl_bringup.commands.options import CellOptions, trigger

Options = CellOptions


def run(options: Options) -> None:
    trigger("stop", options)
