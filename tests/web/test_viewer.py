"""The replay viewer in a real browser. Its scene is compared with what Python reads from the same replay."""

import io
import json
import zlib
from base64 import b64decode
from contextlib import ExitStack
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy.spatial.transform import Rotation

from arena import read_replay
from arena.match.local import play_local
from arena.match.terms import Terms, seeded_key
from arena.outcome import Entrant
from arena.scenarios import load_scenario
from arena.scenarios.formation.shapes import slots
from arena.web.server import serve_site
from arena.web.tape import sheet, tape
from tests.support.browser import chromium, tab

HOSTILE = "<img src=x onerror=alert(1)>"
SETTINGS = {
    "volleyball": {},
    "racing": {"track": "random_3", "gate_opening": 2},
    "formation": {"preset": "base", "shape": "wedge", "team_size": 5},
}
PATIENCE = 30_000  # ms: the machine may be busy, and it draws without a GPU


@pytest.fixture(scope="module")
def replays(tmp_path_factory):
    folder, entrants = tmp_path_factory.mktemp("viewer"), (Entrant(HOSTILE, "1"), Entrant("second", "1"))
    for sport, settings in SETTINGS.items():
        scenario = load_scenario(sport, settings)
        agents = [scenario.house()[name] for name in ("pro", "rookie")]
        play_local(Terms(scenario, entrants, 2, seeded_key(1), folder / sport), agents)
    return {sport: read_replay(folder / sport) for sport in SETTINGS}


@pytest.fixture(scope="module")
def viewer(replays):
    """One tab for all, since each takes a second to start WebGL. A console error fails the last test."""
    with ExitStack() as stack:
        url = stack.enter_context(serve_site(replays["volleyball"].path))
        browser = stack.enter_context(chromium())
        options = {"viewport": {"width": 390, "height": 700}, "device_scale_factor": 0.5, "reduced_motion": "reduce"}
        page = stack.enter_context(tab(browser, **options))
        expect.set_options(timeout=PATIENCE)
        page.goto(url)
        yield Viewer(page)


class Viewer:
    def __init__(self, page):
        self.page, self.element = page, page.locator("replay-viewer")
        self._served = self.element.get_attribute("src")

    def tune(self, base=None, state="paused"):
        """To the start of a match, by default the volleyball that is really served."""
        self.element.evaluate(
            """(viewer, base) => {
                viewer.setAttribute("src", "");
                history.replaceState(null, "", "#");
                viewer.setAttribute("src", base);
            }""",
            base or self._served,
        )
        self.page.wait_for_selector(f"replay-viewer[data-state={state}]")

    def show(self, the_sheet, tapes, state="paused"):
        """Serve these in place of a match. The list of tapes may be changed afterwards."""

        def answer(route):
            name = route.request.url.rpartition("/")[2].removesuffix(".json")
            route.fulfill(body=json.dumps(the_sheet if name == "sheet" else tapes[int(name)], allow_nan=False))

        self.page.route("**/made/*", answer)
        self.tune("made/", state)

    def show_game(self, replay):
        game = replay.game(0)
        self.show(sheet(replay), [tape(replay, game)])
        return game

    def scrub(self, time):
        self.element.locator("[type=range]").evaluate(
            "(slider, time) => { slider.value = time; slider.dispatchEvent(new Event('input')) }", time
        )

    def press(self, *keys):
        self.element.locator("canvas").focus()
        for key in keys:
            self.page.keyboard.press(key)

    def read(self, expression):
        """After the next frame."""
        return self.element.evaluate(f"async viewer => (await new Promise(requestAnimationFrame), {expression})")

    def poses(self, *names):
        """The positions of these objects of the scene, and their rotations."""
        found = f"{json.dumps(names)}.map(name => viewer.scene.getObjectByName(name))"
        rows = np.array(self.read(f"{found}.map(each => [...each.position, ...each.quaternion])"))
        return rows[:, :3], Rotation.from_quat(rows[:, 3:])

    def colours(self):
        """How many there are in a band across the picture, on which nothing is written."""
        box = self.element.locator("canvas").bounding_box()
        box |= {"y": box["y"] + 0.35 * box["height"], "height": 0.35 * box["height"]}
        picture = Image.open(io.BytesIO(self.page.screenshot(clip=box))).convert("RGB")
        return len(picture.getcolors(2**24))

    def __getitem__(self, part):
        return self.element.locator(f".rv-{part}")


