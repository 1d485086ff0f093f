"""mpe2's `simple_formation`, as a parallel environment."""

import time
from collections.abc import Callable

from mpe2 import simple_formation_v2

from benchmarks.peers import answer

STEPS = 500


def prepare(agents: int = 3) -> Callable[[], float]:
    """Steps a second, resets included, with actions that were drawn beforehand."""
    env = simple_formation_v2.parallel_env(N=agents, continuous_actions=True)
    actions = [{name: env.action_space(name).sample() for name in env.possible_agents} for _ in range(STEPS)]

    def run() -> float:
        began = time.perf_counter()
        env.reset()
        for action in actions:
            env.step(action)
            if not env.agents:
                env.reset()
        return STEPS / (time.perf_counter() - began)

    return run


if __name__ == "__main__":
    answer(prepare)
