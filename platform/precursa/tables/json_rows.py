"""A table from JSON: one object on each line, or one array of objects. A text alone is a record of one cell."""

import json
import re
from collections.abc import Callable, Iterable, Iterator

from precursa.errors import InputError
from precursa.tables.headers import Wanted
from precursa.tables.table import Allowance, Row, cell_text

_JSON = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)
_PUNCTUATION = re.compile(r"\s*([\[,\]]?)\s*")
# JSON can spell half of a surrogate pair, which is no character, and which no other format can hold.
_SURROGATE = re.compile(r"[\ud800-\udfff]")

_Values = Iterator[tuple[int, object]]  # each with the number of its row


def json_lines_rows(lines: Callable[[], Iterator[str]], wanted: Wanted) -> Iterator[Row]:
    """The header, then a row for each line that is not blank."""
    return _rows(lambda: _line_values(lines()), wanted, "the line is not a JSON object")


def json_array_rows(lines: Iterable[str], wanted: Wanted, allowance: Allowance) -> Iterator[Row]:
    """The header, then a row for each item, numbered from 1."""
    text = "".join(lines)
    if len(text) > allowance.characters:
        raise allowance.exceeded()
    return _rows(lambda: _array_values(text, allowance.name), wanted, "the item is not a JSON object")


def _rows(values: Callable[[], _Values], wanted: Wanted, problem: str) -> Iterator[Row]:
    keys: dict[str, None] = {}
    for _, value in values():  # a key may first appear in any record
        keys.update(dict.fromkeys(_record(value, wanted) or ()))
    yield Row(0, [_text(key) for key in keys])
    for number, value in values():
        record = _record(value, wanted)
        if record is None:
            yield Row(number, [], problem)
        else:
            yield Row(number, [_text(record.get(key)) for key in keys])


def _record(value: object, wanted: Wanted) -> dict[str, object] | None:
    if isinstance(value, str):
        return {wanted.list_heading: value}
    return value if isinstance(value, dict) else None


def _text(value: object) -> str:
    text = cell_text(value)
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _line_values(lines: Iterable[str]) -> _Values:
    """The value of each line, or None if it is not JSON."""
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            yield number, _JSON.decode(line)
        except (ValueError, RecursionError):
            yield number, None


def _array_values(text: str, name: str) -> _Values:
    """The items of an array, one at a time, as all of them together would take many times the memory of the text."""
    mark, position = _punctuation(text, 0)
    number = 0
    while mark in ("[", ","):
        if not text.startswith("]", position):
            number += 1
            try:
                value, position = _JSON.raw_decode(text, position)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{name}: item {number} of the array is not valid JSON ({error})") from error
            yield number, value
        mark, position = _punctuation(text, position)
    if mark != "]" or position < len(text):
        raise InputError(f"{name} is not one whole JSON array: it is cut short or goes on wrongly after item {number}")


def _punctuation(text: str, position: int) -> tuple[str, int]:
    """The bracket or comma at a position, if any, and where the next value starts."""
    found = _PUNCTUATION.match(text, position)
    return (found[1], found.end()) if found else ("", position)
