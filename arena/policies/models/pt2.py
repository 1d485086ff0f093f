"""The runtime for `.pt2` files. Opening one unpickles parts of it, so it is trusted code."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any

import torch
from torch.export.passes import move_to_device_pass
from torch.utils import _pytree as pytree

from arena.errors import ArenaError
from arena.policies.device import check_device
from arena.policies.models.layout import LAYOUT_KEY
from arena.policies.models.session import BATCH_STATISTICS, Arrays, Input, explained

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


def write(program: torch.export.ExportedProgram, layout: str) -> bytes:
    buffer = io.BytesIO()
    torch.export.save(program, buffer, extra_files={LAYOUT_KEY: layout})
    return buffer.getvalue()


class Session:
    """A model that samples draws on torch's global generator, which the Player seeds."""

    def __init__(self, content: bytes, seed: int, device: str | None = None) -> None:
        self._origin, extras = (content, seed, device), {LAYOUT_KEY: ""}
        self._device = check_device(device) if device else "cpu"
        with explained(
            f"torch {torch.__version__} cannot read it. Export it with this version, and from the CPU:"
            " a model exported on a GPU loads only where there is one."
        ):
            program = move_to_device_pass(torch.export.load(io.BytesIO(content), extra_files=extras), self._device)
        self.layout = extras[LAYOUT_KEY]
        _check_not_training(program)
        limit = min((bounds.upper for bounds in program.range_constraints.values()), default=_ENOUGH_ROWS)
        if limit < _ENOUGH_ROWS:
            raise ArenaError(f"its batch is limited to {limit} rows. Export it with a torch.export.Dim with no max.")
        examples = {node.name: node.meta.get("val") for node in program.graph.find_nodes(op="placeholder")}
        self.inputs = [_input(name, examples.get(name)) for name in program.graph_signature.user_inputs]
        self._nesting = program.call_spec.in_spec
        self._module = program.module()

    def __reduce__(self) -> tuple[Any, ...]:
        return Session, self._origin

    def run(self, arrays: Arrays) -> Arrays:
        with torch.inference_mode():
            copies = [torch.tensor(array, device=self._device) for array in arrays]  # a model may work in place
            arguments, keywords = pytree.tree_unflatten(copies, self._nesting)
            return as_arrays(self._module(*arguments, **keywords))


def as_arrays(outputs: Any) -> Arrays:
    """The tensors that a module returns, with the actions first. A dictionary's order would not say which those are."""
    if isinstance(outputs, Mapping) and len(outputs) > 1:
        if not {"action", "actions"} & outputs.keys():
            raise ArenaError(f"it returns a dictionary of {', '.join(map(str, outputs))}. Call one of them 'action'.")
        outputs = [outputs[key] for key in sorted(outputs, key=lambda key: key not in ("action", "actions"))]
    return [each.detach().cpu().numpy() for each in pytree.tree_leaves(outputs) if isinstance(each, torch.Tensor)]


def _check_not_training(program: torch.export.ExportedProgram) -> None:
    graphs = [each.graph for each in program.graph_module.modules() if isinstance(each, torch.fx.GraphModule)]
    for node in (node for graph in graphs for node in graph.nodes):
        if (schema := getattr(node.target, "_schema", None)) is None:
            continue
        given = dict(zip((each.name for each in schema.arguments), node.args, strict=False)) | dict(node.kwargs)
        is_training = given.get("train", given.get("training", "no_training" not in schema.name))
        rate = given.get("p") if "dropout" in schema.name else given.get("dropout", given.get("dropout_p"))
        # A decomposed InstanceNorm is a BatchNorm of one row, in which the games lie side by side and do not mix.
        if is_training and "batch_norm" in schema.name and str(given["input"].meta["val"].shape[0]) != "1":
            raise ArenaError(BATCH_STATISTICS)
        if is_training and rate:
            raise ArenaError(
                "it has dropout in training mode, which would spoil its actions at random. Call .eval() before"
                " exporting, and give a functional dropout training=self.training."
            )


def _input(name: Any, example: Any) -> Input:
    if not isinstance(example, torch.Tensor):
        raise ArenaError(f"it has an argument that is not a tensor ({name!r}). Fix that value inside the module.")
    shape = tuple(size if isinstance(size, int) else None for size in example.shape)
    return Input(name, shape, str(example.dtype).removeprefix("torch."))
