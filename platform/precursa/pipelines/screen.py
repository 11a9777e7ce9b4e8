"""Screen a table of any size: read it into chunks on disk, answer those still unanswered, and join them in order.

A chunk's answers are filed under a digest of its targets, the model and the options. So a run that is started again
picks up what a killed one finished, and can never pick up answers to another question.
"""

import hashlib
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from precursa.energetics.table import fetched_path
from precursa.errors import InputError, failing_as
from precursa.home import citations_path, staged
from precursa.model.bundle import MANIFEST
from precursa.planning.limits import read_limits
from precursa.planning.options import Options
from precursa.planning.predictor import Predictor, model_folder
from precursa.planning.screen_columns import answer_schema, has_details
from precursa.planning.screening import answer_queries, output_schema, read_chunks
from precursa.planning.target_lists import TargetList, open_targets
from precursa.tables.writing import check_writable, write_table
from precursa.version import __version__

# Below this much work, starting Ray and its workers takes longer than they save.
RAY_FROM_ROWS = 60_000
_DETAILS_WORK = 7  # a row with details takes about as long as so many without
_ROWS_PER_CIF = 30  # reading one takes about as long as ranking this many formulas


@dataclass(frozen=True, slots=True)
class Summary:
    rows: int
    errors: int
    resumed: int  # rows that an earlier, interrupted run had answered
    column: str | None  # the heading of the one that the formulas were read from
    skipped: list[str]  # a sentence for each sheet that was not read


@dataclass(frozen=True, slots=True)
class _Part:
    cells: Path
    queries: Path
    answers: Path
    rows: int
    cifs: int


def screen(
    source: Path,
    out: Path,
    options: Options,
    *,
    model: str | None = None,
    column: str | None = None,
    gpus: int = 0,
    overwrite: bool = False,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """Write `out` whole or not at all. `on_progress` gets the rows done and the rows in all."""
    _check_destination(source, out, overwrite)
    read_limits(options)  # a misspelt reagent is refused before any work
    options.check_keys()
    folder = model_folder(model)
    predictor = Predictor.load(folder)
    with _work_folder(out) as work:
        with open_targets(source, column=column) as table:
            parts = _spool(table, source.parent, work, _job_digest(folder, options), predictor)
        total = sum(part.rows for part in parts)
        check_writable(out, total)
        pending = [part for part in parts if not part.answers.exists()]
        resumed = done = total - sum(part.rows for part in pending)
        on_progress(done, total)

        work_per_row = _DETAILS_WORK if has_details(options) else 1
        queries = (pq.read_table(part.queries) for part in pending)
        small = (
            sum(work_per_row * part.rows + _ROWS_PER_CIF * part.cifs for part in pending) < RAY_FROM_ROWS
            or len(pending) == 1
        )
        if small and not gpus:
            answered = ((index, answer_queries(predictor, chunk, options)) for index, chunk in enumerate(queries))
        else:
            from precursa.pipelines.screen_tasks import answer_on_ray  # a small file does not even import Ray

            answered = answer_on_ray(queries, folder, options, gpus)
        with closing(answered):
            for index, answers in answered:
                with staged(pending[index].answers) as partial:
                    pq.write_table(answers, partial)
                done += pending[index].rows
                on_progress(done, total)

        columns = ([*pq.read_table(part.cells).columns, *pq.read_table(part.answers).columns] for part in parts)
        write_table(work / out.name, output_schema(table.header, options, _column_kinds(source)), columns)
        errors = total - sum(pq.read_table(part.answers, columns=["error"])[0].null_count for part in parts)
        _check_destination(source, out, overwrite)  # it may have appeared meanwhile
        (work / out.name).replace(out)
        shutil.rmtree(work / "answers", ignore_errors=True)
    at = table.columns.formula
    return Summary(total, errors, resumed, None if at is None else table.header[at], table.skipped)


def _check_destination(source: Path, out: Path, overwrite: bool) -> None:
    if out.is_dir():
        raise InputError(f"{out} is a folder; name the file to write")
    check_writable(out)
    if out.exists() and source.exists() and out.samefile(source):
        raise InputError(f"{out} is the input; write the routes to another file")
    if out.exists() and not overwrite:
        raise InputError(f"{out} exists; choose another name, or pass --overwrite")


@contextmanager
def _work_folder(out: Path) -> Iterator[Path]:
    """Beside `out`, so that the finished file is renamed into place. It stays for as long as it holds answers."""
    work = out.with_name(f"{out.name}.precursa-parts")
    with failing_as(f"cannot write {out}"):
        work.mkdir(parents=True, exist_ok=True)
        try:
            with FileLock(work / "lock", timeout=0):
                try:
                    yield work
                finally:
                    if not (work / "answers").exists():
                        shutil.rmtree(work)
        except Timeout:
            raise InputError(f"another run is already writing {out}") from None


def _job_digest(bundle_folder: Path, options: Options) -> bytes:
    """The manifest holds the checksum of every other file of the model. Recipes and energies may have been fetched."""
    fetched = [path.stat().st_mtime_ns if path.exists() else None for path in (citations_path(), fetched_path())]
    settings = f"{__version__} {options.model_dump_json()} {answer_schema(options).names} {fetched}"
    return hashlib.sha256(settings.encode() + (bundle_folder / MANIFEST).read_bytes()).digest()


def _spool(table: TargetList, folder: Path, work: Path, job: bytes, predictor: Predictor) -> list[_Part]:
    """Read the whole input first, so that a fault on its last line is found before hours of work."""
    uses_structure = predictor.bundle.config.structure_encoder is not None
    parts = []
    for index, chunk in enumerate(read_chunks(table, folder=folder, uses_structure=uses_structure)):
        cells, queries = work / f"cells-{index}.parquet", work / f"queries-{index}.parquet"
        pq.write_table(chunk.cells, cells)
        pq.write_table(chunk.queries, queries)
        answers = work / "answers" / f"{hashlib.sha256(job + queries.read_bytes()).hexdigest()}.parquet"
        rows = len(chunk.queries)
        parts.append(_Part(cells, queries, answers, rows, cifs=rows - chunk.queries["cif"].null_count))
    return parts


def _column_kinds(source: Path) -> list[pa.DataType]:
    """For a Parquet input, the types that survive being read as text."""
    kept = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_date, pa.types.is_timestamp)
    if source.is_file():
        with suppress(pa.ArrowInvalid):
            return [kind if any(test(kind) for test in kept) else pa.string() for kind in pq.read_schema(source).types]
    return []
