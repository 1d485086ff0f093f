import numpy as np


def policy(obs):
    if obs.tick[0] == 5:
        raise RuntimeError("a bug in the policy")
    return np.zeros((len(obs), *obs.spec.action_shape))
