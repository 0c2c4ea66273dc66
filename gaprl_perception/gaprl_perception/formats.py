"""Readers of depth and point cloud files. Each checks the size in the header before the data."""

import logging
import math
import os
import re
import warnings
from collections.abc import Callable
from io import BufferedReader, BytesIO
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

import numpy as np

from gaprl_core.camera import MAX_READINGS
from gaprl_core.errors import InputError
from gaprl_core.poses import Array

MAX_BYTES = 500_000_000

_RAW_DEPTH = "give the camera's raw depth, as one channel of 16-bit integers or floats"
_SMALLER = "crop or downsample it"
_HEADER_LINES = 1000
_LONGEST = 20
"""The ratio of sides at which an array is a table, such as (N, 6) points, and no image."""

# It logs the faults that it then raises, and one line about them is enough.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


class Readings(NamedTuple):
    """What a file holds, in its own unit."""

    values: Array
    """(H, W) depths, or (N, 3) points."""
    viewpoint: Array | None = None
    """(3,): where the sensor was, for a point cloud. None for a depth image."""


def read_file(path: Path) -> Readings:
    """The readings in a file of any format in `READERS`, which its extension selects."""
    formats = ", ".join(READERS)
    try:
        if path.is_dir():
            raise InputError(f"is a folder; give one file ({formats})")
        if (size := path.stat().st_size) == 0:
            raise InputError("is empty; save or copy it again")
        if (reader := READERS.get(path.suffix.lower())) is None:
            raise InputError(f"has an unknown extension; give one of {formats}")
        if size > MAX_BYTES:
            raise InputError(f"is over the limit of {MAX_BYTES / 1e6:g} MB; {_SMALLER}")
        with path.open("rb") as file:
            return _decode(reader, file, path.suffix[1:].upper())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; give the path of a readable file") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _decode(reader: Callable[[BinaryIO], Readings], file: BinaryIO, name: str) -> Readings:
    try:
        with warnings.catch_warnings(action="ignore"):
            return reader(file)
    except (InputError, ImportError):
        raise
    except Exception as error:  # The libraries raise nearly every kind on a damaged file.
        raise InputError(
            f"is truncated, damaged or not in {name} format; save or copy it again"
        ) from error


def _check_count(count: int, things: str) -> None:
    if count > MAX_READINGS:
        raise InputError(f"has {count:,} {things}, over the limit of {MAX_READINGS:,}; {_SMALLER}")


def _check_image(shape: tuple[int, ...], dtype: np.dtype) -> None:
    if len(shape) == 3 and shape[2] in (2, 3, 4):
        raise InputError(f"is a colour image; {_RAW_DEPTH}")
    if len(shape) != 2 or max(shape) >= _LONGEST * min(shape):
        raise InputError(
            f"has shape {shape}; give one (H, W) depth image, or (N, 3) or (H, W, 3) points"
        )
    if dtype.itemsize == 1:
        raise InputError(f"is an 8-bit image, too coarse to hold depth; {_RAW_DEPTH}")
    _check_count(math.prod(shape), "pixels")


def _header(file: BinaryIO, last: str) -> list[list[str]]:
    """The words of each line, up to the one that starts with `last`."""
    lines = []
    for line in islice(file, _HEADER_LINES):
        if words := line.decode("latin-1").split():
            lines.append(words)
            if words[0] == last:
                return lines
    raise EOFError


def _read_png(file: BinaryIO) -> Readings:
    from PIL.PngImagePlugin import PngImageFile

    image = PngImageFile(file)
    channels = () if image.mode in ("1", "L", "I", "I;16") else (3,)
    dtype = np.dtype(np.uint16 if image.mode.startswith("I") else np.uint8)
    _check_image((image.height, image.width, *channels), dtype)
    image.verify()  # Decoding alone skips the checksums.
    file.seek(0)
    return Readings(np.asarray(PngImageFile(file)))


