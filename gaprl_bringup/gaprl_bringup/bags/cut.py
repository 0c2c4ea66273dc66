"""An MCAP file whose writer was killed, read up to the cut."""

import io
import struct
from pathlib import Path
from typing import Any, BinaryIO

MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")
"""An opcode and a length."""
_DATA_END = 0x0F
_NO_SUMMARY = _RECORD.pack(0x02, 20) + bytes(20) + MAGIC


def is_cut(path: Path) -> bool:
    with path.open("rb") as file:
        started = file.read(len(MAGIC)) == MAGIC
        file.seek(max(path.stat().st_size - len(MAGIC), 0))
        return started and file.read() != MAGIC


class Sealed:
    """Stands in for the file's path, and opens as its whole records followed by a footer."""

    def __init__(self, path: Path) -> None:
        self._path, self._end, size = path, len(MAGIC), path.stat().st_size
        with path.open("rb") as file:
            while self._end + _RECORD.size <= size:
                file.seek(self._end)
                opcode, length = _RECORD.unpack(file.read(_RECORD.size))
                if opcode in (0, _DATA_END) or self._end + _RECORD.size + length > size:
                    break
                self._end += _RECORD.size + length

    def open(self, mode: str) -> BinaryIO:
        return io.BufferedReader(_Spliced(self._path.open("rb"), self._end))


class _Spliced(io.RawIOBase):
    def __init__(self, file: BinaryIO, end: int) -> None:
        self._file, self._end, self._at = file, end, 0

    def readable(self) -> bool:
        return True

    seekable = readable

    def seek(self, offset: int, whence: int = 0) -> int:
        self._at = offset + (0, self._at, self._end + len(_NO_SUMMARY))[whence]
        return self._at

    def readinto(self, buffer: Any) -> int:
        if self._at < self._end:
            self._file.seek(self._at)
            data = self._file.read(min(len(buffer), self._end - self._at))
        else:
            data = _NO_SUMMARY[self._at - self._end :][: len(buffer)]
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()
