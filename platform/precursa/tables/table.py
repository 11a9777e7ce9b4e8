"""A table as every format gives it, with cells as text, and the limits on its size."""

import json
import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from precursa.errors import InputError

FORMATS = "CSV, TSV, XLSX, XLS, ODS, Parquet, JSON or JSON Lines"
MAX_COLUMNS = 2000
MAX_CELL_CHARACTERS = 1_000_000  # room for the text of a large CIF
_UPLOAD_CHARACTERS = 16_000_000
_FILE_CHARACTERS = 100_000_000
_CHARACTERS_PER_BYTE = 1000  # of a larger file; only one text repeated over and over packs tighter


class Row(NamedTuple):
    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]
    problem: str | None = None  # why the cells cannot be trusted

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    header: list[str]  # as written
    rows: Iterator[Row]  # each as long as the header; blank lines are left out, but a record of nulls or "" is a row
    sample: Sequence[Row] = ()  # the first rows, to tell a column by its content; `rows` has them too
    sheet: str = ""  # its title, in a workbook that has several

    def column(self, *headings: str) -> int | None:
        """The index of the first of these headings that is present, in any case, spacing or punctuation."""
        present = [plain(text) for text in self.header]
        for heading in headings:
            if present.count(plain(heading)) > 1:
                raise InputError(f"{self.name} has more than one column named {heading!r}")
            if plain(heading) in present:
                return present.index(plain(heading))
        return None

    def columns_like(self, *headings: str) -> list[int]:
        """Every column with one of these headings, and then those where it is qualified, as in `Molecular Formula`."""
        wanted = list(map(plain, headings))
        exact = [{plain(text)} for text in self.header]
        found = (
            at
            for forms in (exact, list(map(readings, self.header)))
            for heading in wanted
            for at, form in enumerate(forms)
            if heading in form
        )
        return list(dict.fromkeys(found))

    def place(self, row: Row) -> str:
        return f"sheet {self.sheet!r} row {row.number}" if self.sheet else f"row {row.number}"


def plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", heading[:100])).casefold()


def heading_words(heading: str) -> str:
    """A heading as words in lower case, with a % as a word: `dateEmptied` and `Date_Emptied?` give `date emptied`."""
    text = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", unicodedata.normalize("NFKC", heading[:100]))
    return " ".join(re.findall(r"[^\W_]+|%", text.casefold()))


def readings(heading: str) -> set[str]:
    """What a heading may be a kind of. Its last word is its noun: `Formula weight` is no formula."""
    text = re.sub(r"[(\[].*", "", unicodedata.normalize("NFKC", heading[:100]))
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    if len(words) > 1 and len(words[-1]) == 1:  # Precursor B
        words.pop()
    return {plain(heading), *("".join(words[start:]) for start in range(len(words)) if len(words) <= 4)}


def cell_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, list):
        return "; ".join(map(cell_text, value))
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(value).removesuffix(".0")


@dataclass(slots=True)
class Allowance:
    """How much text a file may unpack to. Each cell counts one character more, so that empty ones are not free."""

    name: str
    characters: int
    used: int = 0

    @classmethod
    def of(cls, name: str, size_bytes: int, *, is_upload: bool) -> "Allowance":
        return cls(name, _UPLOAD_CHARACTERS if is_upload else max(_FILE_CHARACTERS, _CHARACTERS_PER_BYTE * size_bytes))

    def exceeded(self) -> InputError:
        return InputError(
            f"{self.name} holds more than {self.characters // 10**6:,} million characters of text: "
            "delete the columns with long text, or split it"
        )

    def long_cell(self, place: str) -> InputError:
        return InputError(f"{self.name} {place}: a cell has more than {MAX_CELL_CHARACTERS:,} characters")
