"""LoG's input: each region's points, centred and pooled into a grid of pillars along z."""

import numpy as np
from numba import njit

from gaprl_core.poses import Array

GRID = 32
CHANNELS = 4
CONTEXT = 8
PILLAR = 0.005
"""m across."""
REACH = 0.1
"""m from the centre along z."""
_FAR = 0.15
"""m. A support this far below the centre no longer matters."""


@njit(cache=True, fastmath=True)
def pool_regions(points: Array, centres: Array, spans: Array, turns: Array) -> Array:
    """Pillars (K, GRID, GRID, CHANNELS): occupied, the front at two scales, and the back.

    Region k takes the rows `spans[k, 0]` to `spans[k, 1]` of `points` (N, 3), in m, relative to
    `centres[k]`, with x and y mapped by `turns[k]` (2, 2).
    """
    pillars = np.zeros((len(centres), GRID, GRID, CHANNELS), np.float32)
    for k in range(len(centres)):
        grid, turn = pillars[k], turns[k] / PILLAR
        for i in range(spans[k, 0], spans[k, 1]):
            x, y = points[i, 0] - centres[k, 0], points[i, 1] - centres[k, 1]
            z = (points[i, 2] - centres[k, 2]) / REACH
            u = turn[0, 0] * x + turn[0, 1] * y + GRID / 2
            v = turn[1, 0] * x + turn[1, 1] * y + GRID / 2
            if not (0 <= u < GRID and 0 <= v < GRID and abs(z) < 1):
                continue
            a, b = int(u), int(v)
            first = grid[a, b, 0] == 0
            grid[a, b, 0] = 1
            if first or 2 * z < grid[a, b, 1]:
                grid[a, b, 1] = 2 * z
                grid[a, b, 2] = min(1.5, max(-1.5, 6 * z))
            if first or 2 * z > grid[a, b, 3]:
                grid[a, b, 3] = 2 * z
    return pillars


def region_context(centres: Array, eye: Array, plane: Array) -> Array:
    """What the points alone do not say (K, CONTEXT): the view ray, the support, and the range.

    `eye` (3,) is the camera's position and `plane` (4,) the support, both in the centres' frame.
    """
    rays = centres - eye
    ranges = np.linalg.norm(rays, axis=1, keepdims=True) + 1e-9
    heights = np.clip(centres @ plane[:3] + plane[3], 0, _FAR)[:, None]
    normals = np.where(heights < _FAR, plane[:3], (0.0, 0.0, -1.0))
    columns = [rays / ranges, normals, 4 * np.sqrt(heights / _FAR) - 2, np.minimum(ranges, 1.2)]
    return np.hstack(columns).astype(np.float32)
