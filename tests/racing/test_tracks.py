from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.league.file import read_league
from arena.scenarios import load_scenario
from tests.support.heat import own_track, started

FILE = """\
start = [0, 0, 2]
laps = 2

[[gate]]
position = [8, 0, 2]
yaw = 0

[[gate]]  # and back
position = [8, 8, 2.5]
yaw = 180.0
"""
LEAGUE = """\
name = "Hangar cup"
scenario = "racing"
settings = { track = ["tracks/hangar.toml", "slalom_3"], camera = true }
stage = [{ format = "round_robin" }]
entrant = [{ name = "a" }, { name = "b" }]
"""


def track(value, **settings):
    (only,) = load_scenario("racing", {"track": value} | settings, folder=Path.cwd()).tracks
    return only


def test_the_families_have_gates_every_five_metres():
    assert track("straight_3").gates == ((5, 0, 2, 0), (10, 0, 2, 0), (15, 0, 2, 0))
    assert [gate.y for gate in track("slalom_6").gates] == [0, 1.5, -1.5, 1.5, -1.5, 1.5]
    assert [len(track(name).gates) for name in ("straight_1", "random_200", " Slalom-17")] == [1, 200, 17]


def test_split_s_is_three_laps_of_71_metres():
    circuit = track("Split-S")
    centres = np.array(circuit.gates)[:, :3]
    assert np.linalg.norm(centres - np.roll(centres, 1, axis=0), axis=1).sum() == pytest.approx(71.0, abs=0.05)
    assert (circuit.passes, track("alphapilot").passes) == (21, 11)


@pytest.mark.parametrize(("count", "sideways", "yaw"), [(3, 1.5, 15), (5, 3, 30), (10, 4.5, 50)])
def test_random_gates_fill_their_ranges(count, sideways, yaw):
    gates = started(400, track=f"random_{count}")[1].states(np.arange(400))["gates"]
    x, y, z = np.moveaxis(gates["position"], -1, 0)
    turn = np.degrees(np.arcsin(gates["heading"][..., 1]))
    assert (x == 5 * np.arange(1, count + 1)).all()
    for values, low, high in ((y, -sideways, sideways), (z, 1.5, 3.5), (turn, -yaw, yaw)):
        assert (values.min(), values.max()) == pytest.approx((low, high), abs=0.01 * (high - low))
    assert abs(np.corrcoef([*y.T, *z.T, *turn.T]) - np.eye(3 * count)).max() < 0.2


@pytest.mark.parametrize(("level", "tracks"), [(0, 9), (3, 3)])
def test_a_mixed_draw_is_even(level, tracks):
    scenario, games = started(1800, level=level)
    drawn = np.bincount(games.states(np.arange(1800))["heat"]["track"])
    assert drawn == pytest.approx([1800 / tracks] * tracks, rel=0.2)
    assert all(each.name.startswith("random") for each in scenario.tracks) == (level == 3)


@pytest.mark.parametrize(
    ("text", "encoding", "newline"),
    [(FILE, "utf-8", "\n"), (FILE, "utf-8-sig", "\r\n"), (FILE.rstrip(), "ascii", "\n")],
)
def test_a_track_file_is_read_however_it_was_saved(tmp_path, text, encoding, newline):
    (tmp_path / "hangar.toml").write_text(text, encoding, newline=newline)
    own = track(tmp_path / "hangar.toml")
    assert (own.name, own.start, own.gates, own.laps) == ("hangar", (0, 0, 2), ((8, 0, 2, 0), (8, 8, 2.5, 180)), 2)


def test_a_leagues_track_is_found_beside_its_file_and_its_replays_need_no_file(tmp_path):
    (tmp_path / "tracks").mkdir()
    (tmp_path / "tracks" / "hangar.toml").write_text(FILE)
    (tmp_path / "league.toml").write_text(LEAGUE)
    league = read_league(tmp_path / "league.toml")
    assert ([each.name for each in league.scenario.tracks], league.games) == (["hangar", "slalom_3"], 8)

    settings, replay = {"track": str(tmp_path / "tracks" / "hangar.toml")}, tmp_path / "own.replay"
    result = arena.play_match("racing", "house:pro", "house:idle", games=2, settings=settings, replay=replay)
    (tmp_path / "tracks" / "hangar.toml").unlink()
    assert result.metrics[0]["gates_passed"] == 4
    assert arena.verify_replay(replay).digest == result.digest


