from arena.v1 import scenario_pb2 as _scenario_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class PlayRequest(_message.Message):
    __slots__ = ("claim", "ready", "actions", "resignation")
    CLAIM_FIELD_NUMBER: _ClassVar[int]
    READY_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    RESIGNATION_FIELD_NUMBER: _ClassVar[int]
    claim: Claim
    ready: Ready
    actions: Actions
    resignation: Resignation
    def __init__(self, claim: _Optional[_Union[Claim, _Mapping]] = ..., ready: _Optional[_Union[Ready, _Mapping]] = ..., actions: _Optional[_Union[Actions, _Mapping]] = ..., resignation: _Optional[_Union[Resignation, _Mapping]] = ...) -> None: ...

class PlayResponse(_message.Message):
    __slots__ = ("briefing", "tick", "result")
    BRIEFING_FIELD_NUMBER: _ClassVar[int]
    TICK_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    briefing: Briefing
    tick: Tick
    result: Result
    def __init__(self, briefing: _Optional[_Union[Briefing, _Mapping]] = ..., tick: _Optional[_Union[Tick, _Mapping]] = ..., result: _Optional[_Union[Result, _Mapping]] = ...) -> None: ...

class Claim(_message.Message):
    __slots__ = ("ticket",)
    TICKET_FIELD_NUMBER: _ClassVar[int]
    ticket: str
    def __init__(self, ticket: _Optional[str] = ...) -> None: ...

class Briefing(_message.Message):
    __slots__ = ("scenario", "games", "agent_seed", "time_control")
    SCENARIO_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    AGENT_SEED_FIELD_NUMBER: _ClassVar[int]
    TIME_CONTROL_FIELD_NUMBER: _ClassVar[int]
    scenario: _scenario_pb2.Scenario
    games: int
    agent_seed: int
    time_control: TimeControl
    def __init__(self, scenario: _Optional[_Union[_scenario_pb2.Scenario, _Mapping]] = ..., games: _Optional[int] = ..., agent_seed: _Optional[int] = ..., time_control: _Optional[_Union[TimeControl, _Mapping]] = ...) -> None: ...

class TimeControl(_message.Message):
    __slots__ = ("tick_seconds", "bank_seconds", "ready_seconds")
    TICK_SECONDS_FIELD_NUMBER: _ClassVar[int]
    BANK_SECONDS_FIELD_NUMBER: _ClassVar[int]
    READY_SECONDS_FIELD_NUMBER: _ClassVar[int]
    tick_seconds: float
    bank_seconds: float
    ready_seconds: float
    def __init__(self, tick_seconds: _Optional[float] = ..., bank_seconds: _Optional[float] = ..., ready_seconds: _Optional[float] = ...) -> None: ...

class Ready(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class Tick(_message.Message):
    __slots__ = ("sequence", "games", "ticks", "state", "images", "bank_seconds", "latency_seconds")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    TICKS_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    IMAGES_FIELD_NUMBER: _ClassVar[int]
    BANK_SECONDS_FIELD_NUMBER: _ClassVar[int]
    LATENCY_SECONDS_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    games: bytes
    ticks: bytes
    state: bytes
    images: _containers.RepeatedScalarFieldContainer[bytes]
    bank_seconds: float
    latency_seconds: float
    def __init__(self, sequence: _Optional[int] = ..., games: _Optional[bytes] = ..., ticks: _Optional[bytes] = ..., state: _Optional[bytes] = ..., images: _Optional[_Iterable[bytes]] = ..., bank_seconds: _Optional[float] = ..., latency_seconds: _Optional[float] = ...) -> None: ...

class Actions(_message.Message):
    __slots__ = ("sequence", "values")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    values: bytes
    def __init__(self, sequence: _Optional[int] = ..., values: _Optional[bytes] = ...) -> None: ...

class Resignation(_message.Message):
    __slots__ = ("reason", "detail")
    class Reason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
        __slots__ = ()
        REASON_UNSPECIFIED: _ClassVar[Resignation.Reason]
        REASON_CRASH: _ClassVar[Resignation.Reason]
        REASON_MALFORMED_ACTION: _ClassVar[Resignation.Reason]
    REASON_UNSPECIFIED: Resignation.Reason
    REASON_CRASH: Resignation.Reason
    REASON_MALFORMED_ACTION: Resignation.Reason
    REASON_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    reason: Resignation.Reason
    detail: str
    def __init__(self, reason: _Optional[_Union[Resignation.Reason, str]] = ..., detail: _Optional[str] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("opponent", "wins", "draws", "losses", "losses_by_ending", "fault", "mean_latency_seconds", "worst_latency_seconds", "bank_seconds")
    class LossesByEndingEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    OPPONENT_FIELD_NUMBER: _ClassVar[int]
    WINS_FIELD_NUMBER: _ClassVar[int]
    DRAWS_FIELD_NUMBER: _ClassVar[int]
    LOSSES_FIELD_NUMBER: _ClassVar[int]
    LOSSES_BY_ENDING_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    MEAN_LATENCY_SECONDS_FIELD_NUMBER: _ClassVar[int]
    WORST_LATENCY_SECONDS_FIELD_NUMBER: _ClassVar[int]
    BANK_SECONDS_FIELD_NUMBER: _ClassVar[int]
    opponent: str
    wins: int
    draws: int
    losses: int
    losses_by_ending: _containers.ScalarMap[str, int]
    fault: str
    mean_latency_seconds: float
    worst_latency_seconds: float
    bank_seconds: float
    def __init__(self, opponent: _Optional[str] = ..., wins: _Optional[int] = ..., draws: _Optional[int] = ..., losses: _Optional[int] = ..., losses_by_ending: _Optional[_Mapping[str, int]] = ..., fault: _Optional[str] = ..., mean_latency_seconds: _Optional[float] = ..., worst_latency_seconds: _Optional[float] = ..., bank_seconds: _Optional[float] = ...) -> None: ...
