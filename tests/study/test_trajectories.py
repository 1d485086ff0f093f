import json
import shutil
from io import BytesIO
from unittest.mock import patch

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import arena
from arena import ArenaError
from arena.envs import BatchEnv
from arena.league.store import Store
from arena.match.local import play_local
from arena.match.terms import Terms
from arena.outcome import ABSENT, Entrant
from arena.scenarios import load_scenario
from arena.study.png import to_png
from tests.study.recording import SPORTS, Spy, older_rules, rewritten, wild
from tests.support import agents
from tests.support.commands import ROOT


def exported(paths, folder, **options):
    done = arena.export_trajectories(paths, folder / "out.parquet", **options)
    table = pd.read_parquet(folder / "out.parquet")
    assert (done.rows, done.episodes) == (len(table), table.episode.nunique())
    return table


@pytest.mark.parametrize("name", SPORTS)
@settings(max_examples=3)
@given(seed=st.integers(0, 999), games=st.integers(2, 5), part_bytes=st.sampled_from([2**26, 1, 50_000]))
def test_rows_are_what_the_agents_saw_and_what_training_pays(name, seed, games, part_bytes, tmp_path_factory):
    (sport, chosen), spies, folder = SPORTS[name], (Spy(), Spy()), tmp_path_factory.mktemp("match")
    arena.play_match(sport, *spies, games=games, seed=seed, settings=chosen, replay=folder / "m.replay")
    with patch("arena.study.trajectories._PART_BYTES", part_bytes):
        table = exported(folder, folder)

    env = BatchEnv(sport, games, seats=2, settings=chosen, autoreset="disabled")
    obs, steps = env.reset(seed), []
    while env.active.any():
        steps.append(env.step(wild(obs)))
        obs = steps[-1].observation

    assert table.episode.is_monotonic_increasing
    assert table.episode.nunique() == 2 * games
    recorded = list(arena.read_replay(folder / "m.replay"))
    for _, rows in table.groupby("episode"):
        ((game, seat),) = set(zip(rows.game, rows.seat, strict=True))
        played = [step for step in steps if step.played[seat * games + game]]
        assert rows.tick.tolist() == list(range(len(played)))
        for column in ("reward", "drone_rewards", "terminated", "truncated"):
            assert np.array_equal(
                rows[column].tolist(), [getattr(step, column)[seat * games + game] for step in played]
            )
        states, images = zip(*spies[seat].seen[game][: len(rows)], strict=True)
        assert np.array_equal(np.stack(rows.observation), states)
        assert np.array_equal(np.stack(rows.action), recorded[game].actions[: len(rows), seat].reshape(len(rows), -1))
        if name == "camera":
            assert np.array_equal([[np.array(Image.open(BytesIO(each)))] for each in rows.image_camera], images)
        assert set(rows.outcome) == {{seat: "win", None: "draw"}.get(recorded[game].winner, "loss")}
        assert set(rows.ending) == {recorded[game].ending}


