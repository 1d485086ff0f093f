"""Where a league is reached, as its folder remembers it."""

import shlex
from typing import NamedTuple

from arena.league.database import Database
from arena.wire.channels import is_loopback


class Endpoint(NamedTuple):
    listen: str  # empty where it is only planned
    address: str  # what competitors dial
    pin: str = ""  # of a certificate that no authority vouches for
    plaintext: bool = False  # competitors need that flag too

    def connect_command(self, token: str) -> str:
        """For a POSIX shell."""
        options = [f"--pin {self.pin}"] * bool(self.pin) + ["--plaintext"] * self.plaintext
        return " ".join([f"ARENA_TOKEN={token} arena connect", shlex.quote(self.address), "team.py:policy", *options])


def read_endpoint(database: Database, like: str | None = None) -> Endpoint | None:
    """The latest, or the latest that listened on the same side of loopback as `like`."""
    for listen, address, pin, plaintext in database.query("SELECT * FROM endpoint ORDER BY rowid DESC"):
        if like is None or _is_local(like) == _is_local(listen):
            return Endpoint(listen, address, pin, bool(plaintext))
    return None


def write_endpoint(database: Database, endpoint: Endpoint) -> None:
    """A trial on loopback leaves the public one as it is."""
    with database.transaction():
        if replaced := read_endpoint(database, like=endpoint.listen):
            database.change("DELETE FROM endpoint WHERE listen = ?", replaced.listen)
        database.change("INSERT INTO endpoint VALUES (?, ?, ?, ?)", *endpoint)


def _is_local(listen: str) -> bool:
    return bool(listen) and is_loopback(listen)
