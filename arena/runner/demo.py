"""A league of a sport's house agents, each in its own process and connected over gRPC."""

import json
import sys
from pathlib import Path

from arena.errors import ArenaError
from arena.runner.match import play_match
from arena.scenarios import load_scenario

_MATCHES = 50


def prepare_demo(scenario: str, folder: Path) -> Path:
    """Write the demo's league file into `folder`, unless it is there already, and return its path."""
    house = load_scenario(scenario).house()
    lines = [
        f'name = "House {scenario}"',
        f'scenario = "{scenario}"',
        f'\n[[stage]]\nformat = "nash"\nmatches = {_MATCHES}',
    ]
    for name in house:
        command = [sys.executable, "-m", "arena", "connect", "--quiet", f"house:{name}"]
        lines.append(f'\n[[entrant]]\nname = "{name}"\ncommand = {json.dumps(command, ensure_ascii=False)}')
    file = folder / f"demo-{scenario}.toml"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not file.exists():
            file.write_text("\n".join(lines) + "\n", "utf-8")
    except OSError as error:
        raise ArenaError(f"Cannot write {file}: {error.strerror}.") from None
    play_match(scenario, "house:idle", "house:pro", games=1)  # compiles once what every process would compile at once
    return file
