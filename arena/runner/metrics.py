"""A running league's figures, for Prometheus."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import prometheus_client as prometheus
from prometheus_client.core import CounterMetricFamily, Metric
from prometheus_client.registry import Collector

from arena.errors import ArenaError
from arena.match.result import MatchResult
from arena.outcome import FORFEITS
from arena.server import Server
from arena.wire.channels import split_address

_LATENCY_BUCKETS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1)  # s


class Metrics(Collector):
    """`gauges` has each one's description and a way to read it, from any thread, by name."""

    def __init__(self, server: Server, gauges: Mapping[str, tuple[str, Callable[[], float]]]) -> None:
        self._server, self._forfeits = server, Counter(dict.fromkeys(FORFEITS, 0))
        self._registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        for name, (description, read) in gauges.items():
            prometheus.Gauge(f"arena_{name}", description, registry=registry).set_function(read)
        self._matches = prometheus.Counter("arena_matches", "Matches recorded", registry=registry)
        self._games = prometheus.Counter("arena_games", "Games recorded", registry=registry)
        self._ticks = prometheus.Counter("arena_game_ticks", "Ticks of those games", registry=registry)
        self._latency = prometheus.Histogram(
            "arena_latency_seconds", "A seat's mean wait in a match", buckets=_LATENCY_BUCKETS, registry=registry
        )
        registry.register(self)

    def count(self, result: MatchResult) -> None:
        self._matches.inc()
        self._games.inc(result.games)
        self._ticks.inc(result.game_ticks)
        self._forfeits.update({ending: games for ending, games in result.endings.items() if ending in FORFEITS})
        for latency in result.latencies or ():
            self._latency.observe(latency)

    def collect(self) -> Iterator[Metric]:
        yield _by_label("arena_forfeits", "Games that ended in a forfeit", "reason", self._forfeits)
        yield _by_label("arena_refusals", "Calls that the server refused", "status", self._server.refusals)
        yield CounterMetricFamily("arena_lag_seconds", "Server delay charged to nobody", self._server.lag_seconds)

    @contextmanager
    def served(self, listen: str) -> Iterator[str]:
        """Yields the address that it has."""
        host, port = split_address(listen)
        try:
            http, _ = prometheus.start_http_server(port, host, self._registry)
        except OSError as error:
            raise ArenaError(f"Cannot serve metrics on {listen}: {error.strerror}.") from None
        with http:
            try:
                yield f"{listen.rpartition(':')[0]}:{http.server_port}"
            finally:
                http.shutdown()


def _by_label(name: str, description: str, label: str, counts: Mapping[str, int]) -> Metric:
    family = CounterMetricFamily(name, description, labels=[label])
    for value, count in dict(counts).items():
        family.add_metric([value], count)
    return family
