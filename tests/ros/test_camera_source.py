"""Depth by either quality of service or as a cloud, and the calibration from TF."""

import numpy as np
import pytest
from geometry_msgs.msg import TransformStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, PointCloud2, PointField
from tf2_msgs.msg import TFMessage

from gaprl_core.camera import DEPTH_FRAME, DepthFrame, Intrinsics
from gaprl_core.errors import InputError
from gaprl_core.poses import make_pose, quaternion_of
from gaprl_core.ros import topics
from gaprl_core.ros.camera_source import CameraSource
from gaprl_core.ros.cloud import frame_from_cloud
from gaprl_core.ros.conversions import make_header
from gaprl_core.ros.depth import frame_to_msgs
from gaprl_core.ros.stage import complete_calibration

DEPTH = np.random.default_rng(0).integers(0, 5, (24, 32)).astype(np.uint16) * 150
FRAME = DepthFrame(5.0, DEPTH, 0.001, Intrinsics(30, 31, 15.2, 11.7))
IMAGE, INFO = frame_to_msgs(FRAME, DEPTH_FRAME)
TF = {"calibration": {"tf": True, "position": (0.0, 0.0, 0.0), "frame": DEPTH_FRAME}}


def cloud():
    """As realsense-ros sends it: unordered and padded, here with strays too."""
    points = np.vstack([FRAME.points(), FRAME.points() * 2, [[np.nan] * 3, [9, 0, 1], [0, 0, -1]]])
    rows = np.random.default_rng(1).permutation(np.pad(points, ((0, 0), (0, 2)))).astype("f4")
    fields = [PointField(name=n, offset=4 * k, datatype=7, count=1) for k, n in enumerate("xyz")]
    layout = {"height": 1, "width": len(rows), "point_step": 20, "row_step": rows.nbytes}
    return PointCloud2(header=IMAGE.header, fields=fields, data=rows.tobytes(), **layout)


@pytest.mark.parametrize("changes", [{}, {"camera": {"cloud_topic": "/points"}}])
@pytest.mark.parametrize("qos", [topics.NEWEST, qos_profile_sensor_data])
def test_depth_arrives_from_a_camera_that_starts_later(graph, qos):
    frames, node = [], graph.node
    source = CameraSource(node, frames.append)
    kind, message = (PointCloud2, cloud()) if node.profile.camera.cloud_topic else (Image, IMAGE)
    depth = node.create_publisher(kind, source.topic, qos)
    info = node.create_publisher(CameraInfo, node.profile.camera.info_topic, qos)
    graph.until(lambda: frames, lambda: (info.publish(INFO), depth.publish(message)))
    np.testing.assert_allclose(frames[0].points(), FRAME.points(), atol=1e-6)
    assert (frames[0].stamp, source.reliability) == (5.0, qos.reliability)


def test_a_cloud_that_is_not_the_cameras_is_refused():
    moved, cut, flat = cloud(), cloud(), cloud()
    moved.header, cut.data, flat.fields = make_header(5, "base_link"), cut.data[:99], []
    for spoilt in (moved, cut, flat):
        with pytest.raises(InputError, match=r"camera\.cloud_topic"):
            frame_from_cloud(spoilt, INFO)


def publish_tf(graph, *links):
    for parent, child, pose in links:
        link = TransformStamped(header=make_header(0, parent), child_frame_id=child)
        t, q = link.transform.translation, link.transform.rotation
        t.x, t.y, t.z, q.x, q.y, q.z, q.w = *pose[:3, 3].tolist(), *quaternion_of(pose).tolist()
        publisher = graph.node.create_publisher(TFMessage, topics.TF_STATIC, topics.LATCHED)
        publisher.publish(TFMessage(transforms=[link]))


MOUNT = make_pose((0.0, 0.1, 0.02), [[0, 1, 0], [0, 0, 1], [1, 0, 0]])
DRIVER = "camera_link", DEPTH_FRAME, make_pose(rotation=[[0, 0, 1], [-1, 0, 0], [0, -1, 0]])


@pytest.mark.parametrize("changes", [TF])
def test_the_calibration_comes_from_tf(graph):
    with pytest.raises(InputError, match="running cell"):
        _ = graph.node.profile.calibration.pose
    publish_tf(graph, ("tool0", "camera_link", MOUNT), DRIVER)
    complete_calibration(graph.node, 30)
    profile = graph.node.profile
    found = profile.arm.tool.pose @ profile.calibration.pose
    np.testing.assert_allclose(found, MOUNT @ DRIVER[2], atol=1e-9)


@pytest.mark.parametrize("changes", [TF])
@pytest.mark.parametrize(
    ("link", "named"),
    [
        (("tool0", DEPTH_FRAME, MOUNT), "two parents"),
        (("base_link", "camera_link", MOUNT), "eye-in-hand"),
        (("tool0", "camera_link", make_pose((0, 100, 20))), "metres"),
    ],
)
def test_a_wrong_tree_is_refused(graph, link, named):
    publish_tf(graph, link, DRIVER)
    with pytest.raises(InputError, match=named):
        complete_calibration(graph.node, 1)
