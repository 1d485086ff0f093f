"""Collected ONNX files."""

import numpy as np
import onnx
import pytest

import arena
from arena import admin
from arena.match.terms import Terms, seeded_key
from arena.scenarios import load_scenario
from tests.league.test_run import query, verifies
from tests.support.agents import HOVER
from tests.support.competition import competition
from tests.support.leagues import rows, write_league

STATE = load_scenario("volleyball").spec.state_size
GAUNTLET = 'format = "gauntlet"\nopponents = ["house"]'


def save_model(path, extra="", offset="bias", **options):
    """It hovers. `extra` may make `offset` from the bias at some cost."""
    body = f"product = MatMul(state, weights)\n{extra}\nactions = Add(product, {offset})"
    model = onnx.parser.parse_model(
        f'<ir_version: 9, opset_import: ["": 18]> team (float[N, {STATE}] state) => (float[N, 12] actions) {{{body}}}'
    )
    weights = {"weights": np.zeros((STATE, 12), np.float32), "bias": np.float32([HOVER, 0, 0, 0] * 3)}
    model.graph.initializer.extend(onnx.numpy_helper.from_array(array, name) for name, array in weights.items())
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path, **options)


GREEDY = """size = Constant<value = int64[3] {1000, 1000, 750}>()
    one = ReduceMax<keepdims = 0>(product)
    huge = Expand(one, size)
    total = ReduceMax<keepdims = 0>(huge)
    offset = Add(bias, total)"""
ENDLESS = """trips = Constant<value = int64 {1000000000000}>()
    going = Constant<value = bool {1}>()
    start = Add(product, bias)
    offset = Loop<body = again (int64 trip, bool go, float[N, 12] x) => (bool on, float[N, 12] y) {
        on = Identity(go)
        y = Identity(x)
    }>(trips, going, start)"""


def test_models_play_under_limits_with_secret_seeds_and_a_bad_one_fails_only_its_team(tmp_path):
    models, out = tmp_path / "models", tmp_path / "out"
    save_model(models / "red_rockets" / "final.onnx", save_as_external_data=True, location="w.data", size_threshold=0)
    save_model(models / "greedy.onnx", GREEDY, "offset")
    save_model(models / "endless.onnx", ENDLESS, "offset")
    (models / "junk.onnx").write_text("not a model")
    (models / "._junk.onnx").write_text("from a Mac")
    admin.add_entrant(out, "Red Rockets")
    entered = {row.entrant: row.outcome for row in admin.import_models(out, models)}
    assert entered == {"Red Rockets": "new version"} | dict.fromkeys(["endless", "greedy", "junk"], "new team")
    assert query(out, "SELECT * FROM tokens") == []

    top = "seed = 1\ngames = 2\n[clock]\nready_seconds = 10"
    table = rows(arena.run_league(write_league(tmp_path, {"house": "house:idle"}, GAUNTLET, top), out, workers=4))
    assert {name: row.forfeits for name, row in table.items()} == {"house": 0, "Red Rockets": 0} | dict.fromkeys(
        ["endless", "greedy", "junk"], 2
    )
    faults = dict(
        query(out, "SELECT name, ifnull(fault0, fault1) FROM matches JOIN entrants ON id = min(entrant0, entrant1)")
    )
    assert "not an ONNX file" in faults["junk"]
    assert "its model does not load" in faults["greedy"]
    assert faults["endless"].startswith("no_show")
    assert verifies(out)
    [match] = admin.matches(out, "Red Rockets")
    own = Terms(None, (), 2, seeded_key(1, match.number)).game_seeds()[0]
    assert arena.read_replay(out / "replays" / f"{match.number:06}.replay").game(0).seed != own


def test_a_model_replaces_a_connected_team_while_the_league_runs_and_is_tried_out_first(tmp_path):
    models = tmp_path / "models"
    save_model(models / "a.onnx")
    (models / "junk.onnx").write_text("not a model")
    (models / "gone.onnx").write_text("")
    with competition(tmp_path) as league:
        first, second, _ = league.enter("a", "b", "gone")
        admin.remove_entrant(league.folder, "gone")
        laptop = league.join(first)
        league.join(second)
        league.wait_for_more()
        problems = {row.entrant: row.problem for row in admin.import_models(league.folder, models)}
        assert (problems["a"], problems["gone"], "not an ONNX file" in problems["junk"]) == ("", "it is removed", True)
        with pytest.raises(arena.ArenaError, match="now plays this team's model"):
            laptop.result(10)
        league.wait_for_more("a", 2)
    versions = {row.retired: row for row in arena.standings(league.folder).rows if row.entrant == "a"}
    assert (versions[True].version, versions[True].forfeits, versions[False].forfeits) == ("1", 0, 0)
