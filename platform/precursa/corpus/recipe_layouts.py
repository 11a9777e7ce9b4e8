"""Where a table keeps a recipe's precursors: in one cell, one in each column, or one in each row."""

import re
from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, takewhile

from precursa.chemistry.parser import MAX_CHARACTERS, expand_series, parse_target
from precursa.chemistry.reactions.feasibility import needed
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.chemistry.reagents.lists import split_reagents
from precursa.chemistry.reagents.remarks import OF_A_COMPOUND
from precursa.corpus.equations import equation_column, reactants
from precursa.corpus.outcomes import NOTHING
from precursa.errors import InputError
from precursa.tables.table import Row, Table, plain

PRECURSOR_HEADINGS = (
    *("precursors", "precursor", "reagents", "reactants", "starting materials", "precursor formulas"),
    *("reagent", "reactant", "starting material", "precursor formula", "raw materials", "raw material"),
)
_ID_HEADINGS = ("recipe", "recipe id", "run", "run id", "sample", "sample id", "batch", "experiment", "id")
_NUMBERED = re.compile(r"(precursor|reagent|reactant|(starting|raw)material)(formula)?(no)?(\d+|[a-j])(formula|name)?")
_NOTHING = re.compile(rf"{NOTHING.pattern}|[-–—/.0]*")
_QUANTITY = r"[+~≥>]?\s*\d[\d.,]*\s*\+?\s*(?:(?:wt|mol|at)\.?\s*)?(?:%|(?:m?g|m?mol|nm|[µμu]m|mesh|N\d?)\b)"
_TREATMENT = r"(?:in |with )?(?i:excess|extra|(?:pre-?)?(?:dried|calcined|fired|heated)|dry|fresh|ground|milled|from)\b"
# `Fe (oxalate)` and `Fe (III)` say which compound it is, and `(x = 0.1)` is part of a formula.
_BRACKETED = r"[(\[](?![^()\[\]]*(?:=|(?:ate|ide|ite)\s*[)\]]))(?=[^()\[\]]*(?:[a-z]{3}|%|\d\s*m?g\b))[^()\[\]]*[)\]]"
_AFTER = re.compile(rf"\s*{_BRACKETED}$|(?:\s+[-–—:]\s*|[\s,]+)(?:{_QUANTITY}|{_TREATMENT}).*")
_BEFORE = re.compile(rf"(?:(?:{_QUANTITY}|{_TREATMENT})\s*(?:of\s+)?)+")


@dataclass(slots=True)
class Entry:
    """One recipe as it is written."""

    row: Row  # its first, with blank cells filled from the others
    precursors: list[str]


def precursor_columns(table: Table) -> list[int]:
    """`Precursors`; or `Precursor 1`, `Precursor 2`; or `Li source`, `Co source`; or those under one merged heading."""
    headings = list(map(plain, table.header))
    named = next((plain(heading) for heading in PRECURSOR_HEADINGS if plain(heading) in headings), None)
    columns = [at for at, heading in enumerate(headings) if heading == named or _NUMBERED.fullmatch(heading)]
    columns = [at for at in columns if headings[at] == named or not _mostly_numbers(table, at)]
    columns = columns or [at for at in table.columns_like(*PRECURSOR_HEADINGS, "source") if _has_reagents(table, at)]
    if not columns and (equations := equation_column(table)) is not None:
        return [equations]
    after = range(max(columns, default=len(headings)) + 1, len(headings))
    return [*sorted(columns), *takewhile(lambda at: not headings[at] and _has_reagents(table, at), after)]


def recipe_entries(table: Table, target: int, precursors: Sequence[int], conditions: Sequence[int]) -> list[Entry]:
    """`conditions` are the columns that may tell two recipes for one target apart, where each has several rows."""
    entries = [
        Entry(row, [name for at in precursors for name in _names(row.cells[at])])
        for row in table.rows
        if row.problem or row.filled
    ]
    if len(precursors) > 1 or any(len(entry.precursors) > 1 for entry in entries):
        return entries
    if any(reactants(entry.row.cells[precursors[0]]) for entry in entries):
        return entries
    # An id that never repeats, and is never left out, numbers the rows and not the recipes.
    columns = (at for at in table.columns_like(*_ID_HEADINGS) if at not in (target, *precursors, *conditions))
    ids = [at for at in columns if 1 < len({entry.row.cells[at] for entry in entries}) < len(entries)]
    recipes = (rows for same in _grouped(entries, [target]) for rows in _recipes(same, target, ids, conditions))
    return sorted(map(_joined, recipes), key=lambda entry: entry.row.number)


