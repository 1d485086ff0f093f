import json
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from arena_tug import Tug
from stable_baselines3 import PPO

import arena
from arena.envs.sb3 import ArenaVecEnv
from arena.league.audit import audit
from arena.league.store import Store
from arena.scenarios import load_scenario
from tests.support.agents import AGENTS, pulling
from tests.support.commands import arena_cli

HERE = {"loader": "policy.py:load", "out": "out", "workers": 0}
FIELD = {name: pulling(force) for name, force in {"a": 0.9, "b": 0.8, "c": 0.5, "d": 0.2, "e": 0, "f": -0.5}.items()}


def played(folder="out"):
    """Each match's pair of names, and its games."""
    with Store(Path(folder)) as store:
        names = [each.entrant.name for each in store.entrants()]
        return [({names[seat] for seat in match.pairing.seats}, match.games) for match in store.matches()]


def by_name(report, column):
    return report.ranking[column].to_dict()


def test_checkpoints_are_named_by_the_shortest_path_that_tells_them_apart_in_natural_order(checkpoints):
    checkpoints({"runs/a/ckpt_10.pt": 0, "runs/a/ckpt_2.pt": 0, "runs/b/ckpt_2.pt": 0})

    def names(*agents):
        return list(arena.Population("tug", agents, loader="policy.py:load"))

    assert names("runs/a/*.pt", "house:pro", "./runs/a/ckpt_2.pt") == ["ckpt_2.pt", "ckpt_10.pt", "house:pro"]
    assert names("runs/*/ckpt_*.pt") == ["a/ckpt_2.pt", "a/ckpt_10.pt", "b/ckpt_2.pt"]
    assert names(f"{AGENTS}:hover", f"{AGENTS}:crash") == ["agents.py:hover", "agents.py:crash"]


def test_a_later_checkpoint_plays_only_what_is_new_even_if_it_changes_the_others_names(checkpoints):
    checkpoints({"runs/a/1.pt": 0, "runs/a/2.pt": 0.5})
    first = arena.evaluate("tug", "runs/*/*.pt", **HERE)
    assert by_name(first, "rank") == {"2.pt": 1, "1.pt": 2}
    assert arena.evaluate("tug", "runs/*/*.pt", **HERE).ranking.equals(first.ranking)
    checkpoints({"runs/b/1.pt": 1})
    report = arena.evaluate("tug", "runs/*/*.pt", **HERE)
    assert by_name(report, "rank") == {"b/1.pt": 1, "a/2.pt": 2, "a/1.pt": 3}
    assert played() == [({"a/1.pt", "a/2.pt"}, 128), ({"a/1.pt", "b/1.pt"}, 128), ({"a/2.pt", "b/1.pt"}, 128)]
    assert [(finding.games, finding.failure) for finding in audit(Path("out"))] == [(4, None)] * 3


EDITS = {
    "weights": ("force(path)", "runs/a/2.pt"),
    "the loader": ("force(path) * 1", "policy.py"),
    "a file named after the checkpoint": ("force(path) * force(path.with_suffix('.scale'))", "runs/a/2.scale"),
    "a file further up": ("force(path) * force(path.parents[1] / 'settings')", "runs/settings"),
    "a module imported on use": ("force(path) * __import__('near' + 'by').SCALE * 1", "nearby.py"),
    "a package elsewhere": ("force(path) * elsewhere.SCALE", "site/elsewhere.py"),
}


@pytest.mark.parametrize(("pull", "edited"), EDITS.values(), ids=EDITS)
def test_a_change_to_anything_that_an_agent_is_made_from_is_a_new_version_whose_results_stand_alone(
    checkpoints, lab, pull, edited
):
    checkpoints({"runs/a/2.pt": 1, "runs/a/2.scale": 1, "runs/settings": 1})
    checkpoints({"nearby.py": "SCALE = 1", "site/elsewhere.py": "SCALE = 1"})
    source = "import elsewhere\nforce = lambda path: float(path.read_text())\ndef load(path):\n    pull = {}\n"
    (lab / "policy.py").write_text(source.format(pull) + "    return lambda obs: [[pull, 0]] * len(obs)\n")
    reports = []
    for _ in range(2):
        reports.append(arena.evaluate("tug", ["runs/a/2.pt", "house:idle"], **HERE).ranking.loc["2.pt"])
        (lab / edited).write_text((lab / edited).read_text().replace("1", "-1"))
        del sys.modules["elsewhere"]
    assert [(each["win_rate"], each["games"]) for each in reports] == [(1, 128), (0, 128)]