def until(game, ticks):
    """A game as it stood while it was being played."""
    poses = {name: values[: ticks + 1] for name, values in game.poses.items()}
    return replace(game, winner=None, ending="", poses=poses, events=game.events[game.events["time"] <= ticks * 0.02])


def test_a_tape_holds_the_stored_poses_exactly_and_nothing_secret(replays):
    replay = replays["racing"]
    game = replay.game(1)
    noise = np.random.default_rng(1).integers(-(2**15), 2**15, (9, 2, 3)) * np.float32(replay.pose_steps["position"])
    for values in (game.poses["position"], noise.astype(np.float32)):
        field = tape(replay, replace(game, poses={"position": values}))["poses"]["position"]
        series = np.frombuffer(zlib.decompress(b64decode(field["data"])), "<i2").reshape(-1, len(values))
        steps = series.cumsum(axis=1, dtype=np.int16).cumsum(axis=1, dtype=np.int16).T.reshape(field["shape"])
        assert np.array_equal(steps, np.rint(values / field["step"]))
    text = json.dumps([sheet(replay), tape(replay, game)], allow_nan=False)
    assert not any(secret in text for secret in ("random_3", "seed", str(game.seed), "actions"))


@pytest.mark.parametrize("sport", SETTINGS)
def test_each_sport_is_drawn_and_ruled_with_names_as_text(viewer, replays, sport):
    game = viewer.show_game(replays[sport])
    viewer.press("End", "c")
    headline = "Draw" if game.winner is None else f"{replays[sport].entrants[game.winner].name} wins"
    expect(viewer["ruling"]).to_have_text(headline + sheet(replays[sport])["endings"][game.ending])
    expect(viewer["seat"].first).to_contain_text(HOSTILE)
    assert viewer.element.locator("img").count() == 0
    assert viewer["events"].locator("button").count() == len(game.events)
    assert viewer.colours() > 200  # the sky alone has under 100


def test_scrubbing_moves_the_ball_and_the_drones_to_their_recorded_poses(viewer, replays):
    poses = replays["volleyball"].game(0).poses
    viewer.tune()
    viewer.scrub(60 * 0.02)
    places, turns = viewer.poses("ball", *(f"drone {n}" for n in range(6)))
    assert places == pytest.approx(np.vstack([poses["ball_position"][60], *poses["position"][60]]), abs=1e-5)
    recorded = Rotation.from_quat(poses["attitude"][60].reshape(6, 4)[:, [1, 2, 3, 0]])
    assert (turns[1:] * recorded.inv()).magnitude() == pytest.approx(0, abs=1e-5)
    viewer.scrub(20.5 * 0.02)
    assert viewer.poses("ball")[0][0] == pytest.approx(poses["ball_position"][20:22].mean(axis=0), abs=1e-5)


def test_at_its_event_the_ball_is_on_the_racket(viewer, replays):
    serve = replays["volleyball"].game(0).events[0]
    viewer.tune()
    viewer["events"].locator("button").first.click()
    assert viewer.read("viewer.time") == pytest.approx(serve["time"], abs=1e-4)
    places, turns = viewer.poses(f"drone {3 * serve['seat'] + serve['drone']}")
    x, y, z = turns[0].inv().apply(serve["position"] - places[0])
    assert np.hypot(x, y) < 0.2
    assert z == pytest.approx(0.055 + 0.1, abs=0.01)


def test_a_drone_passes_a_gate_in_the_plane_where_it_is_drawn(viewer, replays):
    events = viewer.show_game(replays["racing"]).events
    passes = events[(events["kind"] == 1) & (events["seat"] == 0)]
    places, turns = viewer.poses("gate 1", "gate 2", "gate 3")
    seen = turns.inv().apply(passes["position"] - places)
    assert seen[:, 0] == pytest.approx(0, abs=1e-3)
    assert np.abs(seen).max() < 1
    viewer.press("End")
    expect(viewer["splits"].locator("tbody td:nth-child(2)")).to_have_text([f"{time:.2f}" for time in passes["time"]])


def test_slots_are_those_of_the_rules(viewer, replays):
    team = viewer.show_game(replays["formation"]).poses["position"][10, 1]
    viewer.scrub(1)
    places, _ = viewer.poses(*(f"slot {n}" for n in range(5, 10)))
    assert places[:, :2] == pytest.approx(team.mean(axis=0) + slots("wedge", 5).T, abs=1e-3)


