"""The Tick message, which carries nearly all of a match's bytes.

Through protobuf its tensors would be copied four times on the way out and three on the way in. So the server writes
those fields itself, first in the message, and the Python client takes them from there. It is an ordinary protobuf
message to any other reader.
"""

import zlib
from collections.abc import Iterable

import numpy as np
from google.protobuf.message import DecodeError

from arena.spec import Observation, Spec
from arena.v1.match_pb2 import PlayResponse, Tick
from arena.wire.messages import ProtocolError

RAW_DEFLATE = -15  # zlib's `wbits` for a stream with no header and no checksum

_LENGTH_DELIMITED = 2
_TICK, _STATE, _IMAGE = (
    number << 3 | _LENGTH_DELIMITED
    for number in (PlayResponse.TICK_FIELD_NUMBER, Tick.STATE_FIELD_NUMBER, Tick.IMAGES_FIELD_NUMBER)
)


def encode_tick(observation: Observation, images: Iterable[bytes], sequence: int, bank: float, latency: float) -> bytes:
    """A serialized PlayResponse. `images` are the observation's, deflated, in the order of its spec."""
    state = observation.state.ravel().data.cast("B")
    parts: list[bytes | memoryview] = [_field_start(_STATE, len(state)), state]
    for image in images:
        parts += _field_start(_IMAGE, len(image)), image
    games, ticks = observation.games.tobytes(), observation.tick.tobytes()
    rest = Tick(sequence=sequence, games=games, ticks=ticks, bank_seconds=bank, latency_seconds=latency)
    parts.append(rest.SerializeToString())
    return b"".join([_field_start(_TICK, sum(map(len, parts))), *parts])


def is_tick(response: bytes) -> bool:
    return response.startswith(bytes([_TICK]))


def decode_tick(response: bytes, spec: Spec) -> tuple[Tick, Observation]:
    """The tick without its tensors, and the observation. That is a copy, which a policy may write to."""
    try:
        return _decode_tick(response, spec)
    except (DecodeError, IndexError, OverflowError, ValueError, zlib.error):
        raise ProtocolError("a Tick that does not fit its Briefing") from None


def _decode_tick(response: bytes, spec: Spec) -> tuple[Tick, Observation]:
    body, _ = _split_field(memoryview(response))
    state, body = _split_field(body)
    deflated = []
    for _ in spec.images:
        image, body = _split_field(body)
        deflated.append(image)
    tick = Tick.FromString(bytes(body))
    games, ticks = np.frombuffer(bytearray(tick.games), "<i4"), np.frombuffer(bytearray(tick.ticks), "<i4")
    values = np.frombuffer(bytearray(state), "<f4").reshape(len(games), spec.state_size)
    images = {}
    for field, image in zip(spec.images, deflated, strict=True):
        pixels = bytearray(zlib.decompressobj(RAW_DEFLATE).decompress(image, len(games) * field.size + 1))
        images[field.name] = np.frombuffer(pixels, np.uint8).reshape(len(games), *field.shape)
    return tick, Observation(spec, games, ticks.reshape(games.shape), values, images)


def _field_start(tag: int, length: int) -> bytes:
    """A one-byte tag, and the length as a varint."""
    start = [tag]
    while length > 0x7F:
        start.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*start, length])


def _split_field(data: memoryview) -> tuple[memoryview, memoryview]:
    """The content of the field that `data` starts with, and all that follows it."""
    length, index = data[1] & 0x7F, 1
    while data[index] & 0x80:
        length |= (data[index + 1] & 0x7F) << 7 * index
        index += 1
    return data[index + 1 : index + 1 + length], data[index + 1 + length :]
