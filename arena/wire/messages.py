"""Messages to and from values."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
from google.protobuf.message import DecodeError, Message

from arena.errors import ArenaError
from arena.outcome import Fault, Forfeit
from arena.player import Reply
from arena.spec import Field, MatchInfo, Spec
from arena.v1 import match_pb2, scenario_pb2

Request = TypeVar("Request", bound=Message)

_RESIGNATIONS = {
    Forfeit.CRASH: match_pb2.Resignation.REASON_CRASH,
    Forfeit.MALFORMED_ACTION: match_pb2.Resignation.REASON_MALFORMED_ACTION,
}


class ProtocolError(ArenaError):
    """For a client. What a server cannot read is its sender's Fault, and no error."""

    def __init__(self, what: str) -> None:
        super().__init__(f"The server sent {what}. Check the address, and that this release is the league's.")


def encode_scenario(name: str, rules_version: int, settings: Mapping[str, Any], spec: Spec) -> scenario_pb2.Scenario:
    return scenario_pb2.Scenario(
        name=name,
        rules_version=rules_version,
        settings_json=json.dumps(settings),
        spec=scenario_pb2.Spec(
            fields=encode_fields(spec.fields),
            images=encode_fields(spec.images),
            drones=spec.drones,
            controls=spec.controls,
            tick_seconds=spec.tick_seconds,
        ),
    )


def decode_spec(message: scenario_pb2.Spec) -> Spec:
    fields, images = decode_fields(message.fields), decode_fields(message.images)
    return Spec(fields, message.drones, tuple(message.controls), message.tick_seconds, images)


def encode_fields(fields: Iterable[Field]) -> list[scenario_pb2.Field]:
    return [scenario_pb2.Field(**vars(each)) for each in fields]


def decode_fields(messages: Iterable[scenario_pb2.Field]) -> tuple[Field, ...]:
    return tuple(Field(each.name, tuple(each.shape), each.unit, each.description, each.per_drone) for each in messages)


def encode_briefing(info: MatchInfo, time_control: Mapping[str, float]) -> bytes:
    """A serialized PlayResponse."""
    briefing = match_pb2.Briefing(
        scenario=encode_scenario(info.scenario, info.rules_version, info.settings, info.spec),
        games=info.games,
        agent_seed=info.seed,
        time_control=match_pb2.TimeControl(**time_control),
    )
    return match_pb2.PlayResponse(briefing=briefing).SerializeToString()


def decode_response(data: bytes) -> match_pb2.PlayResponse:
    try:
        return match_pb2.PlayResponse.FromString(data)
    except DecodeError:
        raise ProtocolError("a message that cannot be read") from None


def decode_briefing(briefing: match_pb2.Briefing) -> MatchInfo:
    return decode_match(briefing.scenario, briefing.games, briefing.agent_seed)


def decode_match(scenario: scenario_pb2.Scenario, games: int, seed: int) -> MatchInfo:
    try:
        settings = json.loads(scenario.settings_json)
    except (ValueError, RecursionError):
        settings = None
    if not isinstance(settings, dict):
        raise ProtocolError("settings that are not a JSON object")
    return MatchInfo(scenario.name, scenario.rules_version, settings, decode_spec(scenario.spec), games, seed)


def encode_reply(reply: Reply, sequence: int) -> match_pb2.PlayRequest:
    request = match_pb2.PlayRequest()
    if isinstance(reply, Fault):
        request.resignation.reason, request.resignation.detail = _RESIGNATIONS[reply.reason], reply.detail
    else:
        request.actions.sequence, request.actions.values = sequence, reply.tobytes()
    return request


def decode_request(kind: type[Request], data: bytes) -> Request:
    """One that cannot be read has no payload."""
    try:
        return kind.FromString(data)
    except DecodeError:
        return kind()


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
