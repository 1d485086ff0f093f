"""What passes between a match in a worker and the process that supervises it."""

from collections.abc import Callable
from typing import NamedTuple

from arena.outcome import Fault

Watch = Callable[[int, int], None]  # told the number of each call into an agent's code, and the seat or NOBODY


class Breakdown(NamedTuple):
    """A seat's hang or fatal crash at one of its calls: 0 for building the policy, then one for each tick."""

    call: int
    fault: Fault
