"""Unpack a workbook into a folder, in a process of its own: `workbook_worker.py FOLDER MEMORY_BYTES CHARACTERS`.

calamine lays each sheet out as a full rectangle and copies a shared text into every cell that has it, so a few
kilobytes can ask for gigabytes, and it aborts if it gets none. A limit on this process guards every format alike.
Nothing of precursa is imported, so that it starts at once.
"""

import marshal
import re
import sys
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

_BATCH_CELLS = 20_000


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}" if value else "0"  # the digits that a spreadsheet keeps
    return value.value if isinstance(value, CellError) else str(value)


def _percentages(path: Path, title: str) -> dict[int, list[int]]:
    """By row, the columns of an XLSX sheet that show 0.98 as 98%. calamine gives no formats."""
    if not zipfile.is_zipfile(path) or "xl/styles.xml" not in (book := zipfile.ZipFile(path)).namelist():
        return {}
    styles = ElementTree.fromstring(book.read("xl/styles.xml"))
    custom = styles.iterfind("{*}numFmts/*")
    formats = {"9", "10", *(one.get("numFmtId") for one in custom if re.search(r"[0#] ?%$", one.get("formatCode", "")))}
    shown = [str(at) for at, one in enumerate(styles.iterfind("{*}cellXfs/*")) if one.get("numFmtId") in formats]
    if not shown:
        return {}
    sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    link = next(
        value for one in sheets if one.get("name") == title for key, value in one.items() if key.endswith("}id")
    )
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    part = next(one.attrib["Target"] for one in links if one.get("Id") == link).removeprefix("/").removeprefix("xl/")
    columns: dict[int, list[int]] = {}
    for cell in re.finditer(rf'c r="([A-Z]+)(\d+)"[^>]*? s="(?:{"|".join(shown)})"'.encode(), book.read(f"xl/{part}")):
        column = sum(26**place * (letter - 64) for place, letter in enumerate(reversed(cell[1])))
        columns.setdefault(int(cell[2]), []).append(column - 1)
    return columns


def _unpack(folder: Path, characters: int) -> str | list[tuple[str, bool, list[int]]]:
    """Each sheet's title, whether it is hidden, and its columns in use; or else why not. Rows go to a file each."""
    workbook = CalamineWorkbook.from_path(folder / "workbook")
    sheets: list[tuple[str, bool, list[int]]] = []
    for about in workbook.sheets_metadata:
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        if about.visible != SheetVisibleEnum.Visible:
            sheets.append((about.name, True, []))
            continue
        sheet = workbook.get_sheet_by_name(about.name, load_merged_cells=False)
        if sheet.start is None:  # it is empty
            continue
        rows: Iterator[tuple[int, Sequence[object]]] = enumerate(sheet.iter_rows(preserve_errors=True), start=1)
        percentages, first = _percentages(folder / "workbook", about.name), sheet.start[1]
        unused = set(range(sheet.width))
        with (folder / str(len(sheets))).open("wb") as file:
            while batch := list(islice(rows, 1 + _BATCH_CELLS // (1 + sheet.width))):
                kept = []
                for number, values in batch:
                    cells = [value if type(value) is str else _text(value) for value in values]
                    for at in (column - first for column in percentages.get(number, ())):
                        if 0 <= at < len(cells) and isinstance(value := values[at], float):
                            cells[at] = f"{100 * value:.13g}%"
                    if (text := "".join(cells)).strip():
                        kept.append((number, cells))
                        characters -= len(text) + len(cells)
                if characters < 0:
                    return "text"
                unused = {at for at in unused if not any(cells[at].strip() for _, cells in kept)}
                marshal.dump(marshal.dumps(kept), file)  # as one piece, which is read many times faster
        sheets.append((about.name, False, [at for at in range(sheet.width) if at not in unused]))
        del sheet, rows  # before the next one is laid out
    return sheets


def _main(folder: Path, memory_bytes: int, characters: int) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        inherited = resource.getrlimit(resource.RLIMIT_AS)[0]
        resource.setrlimit(resource.RLIMIT_AS, (min(memory_bytes, inherited) if inherited > 0 else memory_bytes,) * 2)
    try:
        outcome = _unpack(folder, characters)
    except PasswordError:
        outcome = "password"
    sys.stdout.buffer.write(marshal.dumps(outcome))


if __name__ == "__main__":
    _main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
