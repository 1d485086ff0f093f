from arena.v1 import scenario_pb2 as _scenario_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReplayRecord(_message.Message):
    __slots__ = ("header", "wave_start", "chunk", "wave_end", "footer")
    HEADER_FIELD_NUMBER: _ClassVar[int]
    WAVE_START_FIELD_NUMBER: _ClassVar[int]
    CHUNK_FIELD_NUMBER: _ClassVar[int]
    WAVE_END_FIELD_NUMBER: _ClassVar[int]
    FOOTER_FIELD_NUMBER: _ClassVar[int]
    header: ReplayHeader
    wave_start: WaveStart
    chunk: Chunk
    wave_end: WaveEnd
    footer: ReplayFooter
    def __init__(self, header: _Optional[_Union[ReplayHeader, _Mapping]] = ..., wave_start: _Optional[_Union[WaveStart, _Mapping]] = ..., chunk: _Optional[_Union[Chunk, _Mapping]] = ..., wave_end: _Optional[_Union[WaveEnd, _Mapping]] = ..., footer: _Optional[_Union[ReplayFooter, _Mapping]] = ...) -> None: ...

class ReplayHeader(_message.Message):
    __slots__ = ("scenario", "entrants", "games", "poses", "event_kinds", "endings", "metrics", "scenery")
    SCENARIO_FIELD_NUMBER: _ClassVar[int]
    ENTRANTS_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    POSES_FIELD_NUMBER: _ClassVar[int]
    EVENT_KINDS_FIELD_NUMBER: _ClassVar[int]
    ENDINGS_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    SCENERY_FIELD_NUMBER: _ClassVar[int]
    scenario: _scenario_pb2.Scenario
    entrants: _containers.RepeatedCompositeFieldContainer[Entrant]
    games: int
    poses: _containers.RepeatedCompositeFieldContainer[PoseField]
    event_kinds: _containers.RepeatedScalarFieldContainer[str]
    endings: _containers.RepeatedScalarFieldContainer[str]
    metrics: _containers.RepeatedScalarFieldContainer[str]
    scenery: _containers.RepeatedCompositeFieldContainer[_scenario_pb2.Field]
    def __init__(self, scenario: _Optional[_Union[_scenario_pb2.Scenario, _Mapping]] = ..., entrants: _Optional[_Iterable[_Union[Entrant, _Mapping]]] = ..., games: _Optional[int] = ..., poses: _Optional[_Iterable[_Union[PoseField, _Mapping]]] = ..., event_kinds: _Optional[_Iterable[str]] = ..., endings: _Optional[_Iterable[str]] = ..., metrics: _Optional[_Iterable[str]] = ..., scenery: _Optional[_Iterable[_Union[_scenario_pb2.Field, _Mapping]]] = ...) -> None: ...

class Entrant(_message.Message):
    __slots__ = ("name", "version")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    name: str
    version: str
    def __init__(self, name: _Optional[str] = ..., version: _Optional[str] = ...) -> None: ...

class PoseField(_message.Message):
    __slots__ = ("name", "shape", "step")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    STEP_FIELD_NUMBER: _ClassVar[int]
    name: str
    shape: _containers.RepeatedScalarFieldContainer[int]
    step: float
    def __init__(self, name: _Optional[str] = ..., shape: _Optional[_Iterable[int]] = ..., step: _Optional[float] = ...) -> None: ...

class WaveStart(_message.Message):
    __slots__ = ("first_game", "seeds", "poses", "scenery")
    FIRST_GAME_FIELD_NUMBER: _ClassVar[int]
    SEEDS_FIELD_NUMBER: _ClassVar[int]
    POSES_FIELD_NUMBER: _ClassVar[int]
    SCENERY_FIELD_NUMBER: _ClassVar[int]
    first_game: int
    seeds: _containers.RepeatedScalarFieldContainer[int]
    poses: bytes
    scenery: bytes
    def __init__(self, first_game: _Optional[int] = ..., seeds: _Optional[_Iterable[int]] = ..., poses: _Optional[bytes] = ..., scenery: _Optional[bytes] = ...) -> None: ...

class Chunk(_message.Message):
    __slots__ = ("first_tick", "rows_by_tick", "games", "actions", "poses", "checksums", "events")
    FIRST_TICK_FIELD_NUMBER: _ClassVar[int]
    ROWS_BY_TICK_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    ACTIONS_FIELD_NUMBER: _ClassVar[int]
    POSES_FIELD_NUMBER: _ClassVar[int]
    CHECKSUMS_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    first_tick: int
    rows_by_tick: _containers.RepeatedScalarFieldContainer[int]
    games: bytes
    actions: _containers.RepeatedScalarFieldContainer[bytes]
    poses: bytes
    checksums: bytes
    events: bytes
    def __init__(self, first_tick: _Optional[int] = ..., rows_by_tick: _Optional[_Iterable[int]] = ..., games: _Optional[bytes] = ..., actions: _Optional[_Iterable[bytes]] = ..., poses: _Optional[bytes] = ..., checksums: _Optional[bytes] = ..., events: _Optional[bytes] = ...) -> None: ...

class WaveEnd(_message.Message):
    __slots__ = ("winners", "endings", "ticks", "metrics")
    WINNERS_FIELD_NUMBER: _ClassVar[int]
    ENDINGS_FIELD_NUMBER: _ClassVar[int]
    TICKS_FIELD_NUMBER: _ClassVar[int]
    METRICS_FIELD_NUMBER: _ClassVar[int]
    winners: _containers.RepeatedScalarFieldContainer[int]
    endings: _containers.RepeatedScalarFieldContainer[int]
    ticks: _containers.RepeatedScalarFieldContainer[int]
    metrics: bytes
    def __init__(self, winners: _Optional[_Iterable[int]] = ..., endings: _Optional[_Iterable[int]] = ..., ticks: _Optional[_Iterable[int]] = ..., metrics: _Optional[bytes] = ...) -> None: ...

class ReplayFooter(_message.Message):
    __slots__ = ("digest",)
    DIGEST_FIELD_NUMBER: _ClassVar[int]
    digest: str
    def __init__(self, digest: _Optional[str] = ...) -> None: ...
