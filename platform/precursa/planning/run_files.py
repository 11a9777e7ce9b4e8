"""Runs from a recipe file, and back into one."""

import logging
import tempfile
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from precursa.corpus.recipe import PURE
from precursa.errors import InputError
from precursa.home import expanded
from precursa.planning.runs import MAX_RUNS, Run

logger = logging.getLogger(__name__)


def load_runs(file: Path | bytes, *, name: str | None = None, target: str | None = None) -> tuple[list[Run], list[str]]:
    """The runs, and a line for each row or cell that was not used. A file with no targets holds runs for `target`."""
    from precursa.corpus.recipe_files import read_runs  # the readers of tables are slow to import

    name = name or (file.name if isinstance(file, Path) else "the file")
    runs, problems = read_runs(file, name=name, target=target)
    if problems and not runs:
        raise InputError(f"no run in {name} can be used: {problems[0]}")
    if len(runs) > MAX_RUNS:
        raise InputError(f"{name} has more than {MAX_RUNS:,} runs, which is the limit")
    return [Run.of(run) for run in runs], [f"{name} {problem}" for problem in problems]


def with_runs_read(options: Mapping[str, object], target: str | None = None) -> Mapping[str, object]:
    """The options, with the runs of the file in place of its path, which only Python's `runs=` may give."""
    path = options.get("runs")
    if not isinstance(path, str | PathLike):
        return options
    runs, problems = load_runs(expanded(Path(path)), target=target)
    for problem in problems:
        logger.warning(problem)
    return {**options, "runs": runs}


def runs_csv(runs: Sequence[Run]) -> bytes:
    """A recipe file that `--runs` and `precursa train` read."""
    import pyarrow as pa

    from precursa.tables.writing import write_table

    rows = [_csv_row(run) for run in runs]
    if any(run.outcome or run.found for run in runs):  # a blank cell would then read as not measured
        for row in rows:
            if not row["outcome"] and not row["found"]:
                row["outcome"] = PURE
    schema = pa.schema(
        {name: pa.float64() if name.endswith(("_c", "_h")) else pa.string() for name in Run.model_fields}
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "runs.csv")
        write_table(path, schema, [pa.Table.from_pylist(rows, schema).columns])
        return path.read_bytes()


def _csv_row(run: Run) -> dict[str, object]:
    phases = []
    for phase in run.found:
        phases.append(phase.name if phase.fraction is None else f"{phase.name} ({100 * phase.fraction:g}%)")
    row = run.model_dump()
    row["precursors"] = "; ".join(run.precursors)
    row["excess"] = "; ".join(f"{symbol}={100 * share:g}%" for symbol, share in run.excess.items())
    row["found"] = "; ".join(phases)
    return row
