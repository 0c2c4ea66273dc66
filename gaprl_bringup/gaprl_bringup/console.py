"""What commands print: results on standard output, everything else on standard error."""

import ctypes
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from datetime import timedelta
from operator import length_hint
from typing import Any, TextIO

_LOG_INTERVAL = 10.0
"""s between progress lines when standard error is a file or a pipe."""

_results: TextIO | None = None
"""The real standard output, inside `results_only`."""


def progress[T](iterable: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield from `iterable`, with a bar on a terminal and occasional plain lines in a log."""
    show = _with_bar if sys.stderr.isatty() else _with_lines
    return show(iterable, description, total or length_hint(iterable) or None)


def report(result: Mapping[str, Any], as_json: bool, text: str) -> None:
    """Print `result`, which may hold NumPy values, as one line of JSON, or else print `text`."""
    if as_json:
        from pydantic_core import to_json

        # The json module would print NaN, which is not JSON.
        text = to_json(result, inf_nan_mode="null", fallback=lambda value: value.tolist()).decode()
    print(text, file=_results, flush=True)


@contextmanager
def results_only() -> Iterator[None]:
    """Keep standard output for `report`. C libraries and child processes are diverted too."""
    global _results
    sys.stdout.flush()
    with os.fdopen(os.dup(1), "w") as _results, redirect_stdout(sys.stderr):
        os.dup2(2, 1)
        try:
            yield
        finally:
            ctypes.CDLL(None).fflush(None)  # Or what C has buffered would follow the results.
            os.dup2(_results.fileno(), 1)
            _results = None


def _with_bar[T](iterable: Iterable[T], description: str, total: int | None) -> Iterator[T]:
    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True),
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        yield from bar.track(iterable, total, description=description)


def _with_lines[T](iterable: Iterable[T], description: str, total: int | None) -> Iterator[T]:
    start = time.monotonic()

    def log(done: int) -> float:
        now = time.monotonic()
        line = f"{description}: {done}{f'/{total}' if total else ''}"
        if done:
            line += f" in {timedelta(seconds=round(now - start))}"
        if total and 0 < done < total:
            line += f", about {timedelta(seconds=round((now - start) * (total / done - 1)))} left"
        print(line, file=sys.stderr, flush=True)
        return now

    logged, done = log(0), 0
    for done, item in enumerate(iterable, 1):
        yield item
        if done != total and time.monotonic() - logged >= _LOG_INTERVAL:
            logged = log(done)
    if done:
        log(done)
