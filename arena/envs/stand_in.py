"""An agent that plays the learner's rows, to measure it or to learn from it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from arena.envs.opponents import GameIds, Guest
from arena.spec import MatchInfo, Observation


class StandIn:
    """Like an opponent, it is built anew for each seeded run, and sees that as one long match."""

    def __init__(self, guest: Guest, current_info: Callable[[], MatchInfo]) -> None:
        self._guest, self._current_info = guest, current_info
        self._info: MatchInfo | None = None

    def __call__(self, obs: Observation) -> Any:
        if (info := self._current_info()) is not self._info:
            self._info, self._ids = info, GameIds(info)
            self._guest.forget()
        self._ids.renew(obs.games[obs.tick == 0])
        return self._guest.act(replace(obs, games=self._ids.by_row[obs.games]), self._ids.info)
