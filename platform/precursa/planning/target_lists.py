"""A user's list of targets as one table, whichever columns and sheets hold them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from precursa.errors import InputError
from precursa.tables.formula_column import TARGET_HEADINGS, bare_formula, formula_column, holds_formulas, is_compound
from precursa.tables.headers import Wanted
from precursa.tables.reading import open_tables
from precursa.tables.table import MAX_COLUMNS, Row, Table, plain

_CIF_HEADINGS = ("cif", "cif file", "cif path")
_MP_ID_HEADINGS = ("mp_id", "material_id")


class Columns(NamedTuple):
    formula: int | None
    cif: int | None
    mp_id: int | None


class TargetList(NamedTuple):
    header: list[str]
    columns: Columns
    rows: Iterator[Row]  # a problem says where the row is
    skipped: list[str]  # a sentence for each sheet that was not read


@contextmanager
def open_targets(source: Path | bytes, *, name: str | None = None, column: str | None = None) -> Iterator[TargetList]:
    """The targets in a file, or in the bytes of a file that is called `name`.

    The formulas are in `column`, or else in the one that its heading and content point to.
    """
    required = [(column,) if column else (*TARGET_HEADINGS, *_CIF_HEADINGS, *_MP_ID_HEADINGS)]
    with open_tables(source, required, name=name, holds=None if column else is_compound, or_list=not column) as book:
        sheets = []
        for table in book.tables:
            columns = _columns(table, column)
            if columns:
                sheets.append((table, columns))
        if not sheets:
            raise Wanted(required).not_found(book.name, [Row(0, book.tables[0].header)])
        if len(sheets) > 1 and not column:  # a sheet of costs has a `Material` too
            sheets = [(table, columns) for table, columns in sheets if _has_targets(table, columns)] or sheets
        read = {table.sheet for table, _ in sheets}
        unread = (table.sheet for table in book.tables if table.sheet not in read)
        skipped = [
            *book.skipped,
            *(f"{book.name}: sheet {title!r} was not read, as it has no targets" for title in unread),
        ]
        if len(sheets) == 1:
            table, columns = sheets[0]
            yield TargetList(table.header, columns, _rows(table, columns), skipped)
        else:
            yield _stacked(sheets, skipped)


def _columns(table: Table, column: str | None) -> Columns | None:
    """The columns of a sheet that give its targets, or None if it has none."""
    cif, mp_id = table.column(*_CIF_HEADINGS), table.column(*_MP_ID_HEADINGS)
    structures = [at for at in (cif, mp_id) if at is not None]
    if column:
        formula = table.header.index(column) if table.header.count(column) == 1 else table.column(column)
        return None if formula is None else Columns(formula, cif, mp_id)
    # Beside structures, formulas under some other heading may be anything, such as the substrate.
    formula = formula_column(table, others=structures, by_heading_only=bool(structures))
    if formula is not None and structures and _is_label(table, formula):
        formula = None
    if formula is None and not structures:
        return None
    return Columns(formula, cif, mp_id)


def _is_label(table: Table, column: int) -> bool:
    """Whether a column such as `target` holds a number to predict, or a class."""
    is_filled = any(row.cells[column].strip() for row in table.sample)
    return is_filled and "formula" not in plain(table.header[column]) and not holds_formulas(table, column)


def _has_targets(table: Table, columns: Columns) -> bool:
    if columns.formula is None or columns.cif is not None or columns.mp_id is not None:
        return True
    return plain(table.header[columns.formula]) == "target" or not _is_label(table, columns.formula)


def _rows(table: Table, columns: Columns) -> Iterator[Row]:
    """The rows of a sheet, each with a bare formula, and with its place before any problem."""
    for row in table.rows:
        if columns.formula is not None:
            row.cells[columns.formula] = bare_formula(row.cells[columns.formula])
        yield row._replace(problem=f"{table.place(row)}: {row.problem}") if row.problem else row


def _stacked(sheets: Sequence[tuple[Table, Columns]], skipped: list[str]) -> TargetList:
    """One sheet under the other, with columns matched by heading, and a last one that names the sheet."""
    header: list[str] = []
    positions: dict[object, int] = {}
    layouts = []
    for table, columns in sheets:
        layout = []  # where each of the sheet's columns goes
        for key, heading in zip(_column_keys(table, columns), table.header, strict=True):
            if key not in positions:
                positions[key] = len(header)
                header.append(heading)
            layout.append(positions[key])
        layouts.append((table, columns, layout))
    if len(header) > MAX_COLUMNS:
        raise InputError(f"the sheets of {sheets[0][0].name} have more than {MAX_COLUMNS:,} different columns")

    def rows() -> Iterator[Row]:
        for table, columns, layout in layouts:
            for row in _rows(table, columns):
                cells = [""] * len(header) + [table.sheet]
                for at, cell in zip(layout, row.cells, strict=True):
                    cells[at] = cell
                yield row._replace(cells=cells)

    stacked_columns = Columns(positions.get("formula"), positions.get("cif"), positions.get("mp_id"))
    return TargetList([*header, "sheet"], stacked_columns, rows(), skipped)


def _column_keys(table: Table, columns: Columns) -> list[object]:
    """What matches each column with those of other sheets: its role, or else its heading and which repeat it is."""
    roles = {columns.formula: "formula", columns.cif: "cif", columns.mp_id: "mp_id"}
    repeats: Counter[str] = Counter()
    keys: list[object] = []
    for index, heading in enumerate(table.header):
        if index in roles:
            keys.append(roles[index])
        else:
            repeats[plain(heading)] += 1
            keys.append((plain(heading), repeats[plain(heading)]))
    return keys
