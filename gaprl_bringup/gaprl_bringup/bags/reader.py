"""Reads a rosbag2 or a ROS 1 bag. It goes by the files, as a killed recorder leaves no metadata."""

import re
import shutil
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from rosbags.interfaces import MessageDefinitionFormat
from rosbags.rosbag1 import Reader as Ros1Reader
from rosbags.rosbag2.storage_mcap import McapReader, zstd
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from gaprl_bringup.bags.cut import Sealed, is_cut
from gaprl_core.errors import GaprlError, InputError

_READERS: dict[str, Any] = {".mcap": McapReader, ".db3": Sqlite3Reader, ".bag": Ros1Reader}
_TRANSFORMS = "geometry_msgs/TransformStamped[] transforms"
_ZSTD = b"\x28\xb5\x2f\xfd"


def natural_order(path: Path) -> list[Any]:
    """A key that puts frame_9 before frame_10, and 5.25 before 5.5 where those are whole names."""
    if re.fullmatch(r"\d+\.\d+", path.stem, re.ASCII):
        return ["", float(path.stem)]
    parts = re.split(r"(\d+)", path.name.casefold(), flags=re.ASCII)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]


def bag_files(source: Path) -> list[Path]:
    """The parts of the bag that `source` is, in order. Empty if it is none."""
    paths = sorted(source.iterdir(), key=natural_order) if source.is_dir() else [source]
    files = [path for path in paths if _kind(path) in _READERS and not path.name.startswith(".")]
    files = [path for path in files if path.with_suffix("") not in files]  # Unpacked in place.
    if len({re.sub(r"(_\d+)?\.\w+(\.zstd)?$", "", path.name) for path in files}) > 1:
        raise InputError(
            f"{source}: holds several bags; give one of {', '.join(p.name for p in files)}"
        )
    return files


def unpadded(types: Typestore, data: bytes, kind: str) -> tuple[Any, bytes]:
    """A message, and its own bytes. Fast CDR leaves up to 4 more for each empty list of floats."""
    for spare in range(0, 16, 4):
        with suppress(SerdeError):
            return types.deserialize_cdr(own := data[: len(data) - spare], kind), own
    raise SerdeError(f"it is no {kind}")


def _kind(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".zstd")).suffix


class Bag:
    """Messages come with the fields of their ROS types."""

    def __init__(self, files: list[Path], cleanup: ExitStack) -> None:
        self._ros1, self._readers = _kind(files[0]) == ".bag", dict[Path, Any]()
        self._types = get_typestore(Stores.ROS1_NOETIC if self._ros1 else Stores.ROS2_JAZZY)
        for kind in ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage") * self._ros1:
            self._types.register(get_types_from_msg(_TRANSFORMS, kind))
        self.cut: list[Path] = []
        """The files that end early."""
        self.topics: dict[str, str] = {}
        """The type of each that has any messages."""
        self.counts: Counter[str] = Counter()
        if len(files) > 1 and not files[-1].stat().st_size:
            *files, begun = files
            self.cut.append(begun)
        for file in files:
            with self._reading(file):
                self._readers[file] = reader = self._open(file, cleanup)
                for each in (each for each in reader.connections if each.msgcount):
                    self.topics[each.topic] = each.msgtype
                    self.counts[each.topic] += each.msgcount
                    # As they were when it was recorded.
                    defined = each.msgdef.format is MessageDefinitionFormat.MSG
                    if defined and each.msgtype.startswith("gaprl_msgs/"):
                        self._types.register(get_types_from_msg(each.msgdef.data, each.msgtype))

    def of_type(self, *names: str) -> list[str]:
        """The topics of those types, such as "Image", that can be read."""
        known = {t: kind for t, kind in self.topics.items() if kind in self._types.fielddefs}
        return sorted(topic for topic, kind in known.items() if kind.rpartition("/")[2] in names)

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        """In the order in which they were recorded."""
        for topic, data in self.raw(topics):
            try:
                if self._ros1:
                    message = self._types.deserialize_ros1(data, self.topics[topic])
                else:
                    message = unpadded(self._types, data, self.topics[topic])[0]
            except Exception as error:
                raise self._damage(f"a message on {topic}", error) from error
            yield topic, message

    def raw(self, topics: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """The same, as they were serialised."""
        for file, reader in self._readers.items():
            if not (wanted := [each for each in reader.connections if each.topic in topics]):
                continue
            read = reader.messages_scan if file in self.cut else reader.messages
            with self._reading(file):
                for each, _, data in read(wanted):
                    packed = not self._ros1 and data[:4] == _ZSTD
                    yield each.topic, zstd.decompress(data) if packed else data

    def first(self, topic: str) -> Any:
        return next(self.messages([topic]))[1]

    def _open(self, file: Path, cleanup: ExitStack) -> Any:
        path, kind = file, _kind(file)
        if file.suffix.lower() == ".zstd":
            path = Path(cleanup.enter_context(TemporaryDirectory())) / file.stem
            with zstd.open(file) as packed, path.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
        if cut := kind == ".mcap" and is_cut(path):
            self.cut.append(file)
        if kind == ".db3":
            path = Path(quote(str(path)))  # It goes into a URI as it is.
        reader = _READERS[kind](Sealed(path) if cut else path)
        reader.open()
        cleanup.callback(reader.close)
        return reader

    @contextmanager
    def _reading(self, file: Path) -> Iterator[None]:
        """Damage can surface as any exception, from any of the decoders."""
        try:
            yield
        except (GaprlError, PermissionError):
            raise
        except Exception as error:
            raise self._damage(file.name, error) from error

    def _damage(self, what: str, error: Exception) -> InputError:
        remedy = "run `rosbag reindex` on it, or " * self._ros1 + "copy or record it again"
        cause = str(error).rstrip(".")[:200] or type(error).__name__
        return InputError(f"{what} is damaged ({cause}); {remedy}")
