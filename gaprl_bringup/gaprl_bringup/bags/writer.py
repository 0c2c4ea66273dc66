"""Writes a rosbag2 in MCAP, of which all but the last megabyte survives a kill."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

from rclpy.serialization import serialize_message
from rosbags import interfaces as bag
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.rosbag2.storage_mcap import McapWriter, zstd
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from gaprl_bringup.bags.reader import unpadded
from gaprl_core.errors import GaprlError, InputError
from gaprl_msgs import msg

_NEVER = bag.QosTime(0, 0)
_LATCHED = bag.Qos(
    bag.QosHistory.KEEP_LAST,
    100,
    bag.QosReliability.RELIABLE,
    bag.QosDurability.TRANSIENT_LOCAL,
    _NEVER,
    _NEVER,
    bag.QosLiveliness.AUTOMATIC,
    _NEVER,
    False,
)


def check_new(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise InputError(f"{path}: exists, and no recording is overwritten; give a new name")


class BagWriter:
    def __init__(self, path: Path) -> None:
        check_new(path)
        self.path, self.types = path, get_typestore(Stores.ROS2_JAZZY)
        for file in (Path(msg.__file__).parents[5] / "share/gaprl_msgs/msg").glob("*.msg"):
            self.types.register(get_types_from_msg(file.read_text(), f"gaprl_msgs/msg/{file.stem}"))
        self._writer = Writer(path, version=9, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        try:
            self._writer.open()
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}; record to another folder") from error
        # Fast enough for a camera, and with the checksum that the chunks themselves go without.
        knobs = zstd.CompressionParameter
        options = {knobs.compression_level: 1, knobs.checksum_flag: 1}
        assert isinstance(self._writer.storage, McapWriter)
        self._writer.storage.compressor = partial(zstd.compress, options=options)
        self._connections: dict[str, bag.Connection] = {}
        self._time, self._full = 0, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            if not self._full:
                self._writer.close()
        except OSError as error:
            raise self._failure(error) from error

    def write(self, topic: str, stamp: float, message: Any) -> None:
        kind = f"{type(message).__module__.split('.')[0]}/msg/{type(message).__name__}"
        data = serialize_message(message)
        self.write_raw(topic, kind, stamp, unpadded(self.types, data, kind)[1])

    def write_raw(
        self, topic: str, kind: str, stamp: float, data: Any, latched: bool = False
    ) -> None:
        """Time in the bag never goes back, so that it plays in the order of writing."""
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                topic, kind, typestore=self.types, offered_qos_profiles=[_LATCHED] * latched
            )
        self._time = max(self._time + 1, round(stamp * 1e9))
        try:
            self._writer.write(self._connections[topic], self._time, data)
        except OSError as error:
            raise self._failure(error) from error

    def _failure(self, error: OSError) -> GaprlError:
        self._full = True
        with suppress(OSError):
            self._writer.abort()
        return GaprlError(
            f"{self.path}: {error.strerror}; what was written until now can be replayed"
        )
