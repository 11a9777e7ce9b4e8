"""CSV, TSV, JSON and plain lines."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO

from precursa.errors import InputError
from precursa.tables.headers import HEADER_SEARCH_ROWS, Wanted, not_blank
from precursa.tables.json_rows import json_array_rows, json_lines_rows
from precursa.tables.table import FORMATS, MAX_CELL_CHARACTERS, Allowance, Row

_SAMPLE_BYTES = 1 << 20
_DELIMITERS = "\t,;|"

csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))


def text_rows(file: IO[bytes], wanted: Wanted, allowance: Allowance) -> Iterator[Row]:
    """The header, then the rows."""
    from bs4.dammit import UnicodeDammit

    sample = file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES)
    # UTF-16 needs an even length, and dropping the end of a line break harms no other encoding.
    sample = sample[: len(sample) & ~1] if sample.endswith(b"\n") else sample
    encoding = UnicodeDammit(sample, user_encodings=["utf-8", "windows-1252"]).original_encoding or "utf-8"
    text = io.TextIOWrapper(file, encoding, errors="replace", newline="")

    def lines() -> Iterator[str]:
        text.seek(0)
        return chain([text.readline().lstrip("\ufeff")], text)

    name = allowance.name
    start = "".join(islice(lines(), HEADER_SEARCH_ROWS))
    if "\0" in next(lines()):
        raise InputError(f"{name} is not a table in {FORMATS}; unpack it if it is compressed")
    is_named_json = Path(name).suffix.lower() in (".jsonl", ".ndjson", ".json")
    if re.match(r"\s*\[" if is_named_json else r'\s*\[\s*\{\s*"', start):
        return json_array_rows(lines(), wanted, allowance)
    if is_named_json or re.match(r'\s*\{\s*"', start):
        return json_lines_rows(lines, wanted)
    return _delimited_rows(lines, wanted, allowance)


def _delimited_rows(lines: Callable[[], Iterator[str]], wanted: Wanted, allowance: Allowance) -> Iterator[Row]:
    start = list(islice(lines(), HEADER_SEARCH_ROWS))
    heads = {delimiter: list(_delimited(start, delimiter, None)) for delimiter in _DELIMITERS}
    headers = {delimiter: row for delimiter, head in heads.items() if (row := wanted.named_header(head))}
    if all(len(row.cells) == 1 for row in headers.values()):
        by_content = {delimiter: wanted.header_above_entries(head) for delimiter, head in heads.items()}
        headers |= {delimiter: row for delimiter, row in by_content.items() if row and delimiter not in headers}
    delimiter = max(headers, key=lambda each: (headers[each].filled, len(headers[each].cells)), default="")
    header = headers.get(delimiter)
    if header and len(header.cells) > 1:
        yield header
        yield from not_blank(row for row in _delimited(lines(), delimiter, allowance) if row.number > header.number)
        return
    if not header:
        # In a plain list a comma or a semicolon is part of the formula, as in `Y2O3:Eu,Tb`.
        is_table = Path(allowance.name).suffix.lower() in (".csv", ".tsv") or len(wanted.columns) > 1
        if not all(wanted.is_list(heads[each]) for each in (_DELIMITERS if is_table else "\t")):
            widest = max(heads.values(), key=lambda head: sum(row.filled for row in head))
            raise wanted.not_found(allowance.name, widest)
    yield Row(0, header.cells if header else [wanted.list_heading])
    for number, line in enumerate(lines(), start=1):
        cell = line.strip().strip(",;\t")
        if cell and number > (header.number if header else 0) and not cell.startswith(("# ", "##")):
            yield Row(number, [cell[1:-1].replace('""', '"') if cell[:1] == '"' == cell[1:][-1:] else cell])


def _delimited(lines: Iterable[str], delimiter: str, allowance: Allowance | None) -> Iterator[Row]:
    """With no `allowance` the delimiter is only being tried, and nothing is refused."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=allowance is not None)
    while True:
        number = reader.line_num + 1
        try:
            yield Row(number, next(reader))
        except StopIteration:
            return
        except csv.Error as error:
            if allowance and reader.line_num > number:
                raise InputError(f"{allowance.name} row {number}: a quotation mark is opened and not closed") from error
            if allowance and "field limit" in str(error):
                raise allowance.long_cell(f"row {number}") from error
            yield Row(number, [], f"a quotation mark is misplaced ({error})")
