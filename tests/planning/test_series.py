import io

import openpyxl
import pytest

from precursa import InputError, Predictor
from precursa.chemistry.reagents.bottles import Bottle
from precursa.planning.series import NOT_ALIGNED

GARNETS = "Li7-xLa3Zr2-xTaxO12 (x = 0, 0.2, 0.6, 1, 2)"


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


@pytest.mark.parametrize("series", [GARNETS, "Ba1-xSrxTiO3 (x = 0, 1)", "LiNi1-xCoxO2 (x = 0, 0.2, 1)"])
def test_each_route_has_one_source_of_an_element_throughout(predictor, series):
    results = predictor.predict_series(series)
    assert [len(result.routes) for result in results] == [5] * len(results)
    for routes in zip(*(result.routes for result in results), strict=True):
        reagents = {one for route in routes for one in route.reagents}
        metals = [element for one in reagents for element in one.elements - set("CHNO")]
        assert len(metals) == len(set(metals))
    first = predictor.predict_series(series, top=1)
    assert [one.routes[0].precursors for one in first] == [one.routes[0].precursors for one in results]


def test_a_required_dopant_is_not_asked_of_the_member_without_it(predictor):
    results = predictor.predict_series("Ba1-xSrxTiO3 (x = 0, 0.1)", require="Sr(NO3)2")
    assert ["Sr(NO3)2" in result.routes[0].precursors for result in results] == [False, True]


def test_members_with_no_route_in_common_say_so(predictor):
    failed = ["BaCO3 + TiO2", "Ba(NO3)2 + SrCO3 + TiO2"]
    options = {"stock": "BaCO3, Ba(NO3)2, SrCO3, TiO2", "failed": [*failed, "BaCO3 + Ba(NO3)2 + SrCO3 + TiO2"]}
    results = predictor.predict_series("Ba1-xSrxTiO3 (x = 0, 0.1)", **options)
    assert all(result.routes and NOT_ALIGNED in result.notes for result in results)


def test_the_worksheet_totals_the_series_against_the_shelf(predictor):
    stock = [Bottle("BaCO3", 0.99, "=1+1", 10), "SrCO3, lot 007", "TiO2, 100 g"]
    sheet = predictor.worksheet("Ba1-xSrxTiO3 (x = 0, 0.5)", 10, stock=stock)
    barium, _, titania = sheet.reagents
    expected = [10 * 197.34 / 233.19 / 0.99, 5 * 197.34 / 208.34 / 0.99]
    assert [sample.masses_g[0] for sample in sheet.samples] == pytest.approx(expected, rel=1e-4)
    assert (barium.short_g, titania.short_g) == pytest.approx((sum(expected) - 10, 0), rel=1e-3)
    own = predictor.worksheet("Ba1-xSrxTiO3 (x = 0, 0.5)", 10, precursors=["BaCO3", "SrCO3", "TiO2"], stock=stock)
    assert own.reagents == sheet.reagents

    cells = openpyxl.load_workbook(io.BytesIO(sheet.to_xlsx())).active
    assert [(cell.value, cell.data_type) for cell in (cells["C3"], cells["E3"])] == [("=1+1", "s"), ("007", "s")]
    assert [cell.value for cell in cells[7][:6]] == [
        "BaTiO3",
        10,
        pytest.approx(expected[0], rel=1e-4),
        None,
        None,
        None,
    ]
    assert [cells.cell(row, 1).value for row in (9, 10, 11)] == ["Total needed (g)", "On the shelf (g)", "Short by (g)"]


def test_only_a_blank_worksheet_is_replaced(predictor, tmp_path):
    sheet, path = predictor.worksheet("BaTiO3", 1), tmp_path / "sheet.xlsx"
    sheet.save(path)
    sheet.save(path)
    book = openpyxl.load_workbook(path)
    book.active["D7"] = 0.8463
    book.save(path)
    with pytest.raises(InputError, match="exists"):
        sheet.save(path)
    assert openpyxl.load_workbook(path).active["D7"].value == 0.8463


def test_a_host_that_only_doped_members_can_start_from_is_no_route_of_the_series(predictor):
    results = predictor.predict_series("Ba1-xKxFe2As2 (x = 0, 0.4, 1)")
    assert all(NOT_ALIGNED not in result.notes for result in results)
    for parent, doped in zip(results[0].routes, results[1].routes, strict=True):
        assert set(parent.precursors) <= set(doped.precursors)
