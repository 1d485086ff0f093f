"""Watching matches as they are played, from the league's folder and over gRPC."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from grpc import StatusCode

import arena
from arena import ArenaError, client
from arena.league.folder import exclusive, make_folder, replay_name
from arena.league.live import LIVE_GAMES, Broadcasts
from arena.match.referee import Referee
from arena.outcome import Entrant
from arena.player import build
from arena.replay.container import SIGNATURE, pack, read_records
from arena.replay.draft import draft_of
from arena.replay.encoder import replay_header
from arena.replay.records import BodyDecoder
from arena.scenarios import load_scenario
from arena.v1 import query_pb2
from arena.v1.query_pb2_grpc import QueryServiceStub
from arena.v1.replay_pb2 import ReplayRecord
from tests.support import agents
from tests.support.commands import wait_until
from tests.support.competition import competition
from tests.support.matches import make_terms
from tests.support.server import SmallLeague, bearer, status, until

pytestmark = [pytest.mark.anyio, pytest.mark.usefixtures("one_loop")]

OWN_TRACK = {"start": [0, 0, 2], "gate": [{"position": [5, 0, 2], "yaw": 0}]}
NARROW = ("grpc.http2.bdp_probe", 0), ("grpc.http2.lookahead_bytes", 1024)


@pytest.fixture(autouse=True)
def _brisk(monkeypatch):
    monkeypatch.setattr("arena.server.gallery.POLL_SECONDS", 0.01)


@pytest.fixture
def folder(tmp_path):
    """Of a league that is running."""
    make_folder(tmp_path)
    with exclusive(tmp_path, ""):
        yield tmp_path


@pytest.fixture(scope="module")
def rallies(tmp_path_factory):
    """A replay whose games are long."""
    path = tmp_path_factory.mktemp("live") / "match.replay"
    arena.play_match("volleyball", "house:pro", "house:pro", games=LIVE_GAMES + 1, seed=1, replay=path)
    return path


@pytest.fixture
async def league(folder):
    async with SmallLeague(load_scenario("volleyball")) as league:
        league.broadcasts = Broadcasts(folder)
        yield league


def draft(folder, source, records=None):
    """Make match 1's draft the source's first records."""
    path = draft_of(folder / replay_name(1))
    path.with_suffix(".new").write_bytes(SIGNATURE + b"".join(map(pack, list(read_records(source))[:records])))
    path.with_suffix(".new").replace(path)


def watch_by_hand(league, name="a", match=1, game=0, options=()):
    request = query_pb2.WatchGameRequest(match=match, game=game)
    return QueryServiceStub(league.dial(*options)).WatchGame(request, metadata=bearer(name))


async def frames_of(call):
    frames = []
    while (response := await call.read()).HasField("frames"):
        frames.append(response.frames)
    assert response.ruling.ending
    return frames


def test_a_game_watched_live_in_a_league_is_the_one_in_its_replay(tmp_path):
    go_on, updates = threading.Event(), []

    def dawdler(obs):
        assert obs.tick[0] < 52 or go_on.wait(20)
        return agents.jittery(obs)

    with competition(tmp_path, 'format = "round_robin"') as running:
        first, second = running.enter("a", "b")
        running.join(first, dawdler), running.join(second)
        try:
            (listed,) = wait_until(lambda: client.fetch_live(first.address, token=first.token))
            held = Broadcasts(running.folder).match(1)
            for update in client.watch(first.address, 1, 1, token=first.token):
                updates.append(update)
                if update.first + len(update.poses["position"]) == 51:
                    assert (held.game(1).ending, running.matches()) == ("", [])
                    go_on.set()
        finally:
            go_on.set()
        running.league.result(30)

    replay = arena.read_replay(running.folder / replay_name(1))
    game, last = replay.game(1), updates[-1]
    assert (listed["number"], listed["games"], listed["live_games"]) == (1, 2, 2)
    assert tuple(Entrant(*seat.values()) for seat in listed["seats"]) == last.entrants == replay.entrants
    assert (last.winner, last.ending, last.side, last.match.spec) == (game.winner, game.ending, 1, replay.spec)
    for name, poses in game.poses.items():
        assert np.array_equal(np.concatenate([update.poses[name] for update in updates]), poses)
        assert np.array_equal(held.game(1).poses[name], poses)
    events = [(event["kind"], event["position"]) for update in updates for event in update.events]
    assert events == [(replay.event_kinds[event["kind"]], event["position"].tolist()) for event in game.events]
    assert Broadcasts(running.folder).matches() == []


@pytest.mark.parametrize(
    ("sport", "settings", "is_shown"),
    [
        ("volleyball", {}, True),
        ("racing", {"contact": True, "track": "split_s", "level": 1}, True),
        ("racing", {"contact": True, "track": "random_5"}, True),
        ("racing", {"contact": True, "track": "random_5", "gates_ahead": 4}, False),
        ("racing", {"contact": True, "track": ["straight_5", "straight_10"]}, False),
        ("racing", {"contact": True, "track": "straight_3", "level": 2}, False),
        ("racing", {"contact": True, "track": "straight_3", "camera": True}, False),
        ("racing", {"track": "straight_3"}, False),
        ("formation", {}, False),
    ],
)
def test_a_match_shows_only_if_its_seats_are_told_all_that_it_would_show(folder, sport, settings, is_shown):
    header = replay_header(load_scenario(sport, settings), [Entrant("a", "1"), Entrant("b", "1")], 2)
    draft_of(folder / replay_name(1)).write_bytes(SIGNATURE + pack(ReplayRecord(header=header)))
    broadcasts = Broadcasts(folder)
    assert bool(broadcasts.matches()) == bool(broadcasts.match(1)) == is_shown


def test_only_a_camera_race_on_the_organizers_own_track_has_secret_scenery():
    assert load_scenario("racing", {"camera": True, "track": ["split_s", OWN_TRACK]}).has_secret_scenery
    assert not load_scenario("racing", {"camera": True, "track": "split_s"}).has_secret_scenery
    assert not load_scenario("racing", {"track": OWN_TRACK}).has_secret_scenery


def test_a_killed_servers_drafts_do_not_show(tmp_path, rallies):
    make_folder(tmp_path)
    broadcasts = Broadcasts(tmp_path)
    with exclusive(tmp_path, ""):
        draft(tmp_path, rallies, 3)
        assert broadcasts.matches()
    assert (broadcasts.matches(), broadcasts.match(1)) == ([], None)


def test_a_match_is_decoded_once_and_only_while_it_is_watched(folder, rallies, monkeypatch):
    decoded, decode, broadcasts = [], BodyDecoder.decode, Broadcasts(folder)
    monkeypatch.setattr(BodyDecoder, "decode", lambda *arguments: decoded.append(1) or decode(*arguments))
    draft(folder, rallies, 4)
    (match,) = broadcasts.matches()
    revision = match.revision
    assert (match.games, match.game(LIVE_GAMES), decoded) == (LIVE_GAMES, None, [])
    with ThreadPoolExecutor(4) as threads:
        games = list(threads.map(lambda _: broadcasts.match(1).game(0), range(20)))
    assert (len(decoded), len(set(map(id, games))), match.revision) == (3, 1, revision)
    draft(folder, rallies, 5)
    assert match.revision != revision
    assert (len(match.game(0).poses["position"]), len(decoded)) == (151, 4)
    monkeypatch.setattr("arena.league.live.IDLE_SECONDS", 0)
    assert broadcasts.match(1) is not match


async def test_a_league_whose_seats_see_less_refuses_spectators():
    async with SmallLeague() as league:
        for ask in (client.fetch_live, lambda *address, **token: next(client.watch(*address, 1, **token))):
            with pytest.raises(ArenaError, match="would see more than a seat is told") as refusal:
                await asyncio.to_thread(ask, league.address, token="token-a")
            assert refusal.value.code == StatusCode.PERMISSION_DENIED


async def test_no_seed_leaves_the_server(league, folder, rallies):
    draft(folder, rallies, -1)
    responses = [response async for response in watch_by_hand(league)]
    assert responses[-1].ruling.ending
    sent = b"".join(response.SerializeToString() for response in responses)
    for game in arena.read_replay(rallies):
        assert game.seed.to_bytes(8, "little") not in sent
        assert str(game.seed) not in str(responses[0])
    assert league.broadcasts.match(1).game(0).seed == 0


async def test_a_spectator_that_does_not_read_holds_nobody_up_and_loses_frames_but_no_event(
    league, folder, monkeypatch
):
    monkeypatch.setattr("arena.server.gallery.SLOW_SECONDS", 0.1)
    terms = make_terms(1, folder / replay_name(1))
    policies = [build(terms.scenario.house()["pro"], terms.info(seat)) for seat in range(2)]
    with Referee(terms) as referee:
        await until(lambda: league.broadcasts.match(1))
        sleeper, prompt = watch_by_hand(league, options=NARROW), watch_by_hand(league)
        await sleeper.read(), await prompt.read()
        while not referee.finished:
            referee.play([policy(referee.observe(seat)) for seat, policy in enumerate(policies)])
        referee.conclude(lambda: 0)
    frames = len(arena.read_replay(terms.replay).game(0).poses["position"])
    everything = await frames_of(prompt)
    await asyncio.sleep(0.4)
    some = await frames_of(sleeper)
    assert sum(each.poses[0].shape[0] for each in everything) == frames
    assert sum(each.poses[0].shape[0] for each in some) < frames / 2
    assert some[-1].first + some[-1].poses[0].shape[0] == frames
    assert [event for each in some for event in each.events] == [event for each in everything for event in each.events]


async def test_a_match_that_begins_again_ends_its_streams_and_can_be_watched_anew(league, folder, rallies, tmp_path):
    other = tmp_path / "other.replay"
    arena.play_match("volleyball", agents.hover, agents.hover, games=2, seed=2, replay=other)
    draft(folder, rallies, 3)
    with closing(client.watch(league.address, 1, token="token-a")) as updates:
        assert (await asyncio.to_thread(next, updates)).match.games == LIVE_GAMES + 1
        draft(folder, other, -1)
        with pytest.raises(ArenaError, match="match 1 was called off, or has begun again"):
            await asyncio.to_thread(next, updates)
    updates = await asyncio.to_thread(list, client.watch(league.address, 1, token="token-a"))
    assert (updates[-1].match.games, updates[-1].ending) == (2, arena.read_replay(other).game(0).ending)


async def test_spectators_need_a_token_a_game_in_play_and_a_free_place(league, folder, rallies, monkeypatch):
    monkeypatch.setattr("arena.server.gallery.STREAMS_PER_ENTRANT", 2)
    monkeypatch.setattr("arena.server.gallery.STREAMS", 3)
    draft(folder, rallies, 3)
    league.withdrawn.add("token-z")
    assert await watch_by_hand(league, "z").code() == StatusCode.UNAUTHENTICATED
    for wrong in ({"match": 2}, {"match": 2**64 - 1}, {"game": LIVE_GAMES}):
        assert await watch_by_hand(league, **wrong).code() == StatusCode.NOT_FOUND
    calls = [watch_by_hand(league, name) for name in "aab"]
    for call in calls:
        await call.read(), await call.read()
    assert await status(watch_by_hand(league)) == (StatusCode.RESOURCE_EXHAUSTED, "2 live streams are open already")
    assert await watch_by_hand(league, "c").code() == StatusCode.RESOURCE_EXHAUSTED

    calls[0].cancel()
    league.lobby.expel("b", "removed")
    assert await status(calls[2]) == (StatusCode.UNAUTHENTICATED, "removed")
    await asyncio.sleep(0.05)
    for call in [watch_by_hand(league, name) for name in "ac"]:
        assert (await call.read()).HasField("opening")
        calls.append(call)
    for call in calls:
        call.cancel()
