from arena.v1 import scenario_pb2 as _scenario_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class GetStandingsRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class GetStandingsResponse(_message.Message):
    __slots__ = ("league", "matches", "rows")
    LEAGUE_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    ROWS_FIELD_NUMBER: _ClassVar[int]
    league: str
    matches: int
    rows: _containers.RepeatedCompositeFieldContainer[Standing]
    def __init__(self, league: _Optional[str] = ..., matches: _Optional[int] = ..., rows: _Optional[_Iterable[_Union[Standing, _Mapping]]] = ...) -> None: ...

class Standing(_message.Message):
    __slots__ = ("rank", "entrant", "version", "provisional", "retired", "absent", "disqualified", "matches", "games", "wins", "draws", "losses", "forfeits", "win_rate", "nash_weight", "nash_win_rate", "nash_win_rate_low", "nash_win_rate_high", "elo", "elo_low", "elo_high", "rating", "mu", "sigma", "points")
    RANK_FIELD_NUMBER: _ClassVar[int]
    ENTRANT_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    PROVISIONAL_FIELD_NUMBER: _ClassVar[int]
    RETIRED_FIELD_NUMBER: _ClassVar[int]
    ABSENT_FIELD_NUMBER: _ClassVar[int]
    DISQUALIFIED_FIELD_NUMBER: _ClassVar[int]
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    WINS_FIELD_NUMBER: _ClassVar[int]
    DRAWS_FIELD_NUMBER: _ClassVar[int]
    LOSSES_FIELD_NUMBER: _ClassVar[int]
    FORFEITS_FIELD_NUMBER: _ClassVar[int]
    WIN_RATE_FIELD_NUMBER: _ClassVar[int]
    NASH_WEIGHT_FIELD_NUMBER: _ClassVar[int]
    NASH_WIN_RATE_FIELD_NUMBER: _ClassVar[int]
    NASH_WIN_RATE_LOW_FIELD_NUMBER: _ClassVar[int]
    NASH_WIN_RATE_HIGH_FIELD_NUMBER: _ClassVar[int]
    ELO_FIELD_NUMBER: _ClassVar[int]
    ELO_LOW_FIELD_NUMBER: _ClassVar[int]
    ELO_HIGH_FIELD_NUMBER: _ClassVar[int]
    RATING_FIELD_NUMBER: _ClassVar[int]
    MU_FIELD_NUMBER: _ClassVar[int]
    SIGMA_FIELD_NUMBER: _ClassVar[int]
    POINTS_FIELD_NUMBER: _ClassVar[int]
    rank: int
    entrant: str
    version: str
    provisional: bool
    retired: bool
    absent: bool
    disqualified: bool
    matches: int
    games: int
    wins: int
    draws: int
    losses: int
    forfeits: int
    win_rate: float
    nash_weight: float
    nash_win_rate: float
    nash_win_rate_low: float
    nash_win_rate_high: float
    elo: float
    elo_low: float
    elo_high: float
    rating: float
    mu: float
    sigma: float
    points: float
    def __init__(self, rank: _Optional[int] = ..., entrant: _Optional[str] = ..., version: _Optional[str] = ..., provisional: bool = ..., retired: bool = ..., absent: bool = ..., disqualified: bool = ..., matches: _Optional[int] = ..., games: _Optional[int] = ..., wins: _Optional[int] = ..., draws: _Optional[int] = ..., losses: _Optional[int] = ..., forfeits: _Optional[int] = ..., win_rate: _Optional[float] = ..., nash_weight: _Optional[float] = ..., nash_win_rate: _Optional[float] = ..., nash_win_rate_low: _Optional[float] = ..., nash_win_rate_high: _Optional[float] = ..., elo: _Optional[float] = ..., elo_low: _Optional[float] = ..., elo_high: _Optional[float] = ..., rating: _Optional[float] = ..., mu: _Optional[float] = ..., sigma: _Optional[float] = ..., points: _Optional[float] = ...) -> None: ...

