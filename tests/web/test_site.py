"""A league's pages, its API and its export, over real sockets and in a real browser."""

import json
import shutil
import threading
import urllib.error
import urllib.request
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

import arena
from arena import admin
from arena.league.store import Store
from arena.league.teams import Teams
from arena.web.export import export_site
from arena.web.server import serve_site
from benchmarks.leagues import LeagueProcess
from tests.support.browser import chromium, tab
from tests.support.commands import wait_until
from tests.support.leagues import agent, rows, write_league
from tests.support.results import record, remote_league

HOSTILE = "<img src=x onerror=alert(1)>"
ENTRANTS = {
    "pro": "house:pro",
    HOSTILE: "house:rookie",
    "\"idle'": "house:idle",
    "crasher": agent("crash"),
    "a": agent("hover"),
}
STAGES = 'format = "swiss"\n[[stage]]\nformat = "double_knockout"\ntop = 3'
PAGES = [
    "index",
    "heatmap/1-1",
    "brackets",
    "results/all/1",
    "results/1/1",
    "entrants/1",
    "entrants/3",
    "matches/1",
    "watch",
]
OWN_TRACK = "start = [0, 0, 2]\n[[gate]]\nposition = [8, 0, 2]\nyaw = 0\n"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    arena.run_league(write_league(folder, ENTRANTS, STAGES, "seed = 1\ngames = 2"), folder / "out", workers=1)
    return folder / "out"


@pytest.fixture(scope="module")
def url(league):
    with serve_site(league) as url:
        yield url


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def get(url):
    with DIRECT.open(url) as response:
        return response.read()


def status(url, path, **headers):
    """The path goes as it is written."""
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status


