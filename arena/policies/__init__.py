"""Finding an agent by its name: `house:NAME`, `file.py:attr`, `package.module:attr`, `model.pt2` or `model.onnx`."""

from arena.policies.reference import AgentReference, LoadedAgent, load_agent

__all__ = ["AgentReference", "LoadedAgent", "load_agent"]
