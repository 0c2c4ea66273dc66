import time
from unittest import mock

import pytest
from rclpy.parameter import Parameter
from sensor_msgs.msg import CameraInfo, Image

from gaprl_core.errors import InputError
from gaprl_core.ros import process
from gaprl_core.ros.depth import frame_from_msgs
from gaprl_perception.camera import realsense
from gaprl_perception.camera.node import CameraNode


def listen(graph):
    camera = graph.node.profile.camera
    node = graph.add(CameraNode())
    node.set_parameters([Parameter("use_sim_time", value=False)])
    images, infos = (
        graph.listen(Image, camera.depth_topic),
        graph.listen(CameraInfo, camera.info_topic),
    )
    graph.until(
        lambda: node._depth.get_subscription_count() and node._info.get_subscription_count()
    )
    return node, images, infos


def test_a_recording_is_played_at_its_own_pace_from_now(graph, software_camera, tmp_path):
    software_camera(unit=0.0001).record(path := tmp_path / "take.db3", [3000, 3001, 3002])
    node, images, infos = listen(graph)
    node._recording, before = path, time.time()
    node.run()
    graph.until(lambda: len(images) == len(infos) == 3)
    first, _, last = map(frame_from_msgs, images, infos)
    assert before < first.stamp < time.time()
    assert last.stamp - first.stamp == pytest.approx(2 / 30, abs=0.03)
    assert last.points()[:, 2] == pytest.approx(0.3002) and last.intrinsics == (50, 51, 32, 24)
    assert images[0].header.frame_id == "camera_depth_optical_frame"


def test_it_waits_for_a_camera_and_takes_it_back_after_a_loss(graph, software_camera, tmp_path):
    software_camera().record(path := tmp_path / "take.db3", [500, 600])
    node, images, infos = listen(graph)

    def lost(*frames):
        yield from frames
        raise InputError("gone")

    tries = [lost(), *map(lost, realsense.play(path)), KeyboardInterrupt]
    with (
        mock.patch.multiple(realsense, capture=mock.Mock(side_effect=tries), connected=list),
        mock.patch("gaprl_perception.camera.node._RETRY", 0.01),
        pytest.raises(KeyboardInterrupt),
    ):
        node.run()
    graph.until(lambda: len(images) == len(infos) == 2)
    frames = list(map(frame_from_msgs, images, infos))
    assert [frame.depth[0, 0] for frame in frames] == [500, 600]
    assert frames[0].stamp == pytest.approx(100, abs=1) and images[0].encoding == "16UC1"


def test_depth_is_not_passed_off_as_the_colour_cameras(graph):
    profile = graph.node.profile.changed(calibration={"frame": "camera_color_optical_frame"})
    with (
        mock.patch.object(process, "load_profile", return_value=profile),
        pytest.raises(InputError, match="aligned depth"),
    ):
        CameraNode()
