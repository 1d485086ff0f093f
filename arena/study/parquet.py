"""A Parquet file that is written as its rows come."""

from pathlib import Path
from typing import Any, BinaryIO, Self

import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

_GROUP_BYTES = 24 * 2**20  # before compression. The footer grows with each group, so small tables share one.


class RowGroups:
    """Tables with the same columns, none of which is parted between two row groups."""

    def __init__(self, file: BinaryIO, metadata: dict[bytes, bytes]) -> None:
        self._file, self._metadata = file, metadata
        self._writer: pq.ParquetWriter | None = None
        self._waiting: list[pa.Table] = []
        self._bytes = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if not failure and self._waiting:
                self._flush()
        finally:
            if self._writer:
                self._writer.close()

    def add(self, table: pa.Table) -> None:
        self._waiting.append(table)
        self._bytes += table.nbytes
        if self._bytes >= _GROUP_BYTES:
            self._flush()

    def _flush(self) -> None:
        group, self._waiting, self._bytes = pa.concat_tables(self._waiting), [], 0
        self._writer = self._writer or self._open(group.schema)
        self._writer.write_table(group, row_group_size=len(group))

    def _open(self, schema: pa.Schema) -> pq.ParquetWriter:
        return pq.ParquetWriter(self._file, schema.with_metadata(self._metadata), compression="zstd")


def to_column(values: NDArray[Any]) -> pa.Array:
    """[rows] as it is, and [rows, ...] as a flat list in each row."""
    if values.ndim == 1:
        return pa.array(values)
    item = pa.field("element", pa.from_numpy_dtype(values.dtype), nullable=False)
    return pa.FixedSizeListArray.from_arrays(pa.array(values.ravel()), type=pa.list_(item, values[0].size))


def has_metadata(path: Path, key: bytes) -> bool:
    """False too for a file that is not Parquet."""
    try:
        return key in (pq.read_schema(path).metadata or {})
    except (pa.ArrowException, OSError):
        return False