class ListMatchesRequest(_message.Message):
    __slots__ = ("after", "limit", "entrant")
    AFTER_FIELD_NUMBER: _ClassVar[int]
    LIMIT_FIELD_NUMBER: _ClassVar[int]
    ENTRANT_FIELD_NUMBER: _ClassVar[int]
    after: int
    limit: int
    entrant: str
    def __init__(self, after: _Optional[int] = ..., limit: _Optional[int] = ..., entrant: _Optional[str] = ...) -> None: ...

class ListMatchesResponse(_message.Message):
    __slots__ = ("matches",)
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[MatchRecord]
    def __init__(self, matches: _Optional[_Iterable[_Union[MatchRecord, _Mapping]]] = ...) -> None: ...

class MatchRecord(_message.Message):
    __slots__ = ("number", "stage", "reason", "seats", "games", "draws", "recorded_at", "void", "has_replay")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    DRAWS_FIELD_NUMBER: _ClassVar[int]
    RECORDED_AT_FIELD_NUMBER: _ClassVar[int]
    VOID_FIELD_NUMBER: _ClassVar[int]
    HAS_REPLAY_FIELD_NUMBER: _ClassVar[int]
    number: int
    stage: int
    reason: str
    seats: _containers.RepeatedCompositeFieldContainer[SeatRecord]
    games: int
    draws: int
    recorded_at: str
    void: bool
    has_replay: bool
    def __init__(self, number: _Optional[int] = ..., stage: _Optional[int] = ..., reason: _Optional[str] = ..., seats: _Optional[_Iterable[_Union[SeatRecord, _Mapping]]] = ..., games: _Optional[int] = ..., draws: _Optional[int] = ..., recorded_at: _Optional[str] = ..., void: bool = ..., has_replay: bool = ...) -> None: ...

class SeatRecord(_message.Message):
    __slots__ = ("entrant", "version", "wins", "forfeits", "fault")
    ENTRANT_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    WINS_FIELD_NUMBER: _ClassVar[int]
    FORFEITS_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    entrant: str
    version: str
    wins: int
    forfeits: int
    fault: str
    def __init__(self, entrant: _Optional[str] = ..., version: _Optional[str] = ..., wins: _Optional[int] = ..., forfeits: _Optional[int] = ..., fault: _Optional[str] = ...) -> None: ...

class DownloadReplayRequest(_message.Message):
    __slots__ = ("match",)
    MATCH_FIELD_NUMBER: _ClassVar[int]
    match: int
    def __init__(self, match: _Optional[int] = ...) -> None: ...

class DownloadReplayResponse(_message.Message):
    __slots__ = ("data",)
    DATA_FIELD_NUMBER: _ClassVar[int]
    data: bytes
    def __init__(self, data: _Optional[bytes] = ...) -> None: ...

class ListLiveMatchesRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ListLiveMatchesResponse(_message.Message):
    __slots__ = ("matches",)
    MATCHES_FIELD_NUMBER: _ClassVar[int]
    matches: _containers.RepeatedCompositeFieldContainer[LiveMatch]
    def __init__(self, matches: _Optional[_Iterable[_Union[LiveMatch, _Mapping]]] = ...) -> None: ...

class LiveMatch(_message.Message):
    __slots__ = ("number", "seats", "games", "live_games")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    SEATS_FIELD_NUMBER: _ClassVar[int]
    GAMES_FIELD_NUMBER: _ClassVar[int]
    LIVE_GAMES_FIELD_NUMBER: _ClassVar[int]
    number: int
    seats: _containers.RepeatedCompositeFieldContainer[LiveSeat]
    games: int
    live_games: int
    def __init__(self, number: _Optional[int] = ..., seats: _Optional[_Iterable[_Union[LiveSeat, _Mapping]]] = ..., games: _Optional[int] = ..., live_games: _Optional[int] = ...) -> None: ...

class LiveSeat(_message.Message):
    __slots__ = ("entrant", "version")
    ENTRANT_FIELD_NUMBER: _ClassVar[int]
    VERSION_FIELD_NUMBER: _ClassVar[int]
    entrant: str
    version: str
    def __init__(self, entrant: _Optional[str] = ..., version: _Optional[str] = ...) -> None: ...