def test_a_folders_files_count_by_their_places_and_a_glob_passes_over_the_evaluations_own(checkpoints, lab):
    (lab / "policy.py").write_text((lab / "policy.py").read_text().replace("path.read", '(path / "actor").read'))
    for actor, critic, win_rate in ((1, -1, 1), (-1, 1, 0)):
        checkpoints({"runs/a/actor": actor, "runs/a/critic": critic})
        report = arena.evaluate("tug", ["runs/*", "house:idle"], **HERE | {"out": "runs/eval"})
        assert by_name(report, "win_rate")["a"] == win_rate


def test_a_copy_of_a_checkpoint_is_evaluated_once_and_another_seed_is_not_mixed_in(checkpoints, caplog):
    checkpoints({"1.pt": 0, "2.pt": 1, "best.pt": 1})
    assert by_name(arena.evaluate("tug", "*.pt", **HERE), "rank") == {"2.pt": 1, "1.pt": 2}
    assert "best.pt is a copy of 2.pt" in caplog.text
    with pytest.raises(arena.ArenaError, match="is now 'Evaluation with seed 1'"):
        arena.evaluate("tug", "*.pt", seed=1, **HERE)
    by_function = arena.evaluate("tug", "?.pt", loader=lambda path: pulling(float(path.read_text())))
    assert by_name(by_function, "rank") == {"2.pt": 1, "1.pt": 2}


def test_two_functions_of_one_file_and_two_objects_of_one_name_never_share_results(lab):
    (lab / "team.py").write_text("weak = lambda obs: [[-1, 0]] * len(obs)\nstrong = lambda obs: [[1, 0]] * len(obs)\n")
    for ours, rank in (("team.py:weak", 2), ("team.py:strong", 1), (pulling(-1), 2), (pulling(1), 1)):
        assert by_name(arena.evaluate("tug", {"ours": ours, "idle": "house:idle"}, **HERE), "rank")["ours"] == rank


def test_a_budget_is_shared_evenly_and_raising_it_plays_only_the_difference():
    agents = ["house:idle", "house:rookie", "house:pro"]
    assert arena.evaluate("tug", agents, games=100, **HERE).games.to_numpy().sum() == 2 * 96
    assert arena.evaluate("tug", agents, games=15_000, **HERE).games.to_numpy().max() == 5000
    assert sorted(games for _, games in played()) == [32] * 3 + [872] * 3 + [2048] * 6


@pytest.mark.parametrize("games", [48, 500, 4000])
def test_a_sampled_evaluation_keeps_to_its_budget_places_everyone_and_favours_the_top(games):
    report = arena.evaluate("tug", FIELD, games=games, pairing="nash")
    assert 0.75 * games <= report.ranking["games"].sum() / 2 <= games
    assert not report.ranking["provisional"].any()
    assert games < 500 or by_name(report, "games")["a"] > 2 * by_name(report, "games")["f"]
    assert games < 500 or by_name(report, "rank")["a"] == 1


def test_a_newcomer_is_placed_even_after_a_sampled_budget_is_spent(checkpoints):
    checkpoints({f"runs/{index}.pt": index / 4 for index in range(4)})
    arena.evaluate("tug", "runs/*.pt", games=2000, pairing="nash", **HERE)
    before = played()
    checkpoints({"runs/new.pt": 0.6})
    assert not arena.evaluate("tug", "runs/*.pt", games=2000, pairing="nash", **HERE).ranking["provisional"].any()
    assert [("new.pt" in names) for names, _ in played()[len(before) :]] == [True]


