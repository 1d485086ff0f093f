"""All that the rest of the package knows of a runtime: named inputs, and a call from arrays to arrays."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol, TypeAlias

from numpy.typing import NDArray

from arena.errors import ArenaError

Shape: TypeAlias = tuple[int | None, ...]  # None marks a dynamic axis
Arrays: TypeAlias = list[NDArray[Any]]


class Input(NamedTuple):
    name: str
    shape: Shape
    dtype: str = "float32"  # as numpy names it

    @property
    def batch_axis(self) -> int:
        return self.shape.index(None)

    def shape_for(self, rows: int) -> tuple[int, ...]:
        return tuple(rows if size is None else size for size in self.shape)


class Session(Protocol):
    """A model in its runtime. It shares no state with another session of the same file."""

    inputs: Sequence[Input]

    def run(self, arrays: Arrays) -> Arrays:
        """Every output, given an array for each input, in order. The arrays given are left as they were."""


class FileSession(Session, Protocol):
    """Of a file. It can be pickled."""

    layout: str  # as `write_layout` gave it, or empty


BATCH_STATISTICS = (
    "it has a BatchNorm in training mode, so each game's actions would depend on the other games."
    " Call .eval() before exporting, and leave track_running_stats on."
)


def describe(shape: Shape) -> str:
    return f"[{', '.join('batch' if size is None else str(size) for size in shape)}]"


@contextmanager
def explained(failure: str) -> Iterator[None]:
    """Puts our words before a library's error. Neither runtime has a base class for its errors."""
    try:
        yield
    except ArenaError:
        raise
    except Exception as error:
        raise ArenaError(f"{failure}\n{type(error).__name__}: {str(error).strip()}") from error


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ArenaError(f"it needs {error.name}. Install that with: pip install 'drone-arena[{extra}]'") from None
