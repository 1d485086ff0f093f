"""What an organizer does to a league, running or not. Whoever can write to its folder may.

Each function takes the league's folder, or its league file if the folder is the default one. One that changes
something returns once a running server has acted on it, and raises ArenaError with nothing changed.
"""

from arena.admin.backups import backup, restore
from arena.admin.entrants import add_entrant, import_roster, list_entrants, remove_entrant, rotate_token
from arena.admin.models import import_models
from arena.admin.rulings import disqualify, journal, matches, pause, reinstate, resume, void

__all__ = [
    "add_entrant",
    "backup",
    "disqualify",
    "import_models",
    "import_roster",
    "journal",
    "list_entrants",
    "matches",
    "pause",
    "reinstate",
    "remove_entrant",
    "restore",
    "resume",
    "rotate_token",
    "void",
]
