import json
import time

import numpy as np
import pytest

import arena
from arena.match.clock import Clock, TimeControl
from arena.runner.check.report import Timing
from tests.support import agents
from tests.support.agents import AGENTS, hover
from tests.support.commands import arena_cli


def only_finding(agent, scenario="volleyball", **options):
    report = arena.check(scenario, agent, **{"games": 12} | options)
    [finding] = report.findings
    assert report.passed != finding.fails
    assert finding.what in str(report)
    assert finding.fix in str(report)
    return finding


@pytest.fixture
def league(tmp_path):
    def write(**clock):
        lines = ['scenario = "volleyball"', "games = 3", "[clock]", *(f"{key} = {clock[key]}" for key in clock)]
        (tmp_path / "league.toml").write_text("\n".join(lines))
        return tmp_path / "league.toml"

    return write


@pytest.mark.parametrize("agent", [hover, agents.jittery])
def test_a_sound_agent_passes_under_the_files_games_and_clock(league, agent):
    report = arena.check(league(tick_seconds=5, bank_seconds=0), agent)
    assert (report.passed, report.findings, report.games) == (True, (), 3)
    assert report.timing.ticks == report.timing.match_ticks > 10
    assert report.timing.round_trip_seconds == pytest.approx(5 - report.timing.worst_seconds)


@pytest.mark.parametrize(
    ("agent", "kind", "what"),
    [
        (agents.wrong_shape, "shape", "At tick 0, with 12 rows"),
        (lambda obs: None, "shape", "got NoneType"),
        (lambda obs: hover(obs).squeeze(), "shape", "with 1 row,"),
        (lambda obs: hover(obs)[:1].repeat(12, axis=0), "shape", "got (12, 3, 4)"),
        (lambda obs: 3.0 + hover(obs).astype(float), "range", "100% of its actions"),
    ],
)
def test_a_wrong_answer_is_found(agent, kind, what):
    finding = only_finding(agent)
    assert (finding.kind, finding.fails) == (kind, kind != "range")
    assert what in finding.what


def test_a_nan_is_placed_by_game_tick_and_control():
    def policy(obs):
        actions = hover(obs)
        actions[(obs.games == 7) & (obs.tick == 4), 1, 2] = np.nan
        return actions

    assert "1 of 12 games. The first was in game 7, at tick 4, in the pitch of drone 1" in only_finding(policy).what


def test_a_nan_after_its_own_flight_is_over_is_no_fault():
    def policy(obs):
        return np.where(obs["flying"][:, None, None] > 0, np.ones((7, 2)), np.nan)

    assert arena.check("formation", policy, games=8).findings == ()


def test_an_exception_comes_with_the_agents_own_traceback():
    class Broken:
        def __init__(self):
            raise OSError("no weights")

    finding = only_finding(agents.crash)
    assert "At tick 5" in finding.what
    assert "a bug in the policy" in finding.traceback
    assert finding.traceback.count("File ") == 1
    assert "no weights" in only_finding(Broken).traceback


def test_memory_that_outlives_a_match_is_found():
    seen = set()

    def policy(obs):
        assert obs.tick[0] not in seen
        seen.add(obs.tick[0])
        return hover(obs)

    assert only_finding(policy).kind == "second_match"


def test_memory_by_row_is_advised_against_and_memory_by_game_is_not():
    class ByRow:
        def __init__(self):
            self.yaw = np.linspace(0, 0.5, 12)

        def places(self, obs):
            return np.arange(len(obs))

        def __call__(self, obs):
            actions = hover(obs)
            actions[..., 3] = self.yaw[self.places(obs), None]
            return actions

    class ByGame(ByRow):
        def places(self, obs):
            return obs.games

    assert only_finding(ByRow).kind == "rows"
    assert arena.check("volleyball", ByGame, games=12).findings == ()


def test_slowness_is_judged_against_the_clock_without_playing_the_match_out(league):
    def slow(obs):
        time.sleep(0.03)
        return hover(obs)

    class SlowToBuild:
        def __init__(self):
            time.sleep(0.05)

    report = arena.check(league(tick_seconds=0.001, bank_seconds=2), slow, seconds=0)
    assert ([each.kind for each in report.findings], report.passed) == (["slow"], False)
    assert report.timing.ticks == 5 < report.timing.match_ticks
    assert "bank of 0.05 s ran out" in only_finding(slow, league(tick_seconds=0.001, bank_seconds=0.05)).what
    assert only_finding(SlowToBuild, league(ready_seconds=0.01)).kind == "slow_start"


def test_the_round_trip_that_is_left_is_the_longest_that_the_clock_allows():
    control, seconds = TimeControl(tick_seconds=0.1, bank_seconds=1), [0.7, 0.01, 0.09, 0.12] + [0.02] * 9

    def forfeits(round_trip):
        clock = Clock(control, 0)
        for each in seconds:
            clock.start(0)
            if clock.expired(each + round_trip):
                return True
            clock.stop(each + round_trip)
        return False

    timing = Timing.of(0, seconds, len(seconds), control)
    assert timing.bank_paid_seconds == pytest.approx(0.62)
    assert (forfeits(timing.round_trip_seconds - 1e-6), forfeits(timing.round_trip_seconds + 1e-6)) == (False, True)


def test_a_hang_is_ended_and_shown_where_it_was(league):
    finding = only_finding(f"{AGENTS}:silent", league(tick_seconds=0.5, bank_seconds=0))
    assert (finding.kind, finding.what[:9]) == ("hang", "At tick 5")
    assert finding.traceback.endswith("in silent")


def test_the_command_exits_with_1_for_a_death_and_2_for_a_mistake():
    run = arena_cli("check", "volleyball", f"{AGENTS}:die", "--json")
    [finding] = json.loads(run.stdout)["findings"]
    assert (run.returncode, finding["kind"]) == (1, "death")
    assert arena_cli("check", "volleyball", "team.py").returncode == 2


def test_an_agent_that_does_not_load_is_a_finding(tmp_path):
    (tmp_path / "team.py").write_text("import no_such_module")
    finding = only_finding(f"{tmp_path / 'team.py'}:policy")
    assert finding.kind == "load"
    assert "no_such_module" in finding.traceback
