"""A group's own recipes, in any table format."""

import logging
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any
from unicodedata import normalize

from precursa.chemistry.parser import expand_series, parse_target
from precursa.corpus.curation import MALFORMED, UNREADABLE_PRECURSOR, UNREADABLE_TARGET, Dropped, Record, curate
from precursa.corpus.outcomes import judged, read_outcome, read_phases
from precursa.corpus.recipe import UNCLEAR, Recipe, ordered
from precursa.corpus.recipe_cells import OPTIONAL
from precursa.corpus.recipe_layouts import PRECURSOR_HEADINGS, precursor_columns, read_precursor, recipe_entries
from precursa.errors import InputError
from precursa.tables.formula_column import TARGET_HEADINGS, formula_column, is_compound
from precursa.tables.headers import Wanted
from precursa.tables.reading import open_tables
from precursa.tables.table import Row, Table

STARTER = Path(str(files("precursa.corpus") / "starter.csv"))
_REQUIRED = (TARGET_HEADINGS, PRECURSOR_HEADINGS)
_FOUND_HEADINGS = ("found", "phases", "impurities", "impurity phases")
_RESULT = {
    "outcome": (
        "outcome",
        "result",
        "success",
        "successful",
        "worked",
        "phase pure",
        "phase purity",
        "target fraction",
    ),
    "found": _FOUND_HEADINGS,
    "fractions": ("fractions",),
}
_LONGEST_CELL = 1000  # characters of an optional cell that are read

logger = logging.getLogger(__name__)


def read_runs(
    file: Path | bytes, *, name: str | None = None, target: str | None = None
) -> tuple[list[Recipe], list[str]]:
    """Every run in a file or an upload, failed ones too, and a line for each row or cell that could not be used.

    With `target`, the file need not have a column of targets.
    """
    name = name or (file.name if isinstance(file, Path) else "the file")
    runs, tally = curate(recipe_records(file, name, target), name)
    return runs, tally.problems


def recipe_records(file: Path | bytes, source: str, target: str | None = None) -> Iterator[Record]:
    """The recipes of every sheet that has them."""
    required = _REQUIRED[1:] if target else _REQUIRED
    name = source if isinstance(file, bytes) else None
    with open_tables(file, required, name=name, holds=is_compound, or_list=False) as book:
        layouts = [(table, precursor_columns(table)) for table in book.tables]
        targets = [_target_of(table, columns, target) for table, columns in layouts]
        if all(each is None for each in targets):
            raise Wanted(required).not_found(book.name, [Row(0, book.tables[0].header)])
        for sentence in book.skipped:
            logger.warning(sentence)
        for (table, precursors), its in zip(layouts, targets, strict=True):
            if its is None:
                logger.warning("%s: sheet %r was not read, as it lacks targets or precursors", book.name, table.sheet)
            elif isinstance(its, int):
                yield from _table_records(table, its, precursors, source)
            else:
                rows = _with_cell(table.rows, its)
                whole = replace(
                    table, header=[*table.header, "target"], rows=rows, sample=[*_with_cell(table.sample, its)]
                )
                yield from _table_records(whole, len(table.header), precursors, source)


def _target_of(table: Table, precursors: list[int], given: str | None) -> int | str | None:
    """The column of the targets or, for a table with none, the target that was given."""
    if not precursors:
        return None
    if given is not None:
        return next(iter(table.columns_like(*TARGET_HEADINGS)), given)
    # The phases found are formulas too.
    return formula_column(table, others=[*precursors, *table.columns_like(*_FOUND_HEADINGS)])


def _with_cell(rows: Iterable[Row], text: str) -> Iterator[Row]:
    return (row._replace(cells=[*row.cells, text]) for row in rows if row.filled or row.problem)


def _table_records(table: Table, target: int, precursors: list[int], source: str) -> Iterator[Record]:
    optional = {name: at for name, (_, _, *also) in OPTIONAL.items() if (at := table.column(name, *also)) is not None}
    used = {target, *precursors, *optional.values()}
    result = _result_columns(table, used)
    used |= {*result.values()}
    if unused := [text for index, text in enumerate(table.header) if text.strip() and index not in used]:
        logger.warning("%s: columns not used: %s", table.name, ", ".join(map(repr, unused)))
    for entry in recipe_entries(table, target, precursors, [*optional.values(), *result.values()]):
        number, cells, problem = entry.row
        if problem:
            yield Record(number, [Dropped(MALFORMED, problem)], sheet=table.sheet)
            continue
        fields: dict[str, Any] = {"row": number}
        remarks = []
        for name, index in optional.items():
            if text := _text(cells[index]):
                if (value := OPTIONAL[name][0](text)) is None:
                    remarks.append(f"kept without its {name}, as {text[:60]!r} is not {OPTIONAL[name][1]}")
                else:
                    fields[name] = value
        outcome, found, fractions = (_text(cells[result[name]]) if name in result else "" for name in _RESULT)
        if outcome and read_outcome(outcome) == UNCLEAR:
            remarks.append(
                f"kept but not learnt, as its outcome {outcome[:60]!r} is not pure, impure, failed or a purity"
            )
        recipes = _recipes(cells[target], entry.precursors, source, fields | {"found": read_phases(found, fractions)})
        runs = [judged(each, outcome) if isinstance(each, Recipe) else each for each in recipes]
        yield Record(number, runs, tuple(remarks), table.sheet)


def _result_columns(table: Table, used: set[int]) -> dict[str, int]:
    """A column that marks failures is the outcome whatever its heading, or they would be learnt as successes."""
    columns: dict[str, int] = {}
    for name, headings in _RESULT.items():
        if left := [at for at in table.columns_like(*headings) if at not in used and at not in columns.values()]:
            columns[name] = left[0]
    for at in sorted(set(range(len(table.header))) - used - set(columns.values())):
        cells = [text for row in table.sample if (text := _text(row.cells[at]))]
        marks = any(re.fullmatch(r"(?i)fail(ed|ure)?|unsuccessful|impure", text) for text in cells)
        if marks and 2 * sum(read_outcome(text) != UNCLEAR for text in cells) > len(cells):
            columns.setdefault("outcome", at)
    return columns


def _text(cell: str) -> str:
    return normalize("NFKC", cell[:_LONGEST_CELL]).strip()


def _recipes(target: str, precursors: list[str], source: str, fields: dict[str, Any]) -> list[Recipe | Dropped]:
    try:
        targets = [parse_target(text) for text in expand_series(target.strip())]
    except InputError as error:
        return [Dropped(UNREADABLE_TARGET, str(error))]
    try:
        reagents = ordered(map(read_precursor, precursors))
    except InputError as error:
        return [Dropped(UNREADABLE_PRECURSOR, str(error))]
    dois = (fields["doi"],) if fields.get("doi") else ()
    return [Recipe(formula, reagents, dois=dois, source=source, **fields) for formula in targets]
