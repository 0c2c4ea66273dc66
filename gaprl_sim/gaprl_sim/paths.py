"""Paths from a folder of CSV files, whose rows are x and y in millimetres."""

import csv
import re
from pathlib import Path

import numpy as np

from gaprl_core.errors import InputError
from gaprl_core.poses import Array

_SMALLEST, _LARGEST = 5.0, (500.0, 1200.0)
"""mm: the least that a path may span, and the most along x and y."""
_MOST_BYTES = 10_000_000
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)


def load_paths(folder: Path) -> list[Array]:
    """The points (N, 2) of each file, in m from the middle of its bounding box."""
    try:
        files = [p for p in sorted(folder.iterdir()) if p.suffix.lower() == ".csv"]
        paths = [_load(file) for file in files if file.name[0] not in ".~"]
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}; give --paths a folder") from error
    if not paths:
        raise InputError(f"{folder}: no CSV files; give --paths a folder that holds some")
    return paths


def _load(file: Path) -> Array:
    if file.stat().st_size > _MOST_BYTES:
        raise InputError(f"{file}: is over {_MOST_BYTES // 10**6} MB; keep fewer points")
    try:
        points = np.reshape(_rows(file), (-1, 2))
    except csv.Error as error:
        raise InputError(f"{file}: {error}; save it as CSV UTF-8") from error
    if len(points) < 2:
        raise InputError(f"{file}: has under two rows of x,y; save it as CSV UTF-8, in mm")
    size = np.ptp(points, axis=0)
    if size.max() < _SMALLEST or (size > _LARGEST).any():
        raise InputError(
            f"{file}: spans {size[0]:.4g} by {size[1]:.4g} mm; give millimetres, from "
            f"{_SMALLEST:g} up to {_LARGEST[0]:g} by {_LARGEST[1]:g}"
        )
    return np.asarray((points - points.min(0) - size / 2) / 1000)


def _rows(file: Path) -> list[list[float]]:
    """Any title and header come first. A header may put y before x."""
    text = file.read_text("utf-8-sig", errors="replace").replace("\N{MINUS SIGN}", "-")
    lines = ["" if re.match(r"\s*#+( |$)", line) else line for line in text.splitlines()]
    last = next((line for line in reversed(lines) if re.search(r"\d", line)), "")
    delimiter = next((mark for mark in ";\t|," if mark in last.strip()), " ")
    rows: list[list[float]] = []
    order = 1
    for line, row in enumerate(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1):
        # No path is long enough to group thousands, so a comma in a cell is a decimal mark.
        cells = [cell.strip().replace(",", ".") for cell in row if cell.strip()]
        numbers = [float(cell) for cell in cells if _NUMBER.fullmatch(cell)]
        if len(numbers) == len(cells) == 2 and np.isfinite(numbers).all():
            rows.append(numbers[::order])
        elif cells and (rows or numbers):
            raise InputError(f"{file}, line {line}: is not two plain numbers; give x,y in mm")
        elif len(cells) == 2:
            order = -1 if [cell[0].lower() for cell in cells] == ["y", "x"] else 1
    return rows
