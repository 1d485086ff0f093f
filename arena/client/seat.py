"""Playing one seat of one match."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

import grpc

from arena.client.channel import Patience, open_channel, stream
from arena.player import Agent, Player, preserved_randomness
from arena.v1 import match_pb2
from arena.v1.match_pb2 import PlayRequest, PlayResponse
from arena.wire import messages, ticks
from arena.wire.channels import MATCH_SERVICE

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MatchReport:
    """A match from one seat's side. Counts are of games."""

    opponent: str
    wins: int
    draws: int
    losses: int
    losses_by_ending: Mapping[str, int]
    fault: str  # why this seat forfeited the match; empty if it did not

    def __str__(self) -> str:
        endings = ", ".join(f"{count} {ending}" for ending, count in self.losses_by_ending.items())
        score = f"against {self.opponent}: won {self.wins}, drew {self.draws}, lost {self.losses}"
        return score + (f" ({endings})" if endings else "") + (f". Forfeited by {self.fault}" if self.fault else "")


def play_seat(address: str, ticket: str, agent: Agent, *, plaintext: bool = False) -> MatchReport | None:
    """Play the seat that `ticket` is for, resuming if the connection breaks.

    Returns None if the match ended or was voided without this seat hearing its result.
    """
    with open_channel(address, plaintext=plaintext) as channel, preserved_randomness():
        return _Seat(channel, ticket, agent).play()


class _Seat:
    def __init__(self, channel: grpc.Channel, ticket: str, agent: Agent) -> None:
        self._play: grpc.StreamStreamMultiCallable[PlayRequest, bytes]
        self._play = channel.stream_stream(f"/{MATCH_SERVICE}/Play", PlayRequest.SerializeToString)
        self._ticket, self._agent = ticket, agent
        self._player: Player | None = None
        self._answered, self._answer = 0, PlayRequest()  # kept so that the policy sees each tick once
        self._patience = Patience(seconds=5)

    def play(self) -> MatchReport | None:
        while True:
            try:
                return self._play_until_cut()
            except grpc.RpcError as error:
                if not self._patience.retry(error):
                    lost = error.code() == grpc.StatusCode.UNAVAILABLE
                    log.warning("Left a match without its result: %s", "no connection" if lost else error.details())
                    return None

    def _play_until_cut(self) -> MatchReport | None:
        with stream(self._play, PlayRequest(claim=match_pb2.Claim(ticket=self._ticket))) as (send, responses):
            for data in responses:
                if ticks.is_tick(data):
                    send(self._answer_to(data))
                    continue
                response = PlayResponse.FromString(data)
                if response.HasField("briefing"):
                    self._prepare(response.briefing)
                    send(PlayRequest(ready=match_pb2.Ready()))
                elif response.HasField("result"):
                    return _report(response.result)
        return None

    def _prepare(self, briefing: match_pb2.Briefing) -> None:
        self._patience = Patience(briefing.time_control.tick_seconds + briefing.time_control.bank_seconds)
        self._player = self._player or Player(self._agent, messages.decode_briefing(briefing))

    def _answer_to(self, data: bytes) -> PlayRequest:
        assert self._player is not None
        tick, observation = ticks.decode_tick(data, self._player.info.spec)
        if tick.sequence != self._answered:
            self._answer = messages.encode_reply(self._player.act(observation), tick.sequence)
            self._answered = tick.sequence
        return self._answer


def _report(result: match_pb2.Result) -> MatchReport:
    losses = dict(sorted(result.losses_by_ending.items(), key=lambda item: (-item[1], item[0])))
    return MatchReport(result.opponent, result.wins, result.draws, result.losses, losses, result.fault)