@contextmanager
def static_host(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as host:
        threading.Thread(target=host.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{host.server_port}/"
        finally:
            host.shutdown()


def test_every_page_fits_a_phone_with_no_error_and_a_name_stays_text(browser, url):
    with tab(browser, viewport={"width": 360, "height": 500}, reduced_motion="reduce") as page:
        for path in PAGES:
            page.goto(f"{url}{path}.html", wait_until="load")
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path
            assert page.locator("img[src=x]").count() == 0
            assert HOSTILE in page.locator("main").text_content() or path in ("matches/1", "entrants/3")


def test_the_standings_are_the_leagues_and_the_keyboard_leads_from_a_cell_to_its_matches(browser, url, league):
    table = arena.standings(league)
    with tab(browser, color_scheme="dark") as page:
        page.goto(url)
        assert page.locator(".standings .name").all_text_contents() == [row.entrant for row in table.rows]
        expect(page.locator(".standings tbody tr").last).to_contain_text(f"{table.rows[-1].nash_win_rate:.1%}")
        page.get_by_role("button", name="Switch between light and dark").press("Enter")
        page.get_by_role("link", name="Heatmap", exact=True).press("Enter")
        expect(page.locator("html")).to_have_attribute("data-theme", "light")
        page.locator(".heat td a").first.focus()
        page.keyboard.press("ArrowRight")
        second = page.locator(".heat td a").nth(1)
        expect(second).to_be_focused()
        games = int(second.get_attribute("title").split()[-2])
        page.keyboard.press("Enter")
        expect(page.locator(".results tbody tr")).to_have_count(games // 2)
        page.goto(f"{url}brackets.html")
        expect(page.locator(".champion").first).to_have_text(f"Won by {table.rows[0].entrant}")
        assert page.locator(".tie").count() >= 6
        assert page.locator(".swiss .turn").count() == 15


def test_a_page_follows_the_results_and_keeps_its_focus(browser, tmp_path):
    with remote_league(tmp_path, "abc") as store:
        record(store, "a 9 b 1", "a 9 c 1", "b 9 c 1")
        with serve_site(tmp_path) as url, tab(browser) as page:
            page.goto(url)
            page.locator(".standings .name").first.focus()
            record(store, "c 200 a 0", "c 200 b 0")
            store.change("UPDATE teams SET online = 1 WHERE name = 'c'")
            expect(page.locator(".standings .name")).to_have_text(["c", "a", "b"], timeout=30_000)
            expect(page.locator(".standings tbody tr").first.get_by_role("img", name="online")).to_be_visible()
            expect(page.locator(".standings .name").nth(1)).to_be_focused()


def test_the_api_agrees_with_the_standings_and_an_entrants_figures_with_its_replays(url, league):
    table, listed = arena.standings(league), json.loads(get(f"{url}api/standings.json"))
    assert [{key: row[key] for key in row.keys() - {"id", "online"}} for row in listed] == json.loads(table.to_json())
    pro, its = json.loads(get(f"{url}api/entrants/0.json")), rows(table)["pro"]
    assert [sum(each[key] for each in pro["opponents"]) for key in ("wins", "losses")] == [its.wins, its.losses]
    replays = [
        arena.read_replay(league / "replays" / f"{each.number:06}.replay") for each in admin.matches(league, "pro")
    ]
    games = [(game, [each.name for each in replay.entrants].index("pro")) for replay in replays for game in replay]
    touches = [game.metrics[seat]["touches"] for game, seat in games]
    assert pro["recent"]["metrics"]["touches"] == pytest.approx(sum(touches) / len(games))
    assert sum(pro["recent"]["endings"]["won"].values()) == its.wins
    assert get(f"{url}replays/1.replay") == (league / "replays" / "000001.replay").read_bytes()


def test_the_export_is_the_same_site_works_from_a_sub_path_and_has_no_secret(browser, league, tmp_path):
    folder, out = shutil.copytree(league, tmp_path / "league"), tmp_path / "host" / "2030" / "spring cup"
    (tmp_path / "roster.csv").write_text("team,email\nlate,late@example.org\n")
    [invitation] = admin.import_roster(folder, tmp_path / "roster.csv", address="arena.example.org:443").invitations
    admin.void(folder, [1], "in the Swiss")
    assert export_site(folder, out).failures == []
    exported = b"".join(file.read_bytes() for file in out.rglob("*.*") if file.is_file())
    for secret in (
        invitation.token,
        "late@example.org",
        "PRIVATE KEY",
        "a bug in the policy",
        str(tmp_path),
        "agents.py",
    ):
        assert secret.encode() not in exported
    with serve_site(folder) as url:
        for path in ("api/standings.json", "api/matches/2.json", "api/games/2/1.json"):
            assert get(url + path) == (out / path).read_bytes()

    with static_host(tmp_path / "host") as url, tab(browser, viewport={"width": 500, "height": 500}) as page:
        page.goto(f"{url}2030/spring cup/")
        with page.expect_response(lambda response: response.url.endswith("/0.json") and response.ok):
            page.locator(".score").first.click()
        expect(page.locator("replay-viewer")).to_contain_text("pro")


def test_an_export_replaces_only_its_own_files_and_names_a_damaged_replay(league, tmp_path):
    folder, out = shutil.copytree(league, tmp_path / "league"), tmp_path / "site"
    with pytest.raises(arena.ArenaError, match="is not empty"):
        export_site(folder, folder)
    export_site(folder, out)
    (out / "CNAME").write_text("mine")
    last = max((folder / "replays").iterdir())
    last.write_bytes(last.read_bytes()[:-40])
    [failure] = export_site(folder, out, replays=2).failures
    assert "cut short" in failure
    assert (len(list((out / "replays").iterdir())), (out / "CNAME").read_text()) == (2, "mine")


def test_nothing_else_in_or_beyond_the_folder_can_be_fetched(league, tmp_path):
    folder = shutil.copytree(league, tmp_path / "league")
    admin.add_entrant(folder, "late")
    shutil.copy(folder / "replays" / "000001.replay", tmp_path / "private.replay")
    (folder / "replays" / "000003.replay").unlink()
    (folder / "replays" / "000003.replay").symlink_to(folder / "tokens" / "late.token")
    with Store(folder, writable=True) as store:
        store.set_replay(1, "../private.replay")
    with serve_site(folder) as url:
        assert status(url, "/replays/2.replay") == 200
        for path in (
            *("/league.sqlite", "/tokens/late.token", "/replays/../league.sqlite", "/replays/%2e%2e/league.sqlite"),
            *("/static/../server.py", "/static/%2e%2e/server.py", f"/static/{folder}/league.sqlite", "/static/"),
            *("/replays/1.replay", "/replays/3.replay", "/api/games/1/0.json", "/replays/000002.replay"),
            *("/entrants/99.html", f"/matches/{10**30}.html", "/matches/0.html", "/results/all/0.html", "/%00"),
            *("/heatmap/0-1.html", "/api/games/2/2.json", "/api/entrants/99.json", "/results/0-99/1.html"),
        ):
            assert status(url, path) == 404, path
        assert status(url, "/", Host="rebound.example.org") == 400


@pytest.mark.parametrize(("track", "is_shown"), [("straight_3", True), ("own.toml", False)])
def test_a_withheld_track_stays_withheld_until_the_organizer_reveals_it(tmp_path, track, is_shown):
    (tmp_path / "own.toml").write_text(OWN_TRACK)
    settings = f'games = 1\n[settings]\ncamera = true\nimage_width = 32\ntime_limit = 3\ntrack = "{track}"'
    file = write_league(tmp_path, {"a": "house:idle", "b": "house:idle"}, top=settings)
    file.write_text(file.read_text().replace("volleyball", "racing"))
    arena.run_league(file)
    for reveal, expected in (False, [200, 200 if is_shown else 404, 404]), (True, [200] * 3):
        with serve_site(file, reveal=reveal) as url:
            assert [
                status(url, path) for path in ("/matches/1.html", "/api/games/1/0.json", "/replays/1.replay")
            ] == expected


def test_a_league_with_no_match_one_with_many_versions_and_an_evaluation_have_whole_sites(tmp_path):
    admin.add_entrant(tmp_path / "new", "early")
    with remote_league(tmp_path, [f"team{index}" for index in range(27)], 'format = "knockout"') as store:
        for index in range(1, 27):
            record(store, f"team0 3 team{index} 1")
            Teams(store).enrol("team0", str(index + 1))
    arena.evaluate("volleyball", ["house:idle", "house:rookie"], games=32, out=tmp_path / "evaluation", workers=0)
    for folder, page in ("new", "entrants/0.html"), (".", "heatmap/2-2.html"), ("evaluation", "api/games/1/0.json"):
        assert export_site(tmp_path / folder, out := tmp_path / f"site of {folder}").failures == []
        assert (out / page).is_file()
    arena.evaluate_tasks("formation", ["house:idle"], [{"preset": "base"}], games=2, out=tmp_path / "runs", workers=0)
    for folder in tmp_path / "runs", *(tmp_path / "runs" / "tasks").iterdir():
        with pytest.raises(arena.ArenaError, match="runs on tasks"):
            export_site(folder, tmp_path / "none")


def test_the_channel_goes_from_match_to_match_and_takes_each_up_where_it_left_it(browser, url):
    with tab(browser, viewport={"width": 300, "height": 300}) as page:
        page.goto(f"{url}watch.html")
        viewer, choices = page.locator("replay-viewer"), page.locator("#programme button")
        first, second = (choices.nth(index).get_attribute("data-src") for index in (0, 1))
        expect(viewer).to_have_attribute("src", first)
        viewer.evaluate("""viewer => [0, 1, 0].forEach(
            game => viewer.dispatchEvent(new CustomEvent("gameended", {detail: {game}})))""")
        expect(viewer).to_have_attribute("src", second)
        choices.first.dispatch_event("click")
        expect(viewer).to_have_js_property("game", 1)


def test_a_running_league_serves_its_site_and_its_matches_in_play_and_takes_it_down_with_it(tmp_path):
    (tmp_path / "slow.py").write_text(
        "import time\nfrom arena.policies import AgentReference\n"
        "class Slow:\n"
        "    def __init__(self, match):\n        self.pro = AgentReference('house:pro').load().agent(match)\n"
        "    def __call__(self, obs):\n        time.sleep(0.02)\n        return self.pro(obs)\n"
    )
    with LeagueProcess(write_league(tmp_path, {"a": "slow.py:Slow", "b": "house:pro"}, top="games = 16")) as server:
        url = server.announced("The site is at")
        [live] = wait_until(lambda: json.loads(get(f"{url}api/status.json"))["live"])
        assert (live["match"], sorted(live["entrants"])) == (1, ["a", "b"])
        assert json.loads(get(f"{url}api/games/1/sheet.json"))["live"]
        assert b"data-live" in get(f"{url}watch.html")
        wait_until(lambda: json.loads(get(f"{url}api/games/1/0.json"))["poses"]["ball_position"]["shape"][0] > 1)
        assert status(url, "/replays/1.replay") == 404

    def is_down():
        try:
            get(url)
        except (urllib.error.URLError, ConnectionError):
            return True

    wait_until(is_down, 10)


def test_a_kept_site_shows_the_final_standings_until_it_is_told_to_stop(tmp_path):
    with LeagueProcess(write_league(tmp_path, {"a": "house:idle", "b": "house:idle"}), "--keep-site") as server:
        url = server.announced("The site is at")
        server.announced("The site stays")
        assert json.loads(get(f"{url}api/status.json"))["matches"] == 1
        server.process.terminate()
        assert server.process.wait(10) == 0
