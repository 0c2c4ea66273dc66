"""Point clouds, as the depth images that they came from."""

import numpy as np
from sensor_msgs.msg import CameraInfo, PointCloud2
from sensor_msgs_py.point_cloud2 import read_points

from gaprl_core.camera import DepthFrame, check_pixels
from gaprl_core.errors import InputError
from gaprl_core.ros.conversions import time_from_msg
from gaprl_core.ros.depth import intrinsics_from_msg


def frame_from_cloud(cloud: PointCloud2, info: CameraInfo) -> DepthFrame:
    """The points may be in any order. Each pixel takes the nearest that falls in it."""
    if cloud.header.frame_id != info.header.frame_id:
        raise InputError(
            f"camera.cloud_topic is in '{cloud.header.frame_id}' and camera.info_topic in "
            f"'{info.header.frame_id}'; name the camera info of the cloud's optical frame"
        )
    check_pixels(info.height, info.width)
    names = {field.name for field in cloud.fields}
    if not names >= set("xyz") or len(cloud.data) < cloud.width * cloud.height * cloud.point_step:
        raise InputError("camera.cloud_topic lacks x, y, z or some of its points; check its source")
    rows, intrinsics = read_points(cloud, list("xyz")), intrinsics_from_msg(info)
    points = np.column_stack([rows[axis] for axis in "xyz"])
    points = points[np.isfinite(points).all(1) & (points[:, 2] > 0)]
    pixels = np.rint(intrinsics.project(points))
    inside = ((pixels >= 0) & (pixels < (info.width, info.height))).all(1)
    depth = np.full(info.height * info.width, np.inf, np.float32)
    np.minimum.at(depth, (pixels[inside] @ (1, info.width)).astype(int), points[inside, 2])
    stamp = time_from_msg(cloud.header.stamp)
    return DepthFrame(stamp, depth.reshape(info.height, info.width), 1.0, intrinsics)
