"""Of several bottles of a reagent, one that is large enough is taken."""

import pytest

from precursa import Predictor

SERIES = "Ba1-xSrxTiO3 (x = 0, 0.1, 0.2)"


def lot_taken(bottles, grams=5, precursor="BaCO3", **options):
    """5 g of BaTiO3 takes 4.23 g of BaCO3."""
    return Predictor.weigh("BaTiO3", [precursor, "TiO2"], grams, stock=[*bottles, "TiO2"], **options).lines[0].lot


@pytest.mark.parametrize(
    ("first", "second", "options", "lot"),
    [
        ("2 g", "500 g", {}, "B"),
        ("2 g", "500 g", {"grams": 1}, "A"),
        ("2 g", "99%", {}, "B"),
        ("2 g", "3 g", {}, "B"),
        ("4.3 g", "500 g", {}, "A"),
        ("4.3 g, 95%", "500 g", {}, "B"),
        ("4.3 g", "500 g", {"purity": {"BaCO3": 0.95}}, "B"),
        ("4.3 g", "500 g", {"excess": {"Ba": 0.05}}, "B"),
        ("4.3 g", "500 g", {"additives": {"BaCO3": 0.05}}, "B"),
        ("2 g", "500 g", {"precursor": "BaCO3, lot A"}, "A"),
    ],
)
def test_the_first_bottle_that_holds_enough_is_taken(first, second, options, lot):
    assert lot_taken([f"BaCO3, {first}, lot A", f"BaCO3, {second}, lot B"], **options) == lot


def test_a_large_bottle_of_unknown_water_is_still_the_last():
    bottles = ["Ba(OH)2·xH2O, 500 g, lot A", "Ba(OH)2·8H2O, 2 g, lot B"]
    assert lot_taken(bottles, precursor="Ba(OH)2") == "B"


def test_a_predicted_route_takes_it_too():
    stock = ["BaCO3, 2 g, lot A", "BaCO3, 500 g, lot B", "TiO2"]
    route = Predictor.load().predict("BaTiO3", stock=stock, grams=5).routes[0]
    assert {line.form: line.lot for line in route.sheet.lines} == {"BaCO3": "B", "TiO2": ""}


@pytest.mark.parametrize("precursors", [None, ["BaCO3", "SrCO3", "TiO2"]])
@pytest.mark.parametrize(("first_g", "lot"), [(4, "B"), (10, "B"), (12, "A")])
def test_a_series_takes_one_bottle_that_serves_all_its_members(precursors, first_g, lot):
    stock = [f"BaCO3, {first_g} g, lot A", "BaCO3, 500 g, lot B", "SrCO3", "TiO2"]
    sheet = Predictor.load().worksheet(SERIES, 5, precursors=precursors, stock=stock)
    assert [(one.lot, one.short_g) for one in sheet.reagents if one.form == "BaCO3"] == [(lot, 0)]


def test_samples_from_different_bottles_get_a_column_each():
    from precursa.planning.worksheet import worksheet_of_sheets

    stock = ["BaCO3, 4 g, lot A", "BaCO3, 98%, 500 g, lot B", "SrCO3", "TiO2"]
    sheets = [
        Predictor.weigh(target, ["BaCO3", "SrCO3", "TiO2"], 5, stock=stock)
        for target in ("Ba0.99Sr0.01TiO3", "Ba0.5Sr0.5TiO3")
    ]
    sheet = worksheet_of_sheets("Ba1-xSrxTiO3 (x = 0.01, 0.5)", sheets)
    assert [(one.lot, one.purity) for one in sheet.reagents if one.form == "BaCO3"] == [("B", 0.98), ("A", 1)]
