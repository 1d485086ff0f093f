"""The competitor's end of the protocol. It needs only grpcio, protobuf and numpy."""

from arena.client.fetch import fetch_live, fetch_matches, fetch_replays, fetch_settings, fetch_standings
from arena.client.league import LeagueInfo
from arena.client.link import Credentials
from arena.client.lobby import compete, connect, practice
from arena.client.report import MatchReport
from arena.client.seat import play_seat
from arena.client.spectator import GameUpdate, watch

__all__ = [
    "Credentials",
    "GameUpdate",
    "LeagueInfo",
    "MatchReport",
    "compete",
    "connect",
    "fetch_live",
    "fetch_matches",
    "fetch_replays",
    "fetch_settings",
    "fetch_standings",
    "play_seat",
    "practice",
    "watch",
]
