"""Training environments, on the kernels that matches run.

`BatchEnv` needs no extra. Its adapters, `arena.envs.gymnasium` and `arena.envs.pettingzoo`, are imported by name.
"""

from arena.envs.batch import BatchEnv
from arena.envs.step import Episodes, Results, Step

__all__ = ["BatchEnv", "Episodes", "Results", "Step"]
