"""A group's own recipes, in any table format."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from precursa.chemistry.parser import expand_series, parse_target
from precursa.corpus.curation import MALFORMED, UNREADABLE_PRECURSOR, UNREADABLE_TARGET, Dropped, Record, curate
from precursa.corpus.equations import EQUATION_HEADINGS, equation_column, gives_another_product, solid_product
from precursa.corpus.outcome_columns import FOUND_HEADINGS, OutcomeColumns
from precursa.corpus.recipe import Recipe, ordered
from precursa.corpus.recipe_cells import OPTIONAL, cell_at, is_in_percent, with_percent_signs
from precursa.corpus.recipe_layouts import PRECURSOR_HEADINGS, precursor_columns, read_precursor, recipe_entries
from precursa.corpus.temperature_columns import hottest_c, temperature_columns
from precursa.errors import InputError
from precursa.tables.formula_column import TARGET_HEADINGS, formula_column, is_compound
from precursa.tables.headers import Wanted
from precursa.tables.reading import open_tables
from precursa.tables.table import Row, Table

STARTER = Path(str(files("precursa.corpus") / "starter.csv"))
# An equation names both the target and the precursors.
_REQUIRED = ((*TARGET_HEADINGS, *EQUATION_HEADINGS), (*PRECURSOR_HEADINGS, *EQUATION_HEADINGS))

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
        layouts = [_layout(table, target) for table in book.tables]
        if not any(layouts):
            raise Wanted(required).not_found(book.name, [Row(0, book.tables[0].header)])
        for sentence in book.skipped:
            logger.warning(sentence)
        for table, layout in zip(book.tables, layouts, strict=True):
            if layout is None:
                logger.warning("%s: sheet %r was not read, as it lacks targets or precursors", book.name, table.sheet)
            else:
                yield from _table_records(*layout, source)


def _layout(table: Table, given_target: str | None) -> tuple[Table, int, list[int]] | None:
    """The table, with a column of targets added if it has none; that column; and the columns of the precursors."""
    precursors = precursor_columns(table)
    if not precursors:
        return None
    equations = equation_column(table)
    if given_target is not None:
        target = next((at for at in table.columns_like(*TARGET_HEADINGS) if at not in precursors), None)
    else:
        others = [*precursors, *table.columns_like(*FOUND_HEADINGS)]  # the phases found are formulas too
        target = formula_column(table, others=others, by_heading_only=equations is not None)
    if target is not None:
        return table, target, precursors
    if equations is not None:
        return _with_targets(table, lambda row: solid_product(row.cells[equations])), len(table.header), precursors
    if given_target is not None:
        return _with_targets(table, lambda _: given_target), len(table.header), precursors
    return None


def _with_targets(table: Table, target_of: Callable[[Row], str]) -> Table:
    def extended(rows: Iterable[Row]) -> Iterator[Row]:
        return (row._replace(cells=[*row.cells, target_of(row)]) for row in rows if row.filled or row.problem)

    return replace(
        table, header=[*table.header, "target"], rows=extended(table.rows), sample=list(extended(table.sample))
    )


def _table_records(table: Table, target: int, precursors: list[int], source: str) -> Iterator[Record]:
    rows = list(table.rows)  # a column is judged by all its cells: the first failure may come late
    optional = _optional_columns(table)
    temperatures = temperature_columns(table.header, rows)
    conditions = [*optional.values(), *(column.at for column in temperatures)]
    targets = {row.cells[target].strip() for row in rows} - {""}
    outcomes = OutcomeColumns(table.header, rows, targets, taken={target, *precursors, *conditions})
    used = {target, *precursors, *conditions, *outcomes.used}
    if unused := [text for index, text in enumerate(table.header) if text.strip() and index not in used]:
        logger.warning("%s: columns not used: %s", table.name, ", ".join(map(repr, unused)))
    for entry in recipe_entries(replace(table, rows=iter(rows)), target, precursors, [*conditions, *outcomes.used]):
        row = entry.row
        if row.problem:
            yield Record(row.number, [Dropped(MALFORMED, row.problem)], sheet=table.sheet)
            continue
        fields, remarks = _optional_fields(row, optional, table.header)
        fields["temperature_c"], remark = hottest_c(row, temperatures)
        if remark:
            remarks.append(f"kept without its temperature_c, as {remark}")
        runs: list[Recipe | Dropped] = []
        for recipe in _recipes(row.cells[target], entry.precursors, source, fields):
            if isinstance(recipe, Dropped):
                runs.append(recipe)
            elif gives_another_product(row.cells[precursors[0]], recipe.target):
                runs.append(Dropped("the equation does not give the target"))
            else:
                run, doubt = outcomes.judge(recipe, row)
                runs.append(run)
                if doubt:
                    remarks.append(f"kept but not learnt or followed, as {doubt}")
        yield Record(row.number, runs, tuple(dict.fromkeys(remarks)), table.sheet)


def _optional_columns(table: Table) -> dict[str, int]:
    """All but the temperature, which may have several columns and units."""
    names = [name for name in OPTIONAL if name != "temperature_c"]
    columns = {name: table.column(name, *OPTIONAL[name].other_headings) for name in names}
    return {name: at for name, at in columns.items() if at is not None}


def _optional_fields(row: Row, columns: dict[str, int], header: list[str]) -> tuple[dict[str, Any], list[str]]:
    """The fields of a recipe that the row gives, and a remark for each cell that cannot be read."""
    fields: dict[str, Any] = {"row": row.number}
    remarks = []
    for name, at in columns.items():
        if not (text := cell_at(row, at)):
            continue
        value = OPTIONAL[name].read(with_percent_signs(text) if is_in_percent(header[at]) else text)
        if value is None:
            remarks.append(f"kept without its {name}, as {text[:60]!r} is not {OPTIONAL[name].holds}")
        else:
            fields[name] = value
    return fields, remarks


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
