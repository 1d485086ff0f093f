"""Finding an agent by its name: `house:NAME`, `file.py:attr` or `package.module:attr`."""

from arena.policies.reference import AgentReference, LoadedAgent

__all__ = ["AgentReference", "LoadedAgent"]
