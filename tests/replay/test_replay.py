import os
import struct
from dataclasses import replace

import numpy as np
import pytest
import zstandard
from arena_tug import Tug
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import arena
from arena.match.local import play_local
from arena.outcome import EVENT
from arena.replay.container import MAGIC, SIGNATURE, pack, read_records
from arena.replay.encoder import replay_header
from arena.replay.series import Series
from arena.replay.writer import ReplayWriter
from arena.scenarios import load_scenario
from arena.scenarios.wave import Wave
from tests.support import agents
from tests.support.matches import make_terms


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    path = tmp_path_factory.mktemp("replay") / "match.replay"
    return path, arena.play_match("volleyball", agents.jittery, agents.hover, games=6, seed=1, replay=path)


@pytest.fixture
def forged(recorded, tmp_path):
    """Verify a copy whose records, by kind, have been changed and then packed again with valid checksums."""

    def verify(change):
        records = list(read_records(recorded[0]))
        kinds = [record.WhichOneof("payload") for record in records]
        change({kind: getattr(record, kind) for kind, record in reversed(list(zip(kinds, records, strict=True)))})
        (tmp_path / "forged.replay").write_bytes(SIGNATURE + b"".join(map(pack, records)))
        with pytest.raises(arena.ArenaError) as refusal:
            arena.verify_replay(tmp_path / "forged.replay")
        return str(refusal.value)

    return verify


def flip(message, field, index):
    data = bytearray(getattr(message, field))
    data[index] ^= 2
    setattr(message, field, bytes(data))


def test_a_replay_holds_the_match_and_verifies(recorded):
    path, result = recorded
    replay, verified = arena.read_replay(path), arena.verify_replay(path)
    assert (replay.scenario, replay.rules_version, replay.games) == ("volleyball", 1, 6)
    assert replay.settings == {"team_size": 3, "control": "rates"}
    assert [entrant.name for entrant in replay.entrants] == ["jittery", "hover"]
    assert (verified.digest, verified.outcomes.tobytes()) == (result.digest, result.outcomes.tobytes())
    for index, outcome in enumerate(result.outcomes):
        game = replay.game(index)
        assert (game.side, game.winner, len(game.actions)) == (index % 2, outcome["winner"], outcome["ticks"])
        assert game.ending == result.scenario.endings[outcome["ending"]]
        assert replay.event_kinds[game.events[-1]["kind"]] == "ruling"
        assert game.poses["ball_position"][-1] == pytest.approx(game.events[-1]["position"], abs=6e-4)
    with pytest.raises(arena.ArenaError, match="no game 6"):
        replay.game(6)


def test_poses_and_actions_are_what_was_seen_and_done_across_chunks_and_waves(tmp_path):
    seen, done, game = [], [], 4150

    def watcher(obs):
        actions = agents.jittery(obs)
        for row in np.flatnonzero(obs.games == game):
            seen.append((obs["ball_position"][row], obs["position"][row], obs["opponent_position"][row]))
            done.append(actions[row])
        return actions

    result = arena.play_match(
        "volleyball", watcher, agents.jittery, games=4300, seed=1, replay=tmp_path / "large.replay"
    )
    recording = arena.read_replay(tmp_path / "large.replay").game(game)
    ball, ours, theirs = map(np.array, zip(*seen, strict=True))
    assert recording.poses["ball_position"][:-1] == pytest.approx(ball, abs=6e-4)
    assert recording.poses["position"][:-1] == pytest.approx(np.stack([ours, theirs], axis=1), abs=6e-4)
    assert recording.actions[:, 0] == pytest.approx(np.array(done), abs=2e-5)
    games = list(arena.read_replay(tmp_path / "large.replay"))
    assert [len(each.actions) for each in games] == result.outcomes["ticks"].tolist()
    assert np.array_equal(games[game].poses["position"], recording.poses["position"])
    assert np.array_equal(games[game].events, recording.events)
    assert len(arena.verify_replay(tmp_path / "large.replay").outcomes) == 4300


@pytest.mark.parametrize("games", [32, 1024])
def test_noisy_3v3_play_takes_at_most_100_bytes_a_game_tick(tmp_path, games):
    def noise(obs):
        return np.random.uniform(-1, 1, (len(obs), 3, 4))

    result = arena.play_match("volleyball", noise, noise, games=games, seed=1, replay=tmp_path / "noisy.replay")
    assert (tmp_path / "noisy.replay").stat().st_size <= 100 * result.game_ticks


