"""One seat's policy during one match. In-process and connected agents both play through this, and so play alike."""

import inspect
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.random.mtrand import get_bit_generator, set_bit_generator
from numpy.typing import NDArray

from arena.errors import agent_traceback
from arena.outcome import Fault, Forfeit
from arena.spec import MatchInfo, Observation

Policy: TypeAlias = Callable[[Observation], Any]
Agent: TypeAlias = Policy | type[Any]  # a class is built once per match, with the MatchInfo, and is then a policy
Reply: TypeAlias = NDArray[np.float32] | Fault


def build(agent: Agent, info: MatchInfo) -> Policy:
    """A class, or a partial of one, is given the match's description unless it takes no arguments."""
    core = agent
    while isinstance(core, partial):
        core = core.func
    if not isinstance(core, type):
        return agent
    make: Callable[..., Policy] = agent
    positional = [each for each in inspect.signature(make).parameters.values() if each.kind < each.KEYWORD_ONLY]
    return make(info) if positional else make()


class SelfSeeded(partial[Any]):
    """Marks an agent that leaves the global generators alone. Seeding them costs more than a few games' physics."""


class Luck:
    """One agent's own course of the global generators, which it may share with an opponent or a trainer."""

    def __init__(self, seed: int) -> None:
        self._seed, self._calls, self._numpy_stream = seed, 0, np.random.MT19937(seed)

    def take_over(self) -> None:
        """Before each call into the agent."""
        self._calls += 1
        seed_globals(self._numpy_stream, (self._seed + self._calls * 0x9E3779B1) % 2**32)


def _to_standard_error(text: str) -> None:
    print(text, file=sys.stderr)


class Player:
    """Calls a policy and turns whatever it does into a reply. An exception's traceback goes to `report`."""

    def __init__(self, agent: Agent, info: MatchInfo, report: Callable[[str], None] = _to_standard_error) -> None:
        self.info, self._report = info, report
        self._action_shape = info.spec.action_shape
        self._luck = None if isinstance(agent, SelfSeeded) else Luck(info.seed)
        if self._luck and (torch := sys.modules.get("torch")):
            torch.manual_seed(info.seed)  # accelerators too
        self._policy: Policy | Fault = self._call(partial(build, agent), info)

    def act(self, observation: Observation) -> Reply:
        """Float32 actions of the right shape, though not always finite, or the fault that ends this seat's match."""
        if isinstance(self._policy, Fault):
            return self._policy
        answer = self._call(self._policy, observation)
        if isinstance(answer, Fault):
            return answer
        try:
            return as_actions(answer, (len(observation.games), *self._action_shape))
        except Exception as error:
            return Fault(Forfeit.MALFORMED_ACTION, str(error))

    def _call(self, function: Callable[[Any], Any], argument: object) -> Any:
        if self._luck:
            self._luck.take_over()
        try:
            return function(argument)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._report(agent_traceback(error))
            return Fault(Forfeit.CRASH, f"{type(error).__name__}: {error}")


def seed_globals(numpy_stream: np.random.BitGenerator, seed: int) -> None:
    """Numpy is given a stream to go on with, which is quicker than seeding it."""
    set_bit_generator(numpy_stream)
    random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


@contextmanager
def preserved_randomness() -> Iterator[None]:
    """Hands the global generators back as they were, so that a match leaves its caller's random streams alone."""
    torch = sys.modules.get("torch")
    numpy_stream, python_state = get_bit_generator(), random.getstate()
    numpy_state = np.random.get_state(legacy=False)
    torch_state = torch.get_rng_state() if torch else None
    try:
        yield
    finally:
        set_bit_generator(numpy_stream)
        if numpy_state["has_gauss"]:  # a spare normal draw, which changing the stream forgets
            np.random.set_state(numpy_state)
        random.setstate(python_state)
        if torch:
            torch.set_rng_state(torch_state)


def as_actions(answer: Any, shape: tuple[int, ...]) -> NDArray[np.float32]:
    """A copy of what a policy returned. Raises TypeError or ValueError if that is not an array of this shape."""
    if hasattr(answer, "detach"):  # a torch tensor, on any device
        answer = answer.detach().cpu()
        answer = answer.float() if answer.element_size() == 2 else answer  # numpy has no bfloat16
    actions = np.asarray(answer).copy()  # the policy may fill the same array for the other seat next
    if actions.dtype.kind not in "fiub":
        raise TypeError(f"expected an array of real numbers of shape {shape}, got {type(answer).__name__}")
    if shape[1] == 1 and actions.shape == (shape[0], shape[2]):  # a lone drone needs no axis of its own
        actions = actions[:, None]
    if actions.shape != shape:
        raise ValueError(f"expected actions of shape {shape}, got {actions.shape}")
    if actions.dtype != np.float32:
        # Clipped first, or a huge but finite float64 would arrive as infinity.
        actions = np.where(np.isfinite(actions), actions.clip(-1, 1), actions).astype(np.float32)
    return actions
