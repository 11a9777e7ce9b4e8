"""The one reader of users' tables: CSV, TSV, XLSX, Parquet, JSON Lines and plain lines. It streams; cells stay text."""

import csv
import io
import json
import logging
import math
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from precursa.errors import InputError, failing_as

Column = Sequence[str]  # the headings that a column may have, best first

HEADER_SEARCH_ROWS = 50
MAX_COLUMNS = 2000
MAX_WORKBOOK_BYTES = 500_000_000  # unpacked
_FORMATS = "CSV, TSV, XLSX, Parquet or JSON Lines"
_SHEET_ROWS = 1 << 20  # as many as Excel has
_SAMPLE_BYTES = 1 << 20
_DELIMITERS = "\t,;|"
_JSON = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)

logger = logging.getLogger(__name__)


class Row(NamedTuple):
    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]
    problem: str | None = None  # why the cells cannot be trusted


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    header: list[str]  # as written
    rows: Iterator[Row]  # each as long as the header; blank lines are left out, but a record of nulls or "" is a row

    def column(self, *headings: str) -> int | None:
        """The index of the first of these headings that is present, in any case, spacing or punctuation."""
        present = [_plain(text) for text in self.header]
        for heading in headings:
            if present.count(_plain(heading)) > 1:
                raise InputError(f"{self.name} has more than one column named {heading!r}")
            if _plain(heading) in present:
                return present.index(_plain(heading))
        return None


@contextmanager
def open_table(source: Path | bytes, required: Sequence[Column], *, name: str | None = None) -> Iterator[Table]:
    """Open a file, or an upload and its name. Where one column is required, a bare list with no header will do."""
    name = name or (source.name if isinstance(source, Path) else "the file")
    with ExitStack() as stack:
        with failing_as(f"cannot open {name if isinstance(source, bytes) else source}"):
            file: IO[bytes] = stack.enter_context(source.open("rb")) if isinstance(source, Path) else io.BytesIO(source)
        if not file.seekable():  # a pipe
            file = io.BytesIO(file.read())
        magic = file.read(4)
        file.seek(0)
        if magic == b"\xd0\xcf\x11\xe0":
            raise InputError(f"{name} is an old or password-protected Excel file: save it as plain .xlsx or .csv")
        read = {b"PAR1": _parquet, b"PK\x03\x04": _workbook}.get(magic, _text)
        rows = _guarded(read(file, name, required), name)
        header = next(rows).cells
        if not _is_header(header, required):
            raise _no_header(name, required, [Row(0, header)])
        if "".join(header[MAX_COLUMNS:]).strip():
            raise InputError(f"{name} has more than {MAX_COLUMNS:,} columns")
        header = header[:MAX_COLUMNS]
        yield Table(name, header, _squared(rows, len(header)))


def _guarded(rows: Iterator[Row], name: str) -> Iterator[Row]:
    try:
        yield from rows
    except InputError:
        raise
    except Exception as error:  # the spreadsheet and Parquet libraries have no one error for a damaged file
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        raise InputError(f"{name} is damaged, or is not {_FORMATS}: {cause}") from error


def _squared(rows: Iterable[Row], width: int) -> Iterator[Row]:
    for row in rows:
        number, cells, problem = row
        if "\ufffd" in "".join(cells):
            problem = "it has a character that could not be decoded: save the file as UTF-8"
        if len(cells) > width and "".join(cells[width:]).strip():
            problem = (
                f"it has {len(cells)} cells under {width} headings: put quotes around a cell that holds the separator"
            )
        if len(cells) != width or problem:
            row = Row(number, cells[:width] + [""] * (width - len(cells)), problem)
        yield row


def _not_blank(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if row.problem or "".join(row.cells).strip())


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading[:100])).casefold()


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row.cells)


def _is_header(cells: Sequence[str], required: Sequence[Column]) -> bool:
    present = set(map(_plain, cells))
    return all(present.intersection(map(_plain, column)) for column in required)


def _find_header(head: Sequence[Row], required: Sequence[Column]) -> Row | None:
    """The widest row with the required headings: a title above it may well read "Targets" too."""
    return max((row for row in head if _is_header(row.cells, required)), key=_filled, default=None)


def _no_header(name: str, required: Sequence[Column], head: Sequence[Row]) -> InputError:
    widest = max(head, key=_filled, default=None)
    if widest is None or not _filled(widest):
        return InputError(f"{name} is empty")
    wanted = " and ".join(f"a column named {column[0]!r}" for column in required)
    found = ", ".join(repr(cell[:40]) for cell in widest.cells[:8] if cell.strip())
    return InputError(f"{name} needs a header row with {wanted}; found {found}")


def _is_list(head: Sequence[Row], required: Sequence[Column]) -> bool:
    widths = [width for width in map(_filled, head) if width]
    return len(required) == 1 and 2 * widths.count(1) > len(widths)


