"""The `gaprl` command. It imports only the command that is run, so that help is immediate.

A command is a module with a dataclass `Options` and a function `run(options)`. The first line of
its docstring is its summary. Other packages add theirs to the entry point group `gaprl.commands`,
where the name `bench.grasp` gives `gaprl bench grasp`.
"""

import ast
import io
import os
import re
import sys
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stderr
from importlib import import_module
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from gaprl_bringup.console import results_only
from gaprl_core.errors import GaprlError, InputError

Words = tuple[str, ...]

_LIVE = ("doctor", "enable", "pick", "release", "reset", "stop", "teach")
_BUILT_IN = {"detect": "gaprl_bringup.detect", "replay": "gaprl_bringup.replay.command"}
_BUILT_IN |= {n: f"gaprl_bringup.commands.{n}" for n in _LIVE}
_SIMULATED = ("demo", "bench", "train")
_SIM_REMEDY = "install the `sim` extra: run `pip install '.[sim]'` in gaprl's repository"


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line, and return its exit status."""
    try:
        _dispatch(tuple(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except GaprlError as error:
        print("gaprl:", *str(error).splitlines(), file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        if error.filename is None:
            raise
        print(f"gaprl: {error.filename}: {error.strerror}; check the path", file=sys.stderr)
        return 2
    return 0


def _dispatch(arguments: Words) -> None:
    added = {point.name: point.module for point in entry_points(group="gaprl.commands")}
    commands = {tuple(name.split(".")): module for name, module in (added | _BUILT_IN).items()}
    words: Words = ()
    while words not in commands:
        commands = {name: m for name, m in commands.items() if name[: len(words)] == words}
        choices = sorted({name[len(words)] for name in commands})
        word = arguments[len(words)] if len(arguments) > len(words) else "--help"
        if word in ("-h", "--help"):
            return print(_help(words, commands))
        if word == "--version":
            return print("gaprl", _version())
        if word in _SIMULATED and word not in choices and not words:
            raise InputError(f"`{word}` needs the gaprl_sim package; {_SIM_REMEDY}")
        words += (word,)
        if word not in choices:
            raise InputError(f"`{' '.join(words)}` is not a command; choose {', '.join(choices)}")
    _run(words, commands[words], arguments[len(words) :])


def _run(words: Words, module: str, arguments: Words) -> None:
    try:
        command = import_module(module)
        options = _parse(command, " ".join(("gaprl", *words)), arguments)
        if options is not None:
            with results_only() if getattr(options, "json", False) else nullcontext():
                command.run(options)
    except ModuleNotFoundError as error:
        if words[0] not in _SIMULATED or str(error.name).startswith("gaprl"):
            raise
        raise InputError(f"`{' '.join(words)}` needs {error.name}; {_SIM_REMEDY}") from error


def _parse(command: ModuleType, program: str, arguments: Words) -> Any:
    """The command's options, or None if help was asked for and has been printed."""
    import tyro

    try:
        with redirect_stderr(io.StringIO()) as complaint:
            return tyro.cli(
                command.Options,
                prog=program,
                description=command.__doc__,
                args=arguments,
                config=(tyro.conf.FlagCreatePairsOff, tyro.conf.DisallowNone),
            )
    except SystemExit as stop:
        if not stop.code:
            return None
        raise InputError(f"{_unbox(complaint.getvalue())}; see `{program} --help`") from None


def _unbox(panel: str) -> str:
    """The title and first section of one of tyro's error panels, as one line."""
    plain = re.sub(r"\x1b\[[\d;]*m", "", panel)
    title, *rows = (row.strip("╭╮╰╯│─+|= ") for row in plain.strip().splitlines())
    body = " ".join(" ".join(rows[: [*rows, ""].index("")]).split()).rstrip(".")
    return body if body.lower().startswith(title.lower()) else f"{title}: {body}"


def _help(words: Words, commands: dict[Words, str]) -> str:
    program = " ".join(("gaprl", *words))
    rows = {" ".join(name[len(words) :]): _summary(module) for name, module in commands.items()}
    width = max(map(len, rows))
    return "\n".join(
        [
            f"usage: {program} COMMAND [OPTIONS]\n\ncommands:",
            *(f"  {name:{width}}  {summary}" for name, summary in sorted(rows.items())),
            f"\n`{program} COMMAND --help` lists its options; `gaprl --version` gives the version.",
        ]
    )


def _summary(module: str) -> str:
    """The first line of a module's docstring, read without importing it."""
    try:
        spec = find_spec(module)
    except ModuleNotFoundError:  # One broken command must not hide the others.
        spec = None
    source = Path(spec.origin).read_bytes() if spec and spec.origin else b""
    return (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]


def _version() -> str:
    # The distribution that provides this command has one name under pip and another under colcon.
    scripts = entry_points(group="console_scripts", name="gaprl")
    return next((script.dist.version for script in scripts if script.dist), "(not installed)")