@pytest.mark.parametrize("pairing", ["round_robin", "nash"])
def test_play_goes_on_until_every_interval_is_as_narrow_as_asked_or_the_budget_is_spent(pairing, caplog):
    def widest(**options):
        ranking = arena.evaluate("tug", {name: FIELD[name] for name in "abc"}, pairing=pairing, **options).ranking
        return (ranking["nash_win_rate_high"] - ranking["nash_win_rate_low"]).max() / 2, ranking["games"].sum() / 2

    assert 0.006 < widest(precision=0.012)[0] <= 0.012
    assert "budget" not in caplog.text
    assert widest(precision=0.001, games=2000)[1] <= 2000
    assert "The budget of 2,000 games is spent" in caplog.text


def test_an_interrupted_evaluation_resumes_to_the_same_report(checkpoints):
    checkpoints({f"runs/{index}.pt": index / 10 for index in range(5)})

    def stop(progress):
        if progress.matches == 3:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        arena.evaluate("tug", "runs/*.pt", progress=stop, **HERE)
    assert 3 <= len(played()) < 10
    resumed, whole = (arena.evaluate("tug", "runs/*.pt", **HERE | {"out": out}) for out in ("out", "whole"))
    assert resumed.ranking.equals(whole.ranking)


@pytest.mark.parametrize(
    ("body", "cause"),
    [("1 / 0", r'policy.py", line 2(.|\n)*ZeroDivisionError'), ("[0]", "malformed_action: expected actions of shape")],
)
def test_an_agents_failure_stops_the_evaluation_with_its_traceback_and_is_not_scored(checkpoints, lab, body, cause):
    checkpoints({"1.pt": 0})
    (lab / "policy.py").write_text(f"def load(path):\n    return lambda obs: {body}\n")
    with pytest.raises(arena.ArenaError, match=f"1.pt failed in play:\n(.|\n)*{cause}"):
        arena.evaluate("tug", ["1.pt", "house:pro"], **HERE)
    assert (played(), list(Path("out", "replays").iterdir())) == ([], [])


def test_a_diverged_network_loses_by_forfeit_and_two_of_them_hold_nothing_up():
    field = {"nan": pulling(np.nan), "inf": pulling(np.inf), "weak": pulling(-1)}
    ranking = arena.evaluate("tug", field, games=200, pairing="nash").ranking
    assert (ranking.index[0], ranking["forfeits"].iloc[0]) == ("weak", 0)
    assert (ranking["forfeits"] == ranking["games"]).iloc[1:].all()


@pytest.mark.parametrize(("replays", "kept"), [(0, []), (1, [1]), (500, [128]), ("all", [128])])
def test_it_keeps_as_many_games_of_each_match_as_it_is_told(replays, kept):
    arena.evaluate("tug", ["house:idle", "house:pro"], replays=replays, **HERE)
    assert [(finding.games, finding.failure) for finding in audit(Path("out"))] == [(games, None) for games in kept]


class Watcher(torch.nn.Module):
    def forward(self, obs: arena.Observation):
        return torch.full((len(obs), 2), -1.0)


def constant(width, force):
    layer = torch.nn.Linear(width, 2)
    layer.weight.data.zero_(), layer.bias.data.fill_(force)
    return torch.nn.Sequential(layer, torch.nn.Dropout(0.99))  # which would undo it, if it were left on


def test_torch_modules_play_as_teams_as_shared_drones_or_on_the_observation():
    size = load_scenario("tug").spec.state_size
    field = {"team": constant(size, 1), "shared": constant(size + 1, 0.3), "watcher": Watcher()}
    assert by_name(arena.evaluate("tug", field), "win_rate") == {"team": 1, "shared": 0.5, "watcher": 0}
    assert field["team"].training


class Labelled(torch.nn.Module):
    def forward(self, state, **options):
        return {"log_std": -torch.ones(len(state), 2), "action": torch.ones(len(state), 2)}


