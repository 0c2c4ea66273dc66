"""Depth images from a RealSense camera, or from a recording that its SDK made."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyrealsense2 as rs

from gaprl_core.camera import DepthFrame, Intrinsics
from gaprl_core.errors import InputError
from gaprl_core.profile.cell import Camera

Frames = Generator[DepthFrame, None, None]
"""Closing it lets the camera go."""

_SILENCE = 2000
"""ms without an image, after which a camera is taken to be gone."""
_POLL = 100
"""ms between checks for the end of a recording."""
_SENT, _EXPOSED = rs.frame_metadata_value.frame_timestamp, rs.frame_metadata_value.sensor_timestamp
_WRAP = 2**32
"""Of the camera's clock, in microseconds."""


def connected() -> Iterator[rs.device]:
    """Lazily, so that `capture` reports any failure."""
    yield from _context().query_devices()


def capture(settings: Camera, warn: Callable[[str], None], devices: Iterable[rs.device]) -> Frames:
    """The newest image each time, stamped by the wall clock, from one of the `devices`.

    It ends only with an `InputError`, after which the camera may be tried again.
    """
    try:
        sensor, profile = _stream(_choose(list(devices), settings.serial), settings.stream)
        if sensor.supports(rs.option.global_time_enabled):
            sensor.set_option(rs.option.global_time_enabled, 1)
        with _started(sensor, profile) as queue:
            while (answer := queue.try_wait_for_frame(_SILENCE))[0]:
                arrival, frame = time.time(), _converted(answer[1])
                if answer[1].frame_timestamp_domain != rs.timestamp_domain.global_time:
                    warn("depth is stamped as it arrives, which is late; enable the SDK's metadata")
                    frame = replace(frame, stamp=arrival)
                yield frame
    except RuntimeError as error:
        raise InputError(f"the camera failed ({error}); close other programs that use it") from None
    raise InputError("the camera has stopped sending depth; check its cable")


def play(path: Path) -> Frames:
    """Every depth image of a recording, however slowly they are taken, with its own stamps."""
    try:
        device = _context().load_device(str(path))
        # In real time, the SDK drops what is not taken at once.
        device.set_real_time(False)
        if not (streams := _depth_streams(device)):
            raise InputError(f"{path}: holds no depth; give a recording of the depth stream")
        with _started(*streams[0]) as queue:
            stopped = False
            while (answer := queue.try_wait_for_frame(_POLL))[0] or not stopped:
                if answer[0]:
                    yield _converted(answer[1])
                else:
                    stopped = device.current_status() == rs.playback_status.stopped
    except RuntimeError as error:
        raise InputError(f"{path}: {error}; give a recording from the RealSense SDK") from None


def _context() -> rs.context:
    """Its own DDS would look for Ethernet cameras on the network."""
    return rs.context({"dds": False})


def _choose(devices: list[rs.device], serial: str | None) -> rs.device:
    found = {d.get_info(rs.camera_info.serial_number): d for d in devices if _depth_streams(d)}
    # YAML reads digits as a number and loses the zeros, which realsense-ros prevents with a `_`.
    suited = [k for k in found if serial is None or k.lstrip("0") == serial.lstrip("_0")]
    if not found:
        raise InputError("no RealSense is connected; check its cable and the SDK's udev rules")
    if len(suited) != 1:
        raise InputError(f"camera.serial is {serial or 'not set'}; choose {', '.join(found)}")
    return found[suited[0]]


def _stream(device: rs.device, wanted: tuple[int, ...]) -> tuple[rs.sensor, rs.stream_profile]:
    modes = {(p.width(), p.height(), p.fps()): (s, p) for s, p in _depth_streams(device)}
    if wanted not in modes:
        choices = ", ".join(str(list(mode)) for mode in sorted(modes))
        raise InputError(f"camera.stream is {list(wanted)}; use USB 3, or choose {choices}")
    return modes[wanted]


def _depth_streams(device: rs.device) -> list[tuple[rs.sensor, rs.video_stream_profile]]:
    return [
        (sensor, profile.as_video_stream_profile())
        for sensor in device.query_sensors()
        for profile in sensor.get_stream_profiles()
        if profile.stream_type() == rs.stream.depth and profile.format() == rs.format.z16
    ]


@contextmanager
def _started(sensor: rs.sensor, profile: rs.stream_profile) -> Iterator[rs.frame_queue]:
    queue = rs.frame_queue(1)
    sensor.open(profile)
    try:
        # Unless it is named, the queue is called as a function, and blocks with Python's lock held.
        sensor.start(queue=queue)
        yield queue
    finally:
        # A recording does not stop while a frame is waiting for room in the queue.
        with ThreadPoolExecutor(1) as pool:
            stopping = pool.submit(sensor.stop)
            while not stopping.done():
                queue.try_wait_for_frame(1)
        with suppress(RuntimeError):  # Neither step works once the camera is unplugged.
            sensor.close()


def _converted(frame: rs.frame) -> DepthFrame:
    stamp, depth = frame.timestamp / 1e3, frame.as_depth_frame()
    if frame.supports_frame_metadata(_SENT) and frame.supports_frame_metadata(_EXPOSED):
        stamp -= (
            (frame.get_frame_metadata(_SENT) - frame.get_frame_metadata(_EXPOSED)) % _WRAP / 1e6
        )
    lens = frame.profile.as_video_stream_profile().intrinsics
    # The pixels are copied, as the SDK has few buffers and stalls when all are held.
    return DepthFrame(
        stamp,
        np.array(depth.get_data()),
        round(depth.get_units(), 9),
        Intrinsics(lens.fx, lens.fy, lens.ppx, lens.ppy),
    )
