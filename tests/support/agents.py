"""Small agents, sound and faulty. Tests name them as AGENTS + ":hover"."""

import os
import random
import time

import numpy as np

AGENTS = __file__
HOVER = 1.52 * 9.81 / (2 * 6.0032) - 1


def hover(obs):
    actions = np.zeros((len(obs), *obs.spec.action_shape), np.float32)
    actions[..., 0] = HOVER
    return actions


def jittery(obs):
    """Draws on the global generators, as a careless policy does."""
    actions = hover(obs)
    return actions + np.random.normal(0, 0.1, actions.shape) + random.uniform(-0.05, 0.05)


def crash(obs):
    if obs.tick[0] == 5:
        raise RuntimeError("a bug in the policy")
    return hover(obs)


def nan(obs):
    return hover(obs) * np.nan


def wrong_shape(obs):
    return hover(obs).swapaxes(1, 2)


def silent(obs):
    if obs.tick[0] == 5:
        time.sleep(600)
    return hover(obs)


def die(obs):
    if obs.tick[0] == 5:
        os._exit(3)
    return hover(obs)


def die_late(obs):
    """Once some of its games are over."""
    if obs.tick[0] > 0 and len(obs) < 24:
        os._exit(3)
    return hover(obs)


def chatty(obs):
    print("thinking")
    return hover(obs)


def pulling(force):
    """For the example sport."""
    return lambda obs: np.full((len(obs), 2), force)
