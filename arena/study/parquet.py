"""A Parquet file that is written as its rows come."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, BinaryIO, Self

import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

_GROUP_BYTES = 24 * 2**20  # before compression. The footer grows with each group, so small tables share one.


class RowGroups:
    """Tables with the same columns, none of which is parted between two row groups.

    Encoding takes as long as making the rows, so a thread writes one group while the next is made.
    """

    def __init__(self, file: BinaryIO, metadata: dict[bytes, bytes]) -> None:
        self._file, self._metadata = file, metadata
        self._writer: pq.ParquetWriter | None = None
        self._waiting: list[pa.Table] = []
        self._bytes = 0
        self._thread = ThreadPoolExecutor(1, "parquet")
        self._writing: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if not failure and self._waiting:
                self._flush()
            if not failure and self._writing:
                self._writing.result()
        finally:
            self._thread.shutdown()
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
        if self._writing:
            self._writing.result()
        self._writing = self._thread.submit(self._writer.write_table, group, len(group))

    def _open(self, schema: pa.Schema) -> pq.ParquetWriter:
        """Floats seldom repeat, so a dictionary is wasted on them. Their high bytes do, and are kept together."""
        lists = [f"{each.name}.list.element" for each in schema if pa.types.is_fixed_size_list(each.type)]
        labels = [each.name for each in schema if pa.types.is_integer(each.type) or pa.types.is_dictionary(each.type)]
        return pq.ParquetWriter(
            self._file,
            schema.with_metadata(self._metadata),
            compression="zstd",
            use_dictionary=labels,
            write_statistics=labels,
            use_byte_stream_split=lists,
            write_batch_size=2**16,
        )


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
