"""What reading a stranger's file may cost. Each limit lies above all that a real match writes."""

from typing import cast

from google.protobuf.descriptor import Descriptor

from arena.v1.replay_pb2 import ReplayRecord

KIB, MIB = 2**10, 2**20
MAX_RECORD_BYTES = 64 * MIB
MAX_EXPANSION = 1024  # of the whole file, beyond MAX_RECORD_BYTES. A forfeit on a long track is nearly all repeats.
MAX_CHUNK_EXPANSION, FREE_CHUNK_BYTES = 256, 16 * MIB  # a reader holds a whole wave of these
FREE_RANDOM_BYTES = 64 * KIB

# Parsed, a field of two bytes can take a hundred, and a number of one byte four or more.
_HEADER_FIELDS, _OTHER_FIELDS = 10_000, 32
_NUMBER_BYTES = 2**18  # in a record's lists of numbers
_VARINT, _LENGTH, _FIXED_BYTES = 0, 2, {1: 8, 5: 4}  # wire types
_VARINT_BYTES = 10


class Budget:
    """Keeps one pass over a file in proportion to the bytes read so far. Its methods raise ValueError."""

    def __init__(self) -> None:
        self._records = self._packed = self._unpacked = self._chunk_bytes = self._random_bytes = 0

    def unpack(self, packed: int, unpacked: int) -> None:
        """Before a record of these sizes is decompressed."""
        self._records += 1
        self._packed += packed
        self._unpacked += unpacked
        if self._unpacked > MAX_RECORD_BYTES + MAX_EXPANSION * self._packed:
            raise ValueError(_beyond("it unpacks", MAX_RECORD_BYTES, MAX_EXPANSION))

    def parse(self, data: bytes) -> ReplayRecord:
        census = _Census(_HEADER_FIELDS if self._records == 1 else _OTHER_FIELDS)
        census.count(memoryview(data), cast(Descriptor, ReplayRecord.DESCRIPTOR))
        record = ReplayRecord.FromString(data)
        self._chunk_bytes += len(data) if record.HasField("chunk") else 0
        if self._chunk_bytes > FREE_CHUNK_BYTES + MAX_CHUNK_EXPANSION * self._packed:
            raise ValueError(_beyond("its ticks unpack", FREE_CHUNK_BYTES, MAX_CHUNK_EXPANSION))
        # However dull a match is, its seeds and checksums do not compress. Those of one game copied many times do.
        self._random_bytes += 8 * len(record.wave_start.seeds) + len(record.chunk.checksums)
        if self._random_bytes > FREE_RANDOM_BYTES + 2 * self._packed:
            raise ValueError(_beyond("its seeds and checksums unpack", FREE_RANDOM_BYTES, 2))
        return record


def _beyond(subject: str, free: int, expansion: int) -> str:
    allowance = f"{free // MIB} MiB" if free >= MIB else f"{free // KIB} KiB"
    return f"{subject} beyond the limit of {allowance} plus {expansion:,} times the file's size"


class _Census:
    """Counts a message's fields on the wire, since protobuf has no limit on what it allocates for them."""

    def __init__(self, most_fields: int) -> None:
        self._most_fields, self._fields, self._number_bytes = most_fields, 0, 0

    def count(self, data: memoryview, message: Descriptor) -> None:
        while data:
            tag, data = _varint(data)
            wire_type, size = tag & 7, _FIXED_BYTES.get(tag & 7, 0)
            if wire_type == _VARINT:
                _, data = _varint(data)
            elif wire_type == _LENGTH:
                size, data = _varint(data)
                self._count_within(data[:size], message, tag >> 3)
            elif not size:
                raise ValueError("a record is damaged")
            data = data[size:]
            self._fields += 1
            if self._fields > self._most_fields:
                raise ValueError(f"a record has more than the limit of {self._most_fields:,} fields")

    def _count_within(self, data: memoryview, message: Descriptor, number: int) -> None:
        field = next((each for each in message.fields if each.number == number), None)
        if field and field.message_type:
            self.count(data, field.message_type)
        elif field and field.type not in (field.TYPE_BYTES, field.TYPE_STRING):
            self._number_bytes += len(data)
            if self._number_bytes > _NUMBER_BYTES:
                raise ValueError(f"a record's lists of numbers are longer than the limit of {_NUMBER_BYTES:,} bytes")


def _varint(data: memoryview) -> tuple[int, memoryview]:
    """The number at the front, and the rest."""
    value = 0
    for index, byte in enumerate(data[:_VARINT_BYTES]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, data[index + 1 :]
    raise ValueError("a record is damaged")
