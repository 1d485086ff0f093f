"""The three ways to host a match: in this process, in a worker, and over gRPC."""

import pytest

import arena
from tests.support.agents import AGENTS

HOSTS = {"inline": {}, "worker": {"hang_seconds": 30}, "remote": {"remote": True}}


def play(a, b=f"{AGENTS}:hover", **options):
    return arena.play_match("volleyball", a, b, **{"seed": 4} | options)


@pytest.mark.parametrize(
    ("a", "b"), [("house:pro", "house:rookie"), (f"{AGENTS}:jittery", f"{AGENTS}:jittery")], ids=["house", "random"]
)
def test_every_host_gives_the_same_digest_and_the_same_replay(tmp_path, a, b):
    results = [play(a, b, replay=tmp_path / host, **options) for host, options in HOSTS.items()]
    assert len({result.digest for result in results}) == 1
    assert len({(tmp_path / host).read_bytes() for host in HOSTS}) == 1
    assert results[0].forfeits == (0, 0)


@pytest.mark.parametrize(
    ("agent", "ending"), [("crash", "crash"), ("nan", "non_finite_action"), ("wrong_shape", "malformed_action")]
)
def test_a_fault_is_judged_over_grpc_as_it_is_in_process(agent, ending):
    inline, remote = play(f"{AGENTS}:{agent}"), play(f"{AGENTS}:{agent}", remote=True)
    assert remote.endings == {ending: 32}
    assert (remote.digest, remote.faults) == (inline.digest, inline.faults)


def test_a_match_of_several_waves_is_the_same_over_grpc():
    options = {"games": 4200, "settings": {"team_size": 6}}
    assert play(f"{AGENTS}:hover", remote=True, **options).digest == play(f"{AGENTS}:hover", **options).digest


def test_an_agent_that_hangs_in_a_worker_forfeits():
    result = play(f"{AGENTS}:hover", f"{AGENTS}:silent", hang_seconds=1.5)
    assert (result.wins, result.endings, result.game_ticks) == ((32, 0), {"timeout": 32}, 32 * 5)


def test_an_agent_that_kills_its_process_forfeits_only_its_unfinished_games(tmp_path):
    worker = play(f"{AGENTS}:die_late", hang_seconds=30, replay=tmp_path / "match.replay")
    assert 0 < worker.forfeits[0] < 24
    assert str(worker.faults[0]) == "crash: its process exited with status 3"
    assert play(f"{AGENTS}:die_late", remote=True).digest == worker.digest
    assert arena.verify_replay(tmp_path / "match.replay").digest == worker.digest
    assert [path.name for path in tmp_path.iterdir()] == ["match.replay"]


def once(tmp_path, first_time, afterwards="hover(obs)"):
    """An agent that does something at tick 60 of the first attempt at its match only."""
    (tmp_path / "once.py").write_text(f"""
import os, pathlib, runpy, signal, time
hover, mark = runpy.run_path({AGENTS!r})["hover"], pathlib.Path(__file__).with_name("mark")
again = mark.exists()
def policy(obs):
    if not again and obs.tick[0] == 60:
        mark.touch()
        {first_time}
    return {afterwards} if again else hover(obs)
""")
    return f"{tmp_path / 'once.py'}:policy"


@pytest.mark.parametrize("host", ["worker", "remote"])
def test_a_worker_killed_from_outside_costs_a_replayed_match_and_no_forfeit(tmp_path, host):
    result = play(once(tmp_path, "os.kill(os.getpid(), signal.SIGKILL)"), **HOSTS[host])
    assert (tmp_path / "mark").exists()
    assert result.digest == play(f"{AGENTS}:hover").digest


def test_a_crash_is_not_escaped_by_playing_otherwise_the_second_time(tmp_path):
    assert play(once(tmp_path, "os._exit(1)", afterwards="hover(obs) - 9"), hang_seconds=30).endings == {"crash": 32}


def test_a_crash_is_seen_even_if_the_agent_has_forked(tmp_path):
    result = play(once(tmp_path, "os._exit(1) if os.fork() else time.sleep(600)"), hang_seconds=100)
    assert str(result.faults[0]) == "crash: its process exited with status 1"
