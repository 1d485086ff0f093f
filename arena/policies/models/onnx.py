"""The runtime for `.onnx` files."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import onnx
import onnxruntime

from arena.errors import ArenaError
from arena.policies.models.layout import LAYOUT_KEY
from arena.policies.models.session import BATCH_STATISTICS, Arrays, Input, explained

if TYPE_CHECKING:
    from torch.export import ExportedProgram

_DTYPES = {"tensor(float)": "float32", "tensor(double)": "float64"}  # the rest have numpy's names in the brackets
_FATAL_ONLY = 4  # whatever it would log as an error, it also raises


def read(path: Path) -> bytes:
    """The whole model, with any weights that it keeps in files beside it."""
    with explained("it is damaged, or is not an ONNX file. Copy or export it again."):
        model = onnx.load_model(path, format="protobuf", load_external_data=False)
    _check_not_training(model.graph)
    with explained("its weights are in another file, which is missing or damaged. Copy that file too, beside it."):
        onnx.load_external_data_for_model(model, str(path.parent))
    with explained("it is too large. With its weights, an ONNX agent must be under 2 GB."):
        content: bytes = model.SerializeToString()
    return content


def write(program: "ExportedProgram", layout: str) -> bytes:
    import torch  # only an export needs it

    converted = torch.onnx.export(program, dynamo=True, verbose=False)
    assert converted is not None
    model = converted.model_proto
    _check_not_training(model.graph)
    model.metadata_props.add(key=LAYOUT_KEY, value=layout)
    content: bytes = model.SerializeToString()
    return content


def _check_not_training(graph: onnx.GraphProto) -> None:
    """A BatchNormalization says so itself, or is handed the batch's own mean. onnxruntime skips a Dropout anyway."""
    varying = {each.name for each in graph.input} - {each.name for each in graph.initializer}
    for node in graph.node:
        if node.op_type == "BatchNormalization":
            in_training = len(node.output) > 1 or any(
                each.name == "training_mode" and each.i for each in node.attribute
            )
            if in_training or varying.intersection(node.input[3:]):
                raise ArenaError(BATCH_STATISTICS)
        if varying.intersection(node.input):
            varying.update(node.output)


class Session:
    """On the calling thread alone, whatever torch's `device`. Each session's own pool would spin on every core."""

    def __init__(self, content: bytes, seed: int, device: str | None = None) -> None:
        self._origin = content, seed
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _FATAL_ONLY
        onnxruntime.set_seed(seed)  # a random operator takes it when its session is made
        with explained(f"onnxruntime {onnxruntime.__version__} cannot run it. Export it again, or upgrade that."):
            self._session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        self.inputs = [
            Input(
                each.name,
                tuple(size if isinstance(size, int) else None for size in each.shape),
                _DTYPES.get(each.type, each.type.removeprefix("tensor(").removesuffix(")")),
            )
            for each in self._session.get_inputs()
        ]
        self.layout: str = self._session.get_modelmeta().custom_metadata_map.get(LAYOUT_KEY, "")

    def __reduce__(self) -> tuple[Any, ...]:
        return Session, self._origin

    def run(self, arrays: Arrays) -> Arrays:
        feed = {each.name: array for each, array in zip(self.inputs, arrays, strict=True)}
        outputs: Arrays = self._session.run(None, feed)
        return outputs
