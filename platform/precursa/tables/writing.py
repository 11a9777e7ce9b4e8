"""Write a table, part by part, in the format that its name asks for. In none of them does text become a formula."""

import codecs
import csv
import json
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from precursa.errors import InputError
from precursa.tables.xml_text import xml_text

Parts = Iterable[Sequence[pa.ChunkedArray]]  # each is the columns of some rows

_SHEET_ROWS = 1_048_576
_SHEET_CELL_CHARACTERS = 32_767
_SHEET_EXACT_BELOW = 1e15  # a worksheet keeps 15 digits, which would change a longer id
_DATE = re.compile(r"(19|20)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d)?")
# What a spreadsheet would evaluate. A signed number is not, and is left alone.
_EVALUATED = re.compile(r"(?!\s*[+-][\d.,]+(?:[eE][+-]?\d+)?\s*\Z)(?:[\t\r]|\s*[=+\-@＝＋－＠])")


def check_writable(path: Path, rows: int = 0) -> None:
    if path.suffix.lower() not in _WRITERS:
        raise InputError(f"cannot tell what format to write {path.name!r} in: end it in {', '.join(_WRITERS)}")
    if path.suffix.lower() == ".xlsx" and rows >= _SHEET_ROWS:
        raise InputError(f"{rows:,} rows do not fit in a worksheet: write .csv or .parquet")


def write_table(path: Path, schema: pa.Schema, parts: Parts) -> None:
    _WRITERS[path.suffix.lower()](path, schema, parts)


def _rows(parts: Parts) -> Iterator[tuple[Any, ...]]:
    for columns in parts:
        yield from zip(*(column.to_pylist() for column in columns), strict=True)


def _inert(row: Iterable[object]) -> list[object]:
    return [f"'{cell}" if isinstance(cell, str) and _EVALUATED.match(cell) else cell for cell in row]


def _write_delimited(path: Path, schema: pa.Schema, parts: Parts, *, delimiter: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        # Excel takes a file that begins with `ID` for its own SYLK format.
        quoting = csv.writer(file, delimiter=delimiter, quoting=csv.QUOTE_ALL)
        writer = csv.writer(file, delimiter=delimiter)
        (quoting if schema.names[0].startswith("ID") else writer).writerow(_inert(schema.names))
        writer.writerows(map(_inert, _rows(parts)))
    _mark_unless_ascii(path)


def _mark_unless_ascii(path: Path) -> None:
    """Without a byte-order mark Excel shows `δ` as `Î´`. ASCII needs none, and some programs trip over one."""
    marked = path.with_name(f"{path.name}.marked")
    with path.open("rb") as file:
        if all(block.isascii() for block in iter(partial(file.read, 1 << 20), b"")):
            return
        file.seek(0)
        with marked.open("wb") as copy:
            copy.write(codecs.BOM_UTF8)
            shutil.copyfileobj(file, copy)
    marked.replace(path)


def _write_json_lines(path: Path, schema: pa.Schema, parts: Parts) -> None:
    names = schema.names
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in _rows(parts))


def _write_parquet(path: Path, schema: pa.Schema, parts: Parts) -> None:
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for columns in parts:
            writer.write_table(pa.table(list(map(_typed, columns, schema.types)), schema=schema))


def _typed(column: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    """An input's numbers and dates were read as text, and go back to what they were."""
    return column if column.type == kind else pc.if_else(pc.equal(column, ""), None, column).cast(kind)


def _write_workbook(path: Path, schema: pa.Schema, parts: Parts) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet("routes")
    sheet.freeze_panes = "A2"
    for at, name in enumerate(schema.names, start=1):
        sheet.column_dimensions[get_column_letter(at)].width = 36 if name.startswith("precursors_") else 18

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        if len(value) > _SHEET_CELL_CHARACTERS:
            raise InputError(f"a cell of {len(value):,} characters does not fit in a worksheet: write .csv or .parquet")
        legal = xml_text(value)
        if not legal.startswith(("=", "#")):
            return legal
        text = WriteOnlyCell(sheet, legal)
        text.data_type = "s"  # openpyxl would store it as a formula or an error
        return text

    sheet.append(list(map(cell, schema.names)))
    for row in _rows(parts):
        sheet.append([cell(_sortable(value)) for value in row])
    workbook.save(path)


def _sortable(value: object) -> object:
    """An input's numbers and dates were read as text. What would not read the same, such as 007, stays text."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError):
        if _DATE.fullmatch(value):
            moment = datetime.fromisoformat(value)
            return moment if moment.time() != time() else moment.date()
        if str(number := float(value)).removesuffix(".0") == value and abs(number) < _SHEET_EXACT_BELOW:
            return number
    return value


_WRITERS: dict[str, Callable[[Path, pa.Schema, Parts], None]] = {
    ".csv": partial(_write_delimited, delimiter=","),
    ".tsv": partial(_write_delimited, delimiter="\t"),
    ".xlsx": _write_workbook,
    ".parquet": _write_parquet,
    ".jsonl": _write_json_lines,
}
