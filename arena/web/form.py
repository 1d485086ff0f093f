"""What games add up to for one side of them: how they ended, the sport's metrics and the latency."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from arena.league.store import GameRow, Particulars, Store
from arena.outcome import DRAW

RECENT_MATCHES, RECENT_GAMES = 200, 10_000  # an entrant's page goes no further back than either
LISTED_GAMES = 1024  # on a match's page


@dataclass
class Form:
    matches: int = 0
    games: int = 0
    endings: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # won, lost or drawn
    latencies: list[float] = field(default_factory=list)  # s, of each match that was played over gRPC
    _metrics: defaultdict[tuple[str, ...], list[bytes]] = field(default_factory=lambda: defaultdict(list))

    def add(self, games: Sequence[GameRow], particulars: Particulars, seat: int) -> None:
        self.matches, self.games = self.matches + 1, self.games + len(games)
        size, rows = 4 * len(particulars.metric_names), self._metrics[tuple(particulars.metric_names)]
        for _, winner, ending, _, metrics in games:
            self.endings["won" if winner == seat else "drawn" if winner == DRAW else "lost"][ending] += 1
            rows.append(metrics[seat * size : (seat + 1) * size])
        if (latency := particulars.latencies[seat]) is not None:
            self.latencies.append(latency)

    @property
    def metrics(self) -> dict[str, float]:
        """Each one's mean over the games to which it applies, if there are any."""
        values = defaultdict(list)
        for names, rows in self._metrics.items():
            table = np.frombuffer(b"".join(rows), "<f4").reshape(len(rows), len(names))
            for name, column in zip(names, table.T, strict=True):
                values[name].append(column[np.isfinite(column)])
        return {name: float(each.mean()) for name, parts in values.items() if len(each := np.concatenate(parts))}

    @property
    def median_latency(self) -> float | None:
        return float(np.median(self.latencies)) if self.latencies else None


def forms_by_seat(games: Sequence[GameRow], particulars: Particulars) -> list[Form]:
    forms = [Form(), Form()]
    for seat, form in enumerate(forms):
        form.add(games, particulars, seat)
    return forms


def recent_form(store: Store, seats: Iterable[tuple[int, int]]) -> Form:
    """From an entrant's matches and its seat in each, the latest first."""
    form = Form()
    for number, seat in seats:
        form.add(store.games(number, RECENT_GAMES - form.games), store.particulars(number), seat)
        if form.matches == RECENT_MATCHES or form.games == RECENT_GAMES:
            break
    return form