class WatchGameRequest(_message.Message):
    __slots__ = ("match", "game")
    MATCH_FIELD_NUMBER: _ClassVar[int]
    GAME_FIELD_NUMBER: _ClassVar[int]
    match: int
    game: int
    def __init__(self, match: _Optional[int] = ..., game: _Optional[int] = ...) -> None: ...

class WatchGameResponse(_message.Message):
    __slots__ = ("opening", "frames", "ruling")
    OPENING_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    RULING_FIELD_NUMBER: _ClassVar[int]
    opening: GameOpening
    frames: Frames
    ruling: Ruling
    def __init__(self, opening: _Optional[_Union[GameOpening, _Mapping]] = ..., frames: _Optional[_Union[Frames, _Mapping]] = ..., ruling: _Optional[_Union[Ruling, _Mapping]] = ...) -> None: ...

class GameOpening(_message.Message):
    __slots__ = ("match", "scenario", "side", "scenery")
    MATCH_FIELD_NUMBER: _ClassVar[int]
    SCENARIO_FIELD_NUMBER: _ClassVar[int]
    SIDE_FIELD_NUMBER: _ClassVar[int]
    SCENERY_FIELD_NUMBER: _ClassVar[int]
    match: LiveMatch
    scenario: _scenario_pb2.Scenario
    side: int
    scenery: _containers.RepeatedCompositeFieldContainer[NamedTensor]
    def __init__(self, match: _Optional[_Union[LiveMatch, _Mapping]] = ..., scenario: _Optional[_Union[_scenario_pb2.Scenario, _Mapping]] = ..., side: _Optional[int] = ..., scenery: _Optional[_Iterable[_Union[NamedTensor, _Mapping]]] = ...) -> None: ...

class Frames(_message.Message):
    __slots__ = ("first", "poses", "events")
    FIRST_FIELD_NUMBER: _ClassVar[int]
    POSES_FIELD_NUMBER: _ClassVar[int]
    EVENTS_FIELD_NUMBER: _ClassVar[int]
    first: int
    poses: _containers.RepeatedCompositeFieldContainer[NamedTensor]
    events: _containers.RepeatedCompositeFieldContainer[GameEvent]
    def __init__(self, first: _Optional[int] = ..., poses: _Optional[_Iterable[_Union[NamedTensor, _Mapping]]] = ..., events: _Optional[_Iterable[_Union[GameEvent, _Mapping]]] = ...) -> None: ...

class NamedTensor(_message.Message):
    __slots__ = ("name", "shape", "values")
    NAME_FIELD_NUMBER: _ClassVar[int]
    SHAPE_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    name: str
    shape: _containers.RepeatedScalarFieldContainer[int]
    values: bytes
    def __init__(self, name: _Optional[str] = ..., shape: _Optional[_Iterable[int]] = ..., values: _Optional[bytes] = ...) -> None: ...

class GameEvent(_message.Message):
    __slots__ = ("kind", "time", "seat", "drone", "detail", "position", "speed")
    KIND_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    SEAT_FIELD_NUMBER: _ClassVar[int]
    DRONE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    SPEED_FIELD_NUMBER: _ClassVar[int]
    kind: str
    time: float
    seat: int
    drone: int
    detail: int
    position: _containers.RepeatedScalarFieldContainer[float]
    speed: float
    def __init__(self, kind: _Optional[str] = ..., time: _Optional[float] = ..., seat: _Optional[int] = ..., drone: _Optional[int] = ..., detail: _Optional[int] = ..., position: _Optional[_Iterable[float]] = ..., speed: _Optional[float] = ...) -> None: ...

class Ruling(_message.Message):
    __slots__ = ("winner", "ending")
    WINNER_FIELD_NUMBER: _ClassVar[int]
    ENDING_FIELD_NUMBER: _ClassVar[int]
    winner: int
    ending: str
    def __init__(self, winner: _Optional[int] = ..., ending: _Optional[str] = ...) -> None: ...
