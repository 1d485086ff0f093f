"""Agents against tasks: the Nash average of a table of scores, in which a task that is repeated counts once."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from arena.errors import ArenaError
from arena.rating.nash import maxent_minimax
from arena.rating.order import best_first, shared_ranks
from arena.report.results import TaskScores


@dataclass(frozen=True)
class AgentRow:
    rank: int  # by skill, then weight, then mean; shared by agents that none of those tells apart
    agent: str
    nash_weight: float
    nash_skill: float  # its scaled score on a task drawn by Nash weight
    mean: float  # of its scaled scores


@dataclass(frozen=True)
class TaskRow:
    task: str
    nash_weight: float
    difficulty: float  # minus the scaled score of an agent drawn by Nash weight


@dataclass(frozen=True, eq=False)
class TaskStandings:
    title: str
    agents: tuple[AgentRow, ...]  # best first
    tasks: tuple[TaskRow, ...]  # in the order given, without the dropped ones
    scores: NDArray[np.float64]  # [agents, tasks], scaled, in the order of those rows
    dropped: tuple[str, ...]  # tasks on which all agents scored the same
    certified: bool  # the equilibrium passed its check


def task_standings(scores: TaskScores) -> TaskStandings:
    """Agents maximise the scaled score and tasks minimise it. Scores beyond the anchors are not clipped.

    A task on which all agents score the same is dropped: it cannot be scaled by its range, and with anchors one that
    all fail would take the whole weight and tie everyone. If that would leave none, as with a single agent, anchored
    tasks are all kept. Raises `ArenaError` if there are no anchors then, and for a malformed table.
    """
    raw = _checked(scores)
    kept = np.ptp(raw, axis=0) > 0
    if not kept.any():
        if scores.anchors is None:
            raise ArenaError("No task tells the agents apart: it takes two agents whose scores differ somewhere.")
        kept = ~kept
    zero, one = (raw.min(axis=0), raw.max(axis=0)) if scores.anchors is None else scores.anchors
    for task in compress(scores.tasks, kept & ~(np.isfinite(one - zero) & (one > zero))):
        raise ArenaError(f"The anchors of '{task}' must be finite, with the score that counts as 1 the higher.")
    scaled = (raw - zero)[:, kept] / (one - zero)[kept]

    agents, tasks = maxent_minimax(scaled)
    figures = agents.weights, scaled @ tasks.weights, scaled.mean(axis=1)
    keys = figures[1], figures[0], figures[2]
    order, ranks = best_first(*keys), shared_ranks(*keys)
    return TaskStandings(
        title=scores.title,
        agents=tuple(AgentRow(int(ranks[i]), scores.agents[i], *(float(each[i]) for each in figures)) for i in order),
        tasks=tuple(
            map(TaskRow, compress(scores.tasks, kept), tasks.weights.tolist(), (0 - agents.weights @ scaled).tolist())
        ),
        scores=scaled[order],
        dropped=tuple(compress(scores.tasks, ~kept)),
        certified=agents.certified,
    )


def _checked(scores: TaskScores) -> NDArray[np.float64]:
    raw, shape = np.asarray(scores.scores, dtype=np.float64), (len(scores.agents), len(scores.tasks))
    if raw.shape != shape or not raw.size:
        raise ArenaError(f"The scores must have shape {shape}, with at least one agent and task, not {raw.shape}.")
    if scores.anchors is not None and scores.anchors.shape != (2, shape[1]):
        raise ArenaError(f"The anchors must have shape {(2, shape[1])}, not {scores.anchors.shape}.")
    for agent, task in np.argwhere(~np.isfinite(raw)):
        raise ArenaError(f"The score of '{scores.agents[agent]}' on '{scores.tasks[task]}' is {raw[agent, task]}.")
    return raw
