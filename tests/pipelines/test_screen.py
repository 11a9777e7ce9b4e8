import csv
import json
from datetime import date, datetime

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from precursa import InputError, Predictor
from precursa.pipelines import screen as pipeline
from precursa.pipelines.screen import screen
from precursa.planning import screening
from precursa.planning.options import ScreenOptions

TOP_TWO = ScreenOptions(top=2)
CIF = """data_x
_cell_length_a 3.9
_cell_length_b 3.9
_cell_length_c 3.9
_cell_angle_alpha 90
_cell_angle_beta 90
_cell_angle_gamma 90
_symmetry_space_group_name_H-M 'P m -3 m'
loop_
_atom_site_label
_atom_site_type_symbol
_atom_site_fract_x
_atom_site_fract_y
_atom_site_fract_z
Sr1 Sr 0 0 0
Ti1 Ti 0.5 0.5 0.5
O1 O 0.5 0.5 0
"""


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(screening, "CHUNK_ROWS", 4)


@pytest.fixture
def source(tmp_path):
    rows = [(f"{n:03}", "Ba(TiO3" if n == 5 else f"Ba{1 - n / 100:.2f}Sr{n / 100}TiO3") for n in range(1, 15)]
    return write(tmp_path / "in.csv", [("id", "formula"), *rows])


