"""The list of the bottles on a shelf, from a file or as typed."""

import logging
from collections.abc import Callable
from pathlib import Path

from precursa.chemistry.reagents.bottles import Bottle, Stock
from precursa.chemistry.reagents.lists import split_reagents
from precursa.corpus.availability import is_mark
from precursa.corpus.inventory import IDENTITY_COLUMN, Columns, holds_reagent
from precursa.errors import InputError
from precursa.tables.reading import open_tables
from precursa.tables.table import readings

MAX_STOCK_ROWS = 20_000

logger = logging.getLogger(__name__)


def read_stock(
    source: Path | bytes,
    *,
    name: str | None = None,
    on_bad_row: Callable[[str], None] = logger.warning,
    on_note: Callable[[str], None] = logger.warning,
) -> Stock:
    """An inventory, or one reagent on each line. What is left out or assumed is reported, and kept on the result.

    >>> read_stock(b"Name,CAS,Grade,Lot\\nCobalt nitrate,10026-22-9,ACS 98%,A1").bottles
    (Bottle(form='Co(NO3)2·6H2O', purity=0.98, lot='A1', quantity_g=None, remarks=''),)
    """
    shelf = _Shelf()
    with open_tables(source, [IDENTITY_COLUMN], name=name, holds=holds_reagent) as book:
        for table in book.tables:
            if is_mark(table.sheet):
                shelf.skip(
                    f"{table.name} sheet {table.sheet!r}", "its title says that its bottles are not on the shelf"
                )
                continue
            columns = Columns.of(table)
            shelf.notes += [
                f"{table.name}: the column {table.header[at]!r} is not used" for at in columns.kinds["impurity"]
            ]
            for row in table.rows:
                place = f"{table.name} {table.place(row)}"
                if row.problem:
                    shelf.skip(place, row.problem)
                elif len(row.cells) == 1:
                    shelf.add_line(place, row.cells[0])
                elif row.filled and row.cells != table.header:
                    shelf.add(place, columns, row.cells)
        shelf.skipped += book.skipped
    stock = shelf.stock(book.name)
    for report, texts in ((on_bad_row, stock.skipped), (on_note, stock.notes)):
        for text in texts:
            report(text)
    return stock


def read_typed_stock(text: str, name: str = "Shelf") -> Stock:
    """Lines as they are typed, or cells as they are pasted from a spreadsheet, with or without their headings."""
    lines = text.splitlines()
    first = lines[0].split("\t")[:50] if lines else []
    if len(first) > 1 and any(readings(cell).intersection(IDENTITY_COLUMN) for cell in first):
        return read_stock(text.encode(), name=name, on_bad_row=logger.debug, on_note=logger.debug)
    shelf = _Shelf()
    for number, line in enumerate(lines, start=1):
        if not line.startswith("#"):
            shelf.add_line(f"{name} line {number}", line.replace("\t", ", "))
    return shelf.stock(name)


class _Shelf:
    def __init__(self) -> None:
        self.bottles: list[Bottle] = []
        self.skipped: list[str] = []
        self.notes: list[str] = []
        self._one_column = Columns.of_labels()

    def add_line(self, place: str, line: str) -> None:
        labels: list[str] = []
        for text in split_reagents(line, any_remark=True):
            if labels and is_mark(text):
                labels[-1] += f", {text}"
            else:
                labels.append(text)
        for label in labels:
            self.add(place, self._one_column, [label])

    def add(self, place: str, columns: Columns, cells: list[str]) -> None:
        notes: list[str] = []
        try:
            bottle = columns.bottle(cells, notes)
        except InputError as error:
            self.skip(place, str(error))
        else:
            self._count(place)
            self.bottles.append(bottle)
            self.notes += [f"{place}: {note}" for note in notes]

    def skip(self, place: str, why: str) -> None:
        self._count(place)
        self.skipped.append(f"{place}: skipped, {why}")

    def _count(self, place: str) -> None:
        if len(self.bottles) + len(self.skipped) >= MAX_STOCK_ROWS:
            raise InputError(f"{place}: a stock list may have at most {MAX_STOCK_ROWS:,} entries")

    def stock(self, name: str) -> Stock:
        if not self.bottles:
            raise InputError(f"{name} lists no usable reagent" + "".join(f"; {first}" for first in self.skipped[:1]))
        return Stock(self.bottles, self.skipped, self.notes)
