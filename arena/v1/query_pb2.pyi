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
