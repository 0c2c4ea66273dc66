"""A depth image or point cloud from a file, in metres, checked for the usual mistakes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gaprl_core.camera import DepthFrame, Intrinsics, check_pixels
from gaprl_core.errors import InputError
from gaprl_core.poses import Array
from gaprl_perception.formats import read_file

NEAREST, FARTHEST = 0.06, 4.0
"""m: where the lower quartile of the ranges may lie. A far background does not move it."""
SMALLEST = 0.003
"""m: the least median distance of a cloud's points from its centre."""

_TYPICAL_RANGE = 0.6
_SATURATED = 65535
_WIDEST_VIEW = math.radians(170)


@dataclass(frozen=True)
class Cloud:
    points: Array
    """(N, 3) m, all finite."""
    viewpoint: Array
    """(3,) m: where the sensor was."""


def load_scan(
    path: Path,
    intrinsics: Sequence[float] | None = None,
    scale: float | None = None,
    viewpoint: Sequence[float] | None = None,
) -> DepthFrame | Cloud:
    """A cloud, or a frame of float32 metres with zero for no reading.

    `scale` is metres per unit of the file: by default 0.001 for integer depth and 1 otherwise.
    A depth image needs `intrinsics`. `viewpoint`, in the file's unit, replaces a cloud's own.
    """
    _check_scale(scale)
    values, origin = read_file(path)
    with np.errstate(all="ignore"):  # What overflows is dropped as not finite.
        if origin is not None:
            origin = origin if viewpoint is None else np.array(viewpoint, float)
            return _cloud(path, values, origin, scale or 1.0)
        if viewpoint is not None:
            raise InputError(f"{path}: is a depth image, seen from its origin; drop --viewpoint")
    try:
        return depth_frame(values, intrinsics, scale)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def depth_frame(
    values: Array, intrinsics: Sequence[float] | None, scale: float | None = None
) -> DepthFrame:
    """Likewise, from depths (H, W) of any type of number."""
    _check_scale(scale)
    if values.ndim != 2 or values.dtype.kind not in "uif":
        raise InputError(
            f"depth is {values.dtype} {values.shape}; give numbers in rows and columns"
        )
    check_pixels(*values.shape)
    camera = checked_intrinsics(intrinsics, values.shape)
    with np.errstate(all="ignore"):
        depth = _metres(values, scale or (1.0 if values.dtype.kind == "f" else 0.001))
    return DepthFrame(0.0, depth, 1.0, camera)


def _check_scale(scale: float | None) -> None:
    if scale is not None and not 0 < scale < math.inf:
        raise InputError(
            f"--depth-scale {scale:g} is not a positive finite number; "
            "give metres per unit, such as 0.001 for millimetres"
        )


def checked_intrinsics(numbers: Sequence[float] | None, shape: tuple[int, ...]) -> Intrinsics:
    height, width = shape
    remedy = f"give --intrinsics FX FY CX CY, in pixels of this {width}x{height} image"
    if numbers is None:
        raise InputError(f"a depth image needs its camera's intrinsics; {remedy}")
    fx, fy, cx, cy = numbers
    if not np.isfinite(numbers).all():
        fault = "the intrinsics are not all finite"
    elif min(fx, fy) <= 0:
        fault = f"the focal lengths ({fx:g}, {fy:g}) are not both positive"
    elif max(width / fx, height / fy) > 2 * math.tan(_WIDEST_VIEW / 2):
        fault = f"the focal lengths ({fx:g}, {fy:g}) are too short to be in pixels"
    elif not (0 < cx < width and 0 < cy < height):
        fault = f"the principal point ({cx:g}, {cy:g}) is outside the image"
    else:
        return Intrinsics(*map(float, numbers))
    raise InputError(f"{fault}; {remedy}")


def _metres(values: Array, scale: float) -> Array:
    values = values.astype(float)
    read = np.isfinite(values) & (values != _SATURATED)
    valid = read & (values > 0)
    if valid.any():
        reach = float(np.quantile(values[valid], 0.25))
        if not NEAREST <= reach * scale <= FARTHEST:
            raise InputError(
                f"--depth-scale {scale:g} puts the scene {reach * scale:.3g} m away, "
                f"outside {NEAREST:g} to {FARTHEST:g} m; {_suggest(reach, _fitting_scale(reach))}"
            )
    elif len(np.unique(values[read])) > 2:  # More than zero and a marker such as -1.
        raise InputError("its depths are negative; give distances ahead of the camera")
    return in_metres(values, scale)


def in_metres(values: Array, scale: float) -> Array:
    """(H, W) float32, with zero for no reading."""
    with np.errstate(all="ignore"):
        depth = (values.astype(float) * scale).astype(np.float32, order="C")
    depth[~((values > 0) & (values != _SATURATED) & np.isfinite(depth))] = 0
    return depth


def _cloud(path: Path, points: Array, viewpoint: Array, scale: float) -> Cloud:
    if not np.isfinite(viewpoint).all():
        raise InputError(f"{path}: the viewpoint is not finite; give --viewpoint X Y Z")
    points = points.astype(float)
    # Drivers mark a pixel that has no reading with NaN or with the origin.
    points = points[np.isfinite(points.astype(np.float32)).all(1) & points.any(1)]
    if len(points):
        # A model may surround its origin, so it is its size that shows too small a scale.
        reach = float(np.quantile(np.linalg.norm(points - viewpoint, axis=1), 0.25))
        radius = float(np.median(np.linalg.norm(points - np.median(points, axis=0), axis=1)))

        def fits(candidate: float) -> bool:
            return reach * candidate <= FARTHEST and not 0 < radius * candidate < SMALLEST

        if not fits(scale):
            better = next(filter(fits, (1.0, 0.001)), _fitting_scale(max(reach, radius)))
            raise InputError(
                f"{path}: --depth-scale {scale:g} makes the cloud {2 * radius * scale:.3g} m across"
                f" and {reach * scale:.3g} m from the sensor; {_suggest(reach, better)}"
                + (", or give the sensor's --viewpoint X Y Z" if reach * scale > FARTHEST else "")
            )
    return Cloud(points * scale, viewpoint * scale)


def _fitting_scale(reach: float) -> float:
    """The power of ten that brings a range, in a file's unit, closest to a wrist camera's."""
    return float(10 ** np.round(np.log10(_TYPICAL_RANGE / reach)))


def _suggest(reach: float, scale: float) -> str:
    return f"--depth-scale {scale:g} would put it {reach * scale:.2g} m away"
