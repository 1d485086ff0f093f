"""Which versions a league takes from a competitor."""

from datetime import datetime, timedelta

from arena.league.journal import Action, Journal
from arena.league.log import Enrolment
from arena.league.store import Store
from arena.league.teams import Teams

_DAY = timedelta(days=1)


def change_version(
    store: Store, current: Enrolment, version: str, per_day: int, fixed_in: int | None, now: datetime
) -> str | None:
    """The reason why not, or None once it is done. `fixed_in` is the stage under way, if it fixes versions."""
    (name, old), journal = current.entrant, Journal(store)
    keep = f"Until then, connect with the agent that had the version '{old}', and --version {old}."
    with store.transaction():
        if old:
            # Or a team could play the stage again until it liked the outcome.
            if fixed_in is not None and store.has_begun(current.id, fixed_in):
                return f"a team cannot change its version before this stage is over. {keep}"
            if not per_day:
                return f"this league takes no new versions, and has '{old}' for {name}."
            if len(changes := journal.version_changes(name, now - _DAY)) >= per_day:
                when = f"{changes[-per_day] + _DAY:%Y-%m-%d %H:%M} UTC"
                return f"the limit of {per_day} changes of version a day is reached. The next is at {when}. {keep}"
            journal.observe(Action.VERSION, name, f"from {old} to {version}")
        Teams(store).enrol(name, version)
    return None