def test_settings_from_a_replay_or_a_server_cannot_name_a_file(tmp_path):
    (tmp_path / "hangar.toml").write_text(FILE)
    with pytest.raises(arena.ArenaError, match="cannot name a file"):
        load_scenario("racing", {"track": str(tmp_path / "hangar.toml")})


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[8, 8, 2.5]", "[8, 2, 2.5]", "gates 1 and 2 overlap"),
        ("[8, 8, 2.5]", "[8, 0, 2]", "gates 1 and 2 overlap"),
        ("[8, 8, 2.5]", "[8.4, 1, 2]", "the opening of gate 1 is blocked by gate 2"),
        ("[8, 8, 2.5]", "[8, 8, -2.5]", "the opening of gate 2 reaches under the ground"),
        ("[8, 8, 2.5]", "[8, 8, 0.5]", "the opening of gate 2 reaches under the ground"),
        ("[8, 8, 2.5]", "[8, 800, 2.5]", "gate 1 is over 304 m from the one before"),
        ("[8, 8, 2.5]", "[8, 1e300, 2.5]", "gate 2 is over 1500 m from the origin"),
        ("[8, 8, 2.5]", "[8, nan, 2.5]", "gate 2: 'position' should be a finite number"),
        ("[8, 8, 2.5]", "[8, 8]", r"gate 2: 'position' should be its centre in metres, such as \[5, 0, 2\]"),
        ("[8, 8, 2.5]", "[8, 8, 2,5]", "gate 2: 'position' should be its centre"),
        ("[8, 8, 2.5]", "(8, 8, 2.5)", r"not valid TOML(.|\n)*position = \(8"),
        ("[0, 0, 2]", "[0, 0, 0]", "the start must be at least 0.4 m above the ground"),
        ("[0, 0, 2]", "[7.8, 0, 2]", "the start is too close to gate 1"),
        ("yaw = 180.0", "", "gate 2: the key 'yaw' is missing"),
        ("yaw = 180.0", 'yaw = "180"', "gate 2: 'yaw' should be a valid number"),
        ("yaw = 180.0", "yaw = 180\nlaps = 3", "gate 2: 'laps' belongs at the top"),
        ("[[gate]]", "[[gates]]", "Did you mean 'gate'"),
        ("[[gate]]", "[gate]", r"Head each gate with \[\[gate\]\]"),
        ("laps = 2", "laps = 101", "1 to 200 gates, laps included, not 202"),
    ],
)
def test_a_track_that_cannot_be_flown_or_read_is_refused_with_the_gate_named(tmp_path, old, new, cause):
    (tmp_path / "hangar.toml").write_text(FILE.replace(old, new))
    with pytest.raises(arena.ArenaError, match=f"hangar(.|\n)*{cause}"):
        track(tmp_path / "hangar.toml")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"track": "splits"}, "Did you mean 'split_s'"),
        ({"track": "straight_0"}, "1 to 200 gates"),
        ({"track": "random_999999999"}, "1 to 200 gates"),
        ({"track": "absent.toml"}, "Cannot read the track file"),
        ({"track": []}, "1 to 100 tracks"),
        ({"track": 5}, "a track's name"),
        ({"track": "split_s", "level": 3}, "level 3 races random tracks"),
        ({"track": "split_s", "gate_opening": 1.55}, "gates 4 and 5 overlap"),
        ({"track": "straight_100", "time_limit": 10}, "gate 77 cannot be reached"),
        ({"gate_opening": 2}, "one of the 'mixed' tracks"),
        ({"track": "~nobody-at-all/a.toml"}, "Cannot read the track file"),
        ({"track": [own_track((9, 0, 5, 0)), own_track((8, 0, 5, 0))]}, "two different tracks are called 'own'"),
        ({"track": own_track((0.6, 0, 5, 0)), "level": 2}, "the start is too close"),
        ({"image_width": 100}, "multiple of 16"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_cause(settings, cause):
    with pytest.raises(arena.ArenaError, match=cause):
        load_scenario("racing", settings, folder=Path.cwd())


@given(st.floats(-3, 3), st.floats(-3, 3), st.floats(-180, 180), st.floats(-180, 180))
def test_frames_are_refused_if_they_share_a_point_and_accepted_if_they_keep_their_distance(x, y, yaw, other_yaw):
    across = np.linspace(-1.35, 1.35, 200)[:, None]
    first, second = (
        np.add(centre, across * (-np.sin(np.radians(turn)), np.cos(np.radians(turn))))
        for centre, turn in (((0, 0), yaw), ((x, y), other_yaw))
    )
    gap = np.linalg.norm(first[:, None] - second, axis=-1).min()  # between their middle planes
    try:
        track(own_track((20, 0, 5, yaw), (20 + x, y, 5, other_yaw)))
    except arena.ArenaError:
        assert gap < 0.7
    else:
        assert gap > 0
        assert np.linalg.norm(first[20:-20, None] - second[20:-20], axis=-1).min() > 0.25