def _read_tiff(file: BinaryIO) -> Readings:
    from PIL import Image
    from tifffile import COMPRESSION, PREDICTOR, TiffFile

    size = os.fstat(file.fileno()).st_size
    with TiffFile(file) as tiff:
        page, series = tiff.pages.first, tiff.series[0]
        shape = series.shape[:2] if series.shape[2:] == (1,) else series.shape
        _check_image(shape, series.dtype)
        if max(np.add(page.dataoffsets, page.databytecounts)) > size:
            raise EOFError
        # tifffile leaves other codecs, such as OpenCV's LZW, to a large package. Pillow has them,
        # but lacks 64-bit floats.
        plain = (COMPRESSION.NONE, COMPRESSION.ADOBE_DEFLATE, COMPRESSION.DEFLATE)
        if page.compression not in plain or page.predictor == PREDICTOR.FLOATINGPOINT:
            if series.dtype.itemsize == 8:
                raise InputError("has compressed 64-bit values; save it as 32-bit or uncompressed")
            return Readings(np.asarray(Image.open(file)))
        return Readings(series.asarray().reshape(shape))


def _read_npy(file: BinaryIO) -> Readings:
    npy = np.lib.format
    major, _ = npy.read_magic(file)
    shape, _, dtype = (npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0)(file)
    if dtype.kind not in "iuf":
        raise InputError(f"holds {dtype.name} values; save a plain array of integers or floats")
    is_cloud = len(shape) in (2, 3) and shape[-1] == 3
    if is_cloud:
        _check_count(math.prod(shape[:-1]), "points")
    else:
        shape = shape[:2] if shape[2:] == (1,) else shape
        _check_image(shape, dtype)
    file.seek(0)
    values = npy.read_array(file, allow_pickle=False).reshape((-1, 3) if is_cloud else shape)
    # An image of points in a camera's frame has negative coordinates. One of colours has none.
    if len(shape) == 3 and (values > 0).any() and not (values < 0).any():
        raise InputError("is a colour image; give raw depth as (H, W), or points as (N, 3)")
    return Readings(values, np.zeros(3) if is_cloud else None)


def _read_pcd(file: BinaryIO) -> Readings:
    from pypcd4 import Encoding, MetaData, PointCloud

    lines = {key: values for key, *values in _header(file, "DATA")}
    lines.setdefault("COUNT", ["1"] * len(lines["FIELDS"]))  # Optional, though not to pypcd4.
    header = MetaData.parse_header([" ".join((key, *values)) for key, values in lines.items()])
    _check_count(header.points, "points")
    if not {"x", "y", "z"} <= set(header.fields):
        raise InputError("has no x, y and z fields; save the points' coordinates in it")
    if header.data == Encoding.ASCII:
        # pypcd4 refuses tabs and trailing spaces, which other programs write.
        columns = [sum(header.count[: header.fields.index(axis)]) for axis in "xyz"]
        points = np.loadtxt(file, usecols=columns, ndmin=2, max_rows=header.points)
    else:
        file.seek(0)
        rows = PointCloud.from_fileobj(cast(BufferedReader, file)).pc_data
        points = np.column_stack([rows[axis] for axis in "xyz"])
    if len(points) < header.points:
        raise EOFError
    return Readings(points, np.array(header.viewpoint[:3]))


def _read_ply(file: BinaryIO) -> Readings:
    from trimesh.exchange.ply import load_ply

    header = _header(file, "end_header")
    counts = {words[1]: int(words[2]) for words in header if words[0] == "element"}
    _check_count(counts["vertex"], "points")
    if counts["vertex"] == 0:
        return Readings(np.empty((0, 3)), np.zeros(3))
    # trimesh returns as many lines as it finds.
    if header[1][1] == "ascii" and sum(1 for _ in file) < sum(counts.values()):
        raise EOFError
    file.seek(0)
    # PCL declares faces that have no properties, which trimesh cannot read.
    content = re.sub(rb"element face 0\s+(?=element|end_header)", b"", file.read(), count=1)
    vertices = load_ply(BytesIO(content), fix_texture=False, skip_materials=True)["vertices"]
    return Readings(np.asarray(vertices, float).reshape(counts["vertex"], 3), np.zeros(3))


READERS: dict[str, Callable[[BinaryIO], Readings]] = {
    ".png": _read_png,
    ".tif": _read_tiff,
    ".tiff": _read_tiff,
    ".npy": _read_npy,
    ".pcd": _read_pcd,
    ".ply": _read_ply,
}
