import subprocess
import sys

import pytest

from precursa import InputError, Predictor, parse_formula
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.recipe import Recipe, ordered
from precursa.corpus.store import write_recipes
from precursa.planning.precedents import Precedents
from precursa.planning.results import Precedent

ROUTE = ordered(map(reagent, ["BaCO3", "SrCO3", "TiO2"]))
TARGET = parse_formula("Ba0.7Sr0.3TiO3")
ODD_DOI = '10.1002/(sici)1<2>3;"#?x'


@pytest.fixture
def path(tmp_path):
    full = {"year": 2004, "temperature_c": 1350, "time_h": 4, "atmosphere": "air", "impurities": ("Ba2TiO4",)}
    recipes = [
        Recipe(parse_formula("Ba0.1Sr0.9TiO3"), ROUTE),
        Recipe(parse_formula("Ba0.5Sr0.5TiO3"), ROUTE, doi=ODD_DOI),
        Recipe(parse_formula("Ba0.6Sr0.4TiO3"), ROUTE, doi="10.1/series", **full),
        Recipe(parse_formula("Ba7Sr3Ti10O30"), ROUTE, doi="10.1/series", **full),
        Recipe(TARGET, ordered(map(reagent, ["BaTiO3", "SrTiO3"])), doi="10.1/other-route"),
    ]
    write_recipes(recipes, tmp_path / "recipes.parquet")
    return tmp_path / "recipes.parquet"


def test_nearest_first_one_per_paper_and_only_this_route(path):
    found = Precedents(path).nearest(TARGET, ROUTE[::-1], limit=5)
    assert [one.target for one in found] == ["Ba7Sr3Ti10O30", "Ba0.5Sr0.5TiO3", "Ba0.1Sr0.9TiO3"]
    assert found[0] == Precedent(
        "Ba7Sr3Ti10O30", "10.1/series", "https://doi.org/10.1/series", 2004, 1350, 4, "air", ("Ba2TiO4",)
    )
    assert Precedents(path).nearest(TARGET, ROUTE, limit=1) == found[:1]


def test_a_link_is_quoted_and_a_recipe_with_no_doi_has_none(path):
    _, odd, own = Precedents(path).nearest(TARGET, ROUTE)
    assert odd.url == "https://doi.org/10.1002/%28sici%291%3C2%3E3%3B%22%23%3Fx"
    assert own.url is None


def test_an_unpublished_route_has_none(path):
    assert Precedents(path).nearest(parse_formula("BaSr2O3"), ROUTE[:2]) == ()


def test_a_damaged_file_is_named(path):
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(InputError, match=r"recipes\.parquet"):
        Precedents(path)


def test_a_lookup_does_not_import_pandas(path):
    code = (
        "import sys; from precursa.planning.precedents import Precedents; from precursa import parse_formula;"
        "from precursa.chemistry.reagents.identity import reagent;"
        "assert Precedents(sys.argv[1]).nearest(parse_formula('BaSrTi2O6'), [reagent('BaTiO3'), reagent('SrTiO3')]);"
        "assert 'pandas' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code, str(path)], check=False).returncode == 0


def saved(tmp_path, *recipes):
    write_recipes(recipes, tmp_path / "more.parquet")
    return Precedents(tmp_path / "more.parquet")


def test_the_very_compound_from_other_reagents_comes_first_and_names_them(path):
    precedents, route = Precedents(path), ordered(map(reagent, ["BaTiO3", "SrTiO3"]))
    first, second = precedents.nearest(parse_formula("BaSrTi2O6"), route)
    assert (first.target, set(first.other_precursors)) == ("Ba0.5Sr0.5TiO3", {"BaCO3", "SrCO3", "TiO2"})
    assert (second.doi, second.other_precursors) == ("10.1/other-route", ())


@pytest.mark.parametrize(
    ("target", "debris", "reagents"),
    [("Li7La3Zr2O12", "Li7La3Zr2O7", "LiOH La2O3 ZrO2"), ("P2S5", "P200S500", "P S")],
)
def test_a_misread_formula_is_not_cited(tmp_path, target, debris, reagents):
    route = ordered(map(reagent, reagents.split()))
    precedents = saved(tmp_path, Recipe(parse_formula(debris), route, doi="10.1/a", sintering_c=900, source="kononova"))
    assert precedents.nearest(parse_formula(target), route) == ()
    assert precedents.fired_c(parse_formula(target)) == []


def test_a_textbook_row_is_never_cited(tmp_path):
    precedents = saved(tmp_path, Recipe(TARGET, ROUTE, temperature_c=1300, source="textbook"))
    assert precedents.nearest(TARGET, ROUTE) == ()
    assert precedents.fired_c(TARGET) == []


def test_reports_of_the_very_compound_steer_its_firing(tmp_path):
    predictor = Predictor.load()
    predictor._stages.evidence.precedents = None
    before = predictor.predict(TARGET.text).routes[0].temperature.sintering_c.median
    mined = [Recipe(TARGET, ROUTE, doi=f"10.1/{n}", sintering_c=before - 200, source="kononova") for n in range(3)]
    predictor._stages.evidence.precedents = saved(
        tmp_path, *mined, Recipe(TARGET, ROUTE, temperature_c=700, source="kononova")
    )
    firing = predictor.predict(TARGET.text).routes[0].temperature
    assert firing.sintering_c.median == pytest.approx(before - 100, abs=5)
    assert "3 reports" in firing.note
