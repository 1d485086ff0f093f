"""A replay may come from anybody."""

import json
import struct
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

import arena
from arena.match import terms
from arena.replay import header
from arena.replay.container import SIGNATURE, pack, read_records
from arena.replay.encoder import replay_header
from arena.scenarios import load_scenario
from arena.v1.replay_pb2 import Chunk, ReplayRecord, WaveEnd, WaveStart
from tests.support import agents
from tests.support.commands import ROOT

MIB = 2**20
STORED = [*sorted(ROOT.glob("tests/data/sports-1/*.replay")), ROOT / "tests/data/version-1/replays/000002.replay"]
ORIGINALS = st.sampled_from(STORED).map(lambda path: list(read_records(path)))

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("strangers") / "mailed.replay"


def write(path, records):
    """Each is a record, or its bytes."""
    frames = (zstandard.compress(each if isinstance(each, bytes) else each.SerializeToString()) for each in records)
    path.write_bytes(SIGNATURE + b"".join(struct.pack("<I", len(frame)) + frame for frame in frames))


def opening(sport="volleyball", games=1, **values):
    """A header, and the start of a wave of all its games."""
    scenario = load_scenario(sport, values)
    poses, scenery = (games * sum(each.size for each in fields) for fields in (scenario.poses, scenario.scenery))
    start = WaveStart(seeds=[1] * games, poses=bytes(2 * poses), scenery=bytes(4 * scenery))
    return [
        ReplayRecord(header=replay_header(scenario, [("a", "1"), ("b", "1")], games)),
        ReplayRecord(wave_start=start),
    ]


def still_chunk(ticks, games=1, events=0):
    """Of 3v3 volleyball."""
    rows = ticks * games
    arrays = {"games": bytes(2 * rows), "poses": bytes(90 * rows), "checksums": bytes(4 * rows)}
    chunk = Chunk(rows_by_tick=[games] * ticks, actions=[bytes(24 * rows)] * 2, events=bytes(40 * events), **arrays)
    return ReplayRecord(chunk=chunk)


def delimited(number, data):
    size, length = len(data), bytearray()
    while size >= 128:
        length.append(size & 127 | 128)
        size >>= 7
    return bytes([number << 3 | 2, *length, size]) + data


def padded_waves():
    first, start = opening()
    first.header.games = 100
    end = ReplayRecord(wave_end=WaveEnd(winners=[0], endings=[0], ticks=[0], metrics=bytes(64)))
    yield first
    for game in range(4):
        start.wave_start.first_game = game
        yield start.SerializeToString() + delimited(15, bytes(40 * MIB))
        yield end


def copied_games():
    first, start = opening(games=4096)
    first.header.games = 1_000_000
    results = [0] * 4096
    end = ReplayRecord(wave_end=WaveEnd(winners=results, endings=results, ticks=results, metrics=bytes(64 * 4096)))
    yield first
    for wave in range(4):
        start.wave_start.first_game = 4096 * wave
        yield from (start, end)


@pytest.mark.parametrize(
    ("records", "message"),
    [
        (padded_waves, "it unpacks beyond the limit of 64 MiB plus 1,024 times"),
        (lambda: [*opening(), *[still_chunk(1, events=100_000)] * 20], "its ticks unpack beyond the limit of 16 MiB"),
        (copied_games, "its seeds and checksums unpack beyond the limit"),
        (lambda: [delimited(1, b"\x22\x00" * 10 * MIB)], "limit of 10,000 fields"),
        (lambda: [*opening(), delimited(3, b"\x22\x00" * 10 * MIB)], "limit of 32 fields"),
        (lambda: [*opening(), delimited(3, delimited(2, bytes(20 * MIB)))], "lists of numbers are longer"),
        (lambda: [*opening(), still_chunk(0)], "it should have rows"),
    ],
    ids=["padding", "events", "copies", "header fields", "chunk fields", "numbers", "empty chunks"],
)
def test_a_small_file_that_unpacks_into_much_is_refused_in_little_memory(path, records, message):
    write(path, records())
    assert path.stat().st_size < 50_000
    tracemalloc.start()
    try:
        with pytest.raises(arena.ArenaError, match=message):
            arena.read_replay(path).game(arena.read_replay(path).games - 1)
        assert tracemalloc.get_traced_memory()[1] < 100 * MIB
    finally:
        tracemalloc.stop()


def with_settings(text):
    return lambda header: setattr(header.scenario, "settings_json", text)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda header: setattr(header, "games", 2**32 - 1), "1 to 1,000,000 games"),
        (lambda header: setattr(header.scenario.spec, "drones", 2**31), "an action has 1 to"),
        (lambda header: header.poses[0].shape.extend([0, 2**31, 2**31, 2**31]), "at most 65,536 values"),
        (lambda header: header.poses[0].shape.extend([1] * 70), "of 8 axes"),
        (lambda header: setattr(header.poses[0], "step", np.nan), "a pose's step"),
        (lambda header: header.metrics.extend(["m"] * 2000), "at most 1,024 metrics"),
        (with_settings(" " * 5 * MIB), "it may take 4 MiB"),
        (with_settings("[" * 100_000), "not a JSON object"),
        (with_settings(json.dumps({"track": dict.fromkeys(range(5000))})), "its settings are beyond the limit"),
    ],
)
def test_a_header_that_describes_too_much_is_refused_on_opening(path, change, message):
    first, start = opening()
    change(first.header)
    write(path, [first, start])
    with pytest.raises(arena.ArenaError, match=message):
        arena.read_replay(path)


