"""What stood between a Stable-Baselines3 model and its games in training, and would be missing in a match."""

import re
from collections.abc import Collection, Iterator

import gymnasium
import numpy as np
from numpy.typing import NDArray
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecEnv, VecEnvWrapper

from arena.errors import ArenaError

_HARMLESS = {
    *("Autoreset", "HumanRendering", "OrderEnforcing", "PassiveEnvChecker", "RecordEpisodeStatistics", "RecordVideo"),
    *("RenderCollection", "TimeLimit", "ClipReward", "NormalizeReward", "TransformReward", "Monitor"),
    *("VecCheckNan", "VecMonitor", "VecVideoRecorder", "VecTransposeImage"),  # the last goes into the file
}
_BARE_ENV = r"<\w+(?: instance|<[^<> ]*>)>"  # in a wrapped environment's text: <Monitor<TimeLimit<ArenaEnv instance>>>


def check_wrappers(model: BaseAlgorithm, harmless: Collection[type]) -> None:
    """Any wrapper may change what the model sees or does, so one that is not known to be harmless is refused."""
    normalizer = model.get_vec_normalize_env()
    if normalizer is None and _may_have_been_normalized(model):
        raise ArenaError(
            "the model was trained with VecNormalize, whose statistics it needs."
            ' Load it with them: PPO.load("ppo", env=VecNormalize.load("stats.pkl", env)).'
            " If only rewards were normalized, env=VecNormalize(env, norm_obs=False) will do."
        )
    allowed = _HARMLESS | {each.__name__ for each in harmless}
    for name in _wrapper_names(model.get_env(), normalizer):
        if name not in allowed:
            raise ArenaError(
                f"the wrapper {name} would be missing in a match, where the model might then see or do something else."
                " Train without it: only a VecNormalize goes into the file. If it leaves observations and actions as"
                f" they are, pass harmless=[{name}]."
            )


def _wrapper_names(env: VecEnv | None, exported: VecEnv | None) -> Iterator[str]:
    while isinstance(env, VecEnvWrapper):
        if env is not exported:
            yield type(env).__name__
        env = env.venv
    if isinstance(env, DummyVecEnv):
        for layer in env.envs:
            while isinstance(layer, gymnasium.Wrapper):
                if not isinstance(layer, gymnasium.RewardWrapper):
                    yield type(layer).__name__
                layer = layer.env
    elif isinstance(env, SubprocVecEnv):  # the wrappers are in other processes, and need not be picklable
        for text in env.env_method("__str__"):
            yield from re.findall(r"<(\w+)", re.sub(_BARE_ENV, "", text))


def _may_have_been_normalized(model: BaseAlgorithm) -> bool:
    """Only an on-policy model shows, once it is saved, that it was behind a VecNormalize, and not with what options.

    It holds the first observation as the games gave it, and the last as it saw it.
    """
    first, last = model._last_original_obs, model._last_obs
    if not isinstance(model, OnPolicyAlgorithm) or first is None:
        return False
    if isinstance(first, dict) and isinstance(last, dict):
        return not all(_is_raw(last[name], first[name]) for name in first)
    return not (isinstance(first, np.ndarray) and isinstance(last, np.ndarray) and _is_raw(last, first))


def _is_raw(seen: NDArray[np.number], raw: NDArray[np.number]) -> bool:
    """A flag or a constant recurs bit for bit. Normalizing leaves none as it was, but for 0 and the limit of a clip."""
    if seen.dtype == np.uint8:
        return True
    recurs = (seen == raw) & (raw != 0) & (np.abs(raw) < np.abs(seen).max())
    recurs &= (raw >= 0).all(axis=0) | (raw <= 0).all(axis=0)  # 1 in one game and -1 in another is normal already
    return bool(recurs.reshape(len(raw), -1).any(axis=1).mean() >= 0.5)
