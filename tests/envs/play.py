"""Policies for any sport, and ways to run an environment."""

import numpy as np


def erratic(obs):
    """Depends on nothing but each row's own observation, and soon loses. It strays beyond [-1, 1]."""
    phase = obs.state.view(np.uint32).sum(axis=1) % 1009 + obs.tick
    for image in obs.images.values():
        phase = phase + image.reshape(len(obs), -1).sum(axis=1) % 1013
    shape = obs.spec.action_shape
    return (phase[:, None, None] * np.arange(7, 7 + np.prod(shape)).reshape(shape) % 241 - 120) / 100


def still(obs):
    return np.zeros((len(obs), *obs.spec.action_shape), np.float32)


def run(env, ticks, policy=erratic, seed=1):
    obs, steps = env.reset(seed), []
    for _ in range(ticks):
        steps.append(env.step(policy(obs)))
        obs = steps[-1].observation
    return steps


def play_out(env, policy=erratic, seed=1):
    """The steps of one game in each row of an environment that does not reset itself."""
    obs, steps = env.reset(seed), []
    while env.active.any():
        steps.append(env.step(policy(obs)))
        obs = steps[-1].observation
    return steps


def by_row(steps, name):
    """A figure of the one episode that each row had."""
    rows = np.concatenate([step.episodes.rows for step in steps])
    assert sorted(rows) == list(range(len(steps[0].reward)))
    return np.concatenate([getattr(step.episodes, name) for step in steps])[np.argsort(rows)]


def seen(obs, row=slice(None)):
    return [obs.tick[row].tobytes(), obs.state[row].tobytes(), *(image[row].tobytes() for image in obs.images.values())]
