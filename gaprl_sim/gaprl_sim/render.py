"""A z-buffer rasteriser, so that the simulator needs no display, GPU or OpenGL."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from gaprl_core.camera import Intrinsics
from gaprl_core.poses import Array, transform
from gaprl_sim.item import Mesh


class Canvas:
    """A pinhole image that meshes are drawn into."""

    def __init__(self, intrinsics: Intrinsics, shape: tuple[int, int], shaded: bool = False):
        self.intrinsics = intrinsics
        self.depth: Array = np.full(shape, np.inf, np.float32)
        """(H, W) m, infinite where nothing was drawn."""
        self.colour: Array = np.zeros((*shape, 3) if shaded else (0, 0, 3), np.uint8)
        """(H, W, 3) RGB, lit from the camera. Empty unless `shaded`."""

    def draw(
        self, mesh: Mesh, camera_from_mesh: Array, rgb: Sequence[float] = (200, 200, 200)
    ) -> None:
        vertices = transform(camera_from_mesh, mesh.vertices)
        lens, paint = np.array(self.intrinsics, float), np.array(rgb, float)
        _rasterise(self.depth, self.colour, lens, vertices, mesh.faces, paint)


@njit(cache=True, inline="always")
def _cross(v: Array, a: int, b: int) -> tuple[float, float, float]:
    return (
        v[a, 1] * v[b, 2] - v[a, 2] * v[b, 1],
        v[a, 2] * v[b, 0] - v[a, 0] * v[b, 2],
        v[a, 0] * v[b, 1] - v[a, 1] * v[b, 0],
    )


@njit(cache=True, error_model="numpy")
def _rasterise(
    depth: Array, colour: Array, lens: Array, v: Array, faces: Array, rgb: Array
) -> None:
    """Tests each ray against the planes through a face's edges, which needs no near clipping."""
    fx, fy, cx, cy = lens
    height, width = depth.shape
    us, vs = v[:, 0] / v[:, 2] * fx + cx, v[:, 1] / v[:, 2] * fy + cy
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        left, right, top, bottom = 0.0, width - 1.0, 0.0, height - 1.0
        if min(v[a, 2], v[b, 2], v[c, 2]) > 1e-6:
            left = max(left, np.ceil(min(us[a], us[b], us[c])))
            right = min(right, np.floor(max(us[a], us[b], us[c])))
            top = max(top, np.ceil(min(vs[a], vs[b], vs[c])))
            bottom = min(bottom, np.floor(max(vs[a], vs[b], vs[c])))
        if left > right or top > bottom or max(v[a, 2], v[b, 2], v[c, 2]) <= 1e-6:
            continue
        p, q, r = _cross(v, b, c), _cross(v, c, a), _cross(v, a, b)
        volume = p[0] * v[a, 0] + p[1] * v[a, 1] + p[2] * v[a, 2]
        if volume == 0:
            continue
        nx, ny, nz = p[0] + q[0] + r[0], p[1] + q[1] + r[1], p[2] + q[2] + r[2]
        light = 0.35 + 0.65 * abs(0.3 * nx + 0.5 * ny + 0.81 * nz) / np.sqrt(nx**2 + ny**2 + nz**2)
        for row in range(int(top), int(bottom) + 1):
            y = (row - cy) / fy
            # Each edge bounds the row on one side, so the span needs no test at each pixel.
            first, last = left, right
            for edge in (p, q, r):
                slope, level = edge[0] * volume, (edge[1] * y + edge[2]) * volume
                if slope > 0:
                    first = max(first, np.ceil(cx - fx * level / slope - 1e-6))
                elif slope < 0:
                    last = min(last, np.floor(cx - fx * level / slope + 1e-6))
                elif level < 0:
                    last = -1.0
            if first > last:
                continue
            step = nx / fx / volume
            start = (ny * y + nz) / volume - cx * step
            for column in range(int(first), int(last) + 1):
                z = 1.0 / (start + step * column)
                if 0 < z < depth[row, column]:
                    depth[row, column] = z
                    if len(colour):
                        for channel in range(3):
                            colour[row, column, channel] = rgb[channel] * light
