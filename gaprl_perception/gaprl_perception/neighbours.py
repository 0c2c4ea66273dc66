"""Points that are near one another, found on a grid over x and y.

For one object's voxels, building and searching it takes a fraction of a k-d tree's time.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from gaprl_core.poses import Array

_SIDE = 256
"""The most cells along an axis. A wider cloud gets larger ones."""
_FINE = 0.008
"""m: the cell in which `nearest` looks first."""


class Grid(NamedTuple):
    points: Array
    """(N, 3) m, in the order of their cells."""
    rows: Array
    """(N,): where each was."""
    starts: Array
    """Each cell's first point, and then N."""
    x: float
    y: float
    density: float
    """Cells in a metre."""
    columns: int
    height: int


@njit(cache=True)
def make_grid(points: Array, cell: float) -> Grid:
    left = right = low = high = 0.0
    for i in range(len(points)):
        x, y = points[i, 0], points[i, 1]
        left, right = (min(left, x), max(right, x)) if i else (x, x)
        low, high = (min(low, y), max(high, y)) if i else (y, y)
    density = 1 / max(cell, (right - left) / _SIDE, (high - low) / _SIDE)
    columns, height = int((right - left) * density) + 1, int((high - low) * density) + 1
    cells, starts = np.empty(len(points), np.int64), np.zeros(columns * height + 2, np.int64)
    for i in range(len(points)):
        cells[i] = int((points[i, 0] - left) * density) * height + int(
            (points[i, 1] - low) * density
        )
        starts[cells[i] + 2] += 1
    for i in range(2, len(starts)):
        starts[i] += starts[i - 1]
    ordered, rows = np.empty((len(points), 3)), np.empty(len(points), np.int64)
    for i in range(len(points)):
        at = starts[cells[i] + 1]
        starts[cells[i] + 1], rows[at] = at + 1, i
        for axis in range(3):
            ordered[at, axis] = points[i, axis]
    return Grid(ordered, rows, starts, left, low, density, columns, height)


@njit(cache=True, inline="always")
def window(grid: Grid, x: float, y: float, reach: float) -> tuple[int, int, int]:
    """The cells within `reach` of a place: the first of each column, as a range, and how many.

    Those of a column from `cell` hold the points `starts[cell]` to `starts[cell + count]`.
    """
    first = int(min(max((x - reach - grid.x) * grid.density, 0), grid.columns))
    last = int(min(max((x + reach - grid.x) * grid.density + 1, 0), grid.columns))
    low = int(min(max((y - reach - grid.y) * grid.density, 0), grid.height))
    high = int(min(max((y + reach - grid.y) * grid.density + 1, 0), grid.height))
    return first * grid.height + low, last * grid.height + low, high - low


@njit(cache=True, fastmath={"contract"})
def nearest(points: Array, queries: Array, reach: float) -> tuple[Array, Array]:
    """For each of `queries` (Q, 3), the distance to the nearest of `points` (N, 3), and its row.

    They are infinity and N if none is within `reach`, in m.
    """
    grid = make_grid(points, _FINE)
    ordered, starts = grid.points, grid.starts
    gaps, rows = np.full(len(queries), np.inf), np.full(len(queries), len(points))
    for i in range(len(queries)):
        x, y, z = queries[i, 0], queries[i, 1], queries[i, 2]
        for radius in (min(_FINE / 2, reach), reach):
            best, found = radius**2, -1
            first, last, count = window(grid, x, y, radius)
            for cell in range(first, last, grid.height):
                for j in range(starts[cell], starts[cell + count]):
                    gap = (
                        (ordered[j, 0] - x) ** 2
                        + (ordered[j, 1] - y) ** 2
                        + (ordered[j, 2] - z) ** 2
                    )
                    if gap < best:
                        best, found = gap, j
            if found >= 0:
                gaps[i], rows[i] = np.sqrt(best), grid.rows[found]
                break
    return gaps, rows


@njit(cache=True, fastmath={"contract"})
def components(points: Array, reach: float) -> Array:
    """A label (N,) shared by points that steps of up to `reach` m join, in order of appearance."""
    grid = make_grid(points, reach / 2)
    ordered, starts, roots = grid.points, grid.starts, np.arange(len(points))
    for i in range(len(points)):
        x, y, z = ordered[i, 0], ordered[i, 1], ordered[i, 2]
        first, last, count = window(grid, x, y, reach)
        for cell in range(first, last, grid.height):
            for j in range(starts[cell], min(starts[cell + count], i)):
                gap = (ordered[j, 0] - x) ** 2 + (ordered[j, 1] - y) ** 2 + (ordered[j, 2] - z) ** 2
                if gap <= reach**2:
                    a, b = _root(roots, grid.rows[i]), _root(roots, grid.rows[j])
                    roots[max(a, b)] = min(a, b)
    labels, count = np.empty(len(points), np.int64), 0
    for i in range(len(points)):
        labels[i] = count if roots[i] == i else labels[roots[i]]
        count += roots[i] == i
    return labels


@njit(cache=True, inline="always")
def _root(roots: Array, node: int) -> int:
    while roots[node] != node:
        roots[node] = roots[roots[node]]
        node = roots[node]
    return node
