import io

import openpyxl
import pyarrow as pa
import pytest

from precursa.tables.forms import Cell, check_form_destination, form_workbook, save_form
from precursa.tables.writing import write_table

NOT_IN_XML = ["\x00", "\x08", "\x0b", "\x1f", "\ufffe", "\uffff"]
IN_XML = "\t\n\x7f\x85δ\ufdd0\U0001f9ea\U0001fffe<&>"


@pytest.mark.parametrize("character", NOT_IN_XML)
def test_a_table_is_written_whatever_its_cells_hold(tmp_path, character):
    table = pa.table({f"note{character}": [f"a{character}b", f"={character}", IN_XML]})
    write_table(tmp_path / "out.xlsx", table.schema, [table.columns])
    cells = [row[0] for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active.values]
    assert cells == ["note\ufffd", "a\ufffdb", "=\ufffd", IN_XML]


@pytest.mark.parametrize("character", [*NOT_IN_XML, chr(0xD800), chr(0xDFFF)], ids=ascii)
def test_a_form_is_written_whatever_its_cells_hold(tmp_path, character):
    content = form_workbook("Sheet", [[Cell(f"lot {character}"), Cell(IN_XML)]], [10, 10], "A1")
    assert list(openpyxl.load_workbook(io.BytesIO(content)).active.values) == [("lot \ufffd", IN_XML)]
    save_form(tmp_path / "form.xlsx", content)
    check_form_destination(tmp_path / "form.xlsx")  # it still counts as blank
