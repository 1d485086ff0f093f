"""The runtime for `.pt2` files. Opening one unpickles parts of it, so it is trusted code."""

import io
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any

import torch
from torch.export.passes import move_to_device_pass
from torch.utils import _pytree as pytree

from arena.errors import ArenaError
from arena.policies.models.session import Arrays, Input, explained

_ENOUGH_ROWS = 65_535  # above any wave's drones, and the limit that an export on a GPU may set by itself
_EXPORT_IT = "Export the module that it came from with arena.policies.export.export_model."
_OTHER_ARCHIVES = {  # by a member that only they have; a TorchScript file has the last one too
    "constants.pkl": f"it is a TorchScript file. {_EXPORT_IT}",
    "policy.pth": "it is a Stable-Baselines3 model. Load it, and export it with arena.envs.sb3.export.",
    "data.pkl": f"it was written by torch.save, not torch.export.save. {_EXPORT_IT}",
}


def read(path: Path) -> bytes:
    """The content of an undamaged archive. Torch itself does not notice damage to the weights."""
    content = path.read_bytes()
    with (
        explained("it is damaged, or was not written by torch.export.save. Copy or export it again."),
        zipfile.ZipFile(io.BytesIO(content)) as archive,
    ):
        names = {PurePosixPath(name).name for name in archive.namelist()}
        for name, problem in _OTHER_ARCHIVES.items():
            if name in names:
                raise ArenaError(problem)
        if member := archive.testzip():
            raise zipfile.BadZipFile(f"{member} fails its checksum")
    return content


def write(program: torch.export.ExportedProgram) -> bytes:
    buffer = io.BytesIO()
    torch.export.save(program, buffer)
    return buffer.getvalue()


class Session:
    """Runs on the CPU. A model that samples draws on torch's global generator, which the Player seeds."""

    def __init__(self, content: bytes, seed: int) -> None:
        with explained(
            f"torch {torch.__version__} cannot read it. Export it with this version, and from the CPU:"
            " a model exported on a GPU loads only where there is one."
        ):
            program = move_to_device_pass(torch.export.load(io.BytesIO(content)), "cpu")
        limit = min((bounds.upper for bounds in program.range_constraints.values()), default=_ENOUGH_ROWS)
        if limit < _ENOUGH_ROWS:
            raise ArenaError(f"its batch is limited to {limit} rows. Export it with a torch.export.Dim with no max.")
        examples = {node.name: node.meta.get("val") for node in program.graph.find_nodes(op="placeholder")}
        self.inputs = [_input(name, examples.get(name)) for name in program.graph_signature.user_inputs]
        self._nesting = program.call_spec.in_spec
        self._module = program.module()

    def run(self, arrays: Arrays) -> Arrays:
        with torch.inference_mode():
            # Copies: a model may work in place.
            arguments, keywords = pytree.tree_unflatten([torch.tensor(array) for array in arrays], self._nesting)
            outputs = pytree.tree_leaves(self._module(*arguments, **keywords))
        return [output.detach().numpy() for output in outputs if isinstance(output, torch.Tensor)]


def _input(name: Any, example: Any) -> Input:
    if not isinstance(example, torch.Tensor):
        raise ArenaError(f"it has an argument that is not a tensor ({name!r}). Fix that value inside the module.")
    shape = tuple(size if isinstance(size, int) else None for size in example.shape)
    return Input(name, shape, str(example.dtype).removeprefix("torch."))