@pytest.mark.parametrize(
    "pair", [("crash", "hover"), ("hover", "nan"), ("nan", "wrong_shape")], ids=["midway", "at once", "both"]
)
def test_a_forfeited_match_has_a_replay_that_verifies(tmp_path, pair):
    result = arena.play_match(
        "volleyball", *(getattr(agents, name) for name in pair), games=4100, replay=tmp_path / "r"
    )
    assert arena.verify_replay(tmp_path / "r").digest == result.digest
    assert arena.read_replay(tmp_path / "r").game(3).ending in result.endings


def test_a_changed_action_fails_with_its_game_and_tick(forged):
    def change(records):
        data = bytearray(records["chunk"].actions[1])
        data[(17 * 6 + 4) * 12 + 11] ^= 2
        records["chunk"].actions[1] = bytes(data)

    assert "game 4, tick 17: the actions do not give" in forged(change)


def test_a_changed_pose_fails_with_its_game_and_tick(forged):
    message = forged(lambda records: flip(records["chunk"], "poses", (17 * 6 + 4) * 45 + 11))
    assert "game 4, tick 17: the recorded pose" in message


def test_a_changed_result_fails_with_its_game_and_the_true_one(forged, recorded):
    def change(records):
        records["wave_end"].winners[2] ^= 1

    outcome = recorded[1].outcomes[2]
    assert f"game 2, tick {outcome['ticks']}: the result is recorded as" in (message := forged(change))
    assert f"but is a win for seat {outcome['winner']}" in message


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r["wave_start"].seeds.__setitem__(3, 7), "game 3, tick 0: the start"),
        (lambda r: r["wave_end"].endings.__setitem__(1, 0), "game 1, tick"),
        (lambda r: r["wave_end"].endings.__setitem__(1, len(r["header"].endings) - 1), "game 1, tick"),
        (lambda r: r["wave_end"].endings.__setitem__(1, 99), "of no known kind"),
        (lambda r: r["wave_end"].ticks.__setitem__(5, 3), "game 5, tick"),
        (lambda r: flip(r["wave_end"], "metrics", 2), "the metrics differ"),
        (lambda r: flip(r["chunk"], "checksums", 0), "game 0, tick 0"),
        (lambda r: flip(r["chunk"], "events", EVENT.fields["drone"][1]), "the recorded events"),
        (lambda r: r["chunk"].ClearField("events"), "game 0, tick"),
        (lambda r: r["chunk"].rows_by_tick.pop(), "a chunk record is malformed"),
        (lambda r: flip(r["chunk"], "games", 0), "game 0, tick 0: the record and the rules differ"),
        (lambda r: flip(r["chunk"], "games", 1), "a game that is not in its wave"),
        (lambda r: setattr(r["footer"], "digest", "0"), "its digest"),
        (lambda r: setattr(r["header"], "games", 7), "after 6 of 7 games"),
        (lambda r: r["header"].scenario.spec.controls.reverse(), "the spec in its header"),
        (lambda r: r["header"].endings.reverse(), "the endings in its header"),
        (lambda r: setattr(r["header"].poses[0], "step", 1), "the poses in its header"),
        (lambda r: setattr(r["header"].scenario, "settings_json", '{"control": "rotors"}'), "the spec in its header"),
        (lambda r: setattr(r["header"].scenario, "settings_json", '{"team_size": 1}'), "in its header"),
        (lambda r: setattr(r["header"].scenario, "settings_json", "3"), "not a JSON object"),
    ],
)
def test_any_other_change_fails_with_its_cause(forged, change, message):
    assert message in forged(change)


def test_forfeits_that_no_referee_would_give_do_not_verify(tmp_path):
    scenario = load_scenario("volleyball")
    wave = Wave(scenario, 0, np.arange(2, dtype=np.uint64))
    writer = ReplayWriter(tmp_path / "r", replay_header(scenario, make_terms().entrants, 2))
    writer.begin_wave(wave)
    while len(wave.live):  # a seat crashes out of one game, and plays on in the other
        wave.step(np.zeros((2, len(wave.live), 3, 4), np.int16), writer.add)
        if wave.tick == 3:
            wave.end(np.array([0]), 1, scenario.endings.index("crash"))
    writer.end_wave()
    writer.finish()
    writer.close()
    with pytest.raises(arena.ArenaError, match=r"game 1, .* does not fit the forfeits"):
        arena.verify_replay(tmp_path / "r")


def test_a_replay_of_other_rules_cannot_be_verified_but_can_be_watched(forged, tmp_path):
    assert "version 99 of the rules" in forged(lambda records: setattr(records["header"].scenario, "rules_version", 99))
    assert len(arena.read_replay(tmp_path / "forged.replay").game(0).poses["position"]) > 10


