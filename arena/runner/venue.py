"""Where matches of the organizer's own agents are played."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from arena.match.result import MatchResult
from arena.match.terms import Terms
from arena.runner.host import play_in_worker
from arena.runner.jobs import Contestant
from arena.runner.worker import Pool
from arena.scenarios import Scenario

if TYPE_CHECKING:
    from arena.runner.cluster.hosts import Hosts
    from arena.server import Server


class Venue:
    """This machine. `workers` is how many matches it should be given at once."""

    def __init__(self, pool: Pool, workers: int) -> None:
        self.pool, self.workers = pool, workers

    async def play(self, terms: Terms, agents: Sequence[Contestant]) -> MatchResult:
        """Returns once the replay is on this machine's disk."""
        return await play_in_worker(self.pool, terms, agents)

    def hosts(self, scenario: Scenario, server: "Server", address: str, *, share_cores: bool) -> "Hosts | None":
        """Other servers for connected teams' matches, if it has any."""
        return None
