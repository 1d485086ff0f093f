import json
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageSequence

import arena
from arena import ArenaError
from arena.match.local import play_local
from arena.match.terms import Terms
from arena.outcome import ABSENT, Entrant
from arena.scenarios import load_scenario
from arena.scenarios.canvas import INK, SEAT_COLOURS
from arena.study.gif import write_gif
from arena.study.lettering import fitted
from tests.study.recording import SPORTS, older_rules, rewritten, wild
from tests.support import agents


def frames_of(file):
    """Each one's pixels, and each one's milliseconds."""
    with Image.open(file) as gif:
        frames = [(np.array(each.convert("RGB")), each.info["duration"]) for each in ImageSequence.Iterator(gif)]
    return zip(*frames, strict=True)


def has(pixels, colour):
    return (pixels == colour).all(axis=-1).any()


@pytest.mark.parametrize("name", ["volleyball", "racing", "formation"])
def test_a_game_plays_in_real_time_and_rests_on_its_ruling(name, tmp_path):
    (sport, chosen), path = SPORTS[name], tmp_path / "m.replay"
    arena.play_match(sport, wild, "house:idle", games=2, seed=1, settings=chosen, replay=path)
    seconds, replay = arena.export_gif(path, 1, tmp_path / "m.gif"), arena.read_replay(path)
    (pictures, times), game = frames_of(tmp_path / "m.gif"), replay.game(1)

    assert sum(times[:-1]) / 1000 == pytest.approx(len(game.actions) * replay.spec.tick_seconds, abs=0.04)
    assert sum(times) / 1000 == seconds
    assert times[-1] >= 2000
    assert all(has(pictures[0][:56], colour) for colour in SEAT_COLOURS)
    assert [tuple(each[-1, 0]) for each in pictures[-2:]] == [
        (255, 255, 255),
        INK if game.winner is None else SEAT_COLOURS[game.winner],
    ]
    drawn = load_scenario(sport, chosen).draw(game.poses, game.scenery).astype(int)
    if name != "formation":  # whose trails pass through poses between its ticks
        assert np.abs(pictures[-1][56:-48] - drawn).max() < 48


def test_a_game_is_drawn_after_its_rules_and_settings_have_changed(rallies, tmp_path):
    def age(records):
        older_rules(records)
        records[0].header.scenario.settings_json = json.dumps({"team_size": 3, "wind": 0})

    arena.export_gif(rewritten(rallies, tmp_path / "old.replay", age), 0, tmp_path / "m.gif", speed=20)


@pytest.mark.parametrize("names", [("Żółw 🐢 東京", "فريق " * 12), ("a\nb\x1b[0m", "W" * 999), ("alone", "")])
def test_any_names_are_shown_even_if_no_tick_was_played(names, tmp_path):
    entrants = Entrant(names[0], "1"), Entrant(names[1], "1") if names[1] else ABSENT
    play_local(Terms(load_scenario("formation"), entrants, 1, b"", tmp_path / "m.replay"), [agents.nan, wild])
    arena.export_gif(tmp_path / "m.replay", 0, tmp_path / "m.gif")
    (picture,), _ = frames_of(tmp_path / "m.gif")
    assert [has(picture[:56, 34:], colour) for colour in SEAT_COLOURS] == [True, bool(names[1])]


def test_a_long_name_keeps_both_ends():
    text, font = fitted("runs/" * 30 + "step_200.onnx", 16, 300)
    assert font.getlength(text) <= 300
    assert text.startswith("runs/")
    assert text.endswith("step_200.onnx")


@settings(max_examples=10)
@given(seed=st.integers(0, 999), changes=st.lists(st.sampled_from([0, 0.01, 0.5, 1]), max_size=4))
def test_frames_of_few_colours_come_back_exactly(seed, changes):
    rng, file = np.random.default_rng(seed), BytesIO()
    colours = rng.integers(256, size=(40, 3), dtype=np.uint8)
    frames = [rng.choice(colours, (20, 30))]
    for share in changes:
        frames.append(np.where(rng.random((20, 30, 1)) < share, rng.choice(colours, (20, 30)), frames[-1]))
    write_gif(file, [(each, 40) for each in frames], frames)
    assert np.array_equal(next(frames_of(file)), frames)


def test_a_mistake_writes_nothing(rallies, tmp_path):
    (tmp_path / "replay.gif").write_bytes(rallies.read_bytes())
    for game, name, speed, message in [
        (4, "m.gif", 1, "games 0 to 3"),
        (0, "m.gif", 0, "speed"),
        (0, "replay.gif", 1, "not an earlier export"),
        (0, "replay.gif/m.gif", 1, "Cannot write"),
    ]:
        with pytest.raises(ArenaError, match=message):
            arena.export_gif(rallies, game, tmp_path / name, speed=speed)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [rallies.read_bytes()]
