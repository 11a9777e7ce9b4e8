import gzip
import io
import tracemalloc
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl.styles import PatternFill

from precursa.errors import InputError
from precursa.planning.target_lists import open_targets

ROWS = [["Y2O3:Eu,Tb", "a·1"], ["NaN", "007"], ["Na", ""]]
CSV = 'target,note\n"Y2O3:Eu,Tb",a·1\nNaN,007\nNa,\n'


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def parquet(**columns):
    pq.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def read(content, name="list.csv", column=None):
    with open_targets(content.encode() if isinstance(content, str) else content, name=name, column=column) as table:
        return table.header, list(table.rows)


def targets(content, name="list.csv", column=None):
    with open_targets(content.encode() if isinstance(content, str) else content, name=name, column=column) as table:
        return [row.cells[table.columns.formula] for row in table.rows]


SAVED_AS = {
    "csv": CSV,
    "byte-order mark": CSV.encode("utf-8-sig"),
    "windows-1252": CSV.encode("cp1252"),
    "utf-16": CSV.encode("utf-16"),
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": CSV.replace("\n", "\r"),
    "semicolons": "sep=;\n TARGET ;Note\nY2O3:Eu,Tb;a·1\nNaN;007\nNa\n",
    "tabs": "target\tnote\nY2O3:Eu,Tb\ta·1\nNaN\t007\nNa\t\t\n",
    "title and blank rows": "Targets\nspring, draft\n,\n" + CSV.replace("NaN", "\n,\nNaN") + "\n",
    "json array": '[{"target": "Y2O3:Eu,Tb", "note": "a·1"},\n {"note": "007", "target": "NaN"}, {"target": "Na"}]\n',
    "json lines": '{"target": "Y2O3:Eu,Tb", "note": "a·1"}\n\n{"note": "007", "target": "NaN"}\n{"target": "Na"}',
    "parquet": parquet(target=[row[0] for row in ROWS], note=["a·1", "007", None]),
    "xlsx": workbook(cover=[["Plans"]], plan=[["Targets"], [], ["Target", "Note"], ROWS[0], [], *ROWS[1:]]),
    "xls": Path(__file__).with_name("list.xls").read_bytes(),
    "ods": Path(__file__).with_name("list.ods").read_bytes(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_same_cells(form):
    _, rows = read(SAVED_AS[form])
    assert [(row.cells, row.problem) for row in rows] == [(cells, None) for cells in ROWS]


def test_headings_and_row_numbers_are_those_of_the_file():
    header, rows = read('Plan\n\nID #,Formula\n1,"Ba\nTiO3"\n\n2,ZnO\n')
    assert (header, [row.number for row in rows]) == (["ID #", "Formula"], [4, 7])
    assert [row.number for row in read(SAVED_AS["xlsx"])[1]] == [4, 6, 7]


@pytest.mark.parametrize("header", ["", "Formula\n"])
def test_a_plain_list_keeps_its_commas(header):
    text = f'{header}La0,7Sr0,3MnO3\n\n# later\nY2O3:Eu,Tb\n"Sr1-xLaxTiO3 (x=0.1, 0.2)"\n'
    assert targets(text, "list.txt") == ["La0,7Sr0,3MnO3", "Y2O3:Eu,Tb", "Sr1-xLaxTiO3 (x=0.1, 0.2)"]


def test_lists_in_other_shapes():
    assert targets(workbook(one=[[None, "ZnO"], [], [None, "NaN"]])) == ["ZnO", "NaN"]
    assert targets(",target\n0,ZnO\n1,MgO\n") == ["ZnO", "MgO"]
    assert targets('"ZnO"\n"MgO"\n', "list.jsonl") == ["ZnO", "MgO"]


def test_a_note_beside_a_sheets_table_is_kept():
    header, rows = read(workbook(one=[["target", "id"], *[["ZnO", 1]] * 60, ["MgO", 2.0, None, "reorder"]]))
    assert (header, rows[-1]) == (["target", "id", ""], (62, ["MgO", "2", "reorder"], None))


def test_a_record_that_is_there_but_empty_is_a_row():
    for content in ('target\nZnO\n""\n', parquet(target=["ZnO", None]), '{"target": "ZnO"}\n{"target": null}\n'):
        assert targets(content) == ["ZnO", ""]


def test_a_key_that_appears_late_is_still_a_column():
    header, rows = read('{"target": "ZnO"}\n' * 100 + '{"target": "MgO", "mass": 1.50}\n')
    assert (header, rows[-1].cells) == (["target", "mass"], ["MgO", "1.50"])


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("target,id\nZnO,1\nLi0,5CoO2,2\nMgO,3\n", "3 cells under 2 headings"),
        ('target,id\nZnO,1\n"Ca"O,2\nMgO,3\n', "quotation mark"),
        ('\n{"target": "ZnO"}\n{"target": \n{"target": "MgO"}\n', "not a JSON object"),
    ],
)
def test_a_bad_row_has_its_number_and_reason_and_the_others_go_on(content, problem):
    first, bad, last = read(content)[1]
    assert (first.problem, last.problem, last.cells[0], bad.number) == (None, None, "MgO", 3)
    assert problem in bad.problem


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("\n \n", "is empty"),
        ("BaTiO3,5\nZnO,2\n", "needs a header row with a column named 'target'; found 'BaTiO3', '5'"),
        (workbook(one=[["id", "what"], [1, "zinc"]]), "found 'id', 'what'"),
        (parquet(what=["zinc"]), "found 'what'"),
        ("target,Target\nZnO,MgO\n", "more than one column"),
        ('target,id\n"ZnO,1\nMgO,2\n', "row 2: a quotation mark is opened and not closed"),
        (b"target" + b",x" * 2000, "more than 2,000 columns"),
        (SAVED_AS["xlsx"][:200], "damaged"),
        (SAVED_AS["parquet"][:-9], "damaged"),
        (gzip.compress(CSV.encode(), mtime=0), "not a table"),
        (b"\xd0\xcf\x11\xe0", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_a_file_that_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        targets(content)


def test_a_missing_file_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="No such file"), open_targets(tmp_path / "none.csv"):
        pass


