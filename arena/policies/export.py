"""From a torch module to a file that plays."""

import copy
import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, cast

import numpy as np
import torch
from torch import nn
from torch.overrides import TorchFunctionMode
from torch.utils import _pytree as pytree

from arena.errors import ArenaError
from arena.player import preserved_randomness
from arena.policies.models.inputs import STATE, input_for
from arena.policies.models.layout import write_layout
from arena.policies.models.policy import ModelPolicy
from arena.policies.models.pt2 import as_arrays
from arena.policies.models.runtimes import runtime_for
from arena.policies.models.session import Input, Session, Shape, explained, needs_extra
from arena.spec import Spec

_TRACED_ROWS, _CHECKED_ROWS = 3, 5  # an example of one row would fix the batch at one
_TOLERANCE = 1e-3  # far above rounding, and far below a mistranslated layer


def export_model(
    module: nn.Module,
    path: str | PathLike[str],
    spec: Spec,
    *,
    inputs: Sequence[str] = (STATE,),
    hidden: Shape | Sequence[Shape] = (),
) -> None:
    """Write `module` as a `.pt2` or `.onnx` agent: on the CPU, in eval mode and with a dynamic batch.

    The module is called with a tensor for each of `inputs`: "state", "per_drone", a field or an image, as an
    observation has them, or "one_drone", which makes it a model that the drones share, with a row for each. It returns
    the actions. For a recurrent module, `hidden` is the shape of its state with None for the batch, such as
    (layers, None, 64), or a list of them for a tuple such as an LSTM's. The state is then its last argument, and it
    returns (actions, next state).

    The module itself is left as it was. Raises ArenaError, and writes nothing, if the file would not fit `spec` or
    would answer otherwise than the module.
    """
    with exporting_to(path):
        observed = [input_for(name, spec) for name in ([inputs] if isinstance(inputs, str) else inputs)]
        write_model(module, Path(path), spec, observed, hidden)


@contextmanager
def exporting_to(path: str | PathLike[str]) -> Iterator[None]:
    """Names the file in any ArenaError, and leaves the random streams of a training run alone."""
    try:
        with preserved_randomness():
            yield
    except ArenaError as error:
        raise ArenaError(f"Cannot export {path}: {error}") from error.__cause__


def write_model(
    module: nn.Module, path: Path, spec: Spec | None, observed: Sequence[Input], hidden: Shape | Sequence[Shape] = ()
) -> None:
    """`export_model`, for a caller that knows the inputs but perhaps not the sport."""
    layout = write_layout(spec, reads_state=any(each.name not in spec.shapes for each in observed)) if spec else ""
    runtime = runtime_for(path)
    caller = _Caller(module, observed, hidden)
    example = caller.example(_TRACED_ROWS)
    with explained(f"the module fails on {caller.describe()}."):
        caller(*example)
    with explained("torch cannot export the module."), needs_extra("onnx"), _hushed():
        content = runtime.write(torch.export.export(caller, example, dynamic_shapes=caller.batch_axes()), layout)
    session = runtime.Session(content, 0)
    if spec:
        ModelPolicy(session, spec)
    _check_agreement(caller, session)
    draft = path.with_name(f"{path.name}.partial")  # a league may be reading the file that this replaces
    with explained("it cannot be written there."):
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(path)


def frozen_copy(module: nn.Module) -> nn.Module:
    """In eval mode, and untouched by further training."""
    with _CopyingDetached():
        return copy.deepcopy(module).eval()


class _Caller(nn.Module):
    """A copy of the user's module, behind arguments that give the file's inputs their names."""

    def __init__(self, module: nn.Module, observed: Sequence[Input], hidden: Shape | Sequence[Shape]) -> None:
        super().__init__()
        if not isinstance(module, nn.Module):
            raise ArenaError(f"it takes a torch.nn.Module, not a {type(module).__name__}.")
        self.module = frozen_copy(module).cpu()
        self._takes_tuple = all(isinstance(shape, Sequence) for shape in hidden)
        shapes = cast("Sequence[Shape]", hidden if self._takes_tuple else [hidden])
        if any(shape.count(None) != 1 for shape in shapes):
            raise ArenaError(f"a hidden shape has one None, for the batch, as in (None, 64). This is {hidden}.")
        self._observed = observed
        self._hidden = [Input("hidden", tuple(shape)) for shape in shapes]

    def forward(self, obs: dict[str, torch.Tensor], hidden: list[torch.Tensor]) -> Any:
        state = [tuple(hidden)] if hidden and self._takes_tuple else hidden
        return self.module(*obs.values(), *state)

    def example(self, rows: int) -> tuple[Any, ...]:
        def draw(each: Input) -> torch.Tensor:
            shape = each.shape_for(rows)
            return torch.randint(256, shape, dtype=torch.uint8) if each.dtype == "uint8" else torch.randn(shape)

        torch.default_generator.manual_seed(rows)  # a .pt2 keeps its example, which must not change its version
        return self._arguments(draw)

    def batch_axes(self) -> tuple[Any, ...]:
        batch = torch.export.Dim("batch")
        return self._arguments(lambda each: {each.batch_axis: batch})

    def describe(self) -> str:
        inputs = (*self._observed, *self._hidden)
        return ", ".join(f"{each.name} as {each.dtype} {list(each.shape_for(_TRACED_ROWS))}" for each in inputs)

    def _arguments(self, make: Callable[[Input], Any]) -> tuple[Any, ...]:
        return {each.name: make(each) for each in self._observed}, [make(each) for each in self._hidden]


class _CopyingDetached(TorchFunctionMode):
    """A module in training may hold on to a tensor with a history, which deepcopy alone refuses."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is torch.Tensor.__deepcopy__ and not args[0].is_leaf:
            return args[0].detach().clone()
        return func(*args, **kwargs or {})


def _check_agreement(caller: _Caller, session: Session) -> None:
    """Exporters have been known to mistranslate a layer, the GRU for one, without a word."""
    example = caller.example(_CHECKED_ROWS)
    found = session.run([tensor.numpy() for tensor in pytree.tree_leaves(example)])
    before = torch.get_rng_state()
    with torch.no_grad():
        wanted = as_arrays(caller(*example))
    if not torch.equal(before, torch.get_rng_state()):
        return  # it samples, so no two answers agree
    for index, (ours, theirs) in enumerate(zip(found, wanted, strict=True), 1):
        if not np.allclose(ours, theirs, _TOLERANCE, _TOLERANCE, equal_nan=True):
            raise ArenaError(
                f"output {index} of the exported model differs from the module's by {np.abs(ours - theirs).max():.2g}."
                " What it works out in Python or numpy becomes a constant, so use torch, or try the other format."
            )


@contextmanager
def _hushed() -> Iterator[None]:
    """Torch warns of its own internals on every export. The result is checked instead."""
    log = logging.getLogger("torch.onnx")
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        log.setLevel(level)
