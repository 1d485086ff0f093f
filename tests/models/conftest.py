import pytest
import torch


@pytest.fixture(autouse=True)
def _seeded_torch_on_one_thread():
    """Small networks are quickest on one thread, and by far on a busy machine."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        yield
    torch.set_num_threads(threads)


@pytest.fixture(params=["pt2", "onnx"])
def path(request, tmp_path):
    return tmp_path / f"model.{request.param}"
