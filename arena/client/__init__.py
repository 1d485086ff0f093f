"""The competitor's end of the protocol. It needs only grpcio, protobuf and numpy."""

from arena.client.lobby import connect
from arena.client.seat import MatchReport, play_seat

__all__ = ["MatchReport", "connect", "play_seat"]