def test_waves_follow_each_other_and_memory_is_let_go_in_row_groups(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.scenarios.wave.MAX_WAVE_GAMES", 3)
    monkeypatch.setattr("arena.study.parquet._GROUP_BYTES", 1)
    arena.play_match("formation", wild, wild, games=7, seed=1, replay=tmp_path / "m.replay")
    assert exported(tmp_path, tmp_path).query("tick == 0").game.tolist() == sorted(2 * list(range(7)))
    assert pq.ParquetFile(tmp_path / "out.parquet").num_row_groups == 3


def test_one_entrant_and_its_wins_can_be_kept(rallies, tmp_path):
    whole = exported([rallies, rallies], tmp_path)
    assert whole.episode.nunique() == 8
    kept, expected = (
        exported(rallies, tmp_path, entrant="house:rookie", won=True),
        whole.query("entrant == 'house:rookie' and outcome == 'win'"),
    )
    assert set(kept.opponent) == {"house:idle"}
    assert np.array_equal(np.stack(kept.observation), np.stack(expected.observation))
    with pytest.raises(ArenaError, match="Did you mean 'house:rookie'"):
        exported(rallies, tmp_path, entrant="house:rooky")


def test_the_metadata_says_how_to_read_a_row(tmp_path):
    for damping in (0.0, 0.25):
        arena.play_match(
            "formation", wild, wild, games=1, settings={"damping": damping}, replay=tmp_path / f"{damping}.replay"
        )
    table = exported(tmp_path, tmp_path)
    metadata = json.loads(pq.read_schema(tmp_path / "out.parquet").metadata[b"arena"])
    assert [metadata["settings"][each]["damping"] for each in table.settings.unique()] == [0, 0.25]
    (time,) = (each["start"] for each in metadata["spec"]["fields"] if each["name"] == "time")
    assert np.allclose(np.stack(table.observation)[:, time], table.tick * metadata["spec"]["tick_seconds"])


def test_a_forfeit_truncates_and_leaves_the_other_games_rows_in_place(tmp_path):
    spy = Spy()

    def faulty(obs):
        return np.where(((obs.games == 0) & (obs.tick == 3))[:, None, None], np.nan, spy(obs))

    arena.play_match("volleyball", faulty, agents.crash, games=3, seed=1, replay=tmp_path / "m.replay")
    table = exported(tmp_path, tmp_path, entrant="faulty")
    ends = table[table.truncated][["tick", "outcome", "ending"]].to_numpy().tolist()
    assert ends == [[2, "loss", "non_finite_action"], [4, "win", "crash"], [4, "win", "crash"]]
    assert all(np.array_equal(row.observation, spy.seen[row.game][row.tick][0]) for row in table.itertuples())

    arena.play_match("volleyball", agents.nan, wild, games=2, replay=tmp_path / "m.replay")
    with pytest.raises(ArenaError, match="nothing to export"):
        exported(tmp_path, tmp_path)


def test_an_absent_seat_has_no_rows(tmp_path):
    play_local(Terms(load_scenario("formation"), (Entrant("a", "1"), ABSENT), 2, b"", tmp_path / "m.replay"), [wild])
    assert set(exported(tmp_path, tmp_path).seat) == {0}


def test_a_leagues_void_matches_are_left_out(tmp_path):
    league = shutil.copytree(ROOT / "tests/data/version-1", tmp_path / "league")
    table = exported(league, tmp_path)
    assert all(file.endswith(f"{match:06}.replay") for file, match in set(zip(table.file, table.match, strict=True)))
    assert 3 in set(table.match)
    with Store(league, writable=True, brief=True) as store:
        store.void(3)
    assert set(exported(league, tmp_path).match) == set(table.match) - {3}


def wrong_checksum(records):
    chunk = records[2].chunk
    chunk.checksums = bytes(4) + chunk.checksums[4:]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (older_rules, "version 0 of the rules"),
        (wrong_checksum, "game 0, tick 0: the actions do not give the recorded state"),
        (list.pop, "cut short"),
    ],
)
def test_a_bad_replay_is_named_and_an_earlier_export_stays(rallies, tmp_path, change, message):
    bad, out = rewritten(rallies, tmp_path / "bad.replay", change), tmp_path / "out.parquet"
    arena.export_trajectories(rallies, out)
    before = out.read_bytes()
    for paths in ([bad], [rallies, bad]):
        with pytest.raises(ArenaError, match=f"bad.replay: .*{message}"):
            arena.export_trajectories(paths, out)
    assert out.read_bytes() == before
    assert sorted(tmp_path.iterdir()) == [bad, out]


def test_specs_are_not_mixed(rallies, tmp_path):
    arena.play_match("volleyball", wild, wild, games=1, settings={"team_size": 1}, replay=tmp_path / "small.replay")
    with pytest.raises(ArenaError, match="differ in team_size"):
        exported([rallies, tmp_path], tmp_path)


def test_nothing_but_an_earlier_export_is_replaced(rallies, tmp_path):
    pd.DataFrame({"rank": [1]}).to_parquet(tmp_path / "ranking.parquet")
    shutil.copy(rallies, tmp_path / "replay.parquet")
    for out in (rallies, tmp_path / "ranking.parquet", tmp_path / "replay.parquet"):
        before = out.read_bytes()
        with pytest.raises(ArenaError, match=r"should end in \.parquet|not an earlier export"):
            arena.export_trajectories(rallies, out)
        assert out.read_bytes() == before


@pytest.mark.parametrize("shape", [(4, 5, 3), (4, 5), (2, 3, 4), (6,)])
def test_an_image_of_any_shape_is_kept_exactly(shape):
    image = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
    assert np.array_equal(np.array(Image.open(BytesIO(to_png(image)))).reshape(shape), image)