@pytest.mark.filterwarnings("ignore:.*torch.jit")
def test_compiled_modules_dictionaries_and_sb3_models_play_their_deterministic_action():
    model = PPO("MultiInputPolicy", ArenaVecEnv(Tug(image_width=36), opponent="house:idle"), seed=0)
    model.policy.action_net.weight.data.zero_(), model.policy.action_net.bias.data.fill_(0.6)
    field = {"script": torch.jit.script(constant(1, 0.9)), "labelled": Labelled(), "ppo": model, "idle": "house:idle"}
    report = arena.evaluate("tug", field, pair_games=16, settings={"image_width": 36})
    assert report.win_rates["idle"].dropna().to_dict() == {"script": 1, "labelled": 1, "ppo": 1}
    with pytest.raises(arena.ArenaError, match="Give the whole model"):
        arena.evaluate("tug", [model.policy, "house:idle"])


@pytest.mark.parametrize(
    ("agents", "options", "cause"),
    [
        ("runs/*.pth", {}, r"No file matches 'runs/\*.pth'"),
        (["pro", "house:idle"], {}, "A house agent is named house:pro"),
        ("runs/*.pt", {"loader": None}, "--loader policy.py:load"),
        ("runs/*.pt", {"loader": "policy.py"}, "A loader is named as"),
        ("runs/*.pt", {"loader": "policy.py:lode"}, "Did you mean 'load'"),
        ("runs/*", {}, r"notes.txt with policy.py:load:(.|\n)*ValueError"),
        ("runs/*.pt", {"loader": "os:fspath"}, "the loader returned a"),
        ({"both": "runs/*.pt"}, {}, "given to 2 files"),
        ([pulling(0), pulling(1)], {}, "2 agents are called '<lambda>'"),
        ([constant(5, 0), "house:pro"], {}, r"neither a team's state nor(.|\n)*\[batch, 2\]"),
        ([torch.nn.Bilinear(1, 1, 2), "house:pro"], {}, "'input2' is not a field"),
        ([5, 6], {}, "not 5"),
        ([], {}, "no agents"),
        (FIELD, {"games": 20}, "at least 30 games"),
        (FIELD, {"games": 1e4}, "number of games"),
        (FIELD, {"precision": 2}, "such as 0.02"),
        (FIELD, {"pairing": "swiss"}, "no pairing 'swiss'"),
        (FIELD, {"replays": "some"}, "or 'all'"),
    ],
)
def test_a_mistake_is_explained_before_anything_is_written(checkpoints, agents, options, cause):
    checkpoints({"runs/1.pt": 0, "runs/2.pt": 1, "runs/notes.txt": "text"})
    with pytest.raises(arena.ArenaError, match=cause):
        arena.evaluate("tug", agents, **HERE | options)
    assert not Path("out").exists()


def test_the_command_plays_in_workers_to_the_same_report_and_stops_at_an_exception(checkpoints, lab):
    checkpoints({f"runs/{index}.pt": index / 10 for index in range(4)})
    run = arena_cli("eval", "tug", "--loader", "policy.py:load", "runs/*.pt", "--json", "--save", "table.tex")
    here = arena.evaluate("tug", "runs/*.pt", **HERE).ranking
    assert [row["nash_win_rate_low"] for row in json.loads(run.stdout)] == list(here["nash_win_rate_low"])
    assert ("Matches: 6 of 6" in run.stderr, (lab / "table.tex").exists(), len(played("runs/eval-tug"))) == (1, 1, 6)

    held_out = arena_cli("eval", "tug", "--loader", "policy.py:load", "runs/*.pt", "--held-out", "runs/3.pt", "--json")
    assert [row["nash_win_rate"] > 0.55 for row in json.loads(held_out.stdout)] == [True]  # and not against itself

    (lab / "buggy.py").write_text("def policy(obs):\n    return 1 / 0\n")
    failed = arena_cli("eval", "tug", "buggy.py:policy", "house:pro", "--out", "other", "--workers", 1)
    assert (failed.returncode, failed.stdout, failed.stderr.count("Traceback")) == (2, "", 1)
