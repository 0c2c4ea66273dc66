"""Tells what kind of recording a path is, and opens it."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image

from gaprl_bringup.bags.reader import Bag, bag_files, natural_order
from gaprl_bringup.replay.bag_source import BagSource
from gaprl_bringup.replay.options import Options
from gaprl_bringup.replay.placing import Still
from gaprl_bringup.replay.recording import Recording, Shot
from gaprl_core.camera import DepthFrame
from gaprl_core.errors import InputError
from gaprl_core.profile import Profile
from gaprl_perception.files import in_metres, load_scan
from gaprl_perception.formats import read_file

_DEEP = ("I", "I;16", "I;16B", "I;16L", "F")
"""Pillow's modes of one channel with over 8 bits."""


def open_recording(options: Options, profile: Profile | None, cleanup: ExitStack) -> Recording:
    source = options.source
    source.stat()
    if files := bag_files(source):
        bag = Bag(files, cleanup)
        if "/file_version" not in bag.topics:
            return BagSource(bag, options, profile).recording
    if options.as_recorded:
        raise InputError("is not gaprl's own recording; leave out --as-recorded")
    frames: Iterator[DepthFrame]
    if files:
        if len(files) > 1:
            raise InputError(f"holds several recordings; give one, such as {files[0].name}")
        if not find_spec("pyrealsense2"):
            raise InputError("is the RealSense SDK's; install gaprl's `realsense` extra")
        from gaprl_perception.camera.realsense import play

        frames, count = cleanup.enter_context(closing(play(files[0]))), None
    else:
        paths = _depth_images(source)
        frames, count = _images(paths, options), len(paths)
    shots = (Shot(frame, np.eye(4)) for frame in frames)
    return Recording(shots, count, profile=profile, remarks=[Still.remark])


def _depth_images(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise InputError(
            "is no bag (.mcap, .db3 or .bag) and no folder; for one image use `detect`"
        )
    paths = [path for path in sorted(folder.iterdir(), key=natural_order) if _is_depth(path)]
    if not paths:
        raise InputError("holds no bag, and no 16-bit PNG, TIFF or NPY depth image; give another")
    # 16-bit labels or infrared look like depth, but their names differ by more than numbers.
    series = {path: re.sub(r"[-+]?[\d.]+", "#", path.name.casefold()) for path in paths}
    names = sorted(set(series.values()))
    names = [name for name in names if "depth" in name] or names
    several = [name for name in names if Counter(series.values())[name] > 1]
    if len(several) > 1:
        raise InputError(f"holds several series ({', '.join(several)}); move one to its own folder")
    return [path for path in paths if series[path] in (several or names)]


def _is_depth(path: Path) -> bool:
    """Colour images and masks are not. One that cannot be read is, so that it gets its message."""
    suffix = path.suffix.lower()
    if suffix not in (".png", ".tif", ".tiff", ".npy") or path.name.startswith("."):
        return False
    try:
        if suffix == ".npy":
            values = np.load(path, mmap_mode="r")
            shape = values.squeeze().shape
            return bool(values.dtype.itemsize > 1 and len(shape) == 2 and min(shape) > 16)
        with Image.open(path) as image:
            return image.mode in _DEEP
    except (OSError, ValueError, EOFError, SyntaxError, Image.DecompressionBombError):
        return True


def _images(paths: list[Path], options: Options) -> Iterator[DepthFrame]:
    """Only the first is checked for its scale, as later ones may look at anything."""
    first = load_scan(paths[0], options.intrinsics, options.depth_scale)
    assert isinstance(first, DepthFrame)
    for index, path in enumerate(paths):
        values = read_file(path).values
        if values.shape != first.depth.shape:
            raise InputError(
                f"{path.name} is not of {paths[0].name}'s size; keep one camera's images"
            )
        scale = options.depth_scale or (1.0 if values.dtype.kind == "f" else 0.001)
        yield replace(first, stamp=index / options.fps, depth=in_metres(values, scale))
