"""Finding the header among the first rows of a sheet or a text file."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse, islice

from precursa.errors import InputError
from precursa.tables.table import Row, plain, readings

Column = Sequence[str]  # the headings that a column may have, best first

HEADER_SEARCH_ROWS = 50
SEARCHED_COLUMNS = 30  # of those with text, when entries are sought by content
_LIST_HEADINGS = ("name", "names", "sample", "samples", "phase", "phases")
_NUMBER = re.compile(r"\s*[-+]?[\d.,]+(?:[eE][-+]?\d+)?\s*")


@dataclass(frozen=True, slots=True)
class Wanted:
    """What a kind of table must have."""

    columns: Sequence[Column]
    holds: Callable[[str], bool] | None = None  # whether a cell is an entry, for a table with none of the headings
    or_list: bool = True  # whether a bare list will do for a single column

    @property
    def list_heading(self) -> str:
        return self.columns[0][0]

    def is_header(self, cells: Sequence[str]) -> bool:
        present = set[str]().union(*map(readings, filter(None, cells)))
        return all(present.intersection(map(plain, column)) for column in self.columns)

    def named_header(self, head: Sequence[Row]) -> Row | None:
        """The first row with the headings that is as wide as a table: a title above it may well read "Targets" too."""
        rows = [row for row in head if self.is_header(row.cells) and not self._is_stray(row, head)]
        widest = max((row.filled for row in rows), default=0)
        return next((row for row in rows if 2 * row.filled > widest), None)

    def header_above_entries(self, head: Sequence[Row]) -> Row | None:
        """The widest row of words above the first entry."""
        if self.holds is None:
            return None
        if self.is_list(head):
            top = next(row for row in head if row.filled)
            return top if plain("".join(top.cells)) in _LIST_HEADINGS and self.has_entry(head) else None
        first = next((at for at, row in enumerate(head) if row.filled > 1 and self.has_entry([row])), 0)
        words = [row for row in head[:first] if row.filled and not any(map(_NUMBER.fullmatch, row.cells))]
        header = max(words, key=lambda row: row.filled, default=None)
        return header if header and len(header.cells) > 1 and 2 * header.filled >= head[first].filled else None

    def has_entry(self, rows: Iterable[Row]) -> bool:
        texts = (filterfalse(_NUMBER.fullmatch, filter(None, row.cells)) for row in rows)
        return self.holds is not None and any(any(map(self.holds, islice(each, SEARCHED_COLUMNS))) for each in texts)

    def is_list(self, head: Sequence[Row]) -> bool:
        widths = [row.filled for row in head if row.filled]
        return self.or_list and len(self.columns) == 1 and 2 * widths.count(1) > len(widths)

    def not_found(self, name: str, head: Sequence[Row]) -> InputError:
        widest = max(head, key=lambda row: row.filled, default=None)
        if widest is None or not widest.filled:
            return InputError(f"{name} is empty")
        wanted = " and ".join(f"a column named {column[0]!r}" for column in self.columns)
        return InputError(f"{name} needs a header row with {wanted}; found {quoted(widest.cells)}")

    def _is_stray(self, row: Row, head: Sequence[Row]) -> bool:
        """Whether a row only happens to hold such words: a title, or an entry such as `ZnO, anode material`."""
        known = {plain(heading) for column in self.columns for heading in column}
        is_exact = bool(known.intersection(map(plain, row.cells)))
        if row.filled == 1:
            header = self.header_above_entries(head)
            if header and header.number > row.number:
                return True
        above = [each for each in head if each.number < row.number and each.filled >= row.filled]
        if is_exact and not above:
            return False
        if (row.filled == 1 or not is_exact) and self.has_entry(above):
            return True
        return self.has_entry([row]) or (not is_exact and any(map(_NUMBER.fullmatch, row.cells)))


def quoted(cells: Iterable[str]) -> str:
    return ", ".join([repr(cell[:40]) for cell in cells if cell.strip()][:12])


def not_blank(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if row.problem or "".join(row.cells).strip())
