import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
async def one_loop(anyio_backend):
    """Keeps the tests' event loop open: gRPC may report a cancellation to it after the test is over."""
    yield  # noqa: PT022