def test_a_wave_is_no_larger_than_its_settings_allow(path):
    write(path, opening("racing", 4096, camera=True, image_width=1280))
    with pytest.raises(arena.ArenaError, match="more than the 1 games"):
        arena.verify_replay(path)


def test_a_replay_can_name_no_file_and_write_no_escape_to_a_terminal(path):
    (path.parent / "league.toml").write_text('scenario = "volleyball"')
    for name in (str(path.parent / "league.toml"), "\x1b[2J" * 200):
        first, start = opening()
        first.header.scenario.name = name
        write(path, [first, start])
        with pytest.raises(arena.ArenaError, match="no scenario") as refusal:
            arena.verify_replay(path)
        assert str(refusal.value).isprintable()


def test_the_dullest_real_matches_are_within_the_limits(tmp_path, monkeypatch):
    """With next to no allowance, as for a match that is long enough to have used it up."""
    assert header.MAX_GAMES >= terms.MAX_GAMES
    monkeypatch.setattr("arena.replay.limits.FREE_CHUNK_BYTES", 0)
    monkeypatch.setattr("arena.replay.limits.FREE_RANDOM_BYTES", 0)
    monkeypatch.setattr("arena.replay.limits.MAX_RECORD_BYTES", 0)

    def still(obs):
        return np.zeros((len(obs), *obs.spec.action_shape))

    for sport, agent, values in (
        ("formation", still, {"team_size": 8, "obstacles": 128, "obstacle_speed": 0}),
        ("racing", agents.wrong_shape, {"track": "straight_200"}),
    ):
        result = arena.play_match(sport, agent, agent, games=1024, settings=values, replay=tmp_path / sport)
        assert arena.verify_replay(tmp_path / sport).digest == result.digest


def look_at(path):
    """Raises nothing but ArenaError. What verifies can also be read."""
    verified = None
    with suppress(arena.ArenaError):
        verified = arena.verify_replay(path)
    games = None
    with suppress(arena.ArenaError):
        games = list(arena.read_replay(path))
    assert verified is None or len(games) == len(verified.outcomes)


def spliced(data, draw):
    place = draw(st.integers(0, len(data)))
    return data[:place] + draw(st.binary(max_size=4)) + data[place + draw(st.integers(0, 4)) :]


@given(st.sampled_from(STORED), st.data())
def test_any_change_to_a_files_bytes_gives_a_result_or_a_clear_error(path, original, data):
    path.write_bytes(spliced(original.read_bytes(), data.draw))
    look_at(path)


@given(ORIGINALS, st.data())
def test_so_does_any_change_to_a_records_bytes_under_a_valid_checksum(path, records, data):
    index = data.draw(st.integers(0, len(records) - 1))
    records[index] = spliced(records[index].SerializeToString(), data.draw)
    write(path, records)
    look_at(path)


@given(ORIGINALS, st.data())
def test_so_does_any_order_of_records(path, records, data):
    place = data.draw(st.integers(0, len(records)))
    records[place : place + data.draw(st.integers(0, 2))] = data.draw(st.lists(st.sampled_from(records[:]), max_size=3))
    path.write_bytes(SIGNATURE + b"".join(map(pack, records)))
    look_at(path)


def change_a_field(message, draw):
    field, value = draw(st.sampled_from(message.ListFields() or [(None, None)]))
    if field is None:
        return
    is_list = hasattr(value, "extend")
    index = draw(st.integers(0, len(value) - 1)) if is_list else None
    old = value[index] if is_list else value
    if not draw(st.integers(0, 7)):
        value.pop(index) if is_list else message.ClearField(field.name)
    elif field.message_type:
        change_a_field(old, draw)
    else:
        numbers = st.integers(0, 5) | st.integers(0, 2**32 - 1)
        kinds = {bool: st.booleans(), int: numbers, float: st.floats(), str: st.text(max_size=5)}
        new = spliced(old, draw) if isinstance(old, bytes) else draw(kinds[type(old)])
        value.__setitem__(index, new) if is_list else setattr(message, field.name, new)


@settings(max_examples=2 * settings.default.max_examples)
@given(ORIGINALS, st.data())
def test_so_does_any_change_to_its_fields(path, records, data):
    for _ in range(data.draw(st.integers(1, 3))):
        change_a_field(records[data.draw(st.integers(0, len(records) - 1))], data.draw)
    write(path, records)
    look_at(path)


KEYS = st.sampled_from(["name", "start", "laps", "gate", "position", "yaw", "\ud800"])
WORDS = st.sampled_from(["mixed", "random_200", "own.toml", "hard", "\ud800", "\0"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS,
    lambda values: st.lists(values, max_size=3) | st.dictionaries(KEYS, values, max_size=3),
    max_leaves=6,
)


@given(ORIGINALS, st.data())
def test_so_does_any_setting(path, records, data):
    scenario = records[0].header.scenario
    values = json.loads(scenario.settings_json)
    scenario.settings_json = json.dumps(values | {data.draw(st.sampled_from(list(values)) | KEYS): data.draw(VALUES)})
    write(path, records)
    look_at(path)