def read_precursor(text: str) -> Reagent:
    """The reagent, whatever is remarked beside it, as in `Li2CO3 (5% excess)` or `La2O3 dried at 900 °C`."""
    try:
        return _one_reagent(text)
    except InputError:
        bare = text
        for _ in range(3 if len(text) <= MAX_CHARACTERS else 0):
            bare = _AFTER.sub("", bare[found.end() :] if (found := _BEFORE.match(bare)) else bare)
            remark = text.replace(bare, "", 1)
            if not _hides_formula(remark.partition("(")[0]):
                with suppress(InputError):
                    one = _one_reagent(bare)
                    if len(one.elements) > 1 or not re.search(OF_A_COMPOUND, remark):
                        return one
        raise


def _one_reagent(text: str) -> Reagent:
    # The grammar forgives stray spaces, so it would read `BaCO3 TiO2` as one compound.
    if re.match(r"[A-Z(][\w().·]*\s+(?!H2O)(?=[A-Z]|\(NH4)(?:[A-Z][a-z]?|[\d.()])+(?:\s|$)", text):
        raise InputError(f"put `;` or ` + ` between the precursors of {text[:60]!r}")
    return reagent(text)


def _names(cell: str) -> list[str]:
    """Without a remark that a comma set apart, as in `Li2CO3, 5% excess`."""
    names = [name for name in reactants(cell) or split_reagents(cell) if not _NOTHING.fullmatch(name)]
    return [name for name in names if not _BEFORE.match(name) or _is_reagent(name) or _hides_formula(name)]


def _hides_formula(remark: str) -> bool:
    return bool(re.search(r"[A-Z][a-z]?\d*[A-Z(]|(?:ate|ide)\b", remark))


def _grouped(entries: Iterable[Entry], shared: Sequence[int]) -> Iterable[list[Entry]]:
    """Rows that agree in the `shared` columns. A blank cell agrees with the one above it, as a merged cell does."""
    groups: dict[tuple[str, ...], list[Entry]] = {}
    above = ("",) * len(shared)
    for entry in entries:
        own = tuple(entry.row.cells[at].strip() for at in shared)
        if any(cell and cell != other for cell, other in zip(own, above, strict=True)):
            above = own
        groups.setdefault(above, []).append(entry)
    return groups.values()


def _recipes(rows: list[Entry], target: int, ids: Sequence[int], conditions: Sequence[int]) -> Iterable[list[Entry]]:
    """One target's rows, recipe by recipe. A column that parts them into incomplete sets is about the reagents."""
    try:
        wanted = needed(parse_target(expand_series(rows[0].row.cells[target].strip())[0]))
    except InputError:
        return [rows]
    for shared in ([*ids, *conditions], ids, conditions):
        groups = list(_grouped(rows, shared))
        if shared and 2 * sum(wanted <= _supplied(group) for group in groups) >= len(groups):
            if any(rows[0].row.cells[at].strip() for at in ids if at in shared):
                return groups
            return [part for group in groups for part in _whole_sets(group, target, wanted)]
    return _whole_sets(rows, target, wanted)


def _whole_sets(rows: list[Entry], target: int, wanted: Set[str]) -> list[list[Entry]]:
    """With no id to tell two recipes for one target apart, the next begins once every element has a source."""
    ends, supplied = [], set[str]()
    for end, entry in enumerate(rows, start=1):
        supplied |= _supplied([entry])
        if wanted <= supplied and (end == len(rows) or rows[end].row.cells[target].strip()):
            ends.append(end)
            supplied = set()
    ends = [*ends[:-1], len(rows)]  # what is left over is a second source in the last
    return [rows[start:end] for start, end in pairwise([0, *ends])]


def _supplied(rows: Iterable[Entry]) -> set[str]:
    names = (name for entry in rows for name in entry.precursors if _is_reagent(name))
    return {element for name in names for element in read_precursor(name).elements}


def _joined(rows: list[Entry]) -> Entry:
    cells = [next(filter(str.strip, column), "") for column in zip(*(entry.row.cells for entry in rows), strict=True)]
    row = next((entry.row for entry in rows if entry.row.problem), rows[0].row)
    return Entry(row._replace(cells=cells), [name for entry in rows for name in entry.precursors])


def _is_reagent(text: str) -> bool:
    try:
        read_precursor(text)
    except InputError:
        return False
    return True


def _cells(table: Table, column: int) -> list[str]:
    return [cell for row in table.sample if not _NOTHING.fullmatch(cell := row.cells[column].strip())]


def _has_reagents(table: Table, column: int) -> bool:
    cells = _cells(table, column)
    return 2 * sum(any(map(_is_reagent, split_reagents(cell))) for cell in cells) >= len(cells) > 0


def _mostly_numbers(table: Table, column: int) -> bool:
    cells = _cells(table, column)
    return 2 * sum(not re.search("[A-DF-Z]|[a-z]{4}", cell) and cell[0].isdigit() for cell in cells) > len(cells)