def test_a_replay_can_be_watched_without_its_sport(tmp_path):
    def pull(obs):
        return np.ones((len(obs), 1, 2))

    play_local(make_terms(2, tmp_path / "tug.replay", Tug()), [pull, lambda obs: -pull(obs)])
    assert arena.read_replay(tmp_path / "tug.replay").game(1).poses["rope"].tolist() == [0, 1, 2, 3, 4, 5]
    with pytest.raises(arena.ArenaError, match="no scenario 'tug'"):
        load_scenario("tug")


def test_a_file_cut_at_any_record_or_within_one_says_so(recorded, tmp_path):
    data, ends = recorded[0].read_bytes(), [len(SIGNATURE)]
    while ends[-1] < len(data):
        ends.append(ends[-1] + 4 + struct.unpack_from("<I", data, ends[-1])[0])
    for length in [*ends[:-1], *(end - 1 for end in ends), *(end + 2 for end in ends[:-1])]:
        (tmp_path / "cut.replay").write_bytes(data[:length])
        with pytest.raises(arena.ArenaError, match="cut short"):
            arena.verify_replay(tmp_path / "cut.replay")


@given(st.floats(0, 1, exclude_max=True), st.integers(1, 255))
def test_any_damaged_byte_is_a_clear_error_or_harmless(recorded, place, mask):
    data, path = bytearray(recorded[0].read_bytes()), recorded[0].with_name("damaged.replay")
    data[int(place * len(data))] ^= mask
    path.write_bytes(data)
    try:
        arena.verify_replay(path)
    except arena.ArenaError:
        return
    assert list(read_records(path)) == list(read_records(recorded[0]))  # a bit that Zstandard does not use


def test_what_is_not_a_replay_is_refused_with_the_cause(tmp_path):
    bomb = zstandard.compress(bytes(65 * 2**20))
    for data, message in (
        (b"", "not a replay file"),
        (b"\x80\x04 a pickle", "not a replay file"),
        (MAGIC + struct.pack("<I", 2), "format is version 2"),
        (SIGNATURE + struct.pack("<I", len(bomb)) + bomb, "limit of 64 MiB"),
    ):
        (tmp_path / "file").write_bytes(data)
        with pytest.raises(arena.ArenaError, match=message):
            arena.read_replay(tmp_path / "file")
    with pytest.raises(arena.ArenaError, match="No such file"):
        arena.read_replay(tmp_path / "absent")


@given(arrays(np.int16, (12, 5)), arrays(np.intp, 12, elements=st.integers(0, 2)))
def test_a_series_comes_back_whole_from_its_pieces(values, places):
    encoder, decoder = Series(3, 5), Series(3, 5)
    for rows in (slice(4), slice(4, 12)):
        data = encoder.encode(np.split(values[rows], 2), places[rows])
        assert np.array_equal(decoder.decode(data, places[rows]), values[rows])


def test_an_interrupted_match_leaves_the_old_replay_and_no_draft(recorded, tmp_path):
    def interrupt(obs):
        raise KeyboardInterrupt

    (tmp_path / "match.replay").write_bytes(recorded[0].read_bytes())
    with pytest.raises(KeyboardInterrupt):
        arena.play_match("volleyball", interrupt, agents.hover, replay=tmp_path / "match.replay")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [recorded[0].read_bytes()]


def test_a_replay_never_replaces_a_file_of_another_kind(tmp_path):
    (tmp_path / "team.py").write_text("precious")
    with pytest.raises(arena.ArenaError, match="is not a replay"):
        arena.play_match("volleyball", agents.hover, agents.hover, replay=tmp_path / "team.py")
    assert (tmp_path / "team.py").read_text() == "precious"


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs Linux's full device")  # noqa: PTH110
def test_a_full_disk_is_an_error_and_leaves_no_replay(tmp_path):
    (tmp_path / "match.replay.draft").symlink_to("/dev/full")
    with pytest.raises(arena.ArenaError, match="No space left"):
        arena.play_match("volleyball", agents.jittery, agents.hover, replay=tmp_path / "match.replay")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kept", [1, 12, 13, 15])
def test_a_replay_of_a_matchs_first_games_is_that_of_a_match_of_so_many(tmp_path, kept):
    """In waves of 11, so that the cut falls in the first wave, in the second, and at the end."""
    sport, agents = Tug(image_width=300), [lambda obs: np.ones((len(obs), 2)), lambda obs: np.zeros((len(obs), 2))]
    whole = play_local(replace(make_terms(15, tmp_path / "excerpt.replay", sport), replay_games=kept), agents)
    play_local(make_terms(kept, tmp_path / "short.replay", sport), agents)
    assert whole.games == 15
    assert (tmp_path / "excerpt.replay").read_bytes() == (tmp_path / "short.replay").read_bytes()
