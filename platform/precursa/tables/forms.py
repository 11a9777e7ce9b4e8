"""A worksheet that is laid out to be printed or filled in. Its text never becomes a formula."""

import hashlib
import io
from collections.abc import Sequence
from math import ceil
from pathlib import Path
from typing import Any, Literal, NamedTuple

from precursa.errors import InputError, failing_as
from precursa.home import staged
from precursa.tables.xml_text import xml_text

_LINE_POINTS = 15
_CHARACTERS_PER_WIDTH = 1.05


class Cell(NamedTuple):
    value: str | float | None = None
    style: Literal["text", "title", "heading", "entry", "blank", "warning"] = "text"  # a blank is for filling in
    span: int = 1  # of columns
    number_format: str = "0.0000"


def form_workbook(title: str, rows: Sequence[Sequence[Cell]], widths: Sequence[float], frozen: str) -> bytes:
    """`widths` are in characters, and `frozen` is the first cell that scrolls."""
    from openpyxl import Workbook  # it takes a while to import
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
    from openpyxl.utils import get_column_letter

    book = Workbook()
    sheet = book.active
    sheet.title, sheet.freeze_panes = title, frozen
    box = Border(*[Side("thin", color="999999")] * 4)
    fonts = {"title": Font(bold=True, size=14), "heading": Font(bold=True), "warning": Font(bold=True, color="B00020")}
    fills = {"heading": PatternFill("solid", "EEEEEE"), "blank": PatternFill("solid", "FFFBE6")}
    for number, row in enumerate(rows, start=1):
        column, lines = 1, 1
        for value, style, span, number_format in row:
            cell = sheet.cell(number, column)
            if isinstance(value, str):
                cell.value = xml_text(value)
                cell.data_type = "s"  # openpyxl would store `=1+1` as a formula
                lines = max(lines, ceil(len(value) / _CHARACTERS_PER_WIDTH / sum(widths[column - 1 :][:span])))
            else:
                cell.value, cell.number_format = value, number_format
            cell.font, cell.fill = fonts.get(style, Font()), fills.get(style, PatternFill())
            is_prose = style in ("text", "title") or column == 1 or span > 2
            cell.alignment = Alignment(
                "left" if is_prose else "center" if span > 1 else "right", "center", wrap_text=True
            )
            cell.border = Border() if style in ("text", "title") or span > 2 else box
            if span > 1:
                sheet.merge_cells(start_row=number, end_row=number, start_column=column, end_column=column + span - 1)
            column += span
        # Merged cells do not grow by themselves.
        sheet.row_dimensions[number].height = _LINE_POINTS * min(lines, 25) + 5
    for column, width in enumerate(widths, start=1):
        sheet.column_dimensions[get_column_letter(column)].width = width
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    book.properties.creator, book.properties.identifier = "precursa", _digest(book)
    book.save(file := io.BytesIO())
    return file.getvalue()


def check_form_destination(path: Path) -> None:
    """Only a form that nobody has filled in may be replaced: never an input, nor the record of a weighing."""
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"the worksheet is an Excel file: end its name in .xlsx, not {path.name!r}")
    if path.exists() and not _is_untouched(path):
        raise InputError(f"{path} exists, and is not a worksheet that is still blank: give another name")


def save_form(path: Path, content: bytes) -> None:
    check_form_destination(path)
    with failing_as(f"cannot write to {path}"), staged(path) as partial:
        partial.write_bytes(content)


def _is_untouched(path: Path) -> bool:
    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True)
        return bool(book.properties.identifier and book.properties.identifier == _digest(book))
    except Exception:  # openpyxl has no one error for what is no workbook
        return False


def _digest(book: Any) -> str:
    values = [
        value for sheet in book for row in sheet.iter_rows(values_only=True) for value in row if value not in (None, "")
    ]
    return hashlib.sha256(
        repr([value if isinstance(value, str) else f"{value:.9g}" for value in values]).encode()
    ).hexdigest()