def _text(file: IO[bytes], name: str, required: Sequence[Column]) -> Iterator[Row]:
    """The header, then the rows; as for each format."""
    from bs4.dammit import UnicodeDammit

    sample = file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES)
    # UTF-16 needs an even length, and dropping the end of a line break harms no other encoding.
    sample = sample[: len(sample) & ~1] if sample.endswith(b"\n") else sample
    encoding = UnicodeDammit(sample, user_encodings=["utf-8", "windows-1252"]).original_encoding or "utf-8"
    text = io.TextIOWrapper(file, encoding, errors="replace", newline="")

    def lines() -> Iterator[str]:
        text.seek(0)
        return chain([text.readline().lstrip("\ufeff")], text)

    start = list(islice(lines(), HEADER_SEARCH_ROWS))
    if "\0" in start[0]:
        raise InputError(f"{name} is not a table in {_FORMATS}; unpack it if it is compressed")
    suffix = Path(name).suffix.lower()
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\s*\{\s*"', "".join(start)):
        if "".join(start).lstrip().startswith("["):
            raise InputError(f"{name} is a JSON array; save it as JSON Lines, with one object on each line")
        # A key may first appear on any line.
        keys = list({key: None for line in lines() for key in _json_object(line, required) or ()})
        yield Row(0, keys)
        for number, line in enumerate(lines(), start=1):
            if (record := _json_object(line, required)) is not None:
                yield Row(number, [_cell(record.get(key)) for key in keys])
            elif line.strip():
                yield Row(number, [], "the line is not a JSON object")
        return

    heads = {delimiter: list(_delimited(start, delimiter, None)) for delimiter in _DELIMITERS}
    headers = {delimiter: row for delimiter, head in heads.items() if (row := _find_header(head, required))}
    delimiter = max(headers, key=lambda each: (_filled(headers[each]), len(headers[each].cells)), default="")
    header = headers.get(delimiter)
    if header and len(header.cells) > 1:
        yield header
        yield from _not_blank(row for row in _delimited(lines(), delimiter, name) if row.number > header.number)
        return
    if not header:
        # In a plain list a comma or a semicolon is part of the formula, as in `Y2O3:Eu,Tb`.
        for delimiter in _DELIMITERS if suffix in (".csv", ".tsv") or len(required) > 1 else "\t":
            if not _is_list(heads[delimiter], required):
                widest = max(heads.values(), key=lambda head: sum(map(_filled, head)))
                raise _no_header(name, required, widest)
    yield Row(0, header.cells if header else [required[0][0]])
    for number, line in enumerate(lines(), start=1):
        cell = line.strip().strip(",;\t")
        if cell and number > (header.number if header else 0) and not cell.startswith(("# ", "##")):
            yield Row(number, [cell[1:-1].replace('""', '"') if cell[:1] == '"' == cell[1:][-1:] else cell])


def _delimited(lines: Iterable[str], delimiter: str, name: str | None) -> Iterator[Row]:
    """With no `name` the delimiter is only being tried, and nothing is refused."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=name is not None)
    while True:
        number = reader.line_num + 1
        try:
            yield Row(number, next(reader))
        except StopIteration:
            return
        except csv.Error as error:
            if name and reader.line_num > number:
                raise InputError(f"{name} row {number}: a quotation mark is opened and not closed") from error
            yield Row(number, [], f"a quotation mark is misplaced or a cell is too long ({error})")


def _json_object(line: str, required: Sequence[Column]) -> dict[str, Any] | None:
    try:
        value = _JSON.decode(line)
    except (ValueError, RecursionError):
        return None
    return {required[0][0]: value} if isinstance(value, str) else value if isinstance(value, dict) else None


def _parquet(file: IO[bytes], name: str, required: Sequence[Column]) -> Iterator[Row]:
    import pyarrow.parquet as pq

    parquet = pq.ParquetFile(file, buffer_size=_SAMPLE_BYTES, pre_buffer=False)
    yield Row(0, parquet.schema_arrow.names)
    batches = parquet.iter_batches(batch_size=4096)
    values = chain.from_iterable(
        zip(*(column.to_pylist() for column in batch.columns), strict=True) for batch in batches
    )
    for number, cells in enumerate(values, start=1):
        yield Row(number, list(map(_cell, cells)))


def _workbook(file: IO[bytes], name: str, required: Sequence[Column]) -> Iterator[Row]:
    import openpyxl

    if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_WORKBOOK_BYTES:
        raise InputError(f"{name} unpacks to more than {MAX_WORKBOOK_BYTES // 10**6} MB: save it as CSV or Parquet")
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no cells
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True)
    sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
    widths = {sheet: sheet.max_column or 0 for sheet in sheets}
    heads = {sheet: list(islice(_sheet_rows(sheet), HEADER_SEARCH_ROWS)) for sheet in sheets}
    headers = {sheet: row for sheet, head in heads.items() if (row := _find_header(head, required))}
    usable = list(headers) or [sheet for sheet, head in heads.items() if _is_list(head, required)]
    if not usable or (not headers and any(_filled(row) > 1 for head in heads.values() for row in head)):
        raise _no_header(name, required, list(chain.from_iterable(heads.values())))
    sheet, *others = usable
    if others:
        logger.warning("%s: read sheet %r only, not %s", name, sheet.title, ", ".join(repr(s.title) for s in others))
    if header := headers.get(sheet):
        # A note beside the table shifts no cell here, so it is a column with no heading and not a bad row.
        width = max(widths[sheet], *(len(row.cells) for row in heads[sheet]))
        yield Row(header.number, header.cells + [""] * (width - len(header.cells)))
        yield from (
            Row(row.number, row.cells[:width]) for row in _not_blank(_sheet_rows(sheet)) if row.number > header.number
        )
    else:
        yield Row(0, [required[0][0]])
        yield from (Row(row.number, list(filter(str.strip, row.cells))) for row in _not_blank(_sheet_rows(sheet)))


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs record a size that is too small, which would hide rows
    for number, cells in enumerate(islice(sheet.iter_rows(), _SHEET_ROWS), start=1):
        yield Row(number, list(map(_shown, cells[: MAX_COLUMNS + 1])))


def _shown(cell: Any) -> str:
    """A cell that shows 99.9% holds 0.999."""
    if isinstance(cell.value, int | float) and cell.number_format.endswith("%"):
        return f"{cell.value * 100:.10g}%"
    return _cell(cell.value)


def _cell(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list):
        return "; ".join(map(_cell, value))
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value).removesuffix(".0")
