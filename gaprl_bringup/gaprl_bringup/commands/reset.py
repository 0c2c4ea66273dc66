"""Clear a latched fault, once its cause has gone."""

from gaprl_bringup.commands.options import CellOptions, trigger

Options = CellOptions


def run(options: Options) -> None:
    trigger("reset", options)
