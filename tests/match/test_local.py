import asyncio
import random
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from arena_tug import Tug

import arena
from arena.match.local import play_local
from arena.match.terms import secret_key
from arena.outcome import NEITHER
from arena.player import SelfSeeded
from arena.scenarios.wave import wave_size
from tests.support import agents
from tests.support.agents import hover
from tests.support.matches import make_terms


def cancelled(obs):
    raise asyncio.CancelledError


def play(a, b=hover, games=8, **options):
    return arena.play_match("volleyball", a, b, games=games, **{"seed": 1} | options)


def test_a_seed_fixes_the_match_and_no_seed_does_not():
    assert play(agents.jittery).digest == play(agents.jittery).digest != play(agents.jittery, seed=2).digest
    assert play(hover, seed=None).digest != play(hover, seed=None).digest


def test_sides_alternate_and_every_game_has_its_own_seed():
    assert play(hover).outcomes["side"].tolist() == [0, 1] * 4
    terms = make_terms(games=1000)
    assert len({*terms.game_seeds().tolist(), terms.info(0).seed, terms.info(1).seed}) == 1002


def test_a_class_is_built_once_and_sees_each_tick_of_each_game_once():
    built, seen = [], []

    class Recorder:
        def __init__(self, info):
            built.append(info)

        def __call__(self, obs):
            seen.extend(zip(obs.games.tolist(), obs.tick.tolist(), strict=True))
            return hover(obs)

    lengths = play(Recorder, settings={"team_size": 1}).outcomes["ticks"]
    assert sorted(seen) == [(game, tick) for game in range(8) for tick in range(lengths[game])]
    [info] = built
    assert (info.scenario, info.games, info.settings) == ("volleyball", 8, {"team_size": 1, "control": "rates"})


def test_a_class_may_be_a_partial_or_take_no_arguments():
    class Plain:
        __call__ = staticmethod(hover)

    class Tuned(Plain):
        def __init__(self, info, gain):
            assert (info.games, gain) == (8, 2)

    assert play(Plain).digest == play(partial(Tuned, gain=2)).digest == play(hover).digest


def test_a_policy_may_answer_both_seats_from_one_buffer():
    def lean(obs):
        return hover(obs) + np.float32(0.01) * obs["possession"][:, None, None]

    def thrifty(obs, buffer=np.empty((8, 3, 4), np.float32)):  # noqa: B008
        buffer[: len(obs)] = lean(obs)
        return buffer[: len(obs)]

    assert play(thrifty, thrifty).digest == play(lean, lean).digest


def test_half_precision_tensors_will_do_and_fields_can_be_looked_for():
    def policy(obs):
        assert "position" in obs
        assert "camera" not in obs
        return torch.zeros(len(obs), 3, 4, dtype=torch.bfloat16)

    assert play(policy).forfeits == (0, 0)


def test_a_match_can_use_workers_from_inside_a_running_loop_as_in_a_notebook():
    async def cell():
        return play(f"{agents.AGENTS}:hover", f"{agents.AGENTS}:hover", hang_seconds=30)

    assert asyncio.run(cell()).digest == play(hover).digest


def test_a_policy_that_scribbles_on_its_observation_changes_nothing():
    def vandal(obs):
        obs.state[:], obs.games[:], obs.tick[:] = 0, 0, 0
        return hover(obs)

    assert play(vandal).digest == play(hover).digest


@pytest.mark.parametrize(
    "convert",
    [np.ndarray.tolist, np.asfortranarray, np.float64, lambda actions: torch.tensor(actions, requires_grad=True)],
    ids=["list", "column-major", "float64", "tensor"],
)
def test_any_array_of_numbers_will_do(convert):
    assert play(lambda obs: convert(hover(obs))).digest == play(hover).digest


@pytest.mark.parametrize("huge", [7, np.float32(1e30), 1e300])
def test_values_out_of_range_are_clipped(huge):
    def constant(value):
        return lambda obs: np.full((len(obs), 3, 4), value)

    assert play(constant(huge)).digest == play(constant(1.0)).digest


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    ("agent", "ending", "detail"),
    [
        (agents.crash, "crash", "RuntimeError: a bug in the policy"),
        (lambda obs: exit(1), "crash", "SystemExit"),
        (cancelled, "crash", "CancelledError"),
        (lambda obs: type("Lazy", (), {"__array__": lambda self: {}["key"]})(), "malformed_action", "key"),
        (type("NotCallable", (), {}), "crash", "TypeError"),
        (agents.wrong_shape, "malformed_action", "shape (8, 3, 4), got (8, 4, 3)"),
        (lambda obs: None, "malformed_action", "got NoneType"),
        (lambda obs: hover(obs).astype(complex), "malformed_action", "real numbers"),
        (lambda obs: [[0], [0, 0]], "malformed_action", "inhomogeneous"),
    ],
)
def test_a_fault_forfeits_with_its_reason(seat, agent, ending, detail):
    result = play(agent, hover) if seat == 0 else play(hover, agent)
    assert (result.wins[1 - seat], result.forfeits[seat], result.endings) == (8, 8, {ending: 8})
    assert detail in result.faults[seat].detail
    assert result.faults[1 - seat] is None


