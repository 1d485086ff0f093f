"""Entering teams' ONNX files, which the league then plays for them."""

import asyncio
import hashlib
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from arena.admin.access import Place, amending
from arena.admin.copying import copy_file
from arena.admin.entrants import enter_team
from arena.admin.roster import letters
from arena.errors import ArenaError
from arena.league.file import stored_tables
from arena.league.folder import MODELS
from arena.league.journal import Action, Journal
from arena.league.log import check_label, folded
from arena.league.store import Store
from arena.league.teams import Kind, Status, Team, Teams
from arena.policies.models.runtimes import runtime_for
from arena.runner.jobs import ConfinedModel, TrialJob
from arena.runner.loop import run_to_end
from arena.runner.process import cores
from arena.runner.worker import Pool, WorkerLostError
from arena.scenarios import load_scenario

_MODEL = "model.onnx"
_WEIGHTS = (".data", ".onnx_data", ".bin")  # the suffixes of the files in which a model may keep its weights


class ModelRow(NamedTuple):
    entrant: str
    file: str
    version: str  # empty if it was not entered
    outcome: str
    problem: str = ""


def import_models(league: Place, models: Place) -> list[ModelRow]:
    """From a folder with TEAM.onnx, or with TEAM/ and one such file in it, for each team.

    A team of that name plays as its model from then on, and any other name is entered. If the league has been run,
    each model is then tried out. One that fails stays entered, and forfeits its matches unless it is replaced.
    """
    submissions = _submissions(Path(models))
    try:
        runtime_for(Path(_MODEL))
    except ArenaError as error:
        raise ArenaError(f"A league cannot play ONNX files: {error}") from None
    with amending(league, create=True) as store:
        pass  # the files are copied outside a transaction, which would hold up a running league
    rows, stored = [], {}
    for name, files in submissions.items():
        try:
            check_label(name, "a team's name")
            stored[name] = _store_model(store.folder, files)
        except ArenaError as error:
            rows.append(ModelRow(ascii(name)[1:-1], files[0].name, "", "not entered", str(error)))
    with amending(league) as store:
        teams = Teams(store).all()
        rows += [_enter(store, teams, name, submissions[name][0].name, path) for name, path in stored.items()]
        if twice := [name for name, count in Counter(row.entrant for row in rows).items() if count > 1]:
            raise ArenaError(f"{models} has several models for '{twice[0]}'. Keep one.")
    problems = run_to_end(_try_out(store.folder, {row.version for row in rows if row.version}))
    return [row._replace(problem=row.problem or problems.get(row.version, "")) for row in rows]


def _submissions(folder: Path) -> dict[str, list[Path]]:
    """Each name's ONNX files. Hidden files, and what a Mac adds to an archive, are nobody's."""
    if not folder.is_dir():
        raise ArenaError(f"{folder} is not a folder. Put each team's model in one, as TEAM.onnx.")
    found = defaultdict(list)
    for file in sorted(folder.rglob("*.[oO][nN][nN][xX]")):
        parts = file.relative_to(folder).parts
        if file.is_file() and not any(part.startswith((".", "__MACOSX")) for part in parts):
            found[" ".join((parts[0] if len(parts) > 1 else file.stem).split())].append(file)
    if not found:
        raise ArenaError(f"{folder} holds no .onnx file. Put each team's model there, as TEAM.onnx.")
    return found


def _store_model(folder: Path, files: list[Path]) -> str:
    """In a folder of its own, so that it can name no other team's weights. Returns its path within `folder`."""
    if len(files) > 1:
        raise ArenaError(f"it has {len(files)} .onnx files. Keep one.")
    [model] = files
    is_alone = len(list(model.parent.glob("*.[oO][nN][nN][xX]"))) == 1
    weights = (each for each in sorted(model.parent.iterdir()) if each.suffix in _WEIGHTS and each.is_file())
    own = {each.name: each for each in weights if is_alone or each.stem in (model.name, model.stem)} | {_MODEL: model}
    digest = hashlib.sha256()
    for path in own.values():
        try:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise ArenaError(f"cannot read {path.name}: {error.strerror}.") from None
    home = f"{MODELS}/{digest.hexdigest()[:10]}"
    for name, path in own.items():
        copy_file(path, folder / home / name)
    return f"{home}/{_MODEL}"


def _enter(store: Store, teams: Mapping[str, Team], name: str, file: str, path: str) -> ModelRow:
    exact = [team for team in teams.values() if folded(team.name) == folded(name)]
    alike = exact or [team for team in teams.values() if letters(team.name) == letters(name) != ""]
    team, version = next(iter(alike), None), Path(path).parent.name
    if len(alike) > 1:
        return ModelRow(name, file, "", "not entered", f"it could be {' or '.join(repr(each.name) for each in alike)}")
    is_new = team is None or team.status == Status.UNLISTED
    if team and not is_new and not (team.is_entered and team.is_outsider):
        cause = "an entrant of the league file's own" if team.is_entered else team.status
        return ModelRow(team.name, file, "", "not entered", f"it is {cause}")
    if team and team.model == path and not is_new:
        return ModelRow(team.name, file, version, "unchanged")
    name = team.name if team and not is_new else enter_team(store, name, team)
    Teams(store).set_kind(name, Kind.MODEL, path)
    Teams(store).enrol(name, version)
    Journal(store).order(Action.MODEL, name, f"version {version}")
    return ModelRow(name, file, version, "new team" if is_new else "new version")


async def _try_out(folder: Path, versions: set[str]) -> dict[str, str]:
    """Why each that fails does, under the limits that it will play under."""
    with Store(folder) as store:
        identity = store.identity()
    if identity is None:
        return {}
    scenario, (clock, limits) = load_scenario(identity.scenario, identity.settings), stored_tables(identity.file)
    problems: dict[str, str] = {}
    free_cores = asyncio.Semaphore(cores())

    async def try_out(version: str) -> None:
        model = ConfinedModel(folder.absolute() / MODELS / version / _MODEL, limits.model_megabytes)
        try:
            async with free_cores:
                await pool.run(TrialJob(model, scenario), apart=True)
        except (ArenaError, WorkerLostError) as error:
            problems[version] = "".join(each for each in str(error).splitlines()[0] if each.isprintable())

    async with Pool(clock.ready_seconds) as pool:
        await asyncio.gather(*map(try_out, versions))
    return problems