def write(path, rows):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def read(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def interrupt(source, out, options=TOP_TWO):
    def kill(done, total):
        if done >= 8:
            raise Killed

    with pytest.raises(Killed):
        screen(source, out, options, on_progress=kill)
    assert not out.exists()


def test_one_row_out_for_each_row_in(source, tmp_path):
    summary = screen(source, tmp_path / "out.csv", TOP_TWO)
    rows = read(tmp_path / "out.csv")
    assert (summary.rows, summary.errors, summary.resumed) == (14, 1, 0)
    assert [{"id": row["id"], "formula": row["formula"]} for row in rows] == read(source)
    for row, result in zip(rows, Predictor.load().predict_many([row["formula"] for row in rows], 2), strict=True):
        assert row["error"] == (result.error or "")
        assert row["precursors_2"] == (" + ".join(result.routes[1].precursors) if result.routes else "")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def test_empty_cells_and_empty_tables(tmp_path):
    screen(write(tmp_path / "in.csv", [["formula"], ["BaTiO3"], [""], ["SrTiO3"]]), tmp_path / "out.csv", TOP_TWO)
    assert [bool(row["error"]) for row in read(tmp_path / "out.csv")] == [False, True, False]
    assert screen(write(tmp_path / "in.csv", [["id", "formula"]]), tmp_path / "none.parquet", TOP_TWO).rows == 0
    assert "error" in pq.read_schema(tmp_path / "none.parquet").names


@pytest.mark.parametrize("details", [False, True])
def test_each_row_says_whether_its_target_can_form(tmp_path, details):
    targets = ["BaTiO3", "Ba0.93Sr0.07TiO3", "BaTiO33", "Ba(TiO3", "BaPoO3"]
    source = write(tmp_path / "in.csv", [["formula"], *([each] for each in targets)])
    screen(source, tmp_path / "out.csv", ScreenOptions(top=1, details=details))
    rows = read(tmp_path / "out.csv")
    assert [row["stability"] for row in rows] == ["known", "near known", "implausible", "", "unknown"]
    assert [row["reported"] for row in rows] == ["True", "False", "False", "", "False"]
    assert ("cautions_1" in rows[0], "grams_1" in rows[0]) == (details, False)


def test_details_and_masses_are_those_of_predict(tmp_path):
    screen(write(tmp_path / "in.csv", [["formula"], ["BaTiO3"]]), tmp_path / "out.csv", ScreenOptions(top=1, grams=2))
    [row], [route] = read(tmp_path / "out.csv"), Predictor.load().predict("BaTiO3", 1, grams=2).routes
    assert row["grams_1"] == "1.6925 g BaCO3; 0.6850 g TiO2"
    assert float(row["temperature_c_1"]) == route.temperature.hottest_c
    assert float(row["driving_force_ev_1"]) == route.energetics.driving_force_ev
    assert (row["impurities_1"], row["cautions_1"]) == (
        "; ".join(route.energetics.impurities),
        " ".join(route.cautions),
    )


def test_it_resumes(source, tmp_path):
    screen(source, tmp_path / "whole.csv", TOP_TWO)
    interrupt(source, tmp_path / "out.csv")
    assert screen(source, tmp_path / "out.csv", TOP_TWO).resumed == 8
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


@pytest.mark.parametrize("change", ["input", "model", "options", "details", "grams"])
def test_it_never_resumes_from_another_question(source, tmp_path, tiny_bundle, change):
    interrupt(source, tmp_path / "out.csv")
    if change == "input":
        source.write_text(source.read_text().replace("Sr", "Ca"))
    changed = {"options": {"exclude": ["BaCO3"]}, "details": {"details": True}, "grams": {"grams": 1}}
    options = ScreenOptions(top=2, **changed[change]) if change in changed else TOP_TWO
    model = str(tiny_bundle) if change == "model" else None
    assert screen(source, tmp_path / "out.csv", options, model=model).resumed == 0


def test_nothing_is_overwritten_unasked(source, tmp_path):
    out = tmp_path / "out.csv"
    with pytest.raises(InputError, match="--overwrite"):
        screen(source, out, TOP_TWO, on_progress=lambda done, total: out.write_text("written meanwhile"))
    with pytest.raises(InputError, match="--overwrite"):
        screen(source, out, TOP_TWO)
    assert out.read_text() == "written meanwhile"
    with pytest.raises(InputError, match="is the input"):
        screen(source, source, TOP_TWO, overwrite=True)
    with pytest.raises(InputError, match=r"\.parquet"):
        screen(source, tmp_path / "out.doc", TOP_TWO)
    assert screen(source, out, TOP_TWO, overwrite=True).rows == len(read(out))


def test_two_runs_do_not_share_an_output(source, tmp_path):
    def second_run(done, total):
        with pytest.raises(InputError, match="another run"):
            screen(source, tmp_path / "out.csv", TOP_TWO)

    assert screen(source, tmp_path / "out.csv", TOP_TWO, on_progress=second_run).rows == 14


def test_text_does_not_become_a_spreadsheet_formula(tmp_path):
    source = write(
        tmp_path / "in.csv", [("formula", "=A1", "error"), ("=1+1", "@SUM(A1)", "-0.5"), ("-Li", "+x", "old")]
    )
    for name in ("out.csv", "out.xlsx", "out.jsonl"):
        screen(source, tmp_path / name, TOP_TWO)
    first, second = read(tmp_path / "out.csv")
    assert (first["formula"], first["'=A1"], first["input_error"]) == ("'=1+1", "'@SUM(A1)", "-0.5")
    assert (second["formula"], second["'=A1"]) == ("'-Li", "'+x")
    cell = openpyxl.load_workbook(tmp_path / "out.xlsx").active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])["formula"] == "=1+1"


def test_parquet_columns_keep_their_types(tmp_path):
    columns = {"id": [2**60, None], "gap": [1e-7, 3.0], "new": [True, False], "on": [date(2020, 1, 2), None]}
    table = pa.table({**columns, "formula": ["BaTiO3", "SrTiO3"]})
    pq.write_table(table, tmp_path / "in.parquet")
    screen(tmp_path / "in.parquet", tmp_path / "out.parquet", TOP_TWO)
    assert pq.read_table(tmp_path / "out.parquet").select(table.column_names).equals(table)


