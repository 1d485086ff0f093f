"""Showing an agent a recorded game's observations, to see where it acts otherwise than the seat did."""

from numbers import Real
from os import PathLike
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError, suggest
from arena.match.terms import Terms, seeded_key
from arena.outcome import Fault, Forfeit
from arena.player import Agent, Player, preserved_randomness
from arena.policies import load_agent
from arena.replay.playback import OpenWave, Witness, playable_scenario, seats_of
from arena.replay.reader import RecordedGame, Replay
from arena.runner.match import agent_name
from arena.scenarios import Scenario
from arena.scenarios.games import quantize
from arena.spec import MatchInfo
from arena.study.comparison import TOLERANCE, Comparison, Failure, forfeited_by
from arena.study.tape import read_tapes


def rerun(
    path: str | PathLike[str],
    agent: str | Agent,
    game: int,
    *,
    seat: int | str | None = None,
    tolerance: float = TOLERANCE,
    seed: int | None = None,
    all_games: bool = False,
) -> Comparison:
    """Call `agent`, in this process, on each observation that a seat had. The game goes as recorded whatever it does.

    `seat` is 0, 1 or an entrant's name. By default it is the agent's own, by name or version, or else the loser's.
    `seed` is the match's or the league's, from which the agent's own follows. A replay holds neither.
    `all_games` shows the agent the other games too, in the batches that the match had. Only `game` is compared.

    What the agent does wrong in play is part of the result. Any bad argument or file raises ArenaError.
    """
    if not isinstance(tolerance, Real) or not 0 <= tolerance <= 2:
        raise ArenaError(f"The tolerance is from 0 to 2, not {tolerance!r}.")
    replay, name = Replay(Path(path)), agent_name(agent)
    scenario, recorded = playable_scenario(replay), replay.game(game)
    loaded = load_agent(agent, scenario)
    seats = seats_of(replay, scenario)
    if seat is None:
        chosen, reason = _likely_seat(replay, seats, recorded, name, loaded.version)
    else:
        chosen, reason = _named_seat(replay, seats, seat), "as asked"
    info = _terms(replay, scenario, game, recorded, seed).info(chosen)
    last_tick = len(recorded.actions) - (not forfeited_by(recorded, chosen))
    with preserved_randomness():
        understudy = _Understudy(loaded.agent, info, chosen, game, last_tick)
        for tape in read_tapes(replay, scenario, None if all_games else game):
            tape.play(replay, scenario, understudy)
            if game in tape.games:
                break
    actions = np.array(understudy.actions, np.int16).reshape(-1, *scenario.spec.action_shape)
    return Comparison(replay, game, recorded, chosen, reason, name, actions, understudy.failure, float(tolerance))


def _named_seat(replay: Replay, seats: tuple[int, ...], seat: int | str) -> int:
    names = [replay.entrants[each].name for each in seats]
    if str(seat) in map(str, seats):
        return int(seat)
    if names.count(str(seat)) == 2:
        raise ArenaError(f"'{seat}' had both seats. Choose 0 or 1.")
    if seat not in names:
        choices = [*map(str, seats), *filter(str.isprintable, names)]
        raise ArenaError(f"{replay.path} has no seat '{seat}'. {suggest(str(seat), choices)}")
    return names.index(str(seat))


def _likely_seat(
    replay: Replay, seats: tuple[int, ...], recorded: RecordedGame, name: str, version: str
) -> tuple[int, str]:
    """And why: by the first clue that fits just one seat."""
    entrants, house = replay.entrants, name.startswith("house:")  # all house agents have one version
    clues = {
        "the only one": seats,
        "it has the agent's name": [
            each for each in seats if entrants[each].name in (name, name.removeprefix("house:"))
        ],
        "it has the agent's version": [each for each in seats if not house and "" != version == entrants[each].version],
        "it lost the game": [each for each in seats if recorded.winner == 1 - each],
    }
    return next(
        ((fits[0], clue) for clue, fits in clues.items() if len(fits) == 1), (0, "nothing tells the seats apart")
    )


def _terms(replay: Replay, scenario: Scenario, game: int, recorded: RecordedGame, seed: int | None) -> Terms:
    """Those of the match, if `seed` is given. A league's key includes the match's number, which names its replay."""
    number = replay.path.stem.partition("-")[0]
    for match in (0, int(number)) if number.isdecimal() else (0,):
        terms = Terms(scenario, (replay.entrants[0], replay.entrants[1]), replay.games, seeded_key(seed or 0, match))
        if seed is None or terms.game_seeds()[game] == recorded.seed:
            return terms
    raise ArenaError(f"{replay.path} was not played with the seed {seed}: that gives other games.")


class _Understudy(Witness):
    """Asks the agent wherever the referee asked the seat, until the game is over or the agent fails."""

    def __init__(self, agent: Agent, info: MatchInfo, seat: int, game: int, last_tick: int) -> None:
        self.actions: list[NDArray[np.int16]] = []  # for each tick in which the seat still played
        self.failure: Failure | None = None
        self._seat, self._game, self._last_tick = seat, game, last_tick
        self._tracebacks: list[str] = []
        self._player = Player(agent, info, self._tracebacks.append)

    def asked(self, wave: OpenWave) -> None:
        begun = self._game < wave.first_game + len(wave.seeds)
        if self.failure or (begun and wave.tick > self._last_tick):
            return
        reply, row = self._player.act(wave.observe(self._seat)), np.flatnonzero(wave.live == self._game)
        if isinstance(reply, Fault):
            self._fail(wave.tick if begun else 0, reply)
        elif begun and wave.is_playing(self._seat, row).all():
            action = np.empty(wave.spec.action_shape, np.int16)
            if quantize(reply[row[0]], action):
                self.actions.append(action)
            else:
                drone, control = np.argwhere(~np.isfinite(reply[row[0]]))[0]
                detail = f"drone {drone}'s {wave.spec.controls[control]} is {reply[row[0], drone, control]}"
                self._fail(wave.tick, Fault(Forfeit.NON_FINITE_ACTION, detail))

    def _fail(self, tick: int, fault: Fault) -> None:
        self.failure = Failure(tick, fault.reason.value, fault.detail, "\n".join(self._tracebacks))
