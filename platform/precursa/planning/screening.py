"""A table of targets in, the same table with ranked routes out, a chunk at a time. Nothing here needs Ray."""

import tempfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from precursa.errors import InputError
from precursa.planning.options import Options
from precursa.planning.predictor import Predictor
from precursa.planning.screen_columns import answer_schema, answer_table, has_details
from precursa.planning.stages import STRUCTURE_UNUSED
from precursa.planning.target_lists import Columns, TargetList, open_targets
from precursa.planning.targets import CifText
from precursa.tables.table import Row
from precursa.tables.writing import write_table

CHUNK_ROWS = 5000
_ID_UNUSED = "The id was not looked up: the routes come from the composition alone."
_QUERY = pa.schema({"target": pa.string(), "cif": pa.large_string(), "warning": pa.string(), "error": pa.string()})


class Chunk(NamedTuple):
    cells: pa.Table  # the input's own columns, named by position
    queries: pa.Table  # all that ranking those rows needs, so that a worker opens no file and calls no service


def read_chunks(table: TargetList, *, folder: Path | None, uses_structure: bool) -> Iterator[Chunk]:
    """The table, a chunk at a time, with the structures that its rows name.

    Args:
        table: The targets.
        folder: Where CIF paths start from. With none, the table is an upload: no file is opened and no id fetched.
        uses_structure: Whether the model reads a structure.
    """
    skipped = [f"{sentence}." for sentence in table.skipped]
    while rows := list(islice(table.rows, CHUNK_ROWS)):
        queries = _queries(rows, table.columns, folder, uses_structure)
        if skipped:  # said in the first row, which an upload's sender sees too
            warning = queries[0]["warning"]
            queries[0]["warning"] = " ".join([*skipped, warning] if warning else skipped)
            skipped = []
        cells = {str(index): [row.cells[index] for row in rows] for index in range(len(rows[0].cells))}
        yield Chunk(pa.table(cells), pa.Table.from_pylist(queries, _QUERY))


def _queries(
    rows: list[Row], columns: Columns, folder: Path | None, uses_structure: bool
) -> list[dict[str, str | None]]:
    """A row of `_QUERY` for each row of the table."""
    targets = _cells(rows, columns.formula)
    cifs = _cells(rows, columns.cif)
    ids = _cells(rows, columns.mp_id)
    # An id beside a formula tells a composition-only model nothing, and is not worth an API key and a download.
    wants_structures = uses_structure and folder is not None
    wanted_ids = []
    for target, cif, mp_id in zip(targets, cifs, ids, strict=True):
        is_wanted = not cif and (wants_structures or not target)
        wanted_ids.append(mp_id if is_wanted else "")
    fetched = _fetch(wanted_ids) if folder and any(wanted_ids) else {}

    id_unused = _ID_UNUSED if uses_structure else STRUCTURE_UNUSED
    queries: list[dict[str, str | None]] = []
    for row, target, cif, mp_id, wanted_id in zip(rows, targets, cifs, ids, wanted_ids, strict=True):
        warning = id_unused if mp_id and not (cif or wanted_id) else None
        try:
            text = _cif_text(row, cif, wanted_id, fetched, folder)
            queries.append({"target": target, "cif": text, "warning": warning})
        except InputError as error:
            queries.append({"error": str(error), "warning": warning})
    return queries


def _cells(rows: list[Row], column: int | None) -> list[str]:
    """The texts of a column, which are all empty if the table lacks it."""
    return ["" if column is None else row.cells[column].strip() for row in rows]


def answer_queries(predictor: Predictor, queries: pa.Table, options: Options) -> pa.Table:
    """One row of `answer_schema` for each query."""
    targets, cifs, warnings, errors = (queries[name].to_pylist() for name in _QUERY.names)
    structures = [None if cif is None else CifText(cif) for cif in cifs]
    results = predictor.answer(targets, options, details=has_details(options), structures=structures)
    return answer_table(results, warnings, errors, options, predictor.precedents)


def output_schema(header: Sequence[str], options: Options, kinds: Sequence[pa.DataType] = ()) -> pa.Schema:
    """The input's columns, as text unless `kinds` says otherwise, and then ours. A clash is kept as `input_<name>`."""
    ours = answer_schema(options)
    theirs: dict[str, pa.DataType] = {}
    for heading, kind in zip(header, kinds or [pa.string()] * len(header), strict=True):
        while heading in theirs or heading in ours.names:
            heading = f"input_{heading}"
        theirs[heading] = kind
    return pa.schema([*theirs.items(), *ours])


def screen_upload(
    predictor: Predictor, data: bytes, name: str, options: Options, max_rows: int, column: str | None = None
) -> str:
    """An uploaded table, screened, as CSV."""
    uses_structure = predictor.bundle.config.structure_encoder is not None
    with open_targets(data, name=name, column=column) as table:
        rows = list(islice(table.rows, max_rows + 1))
    if len(rows) > max_rows:
        raise InputError(f"{name} has more than {max_rows:,} rows; use `precursa screen` for a list of any size")
    chunks = read_chunks(table._replace(rows=iter(rows)), folder=None, uses_structure=uses_structure)
    parts = ([*cells.columns, *answer_queries(predictor, queries, options).columns] for cells, queries in chunks)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "routes.csv")
        write_table(path, output_schema(table.header, options), parts)
        return path.read_bytes().decode()


def _fetch(ids: Sequence[str]) -> dict[str, str]:
    from precursa.structures.materials_project import fetch_cifs  # slow to import, and most tables have no ids

    return fetch_cifs(sorted(set(ids) - {""}))


def _cif_text(row: Row, cif: str, mp_id: str, fetched: dict[str, str], folder: Path | None) -> str | None:
    """The text of a row's structure, from its cell, its file or its id. None if it has no structure."""
    if row.problem:
        raise InputError(row.problem)
    if "\n" in cif:
        return cif
    if not (cif or mp_id):
        return None
    if folder is None:
        raise InputError("an uploaded table must hold a formula or the text of a CIF, not a path or an id")
    if mp_id:
        if mp_id not in fetched:
            raise InputError(f"no structure for {mp_id!r:.60}: the id is unknown, or MP_API_KEY is not set")
        return fetched[mp_id]

    from precursa.structures.crystal import cif_text  # pymatgen is slow to import

    return cif_text(folder / cif, cif)
