"""The runtime for `.onnx` files."""

from pathlib import Path
from typing import TYPE_CHECKING

import onnx
import onnxruntime

from arena.policies.models.session import Arrays, Input, explained

if TYPE_CHECKING:
    from torch.export import ExportedProgram

_DTYPES = {"tensor(float)": "float32", "tensor(double)": "float64"}  # the rest have numpy's names in the brackets
_FATAL_ONLY = 4  # whatever it would log as an error, it also raises


def read(path: Path) -> bytes:
    """The whole model, with any weights that it keeps in files beside it."""
    with explained("it is damaged, or is not an ONNX file. Copy or export it again."):
        model = onnx.load_model(path, format="protobuf", load_external_data=False)
    with explained("its weights are in another file, which is missing or damaged. Copy that file too, beside it."):
        onnx.load_external_data_for_model(model, str(path.parent))
    with explained("it is too large. With its weights, an ONNX agent must be under 2 GB."):
        content: bytes = model.SerializeToString()
    return content


def write(program: "ExportedProgram") -> bytes:
    import torch  # only an export needs it

    converted = torch.onnx.export(program, dynamo=True, verbose=False)
    assert converted is not None
    content: bytes = converted.model_proto.SerializeToString()
    return content


class Session:
    """Runs on the calling thread alone. By default each session would have a pool that spins on every core."""

    def __init__(self, content: bytes, seed: int) -> None:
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

    def run(self, arrays: Arrays) -> Arrays:
        feed = {each.name: array for each, array in zip(self.inputs, arrays, strict=True)}
        outputs: Arrays = self._session.run(None, feed)
        return outputs
