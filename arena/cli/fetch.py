"""arena fetch"""

import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option, Typer

from arena.cli.connect import Authority, Pin, Plaintext, league_address
from arena.cli.numbers import parse_numbers
from arena.cli.output import AsJson, show, show_log
from arena.errors import ArenaError

if TYPE_CHECKING:
    from arena.client import LeagueInfo

app = Typer(help="Read from a running league, with the token in ARENA_TOKEN.", no_args_is_help=True)

Address = Annotated[str | None, Argument(metavar="[HOST:PORT]", help="The league, by default ARENA_ADDRESS.")]
OfEntrant = Annotated[str | None, Option(metavar="NAME", help="Only this entrant's, at any version.")]

_FIGURES = {  # each key's heading and format
    "points": ("Points", "g"),
    "nash_win_rate": ("Nash win rate", ".1%"),
    "win_rate": ("Win rate", ".1%"),
    "elo": ("Elo", ".0f"),
    "rating": ("OpenSkill", ".1f"),
    "matches": ("Matches", ","),
    "games": ("Games", ","),
    "forfeits": ("Forfeits", ","),
}


@app.command()
def standings(
    address: Address = None,
    as_json: AsJson = False,
    pin: Pin = None,
    certificate: Authority = None,
    plaintext: Plaintext = False,
) -> None:
    """Show the standings."""
    from arena.client import fetch_standings
    from arena.report.standings import REMARKS

    rows = fetch_standings(_league(address, "standings"), pin=pin, certificate=certificate, plaintext=plaintext)
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    figures = {
        heading: ["" if row[key] is None else format(row[key], form) for row in rows]
        for key, (heading, form) in _FIGURES.items()
        if any(row[key] is not None for row in rows)
    }
    columns = {
        "#": [str(row["rank"] or "") for row in rows],
        "Entrant": [row["entrant"] + next((f" ({each})" for each in REMARKS if row[each]), "") for row in rows],
        "Version": [row["version"] for row in rows],
    }
    _show_table("Standings", columns | figures, numbers=["#", *figures])
    if any(row["provisional"] and not row["retired"] for row in rows):
        print("A provisional entrant has yet to meet enough of the field, and its leaders. Staying online mends that.")


@app.command()
def matches(
    address: Address = None,
    entrant: OfEntrant = None,
    after: Annotated[
        int, Option(min=0, max=2**63, metavar="N", help="Only those with a higher number. A lower may end later.")
    ] = 0,
    as_json: AsJson = False,
    pin: Pin = None,
    certificate: Authority = None,
    plaintext: Plaintext = False,
) -> None:
    """List the finished matches."""
    from arena.client import fetch_matches

    league = _league(address, "matches")
    rows = fetch_matches(league, entrant=entrant, after=after, pin=pin, certificate=certificate, plaintext=plaintext)
    if as_json:
        print(json.dumps(rows, indent=2))
        return
    columns = {
        "#": [str(row["number"]) for row in rows],
        "Recorded (UTC)": [row["recorded_at"][:19].replace("T", " ") for row in rows],
        "First": [row["seats"][0]["entrant"] for row in rows],
        "Second": [row["seats"][1]["entrant"] for row in rows],
        "Wins": ["-".join(str(seat["wins"]) for seat in row["seats"]) for row in rows],
        "Draws": [str(row["draws"]) for row in rows],
        "Notes": [_notes(row) for row in rows],
    }
    _show_table(f"Matches of {entrant}" if entrant else "Matches", columns, numbers=["#", "Wins", "Draws"])


@app.command()
def replays(
    arguments: Annotated[
        list[str] | None,
        Argument(metavar="[HOST:PORT] [MATCH]...", help="The league, and numbers or ranges such as 12 15-20."),
    ] = None,
    entrant: OfEntrant = None,
    out: Annotated[Path, Option(metavar="DIR", help="Replays that are there already are skipped.")] = Path("replays"),
    pin: Pin = None,
    certificate: Authority = None,
    plaintext: Plaintext = False,
) -> None:
    """Download replays."""
    from arena.client import fetch_replays

    texts = list(arguments or ())
    league = _league(texts.pop(0) if texts and ":" in texts[0] else None, "replays")
    if not texts and not entrant:
        raise ArenaError("Name the matches, as in 12 15-20, or give --entrant NAME.")
    numbers = parse_numbers(texts) if texts else None
    files = fetch_replays(league, out, numbers, entrant=entrant, pin=pin, certificate=certificate, plaintext=plaintext)
    if not files:
        raise ArenaError("The league has no such replay. `arena fetch matches` lists what it has.")
    if missing := sorted(set(numbers or ()) - {int(file.stem) for file in files}):
        listed = ", ".join(map(str, missing[:10])) + " and others" * (len(missing) > 10)
        print(f"Left out, since the league has no replay: {listed}.", file=sys.stderr)
    print(*files, sep="\n")


@app.command()
def settings(
    address: Address = None,
    out: Annotated[Path | None, Option(metavar="FILE.toml", help="[default: standard output]")] = None,
    pin: Pin = None,
    certificate: Authority = None,
    plaintext: Plaintext = False,
) -> None:
    """Write the league's settings as a file that can be named in place of a scenario."""
    from arena.client import fetch_settings

    league = fetch_settings(_league(address, "settings"), pin=pin, certificate=certificate, plaintext=plaintext)
    content = _settings_file(league).encode()
    if not out:
        sys.stdout.buffer.write(content)
        return
    try:
        out.write_bytes(content)
    except OSError as error:
        raise ArenaError(f"Cannot write {out}: {error.strerror}.") from None
    print(f"Saved {out}", file=sys.stderr)


def _league(address: str | None, command: str) -> str:
    show_log()
    return league_address([address] if address else [], f"fetch {command} 127.0.0.1:50051")


def _notes(match: Mapping[str, Any]) -> str:
    forfeits = [
        f"{seat['entrant']} forfeited {seat['forfeits']}" + (f" by {seat['fault']}" if seat["fault"] else "")
        for seat in match["seats"]
        if seat["forfeits"]
    ]
    notes = ["void" * match["void"], match["reason"], *forfeits, "no replay" * (not match["has_replay"])]
    return "; ".join(filter(None, notes))


def _show_table(title: str, columns: Mapping[str, Sequence[str]], numbers: Sequence[str]) -> None:
    from rich.table import Column
    from rich.text import Text

    from arena.report.style import number_column, plain_table

    table = plain_table(title, *(number_column(each) if each in numbers else Column(each) for each in columns))
    for cells in zip(*columns.values(), strict=True):
        table.add_row(*map(Text, cells))
    show(table)


def _settings_file(league: "LeagueInfo") -> str:
    import tomli_w

    match = league.match
    comments = [f"# The settings of {league.league}.\n"]
    if league.withheld_settings:
        comments.append(f"# The league withholds {', '.join(league.withheld_settings)}. The default stands in here.\n")
    values = {"scenario": match.scenario, "rules_version": match.rules_version, "games": match.games}
    tables = {"settings": _without_nulls(match.settings), "clock": league.clock._asdict()}
    return "".join(comments) + tomli_w.dumps(values | tables)


def _without_nulls(value: Any) -> Any:
    """TOML has no null, and says the same by leaving the key out."""
    if isinstance(value, Mapping):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value
