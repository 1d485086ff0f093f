"""Playing one seat of one match."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

import grpc

from arena import wire
from arena.client.channel import Patience, open_channel, stream
from arena.player import Agent, Player, preserved_randomness
from arena.v1 import match_pb2
from arena.v1.match_pb2_grpc import MatchServiceStub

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
        return _Seat(MatchServiceStub(channel), ticket, agent).play()


class _Seat:
    def __init__(self, stub: MatchServiceStub, ticket: str, agent: Agent) -> None:
        self._stub, self._ticket, self._agent = stub, ticket, agent
        self._player: Player | None = None
        self._answered, self._answer = 0, match_pb2.PlayRequest()  # kept so that the policy sees each tick once
        self._patience = Patience(seconds=5)

    def play(self) -> MatchReport | None:
        while True:
            try:
                return self._play_until_cut()
            except grpc.RpcError as error:
                if not self._patience.retry(error):
                    log.warning("Lost the match: %s", error.details())
                    return None

    def _play_until_cut(self) -> MatchReport | None:
        claim = match_pb2.PlayRequest(claim=match_pb2.Claim(ticket=self._ticket))
        with stream(self._stub.Play, claim) as (send, responses):
            for response in responses:
                match response.WhichOneof("payload"):
                    case "briefing":
                        info, control = wire.decode_briefing(response.briefing), response.briefing.time_control
                        self._patience = Patience(control.tick_seconds + control.bank_seconds)
                        player = self._player = self._player or Player(self._agent, info)
                        send(match_pb2.PlayRequest(ready=match_pb2.Ready()))
                    case "tick":
                        tick = response.tick
                        if tick.sequence != self._answered:
                            reply = player.act(wire.decode_tick(tick, info.spec))
                            self._answered, self._answer = tick.sequence, wire.encode_reply(reply, tick.sequence)
                        send(self._answer)
                    case "result":
                        result = response.result
                        losses = dict(sorted(result.losses_by_ending.items(), key=lambda item: (-item[1], item[0])))
                        return MatchReport(
                            result.opponent, result.wins, result.draws, result.losses, losses, result.fault
                        )
        return None
