"""The file around the records: its signature, their framing and their compression."""

import struct
from collections.abc import Generator
from pathlib import Path
from typing import BinaryIO

import zstandard
from google.protobuf.message import DecodeError

from arena.errors import ArenaError
from arena.replay.limits import MAX_RECORD_BYTES, MIB, Budget
from arena.v1.replay_pb2 import ReplayRecord

SUFFIX = ".replay"
MAGIC = b"ARENAREP"
FORMAT_VERSION = 1

_MAX_CAUSE = 400  # characters
_MARK_BYTES = 32
_NUMBER = struct.Struct("<I")
# Series gain from entropy coding and little from repeats, so the search for those is kept to the least.
_COMPRESSION = zstandard.ZstdCompressionParameters.from_level(1, min_match=7, hash_log=6, write_checksum=True)
SIGNATURE = MAGIC + _NUMBER.pack(FORMAT_VERSION)


class ReplayError(ArenaError):
    """A replay file cannot be read, or is not a true record of a match."""

    def __init__(self, path: Path, cause: str) -> None:
        # The cause can quote a stranger's text, and it ends up in terminals.
        super().__init__(path, "".join(each if each.isprintable() else " " for each in cause[:_MAX_CAUSE]))

    def __str__(self) -> str:
        return "{}: {}".format(*self.args)


class CutShortError(ReplayError):
    """The file ends inside a record, as one that is being written may."""


class Bookmark:
    """Where reading has got to. The bytes before it, which end in a record's checksum, tell its file from others.

    A name or an inode would not: a draft is renamed when it is whole, and a new attempt may get both of the old one's.
    """

    def __init__(self) -> None:
        self.budget = Budget()
        self._place = 0, b""  # an offset, and the bytes there up to the bookmark; replaced whole, for other threads

    @property
    def is_set(self) -> bool:
        return bool(self._place[1])

    def move(self, end: int, frame: bytes) -> None:
        mark = frame[-_MARK_BYTES:]
        self._place = end - len(mark), mark

    def seek(self, file: BinaryIO) -> bool:
        """False if this is another file."""
        offset, mark = self._place
        file.seek(offset)
        return file.read(len(mark)) == mark

    def fits(self, path: Path) -> bool:
        try:
            with path.open("rb") as file:
                return self.seek(file)
        except OSError:
            return False


def pack(record: ReplayRecord) -> bytes:
    frame = zstandard.ZstdCompressor(compression_params=_COMPRESSION).compress(record.SerializeToString())
    return _NUMBER.pack(len(frame)) + frame


def read_records(path: Path, bookmark: Bookmark | None = None) -> Generator[ReplayRecord, None, None]:
    """Each record in turn, with one in memory at a time. It goes on from `bookmark`, and moves it along."""
    bookmark = bookmark or Bookmark()
    try:
        with path.open("rb") as file:
            if not bookmark.is_set:
                _read_signature(file)
            elif not bookmark.seek(file):
                raise ValueError("it is not the file that was being read")
            while file.peek(1):
                yield _read_record(file, bookmark)
    except OSError as error:
        raise ReplayError(path, error.strerror or str(error)) from None
    except EOFError as error:
        raise CutShortError(path, str(error)) from None
    except ValueError as error:
        raise ReplayError(path, str(error)) from None


def _read_signature(file: BinaryIO) -> None:
    if file.read(len(MAGIC)) != MAGIC:
        raise ValueError("this is not a replay file")
    (version,) = _NUMBER.unpack(_read(file, _NUMBER.size))
    if version != FORMAT_VERSION:
        raise ValueError(f"its format is version {version}, and this release reads {FORMAT_VERSION}")


def _read_record(file: BinaryIO, bookmark: Bookmark) -> ReplayRecord:
    where = f"the record at byte {file.tell()}"
    too_large = ValueError(f"{where} is damaged, or larger than the limit of {MAX_RECORD_BYTES // MIB} MiB")
    (length,) = _NUMBER.unpack(_read(file, _NUMBER.size))
    if length > MAX_RECORD_BYTES:
        raise too_large
    frame = _read(file, length)
    try:
        if not 0 <= (size := zstandard.frame_content_size(frame)) <= MAX_RECORD_BYTES:
            raise too_large
        bookmark.budget.unpack(length, size)
        record = bookmark.budget.parse(zstandard.ZstdDecompressor().decompress(frame, allow_extra_data=False))
    except (zstandard.ZstdError, DecodeError) as error:
        raise ValueError(f"{where} is damaged ({error})") from None
    bookmark.move(file.tell(), frame)
    return record


def _read(file: BinaryIO, size: int) -> bytes:
    data = file.read(size)
    if len(data) < size:
        raise EOFError(f"the file is cut short at byte {file.tell()}")
    return data
