import json
import sys

from tests.support.agents import AGENTS


def write_league(folder, entrants, stage='format = "round_robin"', top="seed = 1\ngames = 4", name="league.toml"):
    """`entrants` maps each name to an agent, a command as a list, or None for a remote competitor."""
    text = f'name = "Test"\nscenario = "volleyball"\n{top}\n[[stage]]\n{stage}\n'
    for entrant, plays in entrants.items():
        text += f"[[entrant]]\nname = {json.dumps(entrant)}\n"
        if plays:
            text += f"{'command' if isinstance(plays, list) else 'agent'} = {json.dumps(plays)}\n"
    (folder / name).write_text(text)
    return folder / name


def agent(name):
    return f"{AGENTS}:{name}"


def command(name):
    return [sys.executable, "-m", "arena", "connect", agent(name)]


def rows(standings):
    return {row.entrant: row for row in standings.rows}
