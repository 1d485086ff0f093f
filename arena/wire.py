"""Messages to and from values, and the channel options that both ends must agree on."""

import ipaddress
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.outcome import Fault, Forfeit
from arena.player import Reply
from arena.spec import Field, MatchInfo, Observation, Spec
from arena.v1 import match_pb2, scenario_pb2
from arena.v1.match_pb2 import Tick

_KEEPALIVE_MS = 20_000
_BOTH_ENDS = (
    ("grpc.keepalive_time_ms", _KEEPALIVE_MS),
    ("grpc.keepalive_timeout_ms", _KEEPALIVE_MS),
    ("grpc.http2.ping_timeout_ms", _KEEPALIVE_MS),
    ("grpc.http2.max_pings_without_data", 0),  # the lobby's stream can be quiet for hours
)
SERVER_OPTIONS = (
    *_BOTH_ENDS,
    ("grpc.http2.min_ping_interval_without_data_ms", _KEEPALIVE_MS // 4),
    ("grpc.so_reuseport", 0),  # or a second server would share the port in silence
)
CLIENT_OPTIONS = (
    *_BOTH_ENDS,
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),  # absence is paid from the bank
    ("grpc.use_local_subchannel_pool", 1),  # agents in one process each get a connection
)

_RESIGNATIONS = {
    Forfeit.CRASH: match_pb2.Resignation.REASON_CRASH,
    Forfeit.MALFORMED_ACTION: match_pb2.Resignation.REASON_MALFORMED_ACTION,
}


def check_address(address: str, *, plaintext: bool) -> bool:
    """Whether HOST:PORT is on loopback. Raises ArenaError if it is not and `plaintext` was not chosen."""
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise ArenaError(f"'{address}' is not an address. Write it as HOST:PORT, such as 127.0.0.1:50051.")
    try:
        loopback = ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        loopback = host.lower() == "localhost"
    if not loopback and not plaintext:
        raise ArenaError(
            f"{address} is not a loopback address, and tokens would cross the network unencrypted. "
            "Use an SSH tunnel, or pass --plaintext on a network that you trust."
        )
    return loopback


def encode_scenario(name: str, rules_version: int, settings: Mapping[str, Any], spec: Spec) -> scenario_pb2.Scenario:
    return scenario_pb2.Scenario(
        name=name,
        rules_version=rules_version,
        settings_json=json.dumps(settings),
        spec=scenario_pb2.Spec(
            fields=[scenario_pb2.Field(**vars(each)) for each in spec.fields],
            images=[scenario_pb2.Field(**vars(each)) for each in spec.images],
            drones=spec.drones,
            controls=spec.controls,
            tick_seconds=spec.tick_seconds,
        ),
    )


def decode_spec(message: scenario_pb2.Spec) -> Spec:
    fields, images = (
        tuple(Field(each.name, tuple(each.shape), each.unit, each.description, each.per_drone) for each in group)
        for group in (message.fields, message.images)
    )
    return Spec(fields, message.drones, tuple(message.controls), message.tick_seconds, images)


def encode_briefing(info: MatchInfo, time_control: Mapping[str, float]) -> bytes:
    """A serialized PlayResponse."""
    briefing = match_pb2.Briefing(
        scenario=encode_scenario(info.scenario, info.rules_version, info.settings, info.spec),
        games=info.games,
        agent_seed=info.seed,
        time_control=match_pb2.TimeControl(**time_control),
    )
    return match_pb2.PlayResponse(briefing=briefing).SerializeToString()


def decode_briefing(briefing: match_pb2.Briefing) -> MatchInfo:
    scenario = briefing.scenario
    settings, spec = json.loads(scenario.settings_json), decode_spec(scenario.spec)
    return MatchInfo(scenario.name, scenario.rules_version, settings, spec, briefing.games, briefing.agent_seed)


def encode_tick(observation: Observation, sequence: int, bank: float, latency: float) -> bytes:
    """A serialized PlayResponse. The large tensors are appended as fields here: protobuf would copy each four times."""
    games, ticks = observation.games.tobytes(), observation.tick.tobytes()
    small = Tick(sequence=sequence, games=games, ticks=ticks, bank_seconds=bank, latency_seconds=latency)
    tensors: list[tuple[int, NDArray[Any]]] = [(Tick.STATE_FIELD_NUMBER, observation.state)]
    tensors += [(Tick.IMAGES_FIELD_NUMBER, observation.images[image.name]) for image in observation.spec.images]
    parts: list[Any] = [small.SerializeToString()]
    for number, tensor in tensors:
        parts += _field_start(number, tensor.nbytes), tensor.ravel().data.cast("B")
    return b"".join([_field_start(match_pb2.PlayResponse.TICK_FIELD_NUMBER, sum(map(len, parts))), *parts])


def _field_start(number: int, length: int) -> bytes:
    """The tag of a length-delimited field with a number under 16, and its length as a varint."""
    start = [number << 3 | 2]
    while length > 0x7F:
        start.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*start, length])


def decode_tick(tick: Tick, spec: Spec) -> Observation:
    """The arrays are copies, since a policy may write to them just as it may in-process."""
    games, ticks = np.frombuffer(tick.games, "<i4").copy(), np.frombuffer(tick.ticks, "<i4").copy()
    state = np.frombuffer(tick.state, "<f4").reshape(len(games), spec.state_size).copy()
    images = {
        image.name: np.frombuffer(pixels, np.uint8).reshape(len(games), *image.shape).copy()
        for image, pixels in zip(spec.images, tick.images, strict=True)
    }
    return Observation(spec, games, ticks, state, images)


def encode_reply(reply: Reply, sequence: int) -> match_pb2.PlayRequest:
    request = match_pb2.PlayRequest()
    if isinstance(reply, Fault):
        request.resignation.reason, request.resignation.detail = _RESIGNATIONS[reply.reason], reply.detail
    else:
        request.actions.sequence, request.actions.values = sequence, reply.tobytes()
    return request


def decode_actions(actions: match_pb2.Actions, sequence: int, shape: tuple[int, ...]) -> Reply:
    """The actions that answer tick `sequence`, or the fault that they are."""
    if actions.sequence != sequence:
        return Fault(Forfeit.MALFORMED_ACTION, f"answered tick {actions.sequence} when tick {sequence} was due")
    values = actions.values
    try:
        return np.frombuffer(values, "<f4").reshape(shape)
    except ValueError:
        return Fault(Forfeit.MALFORMED_ACTION, f"expected float32 actions of shape {shape}, got {len(values)} bytes")


def decode_resignation(resignation: match_pb2.Resignation) -> Fault:
    reasons = {number: forfeit for forfeit, number in _RESIGNATIONS.items()}
    return Fault(reasons.get(resignation.reason, Forfeit.CRASH), resignation.detail)
