"""From a model's file to an agent."""

import hashlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

from arena.errors import ArenaError
from arena.player import Agent, preserved_randomness
from arena.policies.models.inputs import check_batch_axes
from arena.policies.models.layout import check_layout
from arena.policies.models.policy import ModelPolicy
from arena.policies.models.runtimes import runtime_for
from arena.policies.models.session import FileSession
from arena.spec import MatchInfo, Observation, Spec

_LFS_POINTER = b"version https://git-lfs"


def load_model(path: Path, spec: Spec | None, device: str | None = None) -> tuple[Agent, str]:
    """The agent and its version. The file is read once, so saving over it later does not change this agent.

    Raises ArenaError for a model that cannot play. With no `spec`, one made for another sport raises it only when
    the agent is built for a match.
    """
    _check_has_content(path)
    runtime = runtime_for(path)
    content = runtime.read(path)
    open_session = partial(runtime.Session, content, device=device)
    session = open_session(0)
    check_batch_axes(session.inputs)
    if spec:
        with preserved_randomness():
            _policy(session, spec)
    return partial(_ModelAgent, open_session), hashlib.sha256(content).hexdigest()[:10]


class _ModelAgent:
    def __init__(self, open_session: Callable[[int], FileSession], info: MatchInfo) -> None:
        self._policy = _policy(open_session(info.seed), info.spec)

    def __call__(self, observation: Observation) -> object:
        return self._policy(observation)


def _policy(session: FileSession, spec: Spec) -> ModelPolicy:
    check_layout(session.layout, spec)
    return ModelPolicy(session, spec)


def _check_has_content(path: Path) -> None:
    try:
        with path.open("rb") as file:
            start = file.read(len(_LFS_POINTER))
    except OSError as error:
        raise ArenaError(f"{error.strerror}.") from None
    if not start:
        raise ArenaError("the file is empty. Copy or export it again.")
    if start == _LFS_POINTER:
        raise ArenaError("it is a Git LFS pointer, not the model. Fetch the model with: git lfs pull")