def test_a_crash_shows_the_traceback_from_the_policy_down(capsys):
    play(agents.crash)
    error = capsys.readouterr().err
    assert 'raise RuntimeError("a bug in the policy")' in error
    assert "player.py" not in error


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_non_finite_action_forfeits_that_one_game(bad):
    def flawed(obs):
        actions = hover(obs)
        actions[(obs.games == 2) & (obs.tick == 7), 1, 3] = bad
        return actions

    def restless(obs):
        return hover(obs) + np.float32(0.002) * obs.games[:, None, None].astype(np.float32)

    result, sound = play(flawed, restless), play(hover, restless)
    assert result.losses(0)["non_finite_action"] == 1
    assert (result.outcomes[2]["winner"], result.outcomes[2]["ticks"]) == (1, 7)
    assert np.delete(result.outcomes, 2).tobytes() == np.delete(sound.outcomes, 2).tobytes()


def test_games_finished_before_a_crash_keep_their_results():
    sound = play(hover, games=64)
    cut = int(np.median(sound.outcomes["ticks"]))
    result = play(lambda obs: hover(obs) if obs.tick[0] < cut else 1 / 0, games=64)
    finished = sound.outcomes["ticks"] <= cut
    assert result.outcomes[finished].tobytes() == sound.outcomes[finished].tobytes()
    assert 0 < result.forfeits[0] == (~finished).sum()


def test_when_both_seats_fault_at_once_neither_scores():
    result = play(agents.nan, agents.wrong_shape)
    assert (result.wins, result.draws, result.forfeits) == ((0, 0), 0, (8, 8))
    assert (result.outcomes["winner"] == NEITHER).all()
    assert (result.losses(0), result.losses(1)) == ({"non_finite_action": 8}, {"malformed_action": 8})


def test_a_large_match_plays_in_waves_and_a_crash_forfeits_those_to_come():
    batches = []

    def counting(obs):
        batches.append(len(obs))
        return hover(obs)

    large = play(counting, games=4200)
    assert (max(batches), large.games, large.forfeits) == (4096, 4200, (0, 0))
    assert large.outcomes[:8].tobytes() == play(hover).outcomes.tobytes()
    assert play(agents.crash, games=9000).endings == {"crash": 9000}


def test_images_make_waves_small_enough_for_a_message():
    scenario, batches = Tug(image_width=300), []

    def pull(obs):
        batches.append(obs["camera"].nbytes)
        return np.ones((len(obs), 1, 2))

    assert play_local(make_terms(30, scenario=scenario), [pull, lambda obs: -pull(obs)]).wins == (30, 0)
    assert wave_size(scenario.spec) == 11
    assert max(batches) <= 3 * 2**20


def test_each_seat_has_its_own_random_streams_and_the_callers_are_left_alone():
    def draws():
        return np.random.normal(), random.random(), torch.rand(1).item()

    def drawing(into, extra=0):
        def policy(obs):
            into.append(draws())
            for _ in range(extra):
                draws()
            return hover(obs)

        return policy

    def seed_everything():
        np.random.seed(0), random.seed(0), torch.manual_seed(0)

    seed_everything()
    expected, first, second, opponents = draws(), [], [], []
    seed_everything()
    play(drawing(first), drawing(opponents))
    play(drawing(second), drawing([], extra=3))
    assert first == second
    assert len({value for tick in first + opponents for value in tick}) == 6 * len(first)
    assert draws() == expected


def test_a_house_agent_is_built_whatever_wraps_its_class():
    class Hovering:
        def __init__(self, info, policy):
            self.policy = policy

        def __call__(self, obs):
            return self.policy(obs)

    described = partial(Hovering, policy=hover)
    described.__doc__ = "With an attribute, it is not merged into a partial around it."
    assert play(SelfSeeded(described)).digest == play(hover).digest


def test_a_metric_is_averaged_over_the_games_where_it_applies():
    assert [seat["serve_won"] for seat in play(hover).metrics] == [0, 0]
    assert play(agents.nan).metrics[0]["fastest_shot"] is None
    assert play(hover, agents.crash).metrics[0]["serve_won"] is None


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"games": 1e2}, "not 100.0"),
        ({"games": 0}, "1 to 1,000,000 games"),
        ({"settings": {"teamsize": 3}}, "Did you mean 'team_size'"),
        ({"settings": {"team_size": 2}}, "should be 1, 3 or 6, not 2"),
        ({"remote": True}, "given by name"),
        ({"b": 3}, "a function or a class, not 3"),
    ],
)
def test_bad_arguments_are_explained(options, message):
    with pytest.raises(arena.ArenaError, match=message):
        play(hover, **options)


def test_secret_seeds_are_too_wide_to_look_up_and_an_agents_own_is_none_of_them():
    terms = replace(make_terms(64), key=secret_key())
    seeds = terms.game_seeds()
    assert np.bitwise_or.reduce(seeds) == 2**64 - 1
    assert not np.isin(seeds, replace(terms, key=secret_key()).game_seeds()).any()
    assert terms.info(0).seed not in seeds.view("<u4")
