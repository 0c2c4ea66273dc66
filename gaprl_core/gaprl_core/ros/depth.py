"""Depth images as realsense-ros publishes them."""

import array

import numpy as np
from sensor_msgs.msg import CameraInfo, Image, PointCloud2, PointField

from gaprl_core.camera import DepthFrame, Intrinsics, check_pixels
from gaprl_core.errors import InputError
from gaprl_core.poses import Array
from gaprl_core.ros.conversions import make_header, time_from_msg

_ENCODINGS = {"16UC1": ("u2", 0.001), "mono16": ("u2", 0.001), "32FC1": ("f4", 1.0)}
"""The type of a pixel and its unit in m (REP 118)."""


def frame_from_msgs(image: Image, info: CameraInfo) -> DepthFrame:
    if image.encoding not in _ENCODINGS:
        raise InputError(
            f"camera.depth_topic carries {image.encoding} images; name a topic of 16UC1 or 32FC1"
        )
    check_size(info, image.height, image.width)
    code, scale = _ENCODINGS[image.encoding]
    pixel = np.dtype(code)
    if image.step < image.width * pixel.itemsize or len(image.data) < image.step * image.height:
        raise InputError("camera.depth_topic carries a truncated image; check its publisher")
    rows = np.ndarray(
        (image.height, image.width),
        pixel.newbyteorder(">" if image.is_bigendian else "<"),
        image.data,
        strides=(image.step, pixel.itemsize),
    )
    depth = np.ascontiguousarray(rows, pixel)
    return DepthFrame(time_from_msg(image.header.stamp), depth, scale, intrinsics_from_msg(info))


def check_size(info: CameraInfo, height: int, width: int) -> None:
    check_pixels(height, width)
    if (info.width, info.height) != (width, height):
        raise InputError(
            f"camera.info_topic describes {info.width}x{info.height} images, but depth is "
            f"{width}x{height}; name the camera info of the depth topic"
        )


def intrinsics_from_msg(info: CameraInfo) -> Intrinsics:
    fx, _, cx, _, fy, cy = map(float, info.k[:6])
    if not (fx > 0 and fy > 0 and np.isfinite([fx, fy, cx, cy]).all()):
        raise InputError("camera.info_topic has no focal length; calibrate the camera")
    return Intrinsics(fx, fy, cx, cy)


def frame_to_msgs(frame: DepthFrame, optical_frame: str) -> tuple[Image, CameraInfo]:
    """Whole millimetres go as 16UC1, and everything else as 32FC1 in metres."""
    if frame.depth.dtype == np.uint16 and frame.scale == _ENCODINGS["16UC1"][1]:
        encoding, depth = "16UC1", frame.depth
    else:
        encoding, depth = "32FC1", (frame.depth * frame.scale).astype(np.float32)
    height, width = depth.shape
    fx, fy, cx, cy = map(float, frame.intrinsics)
    common = {"header": make_header(frame.stamp, optical_frame), "height": height, "width": width}
    image = Image(
        **common,
        encoding=encoding,
        step=width * depth.itemsize,
        data=array.array("B", depth.tobytes()),
    )
    info = CameraInfo(
        **common,
        distortion_model="plumb_bob",
        d=[0.0] * 5,
        k=[fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0],
        r=np.eye(3).ravel(),
        p=[fx, 0.0, cx, 0.0, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0],
    )
    return image, info


def points_to_msg(points: Array, stamp: float, frame: str) -> PointCloud2:
    """`points` are (N, 3) m."""
    return PointCloud2(
        header=make_header(stamp, frame),
        height=1,
        width=len(points),
        fields=[
            PointField(name=name, offset=4 * axis, datatype=PointField.FLOAT32, count=1)
            for axis, name in enumerate("xyz")
        ],
        point_step=12,
        row_step=12 * len(points),
        data=array.array("B", points.astype("<f4").tobytes()),
        is_dense=True,
    )
