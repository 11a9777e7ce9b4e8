"""Which column of a table holds the targets. A heading alone cannot tell: in many, `target` is a number to predict."""

import re
from collections.abc import Callable, Collection

from precursa.chemistry.parser import MAX_CHARACTERS, expand_series, parse_target
from precursa.errors import InputError
from precursa.tables.headers import SEARCHED_COLUMNS, quoted
from precursa.tables.table import Table, plain

TARGET_HEADINGS = (
    *("target", "targets", "target formula", "formula", "formulas", "formulae", "chemical formula", "formula pretty"),
    *("pretty formula", "composition", "compositions", "compound", "compounds", "material", "materials", "product"),
)
_HINT = re.compile("formul|compos|compound|target|^element$")  # the last is SuperCon's
_NO_TARGET = re.compile("precursor|reagent|reactant|starting|substrate|flux|crucible|impurit|dopant")
_ACRONYM = re.compile(r"[A-Z]{3,}\d*")
_SYMBOL = re.compile(r"[A-DF-Z]|E[a-z]")  # which a number such as 1E-4 lacks
_ENOUGH_ROWS = 20
_LIST_OF_ONE = re.compile(r"""\s*[\[({]\s*(['"])([^'"]+)\1\s*(?:,\s*)?[\])}]\s*""")


def bare_formula(cell: str) -> str:
    """The formula in `['SrTiO3']`, as pandas writes a list of one into a cell. Any other cell is returned as it is."""
    found = _LIST_OF_ONE.fullmatch(cell)
    return found[2] if found else cell


def is_compound(cell: str) -> bool:
    """Whether a cell can hardly be anything but a formula. `Tc`, `S1` and `NO` are mostly headings, ids and answers."""
    return _elements(cell) > 1 and not (cell.strip().isalpha() and cell.isupper())


def formula_column(table: Table, *, others: Collection[int] = (), by_heading_only: bool = False) -> int | None:
    """The best-named column that holds formulas, or else the one column that does. None of `others` is chosen."""
    named = [at for at in table.columns_like(*TARGET_HEADINGS) if at not in others and _names_targets(table.header[at])]
    for test in (_is_formula, _is_attempt):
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
    worded = [at for at in rest if _share(table, at, _SYMBOL.search) >= 0.5][:SEARCHED_COLUMNS]
    found = [at for at in worded if _share(table, at, _is_formula) >= 0.5 and _share(table, at, is_compound)]
    ids = table.columns_like("id", "no", "code", "label", "lot", "batch")  # `BC12` reads as a carbide
    found = [at for at in found if at not in ids] or found
    found = [at for at in found if _names_targets(table.header[at])][:1] or found
    if len(found) > 1:
        raise InputError(
            f"{table.name} has formulas in the columns {quoted(table.header[at] for at in found)}: "
            "head the one with the targets 'target', or name it as the column to read"
        )
    return next(iter(found or named), None)


def holds_formulas(table: Table, column: int) -> bool:
    return any(_is_attempt(row.cells[column].strip()) for row in table.sample)


def _names_targets(heading: str) -> bool:
    """A qualified heading may well be `Crucible material` or `Precursor formula`."""
    text = plain(re.sub(r"[(\[].*", "", heading[:100]))
    return text in map(plain, TARGET_HEADINGS) or bool(_HINT.search(text) and not _NO_TARGET.search(text))


def _is_formula(cell: str) -> bool:
    return not re.fullmatch(r"[YN]|[A-Z]\d+", cell) and _elements(cell) > 0  # those are answers and ids


def _is_attempt(cell: str) -> bool:
    """An acronym will do under a fitting heading, rather than the formulas of some other column."""
    return _is_formula(cell) or (cell not in ("TRUE", "FALSE") and bool(_ACRONYM.fullmatch(cell)))


def _share(table: Table, column: int, test: Callable[[str], object]) -> float:
    cells = [cell for row in table.sample if (cell := row.cells[column].strip())]
    cells = cells[:: 1 + len(cells) // _ENOUGH_ROWS]
    return sum(bool(test(cell)) for cell in cells) / max(1, len(cells))


def _elements(cell: str) -> int:
    if len(cell) > MAX_CHARACTERS or not _SYMBOL.search(cell):
        return 0
    try:
        return len(parse_target(expand_series(bare_formula(cell).strip())[0]).amounts)
    except InputError:
        return 0
