"""XLSX, XLS and ODS."""

import marshal
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from itertools import chain, islice
from pathlib import Path
from typing import IO

from precursa.errors import InputError
from precursa.tables.headers import HEADER_SEARCH_ROWS, Wanted
from precursa.tables.table import MAX_COLUMNS, Allowance, Row

MAX_WORKBOOK_BYTES = 500_000_000  # unpacked
MAX_SHEETS = 250
_MEMORY_BYTES = 200_000_000
_MEMORY_PER_CHARACTER = 10  # of the allowance, up to a plain file's: room for a stray cell in the last row
_MEMORY_PER_BYTE = 60  # of the file


def workbook_sheets(
    file: IO[bytes], stack: ExitStack, wanted: Wanted, allowance: Allowance
) -> tuple[dict[str, Iterator[Row]], list[str]]:
    """The header and then the rows of each sheet that has what is wanted, by title; and why each other was left."""
    name = allowance.name
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
    sheets = _unpack(file, folder, allowance)
    skipped = [f"{name}: sheet {title!r} was not read, as it is hidden" for title, hidden, _ in sheets if hidden]
    stored = {title: (folder / str(at), columns) for at, (title, _, columns) in enumerate(sheets) if columns}
    if len(stored) > MAX_SHEETS:
        raise InputError(f"{name} has more than {MAX_SHEETS} sheets")
    if any(len(columns) > MAX_COLUMNS for _, columns in stored.values()):
        raise InputError(f"{name} has more than {MAX_COLUMNS:,} columns")
    heads = {title: list(islice(_rows(*where), HEADER_SEARCH_ROWS)) for title, where in stored.items()}
    headers = {title: wanted.named_header(head) or wanted.header_above_entries(head) for title, head in heads.items()}
    lists = [title for title, head in heads.items() if not headers[title] and wanted.is_list(head)]
    if any(headers.values()) or any(wanted.has_entry(heads[title]) for title in lists):
        lists = [title for title in lists if wanted.has_entry(heads[title])]  # the others are covers and notes
    elif not lists or any(row.filled > 1 for head in heads.values() for row in head):
        raise wanted.not_found(name, list(chain.from_iterable(heads.values())))
    tables = {}
    for title, where in stored.items():
        if headers[title] or title in lists:
            rows = stack.enter_context(closing(_rows(*where)))  # Windows cannot delete a file that is still open
            tables[title if len(stored) > 1 else ""] = _table(rows, headers[title], wanted)
        else:
            skipped.append(f"{name}: sheet {title!r} was not read, as it has no column like {wanted.list_heading!r}")
    return tables, skipped


def _table(rows: Iterator[Row], header: Row | None, wanted: Wanted) -> Iterator[Row]:
    if header:
        yield header
        yield from (row for row in rows if row.number > header.number)
        return
    yield Row(0, [wanted.list_heading])
    for number, cells, _ in rows:
        first, *others = filter(str.strip, cells)
        yield Row(number, [first], "it has several cells, in a list with no header" if others else None)


def _rows(path: Path, columns: list[int]) -> Generator[Row, None, None]:
    """Without the columns that hold nothing. A note beside the table is a column with no heading."""
    with path.open("rb") as file:
        while file.peek(1):
            for number, cells in marshal.loads(marshal.load(file)):
                yield Row(number, cells if len(cells) == len(columns) else [cells[at] for at in columns])


def _unpack(file: IO[bytes], folder: Path, allowance: Allowance) -> list[tuple[str, bool, list[int]]]:
    name = allowance.name
    if file.read(2) == b"PK" and sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_WORKBOOK_BYTES:
        raise InputError(f"{name} unpacks to more than {MAX_WORKBOOK_BYTES // 10**6} MB: save it as CSV or Parquet")
    file.seek(0)
    with (folder / "workbook").open("wb") as copy:
        shutil.copyfileobj(file, copy)
    memory_bytes = _MEMORY_BYTES + _MEMORY_PER_BYTE * file.tell()
    memory_bytes += _MEMORY_PER_CHARACTER * min(allowance.characters, 100_000_000)
    worker = [sys.executable, "-P", str(Path(__file__).with_name("workbook_worker.py"))]
    done = subprocess.run([*worker, folder, str(memory_bytes), str(allowance.characters)], capture_output=True)
    complaint = done.stderr.decode(errors="replace").strip()
    if any(sign in complaint for sign in ("memory allocation", "MemoryError", "limit exceeded")):
        raise InputError(
            f"{name} is too large once unpacked: it repeats a long text in many cells, or has a cell far from its "
            "table (Ctrl+End goes there). Delete those, or save it as CSV"
        )
    if done.returncode:
        raise ValueError(complaint.rpartition("\n")[2].rpartition("Error: ")[2])
    outcome: str | list[tuple[str, bool, list[int]]] = marshal.loads(done.stdout)
    if outcome == "password":
        raise InputError(f"{name} is protected by a password: save a copy without one")
    if isinstance(outcome, str):
        raise allowance.exceeded()
    return outcome
