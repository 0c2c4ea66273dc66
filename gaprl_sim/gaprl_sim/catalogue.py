"""A folder's `objects.csv`: each object's name and, optionally, its split, scale and mass."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from gaprl_core.errors import InputError

_COLUMNS = ("name", "split", "scale", "mass_kg")
HEAVIEST = 5.0
"""kg: the payload of the arm and of the gripper."""


class Entry(NamedTuple):
    name: str
    split: str = ""
    scale: float = 1.0
    mass: float | None = None
    """kg, at that scale."""


def read_catalogue(path: Path) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for line, row in _rows(path):
        where, name = f"{path}, line {line}", row["name"]
        if not name or not (path.parent / name).is_dir():
            raise InputError(f"{where}: no folder is named {name!r}; correct or remove the row")
        if name in entries:
            raise InputError(f"{where}: {name} is listed twice; remove one row")
        scale = _number(row, "scale", 1000.0, where) or 1.0
        mass = _number(row, "mass_kg", HEAVIEST, where)
        split = unicodedata.normalize("NFKC", row.get("split", "")).lower().rstrip(".")
        entries[name] = Entry(name, split, scale, mass)
    return list(entries.values())


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and cells of each row under the header, which shows the delimiter."""
    lines = path.read_text("utf-8-sig", errors="replace").splitlines()
    for start, line in enumerate(lines):
        for delimiter in ",;\t|":
            header = [re.sub(r"\W+", " ", cell).split() for cell in line.lower().split(delimiter)]
            columns = ["_".join(words) for words in header]
            if "name" not in columns:
                continue
            _check_header(columns, f"{path}, line {start + 1}")
            reader = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True)
            for row in reader:
                cells, number = [cell.strip() for cell in row], start + 1 + reader.line_num
                if any(cells[len(columns) :]):
                    raise InputError(
                        f"{path}, line {number}: more cells than the header has; "
                        "write decimals with a point"
                    )
                if any(cells) and not cells[0].startswith("#"):
                    yield number, {"name": ""} | dict(zip(columns, cells, strict=False))
            return
    raise InputError(f"{path}: no header found; save it as CSV UTF-8 with {','.join(_COLUMNS)}")


def _check_header(columns: list[str], where: str) -> None:
    """Other columns are ignored, unless ignoring one would lose a value that was meant for us."""
    for column in columns:
        near = re.match("split|scale|mass|weight", column) and column not in _COLUMNS
        if near or (column in _COLUMNS and columns.count(column) > 1):
            raise InputError(f"{where}: column {column!r}; use each of {', '.join(_COLUMNS)} once")


def _number(row: dict[str, str], column: str, most: float, where: str) -> float | None:
    if not (text := row.get(column)):
        return None
    try:
        # No valid value has thousands to group, so a comma is a decimal mark.
        if 0 < (value := float(text.replace(",", "."))) <= most:
            return value
    except ValueError:
        pass
    raise InputError(f"{where}: {column} is {text!r}; give a plain number above 0, up to {most:g}")