def test_memory_does_not_grow_with_the_file(tmp_path):
    (tmp_path / "long.csv").write_text("target,note\n" + f"BaTiO3,{'x' * 1000}\n" * 30_000)
    read(CSV)
    tracemalloc.start()
    with open_targets(tmp_path / "long.csv") as table:
        assert sum(1 for _ in table.rows) == 30_000
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 8_000_000


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("composition,target\nLi3PS4,1.6E-04\nLi6PS5Cl,2.0E-03\n", ["Li3PS4", "Li6PS5Cl"]),
        ("ID,Reduced Composition\na1,Li3PO4\n", ["Li3PO4"]),
        ("name,Tc\nMgB2,39\n", ["MgB2"]),
        ("name,element\nYBa2Cu3O,Y1Ba2Cu3O6.9\n", ["Y1Ba2Cu3O6.9"]),
        ("name,element\nY2O3,Eu\n", ["Y2O3"]),
        ("Spring run\n\nno;what;ok\nS1;YBCO;NO\nS2;La0,7Sr0,3MnO3;NO\n", ["YBCO", "La0,7Sr0,3MnO3"]),
        ("material,phase,target\nperovskite,BaTiO3,True\n", ["BaTiO3"]),
        ("sample,use\nLiCoO2,cathode material\nZnO,target\n", ["LiCoO2", "ZnO"]),
        ("Formula weight,Molecular Formula\n81.4,ZnO\n", ["ZnO"]),
        ("substrate,formula_sc\nMgO,MgB2\n", ["MgB2"]),
        ("target,flux\nYBCO,KCl\nZnO,KCl\n", ["YBCO", "ZnO"]),
        ("formula,flux\nYBCO,KCl\n", ["YBCO"]),
        ("formula,material\nSi,SiO2\n", ["Si"]),
        ("name,Tc\nNb,9.2\nPb,7.2\nMgB2,39\n", ["Nb", "Pb", "MgB2"]),
        ("Sample ID,Stoff\nBC12,BaTiO3\n", ["BaTiO3"]),
        ("Sample\nMgB2\n", ["MgB2"]),
        ("ZnO\nother materials\nMgO\n", ["ZnO", "other materials", "MgO"]),
        ("target,compound\nY,ZnO\nN,MgO\n", ["ZnO", "MgO"]),
        (workbook(one=[["id", "what"], [1, "ZnO"]]), ["ZnO"]),
        (parquet(target=[0.5], what=["ZnO"]), ["ZnO"]),
        ('{"target": 3, "name": "ZnO"}', ["ZnO"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_formula_column_is_chosen_by_its_content(content, expected):
    assert targets(content) == expected


def test_a_column_can_be_named_and_must_be_if_two_would_do():
    content = "film,substrate\nBaTiO3,MgO\n"
    with pytest.raises(InputError, match="formulas in the columns 'film', 'substrate'"):
        targets(content)
    with pytest.raises(InputError, match="formulas in the columns"):
        targets("name,crucible material\nBaTiO3,Al2O3\n")
    assert targets(content, column="Film") == ["BaTiO3"]
    assert targets("formula,made\nZnO,MgO\n", column="made") == ["MgO"]
    for table in (content, "film\nZnO\n"):
        with pytest.raises(InputError, match="a column named 'flim'; found 'film'"):
            targets(table, column="flim")


def test_sheets_are_stacked_and_those_left_out_are_named():
    book = openpyxl.load_workbook(
        io.BytesIO(
            workbook(
                a=[["formula", "id"], ["ZnO", 1]],
                b=[["Title"], ["note", "ID", "Composition"], ["new", 2, "MgO"]],
                c=[["CaO"]],
                costs=[["Material", "price"], ["gloves", 4]],
                old=[["formula"], ["BaO"]],
            )
        )
    )
    book["old"].sheet_state = "hidden"
    book.save(file := io.BytesIO())
    with open_targets(file.getvalue()) as table:
        assert table.header == ["formula", "id", "note", "sheet"]
        assert [row.cells for row in table.rows] == [
            ["ZnO", "1", "", "a"],
            ["MgO", "2", "new", "b"],
            ["CaO", "", "", "c"],
        ]
        assert [sentence.split("'")[1] for sentence in table.skipped] == ["old", "costs"]


def with_cell(address, **attributes):
    book = openpyxl.load_workbook(io.BytesIO(workbook(one=[["formula", "id"], ["ZnO", 1]])))
    for name, value in attributes.items():
        setattr(book.active[address], name, value)
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_far_cells():
    for address in ("XFD1", "XFD1048576"):
        assert read(with_cell(address, fill=PatternFill("solid", fgColor="FFFF00")))[0] == ["formula", "id"]
    assert read(with_cell("XFD1", value="note"))[0] == ["formula", "id", "note"]
    assert targets(with_cell("A1048576", value="MgO")) == ["ZnO", "MgO"]
    with pytest.raises(InputError, match="far from its table"):
        read(with_cell("XFD1048576", value="x"))


def sharing_a_text(characters, rows):
    """openpyxl writes a text into each cell, where Excel stores it once."""
    packed = zipfile.ZipFile(io.BytesIO(workbook(one=[["formula", "note"], *[["ZnO", 0]] * rows])))
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as copy:
        for name in set(packed.namelist()) - {"xl/sharedStrings.xml"}:
            copy.writestr(name, packed.read(name).replace(b't="n"', b't="s"'))
        copy.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'x' * characters}</t></si></sst>")
    return file.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: sharing_a_text(900_000, 2000), "repeats a long text"),
        (lambda: sharing_a_text(30_000, 600), "16 million characters"),
        (lambda: sharing_a_text(1_000_001, 1), "row 2: a cell has more than 1,000,000"),
        (lambda: "formula,note\nZnO," + "x" * 1_000_001, "row 2: a cell has more than 1,000,000"),
        (lambda: "ZnO\n" + "x" * 1_000_001, "row 2: a cell has more than 1,000,000"),
        (lambda: '{"formula": "ZnO", "a": "' + "x" * 1_000_001 + '"}', "row 1: a cell has more than 1,000,000"),
        (lambda: "formula" + ",x" * 1900 + "\nZnO" * 9000, "16 million characters"),
        (lambda: parquet(formula=pa.DictionaryArray.from_arrays([0] * 5000, ["x" * 900_000])), "16 million characters"),
    ],
)
def test_too_much_text_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        read(make())


