"""Bags as other tools write them, and a real recording of the simulated graph."""

import json
import struct
import subprocess
import sys
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from gaprl_bringup.cli import main

DEPTH, INFO = "/camera/camera/depth/image_rect_raw", "/camera/camera/depth/camera_info"
OPTICAL = "camera_depth_optical_frame"


class Messages:
    """Gathers messages, to be saved in any format."""

    def __init__(self, ros1=False):
        self.ros1, self.rows = ros1, []
        self.store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
        if ros1:
            fields = "geometry_msgs/TransformStamped[] transforms"
            self.store.register(get_types_from_msg(fields, "tf2_msgs/msg/TFMessage"))

    def new(self, kind, *fields, **named):
        return self.store.types[kind.replace("/", "/msg/")](*fields, **named)

    def header(self, stamp, frame=OPTICAL):
        time = self.new("builtin_interfaces/Time", int(stamp), round(stamp % 1 * 1e9))
        return self.new("std_msgs/Header", *[0] * self.ros1, time, frame)

    def add(self, topic, stamp, kind, *fields):
        self.rows.append((topic, stamp, self.new(kind, *fields)))

    def image(self, stamp, millimetres, encoding="16UC1", topic=DEPTH):
        header, (height, width) = self.header(stamp), millimetres.shape
        if "compressed" in encoding:
            # Inverse depth, for floats: a / (value - b).
            a, b = 10100.0, -1009.0
            inverse = np.where(millimetres > 0, a * 1000 / np.maximum(millimetres, 1.0) + b, 0)
            values = inverse.clip(0).round() if "32F" in encoding else millimetres
            Image.fromarray(values.astype("u2")).save(png := BytesIO(), "PNG")
            data = np.frombuffer(struct.pack("<iff", 0, a, b) + png.getvalue(), "u1")
            kind = "sensor_msgs/CompressedImage"
            return self.add(f"{topic}/compressedDepth", stamp, kind, header, encoding, data)
        metres = np.where(millimetres == 65535, np.nan, millimetres * 0.001).astype("f4")
        rows = np.pad(metres if encoding == "32FC1" else millimetres, ((0, 0), (0, 2))).view("u1")
        layout = height, width, encoding, 0, rows.shape[1], rows.ravel()
        self.add(topic, stamp, "sensor_msgs/Image", header, *layout)

    def info(self, stamp, shape, lens, topic=INFO, frame=OPTICAL):
        fx, fy, cx, cy = lens
        k = np.array([fx, 0, cx, 0, fy, cy, 0, 0, 1.0])
        region = self.new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        rest = "plumb_bob", np.zeros(5), k, np.zeros(9), np.zeros(12), 0, 0, region
        self.add(topic, stamp, "sensor_msgs/CameraInfo", self.header(stamp, frame), *shape, *rest)

    def transform(self, topic, stamp, parent, child, position):
        shift = self.new("geometry_msgs/Vector3", *map(float, position))
        pose = self.new(
            "geometry_msgs/Transform",
            shift,
            self.new("geometry_msgs/Quaternion", 0.0, 0.0, 0.0, 1.0),
        )
        placed = self.new("geometry_msgs/TransformStamped", self.header(stamp, parent), child, pose)
        self.add(topic, stamp, "tf2_msgs/TFMessage", [placed])

    def save(self, path, storage="MCAP", compression="NONE"):
        if self.ros1:
            writer, pack = (
                rosbag1.Writer(path := path.with_suffix(".bag")),
                self.store.serialize_ros1,
            )
        else:
            writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
            writer.set_compression(
                rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD
            )
            pack = self.store.serialize_cdr
        with writer:
            links = {}
            for topic, stamp, message in sorted(self.rows, key=lambda row: row[1]):
                kind = message.__msgtype__
                if topic not in links:
                    links[topic] = writer.add_connection(topic, kind, typestore=self.store)
                writer.write(links[topic], round(stamp * 1e9), pack(message, kind))
        return path


@pytest.fixture
def messages():
    return Messages


@pytest.fixture
def gaprl(capfd):
    """Runs a command with --json, and gives its lines and what it said besides."""

    def run(*arguments, status=0):
        code = main([*map(str, arguments), "--json"])
        output, errors = capfd.readouterr()
        assert code == status, errors
        return [json.loads(line) for line in output.splitlines()], errors

    return run


@pytest.fixture(scope="session")
def block():
    """Depth in mm of a block on a table, moved by steps of 1.75 mm, and the camera's intrinsics."""

    def depth(shift=0):
        rows, columns = np.mgrid[-60:60, -80:80] / 200
        image = np.full((120, 160), 400, "u2")
        for z in range(399, 349, -1):  # Slice by slice, so that its side shows too.
            x, y = columns * z - (-35 + 1.75 * shift), rows * z
            image[(abs(x) < 17.5) & (abs(y) < 26)] = z
        return image

    return depth, (200, 200, 80, 60)


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    """One pick that fails: the object leaves on a belt that is faster than the arm may go."""
    path = tmp_path_factory.mktemp("recorded") / "a pick #1"
    command = [sys.executable, "-m", "gaprl_bringup", "demo", "--speed", "0.6", "--json"]
    run = subprocess.run([*command, "--record", path], capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stderr
    return path, json.loads(run.stdout)
