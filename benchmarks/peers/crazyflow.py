"""Crazyflow's first-principles dynamics on JAX's CPU backend, with no rules and no observations."""

import os
import time
from collections.abc import Callable

from benchmarks.peers import answer

TICKS, DRONES, SUBSTEPS = 40, 2, 4


def prepare(games: int, control: str = "body_rate") -> Callable[[], float]:
    """Drone-ticks a second, each of 20 ms. The control `rotor_vel` leaves out the rate loop."""
    os.environ.update(SCIPY_ARRAY_API="1", JAX_PLATFORMS="cpu")  # read on import
    import jax
    import numpy as np
    from crazyflow import Sim

    rates = dict.fromkeys(("freq", "body_rate_freq", "force_torque_freq"), 200)
    sim = Sim(games, DRONES, dynamics="first_principles", control=control, **rates)
    command = getattr(sim, f"{control}_control")
    actions = jax.numpy.asarray(np.random.default_rng(0).uniform(0, 0.5, (games, DRONES, 4)), "float32")

    def run() -> float:
        sim.reset()
        jax.block_until_ready(sim.data)
        began = time.perf_counter()
        for _ in range(TICKS):
            command(actions)
            sim.step(SUBSTEPS)
        jax.block_until_ready(sim.data)
        return DRONES * games * TICKS / (time.perf_counter() - began)

    run()  # compiles
    return run


if __name__ == "__main__":
    answer(prepare)