def test_a_workbook_keeps_numbers_and_dates_and_leaves_ids_as_text(tmp_path):
    cells = ("BaTiO3", 12, 1e-7, datetime(2020, 1, 2), "007", "1.50", "1234567890123456", "nan", "#N/A")
    workbook = openpyxl.Workbook()
    workbook.active.append(["formula", *"abcdefgh"])
    workbook.active.append(cells)
    workbook.save(tmp_path / "in.xlsx")
    screen(tmp_path / "in.xlsx", tmp_path / "out.xlsx", TOP_TWO)
    assert list(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values)[1][: len(cells)] == cells


def test_structures_in_a_column(tmp_path, monkeypatch):
    monkeypatch.setattr(screening, "_fetch", lambda ids: {"mp-5229": CIF})
    (tmp_path / "a.cif").write_text(CIF)
    rows = [("", "a.cif", ""), ("", CIF, ""), ("", "", "mp-5229"), ("SrTiO3", "", "mp-5229")]
    bad = [("BaTiO3", "a.cif", ""), ("SrTiO3", "b.cif", ""), ("", "", "mp-1")]
    source = write(tmp_path / "in.csv", [("formula", "cif", "mp_id"), *rows, *bad])
    screen(source, tmp_path / "out.csv", TOP_TWO)
    out = read(tmp_path / "out.csv")
    assert [row["precursors_1"] for row in out[:4]] == ["SrCO3 + TiO2"] * 4
    assert all(cause in row["error"] for cause, row in zip(["contradicts", "b.cif", "mp-1"], out[4:], strict=True))


def test_an_upload_opens_no_path_and_has_a_limit(tmp_path):
    (tmp_path / "a.cif").write_text(CIF)
    data = f"formula,cif\nBaTiO3,\nSrTiO3,{tmp_path / 'a.cif'}\n".encode()
    text = screening.screen_upload(Predictor.load(), data, "list.csv", TOP_TWO, max_rows=2)
    good, bad = csv.DictReader(text.splitlines())
    assert good["precursors_1"] == "BaCO3 + TiO2"
    assert "not a path" in bad["error"]
    with pytest.raises(InputError, match="more than 1 rows"):
        screening.screen_upload(Predictor.load(), data, "list.csv", TOP_TWO, max_rows=1)


@pytest.mark.ray
def test_tasks_give_the_same_file(cluster, source, tmp_path, monkeypatch):
    monkeypatch.setattr(screening, "CHUNK_ROWS", 7)
    screen(source, tmp_path / "here.csv", TOP_TWO)
    monkeypatch.setattr(pipeline, "RAY_FROM_ROWS", 0)
    monkeypatch.setattr(pipeline, "answer_queries", None)  # so that only a task can answer
    screen(source, tmp_path / "tasks.csv", TOP_TWO)
    assert read(tmp_path / "tasks.csv") == read(tmp_path / "here.csv")


def test_csv_opens_rightly_in_excel(tmp_path):
    for cell, start in (("La2NiO4+δ", b'\xef\xbb\xbf"ID",'), ("La2NiO4", b'"ID",')):
        source = write(tmp_path / "in.csv", [("ID", "name"), ("1", cell)])
        assert screen(source, tmp_path / "out.csv", TOP_TWO, overwrite=True).column == "name"
        content = (tmp_path / "out.csv").read_bytes()
        assert content.startswith(start)
        assert next(csv.DictReader(content.decode("utf-8-sig").splitlines()))["name"] == cell
        assert screening.screen_upload(Predictor.load(), source.read_bytes(), "in.csv", TOP_TWO, 9).encode() == content


def test_an_upload_names_its_column_and_hears_of_a_sheet_left_out(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["film", "substrate"])
    workbook.active.append(["BaTiO3", "MgO"])
    workbook.create_sheet("costs").append(["gloves", 4])
    workbook.save(tmp_path / "in.xlsx")
    text = screening.screen_upload(Predictor.load(), (tmp_path / "in.xlsx").read_bytes(), "in.xlsx", TOP_TWO, 9, "film")
    (row,) = csv.DictReader(text.splitlines())
    assert row["reading"] == "BaTiO3"
    assert "sheet 'costs' was not read" in row["warnings"]
