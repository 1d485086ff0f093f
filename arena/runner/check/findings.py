"""From what happened in a check's matches to what is wrong, and its fix."""

from collections.abc import Iterator
from dataclasses import replace
from enum import IntEnum

import numpy as np

from arena.match.clock import TimeControl
from arena.outcome import Forfeit
from arena.runner.check.report import Finding, Timing, milliseconds
from arena.runner.check.trial import Trial

_SAME_STATE, _SAME_ACTION = 1e-4, 0.01  # a network's rounding depends on the size of its batch
_FASTER = "Work on all rows at once, with no loop over games, and warm the policy up in a class's __init__."
_BUILD_LESS = "Load what is slow when the file is imported, which is before the clock starts and happens only once."
_KEEP_BY_GAME = "Take the number of rows from len(obs), keep memory by obs.games, and never squeeze() the first axis."
_KEEP_IN_CLASS = (
    "`arena connect` loads your files once and plays every match in that process. Keep memory in a class, which is "
    "built anew for each match, and not in globals or class attributes."
)


class Round(IntEnum):
    """The matches of a check, in their order. Each has the same games."""

    FIRST = 0
    SECOND = 1  # with the agent as the first has left it
    THINNING = 2  # with the agent loaded afresh


def failure_to_load(cause: str, stack: str = "") -> Finding:
    what, _, traceback = cause.partition("\n")
    return Finding("load", what, "Mend that, and check again.", traceback or stack)


def slow_building(clock: TimeControl, stack: str = "") -> Finding:
    what = f"Building the policy took over the {clock.ready_seconds:g} s in which a seat must be ready."
    return Finding("slow_start", what, _BUILD_LESS, stack)


def hang(call: int, stack: str) -> Finding:
    what = f"At tick {call - 1} it had not answered when its time and its bank ran out."
    return Finding("hang", what, f"Look for an endless loop or a wait. If it is only slow: {_FASTER}", stack)


def death(call: int, cause: str, stack: str) -> Finding:
    when = f"At tick {call - 1}" if call else "While the policy was being built"
    fix = "Look for a call that exits, a crash in compiled code, or too much memory in use."
    return Finding("death", f"{when}, {cause}.", fix, stack)


def faults(trial: Trial, clock: TimeControl) -> Iterator[Finding]:
    """All that would have cost the agent a game."""
    if broken := trial.non_finite():
        tick, game, drone, control = broken[0]
        what = (
            f"A NaN or an infinity forfeited {len(broken)} of {trial.result.games} games. The first was in game "
            f"{game}, at tick {tick}, in the {control} of drone {drone}."
        )
        fix = "Look for a division by zero, or a root or logarithm of a negative. np.nan_to_num is a last resort."
        yield Finding("non_finite", what, fix)
    if not trial.fault:
        return
    if trial.last is None:
        raised = Finding("exception", "Building the policy raised an exception.", "Mend that line.", trial.traceback)
        yield raised if trial.traceback else slow_building(clock)
        return
    rows, shape = len(trial.last), (len(trial.last), *trial.last.spec.action_shape)
    when = f"At tick {trial.last.tick[0]}, with {rows} {'row' if rows == 1 else 'rows'},"
    shrunk = f" The batch shrinks as games end. {_KEEP_BY_GAME}" if rows < trial.result.games and trial.values else ""
    if trial.fault.reason == Forfeit.CRASH:
        yield Finding("exception", f"{when} it raised an exception.", f"Mend that line.{shrunk}", trial.traceback)
    elif trial.fault.reason == Forfeit.MALFORMED_ACTION:
        fix = f"Return numbers of shape (len(obs), *obs.spec.action_shape), here {shape}.{shrunk}"
        yield Finding("shape", f"{when} its answer was malformed: {trial.fault.detail}.", fix)
    else:
        yield Finding("slow", f"{when} its bank of {clock.bank_seconds:g} s ran out.", _FASTER)


def pace(timing: Timing, clock: TimeControl) -> Iterator[Finding]:
    if timing.bank_paid_seconds > clock.bank_seconds / 2:
        what = (
            f"At {milliseconds(timing.mean_seconds)} a tick, where {milliseconds(clock.tick_seconds)} are free, a "
            f"match of {timing.match_ticks:,} ticks takes {timing.bank_paid_seconds:,.1f} s from a bank of "
            f"{clock.bank_seconds:g} s."
        )
        if timing.ticks < timing.match_ticks:
            what += " That is how long the house agent's own match lasts. More --seconds would play yours out."
        yield Finding("slow", what, _FASTER, fails=timing.bank_paid_seconds > clock.bank_seconds)
    if timing.build_seconds > clock.ready_seconds / 2:
        what = f"Building the policy takes over half of the {clock.ready_seconds:g} s in which a seat must be ready."
        yield Finding("slow_start", what, _BUILD_LESS, fails=False)


def in_round(finding: Finding, stage: Round) -> Finding:
    """The second match repeats the first, so what breaks only then was broken by the first."""
    if stage != Round.SECOND:
        return finding
    what = f"It played one match, and broke in its second. {finding.what}"
    return replace(finding, kind="second_match", what=what, fix=_KEEP_IN_CLASS)


def range_advice(trial: Trial) -> Iterator[Finding]:
    if trial.values_outside > trial.values / 2:
        what = f"{trial.values_outside / trial.values:.0%} of its actions lie outside [-1, 1], and are clipped."
        yield Finding("range", what, "Scale them, or end the network with tanh, as in training.", fails=False)


def memory_advice(first: Trial, second: Trial) -> Iterator[Finding]:
    if first.complete and second.complete and first.result.digest != second.result.digest:
        what = "It played the same match otherwise the second time, which is fine if it has a generator of its own."
        yield Finding("second_match", what, _KEEP_IN_CLASS, fails=False)


def row_advice(first: Trial, thinned: Trial) -> Iterator[Finding]:
    """An agent that differs at tick 0, before any row has moved, draws random numbers and cannot be judged."""
    for tick, (before, after) in enumerate(zip(first.followed, thinned.followed, strict=False)):
        if not np.allclose(before[0], after[0], atol=_SAME_STATE):
            return
        if not np.allclose(before[1], after[1], atol=_SAME_ACTION, equal_nan=True):
            if tick:
                what = f"It acted otherwise at tick {tick} of the same game once other games had left the batch."
                yield Finding("rows", what, f"Rows change places. {_KEEP_BY_GAME}", fails=False)
            return
