"""Lists of targets and of the bottles on a shelf."""

from contextlib import AbstractContextManager
from pathlib import Path

from precursa.corpus.tables import Table, open_table

TARGET_COLUMN = (
    *("target", "targets", "target formula", "formula", "formulas", "formulae", "chemical formula"),
    *("formula pretty", "pretty formula", "composition", "compound", "material"),
)


def open_targets(source: Path | bytes, *, name: str | None = None) -> AbstractContextManager[Table]:
    """A table with a `table.column(*TARGET_COLUMN)`, or one formula on each line."""
    return open_table(source, [TARGET_COLUMN], name=name)
