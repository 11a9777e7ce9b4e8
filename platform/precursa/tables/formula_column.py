"""Which column of a table holds the targets. A heading alone cannot tell: in many, `target` is a number to predict."""

import re
from collections.abc import Callable, Collection

from precursa.chemistry.parser import expand_series, parse_target
from precursa.errors import InputError
from precursa.tables.headers import quoted
from precursa.tables.table import Table, plain

TARGET_HEADINGS = (
    *("target", "targets", "target formula", "formula", "formulas", "formulae", "chemical formula", "formula pretty"),
    *("pretty formula", "composition", "compositions", "compound", "compounds", "material", "materials", "product"),
)
_HINT = re.compile("formul|compos|compound|target")
_ACRONYM = re.compile(r"[A-Z]{3,}\d*")
_ENOUGH_ROWS = 20


def is_compound(cell: str) -> bool:
    """Whether a cell can hardly be anything but a formula. `Tc`, `S1` and `NO` are mostly headings, ids and answers."""
    return _elements(cell) > 1 and not (cell.strip().isalpha() and cell.isupper())


def formula_column(table: Table, *, others: Collection[int] = (), by_heading_only: bool = False) -> int | None:
    """The best-named column that holds formulas, or else the one column that does. None of `others` is chosen."""
    named = [at for at in table.columns_like(*TARGET_HEADINGS) if at not in others]
    for test in (is_compound, _is_attempt):
        shares = {}
        for at in named:
            shares[at] = _share(table, at, test)
            if shares[at] > 0.5:
                break
        if any(shares.values()):
            best = next(at for at, share in shares.items() if 2 * share >= max(shares.values()))
            table.column(table.header[best])  # refuses a heading that stands twice
            return best
    rest = [] if by_heading_only else [at for at in range(len(table.header)) if at not in (*named, *others)]
    found = [at for at in rest if _share(table, at, is_compound) >= 0.5]
    found = [at for at in found if _HINT.search(plain(table.header[at]))][:1] or found
    if len(found) > 1:
        raise InputError(
            f"{table.name} has formulas in the columns {quoted(table.header[at] for at in found)}: "
            "head the one with the targets 'target', or name it as the column to read"
        )
    return next(iter(found or named), None)


def holds_formulas(table: Table, column: int) -> bool:
    return any(_is_attempt(row.cells[column].strip()) for row in table.sample)


def _is_attempt(cell: str) -> bool:
    """An element or an acronym will do under a fitting heading, rather than the formulas of some other column."""
    return cell not in ("Y", "N", "TRUE", "FALSE") and bool(_ACRONYM.fullmatch(cell) or _elements(cell))


def _share(table: Table, column: int, test: Callable[[str], object]) -> float:
    cells = [cell for row in table.sample if (cell := row.cells[column].strip())]
    cells = cells[:: 1 + len(cells) // _ENOUGH_ROWS]
    return sum(bool(test(cell)) for cell in cells) / max(1, len(cells))


def _elements(cell: str) -> int:
    if len(cell) > 500 or not re.search(r"(?<!\d)[A-Z]|\d[A-DF-Z]|E[ru]", cell):  # most cells, numbers among them
        return 0
    try:
        return len(parse_target(expand_series(cell.strip())[0]).amounts)
    except InputError:
        return 0
