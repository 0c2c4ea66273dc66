"""Finds a bag's depth among its topics, and decodes it."""

import array
import struct
from importlib.util import find_spec
from io import BytesIO
from types import SimpleNamespace
from typing import Any

import numpy as np
from PIL import Image
from sensor_msgs.msg import PointCloud2, PointField

from gaprl_bringup.bags.reader import Bag
from gaprl_core.camera import DepthFrame, Intrinsics, check_pixels
from gaprl_core.errors import InputError
from gaprl_core.ros.conversions import make_header, time_from_msg
from gaprl_core.ros.depth import check_size, frame_from_msgs, intrinsics_from_msg

_QUANTISATION = struct.Struct("<iff")
"""What compressedDepth puts before its PNG: a format, and A and B of depth = A / (value - B)."""


def choose(option: str, given: str | None, candidates: list[str], lack: str) -> str:
    """The one topic that is meant."""
    named = [topic for topic in candidates if given is None or topic.strip("/") == given.strip("/")]
    if len(named) == 1:
        return named[0]
    if not candidates:
        raise InputError(lack)
    cause = "several topics would do" if given is None else f"{given} will not do"
    raise InputError(f"{cause}; give {option} with one of {', '.join(candidates)}")


def depth_topics(bag: Bag) -> list[str]:
    """A compressed copy of another is left out."""
    found = [t for t in bag.of_type("Image", "CompressedImage") if _is_depth(t, bag.first(t))]
    return [topic for topic in found if topic.rpartition("/")[0] not in found]


def info_topics(bag: Bag, depth: str) -> list[str]:
    """Those of that depth's size and frame, whose names are nearest to its own."""
    image, fitting = bag.first(depth), []
    size = shape_of(image)
    beside = depth.removesuffix("/compressedDepth").rpartition("/")[0] + "/camera_info"
    for topic in bag.of_type("CameraInfo"):
        info = bag.first(topic)
        same = topic == beside or info.header.frame_id == image.header.frame_id
        if same and (info.height, info.width) == size:
            fitting.append(topic)
    shared = {topic: len(set(topic.split("/")) & set(depth.split("/"))) for topic in fitting}
    return [topic for topic in fitting if shared[topic] == max(shared.values())]


def shape_of(image: Any) -> tuple[int, ...]:
    return _pixels(image).shape if hasattr(image, "format") else (image.height, image.width)


def decode(image: Any, info: Any, intrinsics: Intrinsics | None) -> DepthFrame:
    """`intrinsics` take the place of `info`."""
    if hasattr(image, "fields"):
        return _from_cloud(image, info)
    if intrinsics is None:
        lens = info.k if hasattr(info, "k") else info.K
        info = SimpleNamespace(width=info.width, height=info.height, k=lens)
    if hasattr(image, "format"):
        depth, stamp = _pixels(image), time_from_msg(image.header.stamp)
        if intrinsics is None:
            check_size(info, *depth.shape)
        scale = 1.0 if depth.dtype.kind == "f" else 0.001
        return DepthFrame(stamp, depth, scale, intrinsics or intrinsics_from_msg(info))
    if intrinsics is not None:
        fx, fy, cx, cy = intrinsics
        info = SimpleNamespace(width=image.width, height=image.height, k=[fx, 0, cx, 0, fy, cy])
    return frame_from_msgs(image, info)


def _from_cloud(cloud: Any, info: Any) -> DepthFrame:
    """sensor_msgs_py takes only the real type."""
    if not (info and find_spec("sensor_msgs_py")):
        raise InputError("its depth is a PointCloud2; replay it under ROS, with its camera info")
    from gaprl_core.ros.cloud import frame_from_cloud

    sizes = {name: getattr(cloud, name) for name in ("height", "width", "point_step", "row_step")}
    real = PointCloud2(
        header=make_header(time_from_msg(cloud.header.stamp), cloud.header.frame_id),
        fields=[
            PointField(name=f.name, offset=f.offset, datatype=f.datatype, count=f.count)
            for f in cloud.fields
        ],
        data=array.array("B", cloud.data.tobytes()),
        **sizes,
    )
    return frame_from_cloud(real, info)


def _is_depth(topic: str, image: Any) -> bool:
    if hasattr(image, "format"):
        return "compressedDepth" in f"{image.format} {topic}"
    # Infrared images are mono16 too.
    return image.encoding in ("16UC1", "32FC1") or (image.encoding == "mono16" and "depth" in topic)


def _pixels(image: Any) -> np.ndarray:
    if "rvl" in image.format:
        raise InputError("its depth is compressed as RVL; record with compressedDepth's png format")
    try:
        _, a, b = _QUANTISATION.unpack_from(data := image.data.tobytes())
        picture = Image.open(BytesIO(data[_QUANTISATION.size :]), formats=["PNG"])
        check_pixels(picture.height, picture.width)
        values = np.array(picture, "u2")
    except (struct.error, OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError("a compressedDepth image is damaged; copy or record it again") from error
    if not image.format.startswith("32F"):
        return values
    with np.errstate(all="ignore"):
        return np.where(values > 0, a / (values - np.float32(b)), 0).astype(np.float32)
