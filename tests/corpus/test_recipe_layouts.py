import openpyxl
import pytest

from precursa.corpus.curation import curate
from precursa.corpus.outcomes import read_phases
from precursa.corpus.recipe_files import recipe_records
from precursa.corpus.recipe_layouts import read_precursor
from precursa.errors import InputError

STO = ("SrTiO3", {"SrCO3", "TiO2"})
LCO = ("LiCoO2", {"Li2CO3", "Co3O4"})


@pytest.fixture
def load(tmp_path):
    def load_text(text):
        (tmp_path / "ours.csv").write_text(text, encoding="utf-8")
        recipes, tally = curate(recipe_records(tmp_path / "ours.csv", "ours"), "ours")
        return [(each.target.text, {one.name for one in each.precursors}) for each in recipes], tally.problems

    return load_text


@pytest.mark.parametrize(
    "text",
    [
        "target,precursor 1,precursor 2\nSrTiO3,SrCO3,TiO2\nLiCoO2,Li2CO3,Co3O4\n",
        "target,Reagent A,Reagent B,Reagent C\nSrTiO3,SrCO3,TiO2,-\nLiCoO2,Li2CO3,n/a,Co3O4\n",
        "target,precursor,precursor\nSrTiO3,SrCO3,TiO2\nLiCoO2,Li2CO3,Co3O4\n",
        "target,precursors,\nSrTiO3,SrCO3,TiO2\nLiCoO2,Li2CO3,Co3O4\n",
        "target,precursor_1,precursor_1 (g),precursor_2,mass 2\nSrTiO3,SrCO3,1.5,TiO2,1\nLiCoO2,Li2CO3,2,Co3O4,1\n",
        "Product,A source,B source,source\nSrTiO3,SrCO3,TiO2,notebook\nLiCoO2,Li2CO3,Co3O4,thesis\n",
        "name,target,starting materials\nSrTiO3,0.5,SrCO3 + TiO2\nLiCoO2,1,Li2CO3 + Co3O4\n",
        "target,precursor\nSrTiO3,SrCO3\nSrTiO3,TiO2\nLiCoO2,Li2CO3\nLiCoO2,Co3O4\n",
        "target,precursor\nSrTiO3,SrCO3\nLiCoO2,Li2CO3\nSrTiO3,TiO2\nLiCoO2,Co3O4\n",
        "target,precursor,year\nSrTiO3,SrCO3,2020\n,TiO2,\nLiCoO2,Li2CO3,\n,Co3O4,\n",
        "target,precursor,batch,year\nSrTiO3,SrCO3,a,2020\nSrTiO3,TiO2,b,2020.0\nLiCoO2,Li2CO3,a,\nLiCoO2,Co3O4,c,\n",
        "id,target,reagent,g\n1,SrTiO3,SrCO3,1\n2,SrTiO3,TiO2,2\n3,LiCoO2,Li2CO3,1\n4,LiCoO2,Co3O4,2\n",
    ],
)
def test_every_layout_gives_the_same_recipes(load, text):
    assert load(text) == ([STO, LCO], [])


def test_recipes_for_one_target_stay_apart_in_rows(load):
    rows = ["SrTiO3,SrCO3", "SrTiO3,TiO2", "SrTiO3,SrO", "SrTiO3,TiO2", "ZnO,ZnCO3", "ZnO,Zn(OH)2"]
    rows += [f"LaFeAsO,{name}" for name in ("La", "As", "Fe2O3", "Fe")]
    assert load("\n".join(["target,precursor", *rows]))[0] == [
        STO,
        ("SrTiO3", {"SrO", "TiO2"}),
        ("ZnO", {"ZnCO3"}),
        ("ZnO", {"Zn(OH)2"}),
        ("LaFeAsO", {"La", "As", "Fe2O3", "Fe"}),
    ]
    by_id = "run,target,precursor\na,Fe3O4,Fe\na,Fe3O4,Fe2O3\nb,Fe3O4,FeC2O4\n"
    assert load(by_id)[0] == [("Fe3O4", {"Fe", "Fe2O3"}), ("Fe3O4", {"FeC2O4"})]


@pytest.mark.parametrize(
    "cell",
    [
        "Li2CO3 (5% excess); Co3O4",
        "Li2CO3(5 mol% excess) + Co3O4 [ball milled]",
        "Li2CO3, 5% excess, Co3O4",
        "5% excess Li2CO3; 1.2 g Co3O4",
        "Li2CO3 - dried at 200 °C; Co3O4 (Alfa Aesar, lot 12)",
        "Li2CO3 (99.9%) (dried overnight); Co3O4 0.80 g",
        "Li2CO3 in excess; Co3O4 (from the old bottle)",
    ],
)
def test_a_remark_beside_a_precursor(load, cell):
    assert load(f'target,precursors\nLiCoO2,"{cell}"\n') == ([LCO], [])


@pytest.mark.parametrize("cell", ["Li2CO3; Co glycolate", "Li Co", "Li2CO3; Co3O4 5% LiOH", "Li2CO3; Co3O4; 5% Li2Q"])
def test_what_may_name_a_reagent_is_no_remark(load, cell):
    recipes, (problem,) = load(f"target,precursors\nLiCoO2,{cell}\n")
    assert not recipes
    assert "precursor cannot be read" in problem


def test_every_sheet_is_read_and_a_bad_row_names_its_own(tmp_path, caplog):
    book = openpyxl.Workbook()
    sheets = {
        "2023": [["target", "precursors"], ["SrTiO3", "SrCO3; TiO2"]],
        "2024": [["Reagent 1", "Reagent 2", "Formula"], ["Li2CO3", "Co3O4", "LiCoO2"], ["BaCO3", None, "BaTiO3"]],
        "orders": [["item", "price"], ["gloves", 4]],
    }
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "ours.xlsx")
    recipes, tally = curate(recipe_records(tmp_path / "ours.xlsx", "ours"), "ours")
    assert [each.target.text for each in recipes] == ["SrTiO3", "LiCoO2"]
    assert [problem.partition(":")[0] for problem in tally.problems] == ["sheet '2024' row 3"]
    assert "sheet 'orders' was not read" in caplog.text


@pytest.mark.parametrize("text", ["Co (glycolate)", "Co (salen)", "Fe (oxalate, dried)"])
def test_a_remark_that_names_a_compound_is_not_dropped_from_its_metal(text):
    with pytest.raises(InputError, match="not the element"):
        read_precursor(text)


@pytest.mark.parametrize(
    "text",
    [
        "target,precursors\nNa3Bi,Na; Bi\nNa2S,Na; Na2S2; NA\n",
        "target,reagent 1,reagent 2,reagent 3\nNa3Bi,Na,Bi,na\nNa2S,Na,Na2S2,NA\n",
        "target,precursor\nNa3Bi,Na\nNa3Bi,Bi\nNa2S,Na\nNa2S,Na2S2\n",
    ],
)
def test_sodium_is_not_a_blank(load, text):
    recipes, problems = load(text)
    assert (recipes[0], problems) == (("Na3Bi", {"Na", "Bi"}), [])
    assert "Na" in recipes[1][1]


def test_sodium_can_be_found_in_a_product():
    assert [phase.name for phase in read_phases("Na")] == ["Na"]
    assert not read_phases("NA")
