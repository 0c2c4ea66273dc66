import os
import signal
import sys
from pathlib import Path

import numpy as np
import pyrealsense2 as rs
import pytest
from hypothesis import settings

DOUBLES = str(Path(__file__).parent / "doubles")
sys.path.append(DOUBLES)
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), DOUBLES]))

# A background job starts with Ctrl-C ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder that holds `ycb/`, `depth/` and `paths/`."""
    folder = os.environ.get("GAPRL_DATA")
    if not folder:
        pytest.skip("GAPRL_DATA does not name a folder of scanned objects and real depth frames")
    return Path(folder).resolve()


class SoftwareCamera:
    """A RealSense inside the real SDK, whose images the test sends."""

    def __init__(self, serial="012345678901", unit=0.001):
        self.device, self._unit, self._count = rs.software_device(), unit, 0
        self.device.register_info(rs.camera_info.serial_number, serial)
        self.sensor = self.device.add_sensor("Stereo Module")
        self.sensor.add_read_only_option(rs.option.depth_units, unit)
        lens, stream = rs.intrinsics(), rs.video_stream()
        lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy = 64, 48, 50, 51, 32, 24
        stream.type, stream.fmt, stream.bpp, stream.uid = rs.stream.depth, rs.format.z16, 2, 1
        stream.width, stream.height, stream.fps, stream.intrinsics = 64, 48, 30, lens
        self._profile = self.sensor.add_video_stream(stream).as_video_stream_profile()

    def send(self, value, seconds, domain=rs.timestamp_domain.global_time):
        frame = rs.software_video_frame()
        self._count += 1
        frame.pixels, frame.stride, frame.bpp = np.full((48, 64), value, np.uint16), 128, 2
        frame.timestamp, frame.domain, frame.frame_number = seconds * 1e3, domain, self._count
        frame.profile, frame.depth_units = self._profile, self._unit
        self.sensor.on_video_frame(frame)

    def record(self, path, values):
        """One image for each value, 1/30 s apart."""
        recorder = rs.recorder(str(path), self.device)
        sensor = recorder.query_sensors()[0]
        sensor.open(sensor.get_stream_profiles()[0])
        sensor.start(queue := rs.frame_queue(1))
        for step, value in enumerate(values):
            self.send(value, 100 + step / 30)
            queue.wait_for_frame()
        sensor.stop()
        sensor.close()


@pytest.fixture
def software_camera():
    return SoftwareCamera
