"""Parquet."""

from collections.abc import Iterator
from itertools import count
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from precursa.tables.table import MAX_CELL_CHARACTERS, Allowance, Row, cell_text

_BATCH_ROWS = 4096
_BATCH_BYTES = 16_000_000


def parquet_rows(file: IO[bytes], allowance: Allowance) -> Iterator[Row]:
    """The header, then the rows."""
    parquet = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    yield Row(0, parquet.schema_arrow.names)
    numbers = count(1)
    for group in range(parquet.num_row_groups):
        size = min(_BATCH_ROWS, 1 + _BATCH_BYTES // _row_bytes(file, parquet.metadata, group, allowance))
        for batch in parquet.iter_batches(batch_size=size, row_groups=[group]):
            columns = [list(map(cell_text, column.to_pylist())) for column in batch.columns]
            for cells in zip(*columns, strict=True):
                yield Row(next(numbers), list(cells))


def _row_bytes(file: IO[bytes], metadata: pq.FileMetaData, group: int, allowance: Allowance) -> int:
    """The most that a row may unpack to. A text is stored once, and copied for every row of a batch that has it."""
    stored = metadata.row_group(group)
    chunks = [stored.column(at) for at in range(stored.num_columns)]
    if sum(max(chunk.total_uncompressed_size // 4, chunk.num_values) for chunk in chunks) > allowance.characters:
        raise allowance.exceeded()
    total = 1 + 8 * len(chunks)
    for at, chunk in enumerate(chunks):
        if "DELTA_BYTE_ARRAY" in chunk.encodings:  # each text may repeat the one before
            total += min(chunk.total_uncompressed_size, MAX_CELL_CHARACTERS)
        elif chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page and stored.num_rows:
            path = chunk.path_in_schema
            packed = pq.ParquetFile(file, metadata=metadata, read_dictionary=[path], pre_buffer=False)
            longest = _longest(next(packed.iter_batches(batch_size=1, row_groups=[group], columns=[path])).column(0))
            # In a column of lists, one row may have all the values.
            if metadata.schema.column(at).max_repetition_level and longest * chunk.num_values > allowance.characters:
                raise allowance.exceeded()
            total += longest
    return total


def _longest(array: pa.Array) -> int:
    if isinstance(array, pa.DictionaryArray):
        return max(map(len, array.dictionary.to_pylist()), default=0)
    if isinstance(array, pa.StructArray):
        return max(map(_longest, array.flatten()), default=0)
    return _longest(array.values) if pa.types.is_nested(array.type) else 0
