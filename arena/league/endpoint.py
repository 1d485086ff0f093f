"""Where a league is reached, as its folder remembers it."""

import shlex
from typing import NamedTuple

from arena.league.database import Database


class Endpoint(NamedTuple):
    listen: str
    address: str  # what competitors dial
    pin: str = ""  # of a certificate that no authority vouches for
    plaintext: bool = False  # competitors need that flag too

    def connect_command(self, token: str) -> str:
        """For a POSIX shell."""
        options = [f"--pin {self.pin}"] * bool(self.pin) + ["--plaintext"] * self.plaintext
        return " ".join([f"ARENA_TOKEN={token} arena connect", shlex.quote(self.address), "team.py:policy", *options])


def read_endpoint(database: Database) -> Endpoint | None:
    for listen, address, pin, plaintext in database.query("SELECT * FROM endpoint"):
        return Endpoint(listen, address, pin, bool(plaintext))
    return None


def write_endpoint(database: Database, endpoint: Endpoint) -> None:
    with database.transaction():
        database.change("DELETE FROM endpoint")
        database.change("INSERT INTO endpoint VALUES (?, ?, ?, ?)", *endpoint)
