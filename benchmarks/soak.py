"""An open ladder under full load, over TLS on loopback.

python -m benchmarks.soak [--agents 200] [--matches 100] [--minutes 10] [--crowd]
"""

import argparse
import multiprocessing
import statistics
import tempfile
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

from arena import admin
from arena.client import MatchReport
from benchmarks import crowd
from benchmarks.leagues import LeagueProcess, competitors, write_league
from benchmarks.measuring import print_table

_PROCESSES = 4
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@dataclass(frozen=True)
class Soak:
    samples: list[dict[str, float]]  # the server's metrics, about twice a second
    reports: list[MatchReport]
    forfeits: int  # games, in the league's log
    fewest_matches: int  # that an entrant played


def soak(
    folder: Path, agents: int, matches: int, seconds: float, *, agent: str, processes: int, hostile: bool = False
) -> Soak:
    """Each agent takes two matches at once, so that the league's own limit is what is reached."""
    file = write_league(folder, f"[limits]\nmatches_at_once = {matches}", ['format = "nash"\nwait_seconds = 0'])
    (folder / "roster.csv").write_text("team\n" + "".join(f"team {index}\n" for index in range(agents)))
    options = "--listen", "127.0.0.1:0", "--tls", "--metrics", "127.0.0.1:0", "--workers", "1"
    with LeagueProcess(file, *options) as server:
        url, samples = server.announced("Metrics at"), []
        server.announced("Competitors run")
        invitations = admin.import_roster(file, folder / "roster.csv").invitations
        admin.pause(file, "for all to join")  # or a process's matches would pass for a slow link in its later agents
        with competitors(invitations, agent, processes, folder / "stop", matches=2) as players:
            while scrape(url)["arena_entrants_online"] < agents:
                assert not any(each.done() and each.result() for each in players)
                time.sleep(0.1)
            admin.resume(file)
            if hostile:
                arguments = admin.add_entrant(file, "hostile"), seconds
                multiprocessing.get_context("spawn").Process(target=crowd.besiege, args=arguments, daemon=True).start()
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                samples.append(scrape(url))
                time.sleep(0.5)
        assert "Traceback" not in server.log, server.log
    records = admin.matches(file)
    played = [sum(each.entrant in [name for name, _ in record.entrants] for record in records) for each in invitations]
    reports = [report for each in players for report in each.result()]
    return Soak(samples, reports, sum(sum(record.forfeits) for record in records), min(played))


def scrape(url: str) -> dict[str, float]:
    """Samples of one name are added up."""
    totals: dict[str, float] = {}
    with _DIRECT.open(url) as page:
        for family in text_string_to_metric_families(page.read().decode()):
            for sample in family.samples:
                totals[sample.name] = totals.get(sample.name, 0) + sample.value
    return totals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", type=int, default=200)
    parser.add_argument("--matches", type=int, default=100)
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--agent", default="house:rookie")
    parser.add_argument("--crowd", action="store_true", help="with bad clients all the while")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        size = options.agents, options.matches, 60 * options.minutes
        run = soak(Path(scratch), *size, agent=options.agent, processes=_PROCESSES, hostile=options.crowd)

    rows, count = [], len(run.samples)
    for minute in range(options.minutes):
        samples = run.samples[minute * count // options.minutes : (minute + 1) * count // options.minutes]
        in_play = statistics.median(each["arena_matches_in_play"] for each in samples)
        memory = max(each["process_resident_memory_bytes"] for each in samples) / 1e6
        totals = (samples[-1].get(f"arena_{name}_total", 0) for name in ("matches", "game_ticks", "refusals"))
        rows.append([f"{figure:,.0f}" for figure in (minute + 1, in_play, memory, *totals)])
    print_table(["Minute", "Matches in play", "Server, MB", "Matches", "Game-ticks", "Refusals"], rows)
    latency = statistics.median(report.mean_latency_seconds for report in run.reports)
    print(f"Games forfeited: {run.forfeits}. The fewest matches of any entrant: {run.fewest_matches}.")
    bank = min(report.bank_seconds for report in run.reports)
    print(f"Median latency {1000 * latency:.0f} ms. Lowest bank {bank:.1f} s.")


if __name__ == "__main__":
    main()