def test_a_cell_shown_as_a_percentage_stays_one():
    book = openpyxl.load_workbook(io.BytesIO(workbook(cover=[], plan=[[], [None, "formula", "yield", "x"]])))
    for row, shown in ((3, "0%"), (4, "0.0 %"), (5, '0"%"')):
        for column, value in enumerate(["ZnO", 0.985, 0.5], start=2):
            book["plan"].cell(row, column, value).number_format = shown if column < 4 else "General"
    book["plan"]["A3"].number_format = book["plan"]["AB3"].number_format = "0%"
    book.save(file := io.BytesIO())
    expected = [["ZnO", share, "0.5"] for share in ("98.5%", "98.5%", "0.985")]
    assert [row.cells for row in read(file.getvalue())[1]] == expected


def test_a_workbook_left_half_read_keeps_no_file_open(monkeypatch):
    opened, really_open = [], Path.open
    monkeypatch.setattr(Path, "open", lambda *given: opened.append(really_open(*given)) or opened[-1])
    with open_targets(workbook(one=[["formula"], *[["ZnO"]] * 200])) as table:
        assert next(table.rows).cells == ["ZnO"]
    assert {file.closed for file in opened} == {True}


@pytest.mark.parametrize(
    ("content", "name", "expected"),
    [
        ("target_formula,year\n['SrTiO3'],2019\n['LiMn2O4'],2020\n", "list.csv", ["SrTiO3", "LiMn2O4"]),
        ("id,phase\n1,\"('SrTiO3',)\"\n2,{'Pb(Zr0.5Ti0.5)O3'}\n", "list.csv", ["SrTiO3", "Pb(Zr0.5Ti0.5)O3"]),
        ("['SrTiO3']\n[Co(NH3)6]Cl3\n['ZnO', 'MgO']\n", "list.txt", ["SrTiO3", "[Co(NH3)6]Cl3", "['ZnO', 'MgO']"]),
        ('[{"composition": "Li2MnCl4"}, {"composition": "Li2ZnCl4"}]', "list.csv", ["Li2MnCl4", "Li2ZnCl4"]),
        ('\ufeff[\r\n  {\r\n    "formula": ["ZnO"], "gap": NaN\r\n  }\r\n]', "list.json", ["ZnO"]),
        ('["ZnO", "MgO"]', "list.json", ["ZnO", "MgO"]),
    ],
)
def test_targets_as_programs_write_them(content, name, expected):
    assert targets(content, name) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"target": "ZnO"}, {"target": ', "item 2 of the array is not valid JSON"),
        ('[{"target": "ZnO"}', "cut short"),
        ('[{"target": "ZnO"}]\n[{"target": "MgO"}]', "after item 1"),
        ("[]", "is empty"),
    ],
)
def test_a_json_array_that_is_not_whole_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, "list.json")


def test_half_of_a_surrogate_pair_spoils_only_its_row():
    header, rows = read('{"target": "ZnO", "a\\udc00": "\\ud800"}\n{"target": "MgO"}', "list.jsonl")
    assert header == ["target", "a\ufffd"]
    assert "could not be decoded" in rows[0].problem
    assert rows[1].problem is None
