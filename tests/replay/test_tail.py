"""Following a replay's draft as it grows, ends, or gives way to another."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena.match.referee import Referee
from arena.outcome import RULING
from arena.replay.container import SIGNATURE, ReplayError, pack, read_records
from arena.replay.draft import draft_of
from arena.replay.tail import Tail
from tests.support import agents
from tests.support.commands import wait_until
from tests.support.matches import make_terms

GAMES = 4


def record(folder, seed, agent=agents.jittery):
    path = folder / f"{seed}.replay"
    arena.play_match("volleyball", agent, agents.hover, games=GAMES + 2, seed=seed, replay=path)
    return path


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """In waves of three games, so that those which are followed lie in two."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("arena.scenarios.wave.MAX_WAVE_GAMES", 3)
        return record(tmp_path_factory.mktemp("tail"), 1)


def opening(source, records):
    return SIGNATURE + b"".join(map(pack, list(read_records(source))[:records]))


def follow(folder, data):
    path = folder / "match.replay"
    draft_of(path).write_bytes(data)
    tail = Tail(path, GAMES)
    tail.read_on()
    return tail, path


def assert_begins(whole, part):
    assert (part.seed, part.actions.size, part.side) == (0, 0, whole.side)
    assert all(np.array_equal(poses, whole.poses[name][: len(poses)]) for name, poses in part.poses.items())
    assert whole.events.tobytes().startswith(part.events.tobytes())
    if RULING in part.events["kind"]:
        assert (part.winner, part.ending) == (whole.winner, whole.ending)
        assert len(part.poses["position"]) == len(whole.poses["position"])
    else:
        assert (part.winner, part.ending) == (None, "")


@settings(max_examples=25)
@given(st.lists(st.floats(0, 1), max_size=8), st.booleans())
def test_a_file_fed_in_any_pieces_gives_the_same_games(source, cuts, is_renamed):
    data, start, games = source.read_bytes(), len(opening(source, 1)), list(arena.read_replay(source))
    with tempfile.TemporaryDirectory() as folder:
        tail, path = follow(Path(folder), data[:start])
        for cut in sorted(cuts):
            draft_of(path).write_bytes(data[: start + round(cut * (len(data) - start))])
            tail.read_on()
            assert tail.is_drafted()
            for number in filter(tail.game, range(GAMES)):
                assert_begins(games[number], tail.game(number))
        draft_of(path).write_bytes(data)
        if is_renamed:
            draft_of(path).rename(path)
        tail.read_on()
    for number in range(GAMES):
        assert tail.game(number).ending
        assert_begins(games[number], tail.game(number))
    assert tail.game(GAMES) is tail.game(-1) is None


def test_a_draft_without_a_whole_header_cannot_be_followed_yet(source, tmp_path):
    for size in (0, 5, 10, len(opening(source, 1)) - 1):
        with pytest.raises(ReplayError):
            follow(tmp_path, source.read_bytes()[:size])


@pytest.mark.parametrize("fate", ["deleted", "begun again", "overtaken", "finished by another", "damaged"])
def test_an_attempt_that_goes_is_lost_and_never_mixed_with_the_next(source, tmp_path, fate):
    tail, path = follow(tmp_path, opening(source, 3))
    assert len(tail.game(0).poses["position"]) == 51
    other, draft = record(tmp_path, 2).read_bytes(), draft_of(path)
    contents = {"begun again": opening(source, 2), "overtaken": other, "damaged": opening(source, 3) + bytes(99)}
    if fate in contents:
        draft.write_bytes(contents[fate])  # in place, as when an inode is used again
    else:
        draft.unlink()
    if fate == "finished by another":
        path.write_bytes(other)
    tail.read_on()
    assert (tail.is_lost, tail.is_drafted(), tail.game(0)) == (True, False, None)


def test_a_forfeit_ends_a_game_without_a_ruling(tmp_path):
    tail, _ = follow(tmp_path, record(tmp_path, 1, agents.crash).read_bytes())
    assert (tail.game(0).winner, tail.game(0).ending, len(tail.game(0).poses["position"])) == (1, "crash", 6)


def test_even_a_match_of_one_game_reaches_the_draft_every_fifty_ticks(tmp_path):
    path = tmp_path / "match.replay"
    with Referee(make_terms(1, path)) as referee:
        for _ in range(51):
            referee.play([agents.hover(referee.observe(seat)) for seat in range(2)])
        wait_until(lambda: draft_of(path).stat().st_size, 5)
        tail = Tail(path, GAMES)
        wait_until(lambda: tail.read_on() or (tail.game(0) and len(tail.game(0).poses["position"]) == 51), 5)
        assert tail.game(0) is tail.game(0)
