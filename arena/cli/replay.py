"""arena replay"""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

from arena.cli.output import show_log
from arena.errors import ArenaError

app = Typer(help="Work with replay files.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def verify(
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Replay files, or a league's folder.")],
) -> None:
    """Play replays again from their seeds and actions. Exits with 0 only if every game comes out as recorded."""
    from arena.league.audit import Finding
    from arena.runner.audit import audit_all

    show_log()
    replays = games = failures = 0

    def count(finding: Finding) -> None:
        nonlocal replays, games, failures
        if finding.failure:
            failures += 1
            print(f"FAILED {finding.failure}", flush=True)
        else:
            replays, games = replays + 1, games + finding.games

    audit_all(paths, count)
    print(f"Verified {games} games in {replays} replays." + (f" {failures} failed." if failures else ""))
    if failures:
        raise Exit(1)


@app.command()
def export(
    paths: Annotated[
        list[Path],
        Argument(metavar="PATH...", help="A replay file. For Parquet: any number, or folders, leagues or evaluations."),
    ],
    out: Annotated[Path, Option(metavar="FILE", help="A .gif file for one game, or a .parquet file of trajectories.")],
    game: Annotated[int | None, Option(metavar="N", help="GIF: the game, from 0. [default: 0]")] = None,
    speed: Annotated[float | None, Option(help="GIF: 0.5 is half of real time. [default: 1]")] = None,
    entrant: Annotated[str | None, Option(metavar="NAME", help="Parquet: keep only this entrant's seats.")] = None,
    won: Annotated[bool, Option("--won", help="Parquet: keep only the games that a seat won.")] = False,
) -> None:
    """Write a game as a GIF, or matches as observations, actions and rewards for imitation learning."""
    show_log()
    if out.suffix.lower() == ".gif":
        from arena.study.animation import export_gif

        if entrant is not None or won:
            raise ArenaError("--entrant and --won are for a .parquet file. A GIF shows the one game of --game.")
        if len(paths) > 1 or paths[0].is_dir():
            raise ArenaError("A GIF is made from one replay file. A league keeps them in its folder 'replays'.")
        seconds = export_gif(paths[0], game or 0, out, speed=1 if speed is None else speed)
        content = f"game {game or 0}, {seconds:.1f} s"
    elif out.suffix.lower() == ".parquet":
        from arena.study.trajectories import export_trajectories

        if game is not None or speed is not None:
            raise ArenaError(
                "--game and --speed are for a .gif file. A .parquet file has a column 'game' to choose by."
            )
        done = export_trajectories(paths, out, entrant=entrant, won=won)
        content = (
            f"{done.rows:,} rows in {done.episodes:,} episodes from {done.replays:,} replay{'s' * (done.replays > 1)}"
        )
    else:
        raise ArenaError(f"Cannot write {out}: its name should end in .gif or .parquet.")
    print(f"Wrote {out}: {content}, {out.stat().st_size / 1000:,.0f} kB.")


@app.command()
def rerun(
    file: Annotated[Path, Argument(help="A replay file.")],
    agent: Annotated[str, Argument(help="house:NAME, file.py:attr, package.module:attr, model.pt2 or model.onnx.")],
    game: Annotated[int, Option(metavar="N", help="The game, from 0.")] = 0,
    seat: Annotated[
        str | None, Option(metavar="0|1|NAME", help="Whose observations. [default: the agent's own, or the loser's]")
    ] = None,
    tolerance: Annotated[float | None, Option(help="The largest difference that is ignored. [default: 0.0001]")] = None,
    seed: Annotated[int | None, Option(help="The match's or league's seed, which gives the agent its own.")] = None,
    all_games: Annotated[
        bool, Option("--all-games", help="Show the agent the other games too, in the batches that the match had.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print the comparison as JSON.")] = False,
) -> None:
    """Give an agent a recorded game's observations, and show where it acts otherwise. Exits with 1 if it does."""
    from arena.study.account import account
    from arena.study.comparison import TOLERANCE
    from arena.study.rerun import rerun

    show_log()
    tolerance = TOLERANCE if tolerance is None else tolerance
    with redirect_stdout(sys.stderr):  # what a policy prints is not a result
        comparison = rerun(file, agent, game, seat=seat, tolerance=tolerance, seed=seed, all_games=all_games)
    if as_json:
        print(json.dumps(comparison.summary(), indent=2))
    else:
        print(*account(comparison, has_seed=seed is not None, all_games=all_games), sep="\n")
    if not comparison.same:
        raise Exit(1)
