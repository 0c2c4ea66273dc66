"""What a RealSense D435 makes of true depth."""

import numpy as np
from numba import njit

from gaprl_core.camera import Intrinsics
from gaprl_core.poses import Array

SHAPE = (240, 424)
SCALE = 0.001
"""Metres per unit."""
EXPOSURE = 0.008
"""s."""
NEAREST, FARTHEST = 0.17, 10.0
"""m."""
NOISE = 0.006
"""The noise's standard deviation is this times the depth squared, in m."""
LOST = 0.05
"""The share of pixels lost in patches."""
BASELINE = 0.05
"""m from the left imager, whose view the depth image has, to the right one."""
FLYING = 0.3
"""The chance that a pixel beside a step in depth lands somewhere between the two surfaces."""
_GRAIN = 4
"""Pixels over which the noise is correlated."""


def d435_intrinsics(shape: tuple[int, int] = SHAPE) -> Intrinsics:
    """A field of view of 87 by 58 degrees."""
    height, width = shape
    fx, fy = width / 2 / np.tan(np.radians(43.5)), height / 2 / np.tan(np.radians(29.0))
    return Intrinsics(float(fx), float(fy), (width - 1) / 2, (height - 1) / 2)


def measure(
    opening: Array, closing: Array, intrinsics: Intrinsics, rng: np.random.Generator
) -> Array:
    """The image (H, W), uint16 in units of `SCALE`, that the sensor reports.

    `opening` and `closing` are the true depths (H, W), float32 in m, at the two ends of the
    exposure. They are infinite where there is nothing.
    """
    height, width = closing.shape
    depth = _blur_and_shadow(opening, closing, intrinsics.fx * BASELINE, rng)
    grain = rng.standard_normal((height // _GRAIN + 2, width // _GRAIN + 2), np.float32)
    image: Array = _read_out(depth, grain, rng)
    _lose_patches(image, rng)
    return image


def flawless(opening: Array, closing: Array) -> Array:
    """As `measure`, with nothing wrong but the sensor's range and steps."""
    depth = (opening + closing) / 2
    depth = np.where(np.isclose(opening, closing, rtol=0.03), depth, closing)
    return np.where((depth >= NEAREST) & (depth < FARTHEST), depth / SCALE + 0.5, 0).astype("u2")


@njit(cache=True, inline="always")
def _is_step(a: float, b: float) -> bool:
    return abs(a - b) > 0.03 * min(a, b) and max(a, b) < FARTHEST


@njit(cache=True, error_model="numpy")
def _blur_and_shadow(
    opening: Array, closing: Array, disparity: float, rng: np.random.Generator
) -> Array:
    """Returns the depth with zero where the right imager's view is blocked."""
    height, width = closing.shape
    depth = np.zeros((height, width), np.float32)
    for row in range(height):
        blocked_from = np.inf
        for column in range(width - 1, -1, -1):
            a, b = opening[row, column], closing[row, column]
            z = a + (b - a) * rng.random() if _is_step(a, b) else (a + b) / 2
            if z < FARTHEST:
                seen_at = column - disparity / z
                if 0 <= seen_at < blocked_from + 0.5:
                    depth[row, column] = z
                blocked_from = min(blocked_from, seen_at)
    return depth


@njit(cache=True, error_model="numpy")
def _read_out(depth: Array, grain: Array, rng: np.random.Generator) -> Array:
    """Adds flying pixels and noise, and rounds to the sensor's steps."""
    height, width = depth.shape
    image = np.zeros((height, width), np.uint16)
    # Weights whose squares sum to one keep the variance the same between the grain's nodes.
    far = np.sin(np.arange(_GRAIN) * np.pi / 2 / _GRAIN)
    near = np.cos(np.arange(_GRAIN) * np.pi / 2 / _GRAIN)
    for row in range(height):
        line = (
            near[row % _GRAIN] * grain[row // _GRAIN] + far[row % _GRAIN] * grain[row // _GRAIN + 1]
        )
        for column in range(width):
            z = depth[row, column]
            if z < NEAREST:
                continue
            for other in (depth[row, column - (column > 0)], depth[row - (row > 0), column]):
                if other > 0 and _is_step(z, other) and rng.random() < FLYING:
                    z += (other - z) * rng.random()
                    break
            node, part = column // _GRAIN, column % _GRAIN
            z += NOISE * z * z * (near[part] * line[node] + far[part] * line[node + 1])
            if z >= NEAREST:
                image[row, column] = z / SCALE + 0.5
    return image


@njit(cache=True)
def _lose_patches(image: Array, rng: np.random.Generator) -> None:
    height, width = image.shape
    lost = np.zeros((height, width), np.bool_)
    left = LOST * image.size
    while left > 0:
        y, x = rng.random() * height, rng.random() * width
        tall, wide = (1 + 5 * rng.random()) * width / 424, (1 + 7 * rng.random()) * width / 424
        for row in range(max(0, int(y - tall)), min(height, int(y + tall) + 1)):
            for column in range(max(0, int(x - wide)), min(width, int(x + wide) + 1)):
                if ((row - y) / tall) ** 2 + ((column - x) / wide) ** 2 <= 1:
                    left -= not lost[row, column]
                    lost[row, column] = True
                    image[row, column] = 0
