"""Through the real SDK, on its software cameras and on recordings."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pyrealsense2 as rs
import pytest

from gaprl_bringup import SIM_PROFILE
from gaprl_core.errors import InputError
from gaprl_core.profile import load_profile
from gaprl_core.profile.cell import Camera
from gaprl_perception.camera import realsense

SMALL = Camera(stream=(64, 48, 30))


def take(frames, send):
    """The next frame. The camera is opened on the way, so `send` is repeated until then."""
    with ThreadPoolExecutor(1) as pool:
        frame = pool.submit(next, frames)
        while not frame.done():
            send()
            time.sleep(0.005)
        return frame.result()


@pytest.mark.parametrize(("unit", "metres"), [(0.001, 3.0), (0.0001, 0.3)], ids=["D435", "D405"])
def test_depth_is_in_the_cameras_own_unit(software_camera, unit, metres):
    camera = software_camera(unit=unit)
    with closing(realsense.capture(SMALL, pytest.fail, [camera.device])) as frames:
        frame = take(frames, lambda: camera.send(3000, 1e9))
    assert frame.scale == unit and frame.points()[:, 2] == pytest.approx(metres)
    assert frame.intrinsics == (50, 51, 32, 24) and frame.stamp == 1e9


@pytest.mark.parametrize("sent", [5_000_000, 1000], ids=["usual", "wrapped"])
def test_the_stamp_is_the_middle_of_the_exposure(software_camera, sent):
    camera = software_camera()
    camera.sensor.set_metadata(rs.frame_metadata_value.frame_timestamp, sent)
    camera.sensor.set_metadata(rs.frame_metadata_value.sensor_timestamp, (sent - 4000) % 2**32)
    with closing(realsense.capture(SMALL, pytest.fail, [camera.device])) as frames:
        assert take(frames, lambda: camera.send(1, 100)).stamp == pytest.approx(99.996)


def test_the_cameras_own_clock_is_not_passed_on(software_camera):
    camera, warnings, before = software_camera(), [], time.time()
    with closing(realsense.capture(SMALL, warnings.append, [camera.device])) as frames:
        frame = take(frames, lambda: camera.send(1, 360, rs.timestamp_domain.hardware_clock))
    assert before <= frame.stamp <= time.time() and "late" in warnings[0]


def test_frames_may_be_kept_and_a_slow_reader_gets_the_newest(software_camera):
    camera, kept = software_camera(), []
    with closing(realsense.capture(SMALL, pytest.fail, [camera.device])) as frames:
        take(frames, lambda: camera.send(1, 100))
        for value in range(2, 42):
            camera.send(999, 100 + value)
            camera.send(value, 100.5 + value)
            kept.append(next(frames))
    assert [frame.depth[0, 0] for frame in kept] == list(range(2, 42))


def test_a_camera_that_falls_silent_is_let_go_and_can_be_opened_again(software_camera, monkeypatch):
    camera = software_camera()
    with monkeypatch.context() as patch, pytest.raises(InputError, match="stopped sending"):
        patch.setattr(realsense, "_SILENCE", 10)
        next(realsense.capture(SMALL, pytest.fail, [camera.device]))
    with closing(realsense.capture(SMALL, pytest.fail, [camera.device])) as frames:
        assert take(frames, lambda: camera.send(7, 100)).depth[0, 0] == 7
        with pytest.raises(InputError, match="close other programs"):
            next(realsense.capture(SMALL, pytest.fail, [camera.device]))


@pytest.mark.parametrize("typed", ["012345670123", "'012345670123'", "_012345670123"])
def test_a_serial_number_is_found_as_people_type_it(software_camera, tmp_path, typed):
    path = tmp_path / "cell.yaml"
    path.write_text(f"{SIM_PROFILE.read_text()}camera: {{serial: {typed}, stream: [64, 48, 30]}}")
    other, mine = software_camera("9"), software_camera("012345670123")
    settings = load_profile(path).camera
    with closing(realsense.capture(settings, pytest.fail, [other.device, mine.device])) as frames:
        assert take(frames, lambda: (other.send(1, 9), mine.send(2, 9))).depth[0, 0] == 2


@pytest.mark.parametrize(
    ("serials", "settings", "words"),
    [
        ("", SMALL, "no RealSense is connected"),
        ("12", SMALL, "camera.serial is not set; choose 1, 2"),
        ("1", Camera(serial="3"), "camera.serial is 3; choose 1"),
        ("1", Camera(), r"camera.stream is \[848, 480, 30\]; .* choose \[64, 48, 30\]"),
    ],
)
def test_a_camera_is_never_guessed(software_camera, serials, settings, words):
    cameras = list(map(software_camera, serials))
    with pytest.raises(InputError, match=words):
        next(realsense.capture(settings, pytest.fail, [camera.device for camera in cameras]))


def test_a_recording_loses_no_frame_to_a_slow_reader(software_camera, tmp_path):
    software_camera(unit=0.0001).record(path := tmp_path / "take.db3", range(1, 21))
    frames = [time.sleep(0.02) or frame for frame in realsense.play(path)]
    assert [frame.depth[0, 0] for frame in frames] == list(range(1, 21))
    assert np.diff([frame.stamp for frame in frames]) == pytest.approx(1 / 30, abs=1e-4)
    assert frames[0].scale == 0.0001


def test_a_recording_may_be_left_part_way(software_camera, tmp_path):
    software_camera().record(path := tmp_path / "take.db3", range(1, 21))
    with closing(realsense.play(path)) as frames:
        assert next(frames).depth[0, 0] == 1


def test_a_real_d435_recording_plays(data):
    frame, *_ = realsense.play(data / "depth/realsense/d435_one_frame.bag")
    assert frame.depth.shape == (480, 640) and frame.intrinsics.fx == pytest.approx(390.43, 1e-4)
    assert 1.2 < np.median(frame.points()[:, 2]) < 1.8


@pytest.mark.parametrize("name", ["notes.bag", "notes.db3", "missing.bag"])
def test_what_is_no_recording_is_named(tmp_path, name):
    for suffix in (".bag", ".db3"):
        (tmp_path / "notes").with_suffix(suffix).write_text("not a recording")
    with pytest.raises(InputError, match=f"{name}: .*give a recording"):
        next(realsense.play(tmp_path / name))