def test_the_keys_step_play_and_change_the_game(viewer):
    viewer.tune()
    viewer.press("Shift+ArrowRight", "ArrowRight", "ArrowRight", "ArrowLeft")
    assert viewer.read("viewer.time") == pytest.approx(1.02)
    viewer.press("?")
    expect(viewer["keys"]).to_be_visible()
    viewer.press("Escape", "n")
    expect(viewer["clock"]).to_have_text("0.00 sGame 1")
    viewer.press(" ")
    expect(viewer["clock"]).not_to_contain_text("0.00")
    viewer.press("k")
    expect(viewer.element).to_have_attribute("data-state", "paused")


def test_the_address_names_a_game_and_a_moment(viewer, replays):
    viewer.tune()
    url = viewer.page.url.partition("#")[0]
    viewer.page.goto(f"{url}#game=1&t=0.80")
    expect(viewer["clock"]).to_have_text("0.80 sGame 1")
    assert viewer.poses("ball")[0][0] == pytest.approx(replays["volleyball"].game(1).poses["ball_position"][40])
    viewer.press("ArrowRight")
    expect(viewer.page).to_have_url(f"{url}#game=1&t=0.82")
    viewer.page.goto(f"{url}#game=7")
    expect(viewer["message"]).to_have_text("This replay has games 0 to 1.")


def test_a_forfeit_before_the_first_tick_is_ruled(viewer, replays):
    replay = replays["volleyball"]
    viewer.show(sheet(replay), [tape(replay, replace(until(replay.game(0), 0), winner=0, ending="no_show"))])
    expect(viewer["ruling"]).to_have_text(f"{HOSTILE} winssecond forfeited: no show.")


def test_a_seat_that_plays_alone_has_no_rival(viewer, replays):
    replay = replays["racing"]
    viewer.show(sheet(replay) | {"entrants": ["solo", ""]}, [tape(replay, replay.game(0))])
    viewer.press("End")
    expect(viewer["ruling"]).to_contain_text("Finished at")
    assert viewer.read("viewer.scene.getObjectByName('drone 1') === undefined")


def test_an_unknown_sport_is_drawn_plainly_and_a_misshapen_one_is_explained(viewer, replays):
    replay = replays["formation"]
    tapes = [tape(replay, replay.game(0))]
    viewer.show(sheet(replay) | {"scenario": HOSTILE}, tapes)
    expect(viewer["panel"]).to_contain_text(f"no scene for {HOSTILE}")
    viewer.show(sheet(replay) | {"scenario": "volleyball"}, tapes, state="empty")
    expect(viewer["message"]).to_have_text("This game cannot be drawn: its position has an unusual shape.")
    tapes[0]["poses"]["position"]["step"] = 1e30
    viewer.show(sheet(replay), tapes, state="empty")
    expect(viewer["message"]).to_have_text("This game cannot be drawn: its positions are out of scale.")


def test_a_live_game_is_followed_as_it_grows_and_autoplay_tells_of_its_end(viewer, replays):
    replay = replays["volleyball"]
    game = replay.game(0)
    tapes = [tape(replay, until(game, 2))]
    viewer.element.evaluate("viewer => viewer.toggleAttribute('autoplay', true)")
    viewer.show(sheet(replay) | {"live": True, "games": 1}, tapes)
    viewer.press("k")
    expect(viewer["clock"]).to_have_text("0.04 sLive · game 0")
    tapes[0] = tape(replay, replace(until(game, 10), winner=1, ending="timeout"))
    script = """viewer => new Promise(resolve => {
        addEventListener("gameended", event => resolve([event.detail, viewer.time, viewer.innerText]));
    })"""
    detail, time, text = viewer.element.evaluate(script)
    assert (detail, time) == ({"game": 0}, pytest.approx(0.2))
    assert "second wins" in text
    assert "game" not in viewer.page.url
    viewer.element.evaluate("viewer => viewer.toggleAttribute('autoplay', false)")


def test_a_live_game_plays_at_the_pace_of_its_arrivals_and_is_never_far_behind(viewer):
    script = """async viewer => {
        const { Playhead } = await import(new URL("static/viewer/playhead.js", location.href));
        const playhead = Object.assign(new Playhead(), { playing: true });
        const moves = [1, 2, 3, 4, 5, 6, 7, 8].map(arrival => {
            playhead.receive(0.4 * arrival, true);
            const before = playhead.time;
            playhead.advance(2);
            return playhead.time - before;
        });
        playhead.receive(30, true);
        return [moves.at(-1), playhead.time];
    }"""
    assert viewer.element.evaluate(script) == pytest.approx([0.4, 27.5], abs=0.001)
