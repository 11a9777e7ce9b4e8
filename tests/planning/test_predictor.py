import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import precursa
from precursa import InputError, Predictor
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.store import write_recipes
from precursa.home import citations_path
from precursa.model.config import PRESETS
from precursa.planning import predictor as predictor_module
from precursa.planning.stages import STRUCTURE_UNUSED
from precursa.planning.targets import CifText
from precursa.training.fit import fit


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


@pytest.fixture(scope="module")
def perovskite():
    from pymatgen.core import Lattice, Structure

    sites = [[0, 0, 0], [0.5, 0.5, 0.5], [0.5, 0.5, 0], [0.5, 0, 0.5], [0, 0.5, 0.5]]
    return Structure(Lattice.cubic(3.905), ["Sr", "Ti", "O", "O", "O"], sites)


def sets(result):
    return [route.precursors for route in result.routes]


def test_barium_titanate_from_formula_to_masses(predictor):
    result = predictor.predict("BaTiO3", top=5, stock=None, exclude=(), structure=None, grams=10)
    best = result.routes[0]
    assert best.precursors == ("BaCO3", "TiO2")
    assert best.reaction.released == pytest.approx({"CO2": 1})
    assert best.grams == pytest.approx({"BaCO3": 8.4624, "TiO2": 3.4249}, abs=1e-3)
    assert best.temperature.atmosphere == "air"
    probabilities = [route.probability for route in result.routes]
    assert probabilities == sorted(probabilities, reverse=True)
    assert sum(probabilities) <= 1


def test_a_bad_entry_fails_alone(predictor, monkeypatch):
    monkeypatch.setattr(predictor_module, "_CHUNK", 3)
    entries = ["BaTiO3", "Ba(TiO3", None, float("nan"), "", 7, "\ud800", "He", "SrTiO3"]
    results = predictor.predict_many(iter(entries))
    assert [result.target for result in results] == ["BaTiO3", "Ba(TiO3", "", "", "", "7", "?", "He", "SrTiO3"]
    assert [result.error is None for result in results] == [True, *[False] * 7, True]
    assert all(bool(result.routes) == (json.loads(result.to_json())["error"] is None) for result in results)
    assert predictor.predict_many([]) == []


def test_a_list_is_lean_and_ranks_the_same(predictor):
    targets = ["LiFePO4", "La0.7Sr0.3MnO3", "CuInS2", "Y2O3:Eu"]
    for target, lean in zip(targets, predictor.predict_many(targets), strict=True):
        full = predictor.predict(target)
        assert sets(lean) == sets(full)
        assert lean.routes[0].temperature is None
        assert full.routes[0].temperature is not None
        assert all(is_feasible(parse_target(target), list(map(reagent, names))) for names in sets(full))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"top": 0}, "top"),
        ({"top": 51}, "50"),
        ({"grams": float("nan")}, "grams"),
        ({"grams": -1}, "grams"),
        ({"stok": []}, "no option 'stok'"),
        ({"stock": ["TiO2", "Xx2O"]}, "stock: "),
        ({"exclude": ["Ba(CO3"]}, "exclude: "),
        ({"excess": {"Ba": 5}}, "5%"),
        ({"excess": {"barium": 0.05}}, "not an element"),
        ({"purity": {"BaCO3": 99}}, "purity"),
        ({"purity": {"Qq": 0.9}}, "purity: "),
        ({"require": ["BaCO3"], "exclude": ["C"]}, "both required and excluded"),
        ({"require": ["ZrO2"]}, "ZrO2"),
        ({"stock": ["TiO2"]}, "no source of Ba in the stock"),
        ({"stock": []}, "no source of Ba, Ti"),
        ({"exclude": ["Ba"]}, "'elemental Ba'"),
        ({"structure": "/no/such.cif"}, "such.cif"),
    ],
)
def test_bad_options_are_named_in_one_line(predictor, options, cause):
    with pytest.raises(InputError, match=cause) as caught:
        predictor.predict("BaTiO3", **options)
    assert "\n" not in str(caught.value)


def test_one_string_is_not_a_list_of_letters(predictor):
    with pytest.raises(InputError, match="list of formulas"):
        predictor.predict_many("CO")


def test_the_stock_sets_the_reagents_their_form_and_their_purity(predictor):
    stock = ["O2Ti", {"form": "Ba(OH)2·8H2O", "purity": 0.98}, "Fe2O3"]
    [route] = predictor.predict("BaTiO3", stock=stock, grams=10, excess={"Ba": "2%"}).routes
    assert route.precursors == ("Ba(OH)2", "TiO2")
    assert route.grams == pytest.approx({"Ba(OH)2·8H2O": 13.528 * 1.02 / 0.98, "O2Ti": 3.4249}, abs=2e-3)


def test_a_usual_hydrate_is_named_and_marked(predictor):
    route = predictor.predict("LiCoO2", require=["Co(NO3)2"], grams=1).routes[0]
    assert "Co(NO3)2·6H2O" in route.grams
    assert [line.assumed for line in route.sheet.lines if line.reagent == "Co(NO3)2"] == [True]


def test_a_reagent_outside_the_vocabulary_is_marked(predictor):
    [route] = predictor.predict("BaTiO3", stock=["Ba(C3H5O2)2", "TiO2"]).routes
    assert set(route.precursors) - set(route.unseen) == {"TiO2"}


def test_a_symbol_excludes_the_element_and_a_word_only_the_metal(predictor):
    without_carbon = sets(predictor.predict("BaTiO3", exclude=["C"]))
    assert len(without_carbon) > 1
    assert all("C" not in reagent(name).amounts for names in without_carbon for name in names)
    assert sets(predictor.predict("FeS", stock=["Fe", "S", "FeS2"], exclude="elemental S")) == [("Fe", "FeS2")]


def test_a_failed_set_is_not_offered_again(predictor):
    before = sets(predictor.predict("BaTiO3", top=3))
    assert sets(predictor.predict("BaTiO3", top=2, failed=[["O2Ti", "BaCO3"]])) == before[1:]


def test_two_sources_of_an_element_wait_for_their_ratio(predictor):
    options = {"require": ["SrCO3", "SrO"], "stock": ["TiO2"], "grams": 5}
    [route] = predictor.predict("SrTiO3", **options).routes
    assert (route.reaction, route.grams) == (None, None)
    assert "ratio" in route.notes[0]
    [route] = predictor.predict("SrTiO3", ratio={"SrCO3": 3, "SrO": 1}, **options).routes
    assert route.reaction.moles == pytest.approx({"SrCO3": 0.75, "SrO": 0.25, "TiO2": 1})
    assert route.grams.keys() == {"SrCO3", "SrO", "TiO2"}


def test_an_unknown_amount_gives_precursors_but_no_masses(predictor):
    result = predictor.predict("Y2O3:Eu", grams=5)
    assert set(result.routes[0].precursors) == {"Y2O3", "Eu2O3"}
    assert result.routes[0].grams is None
    assert "Eu" in result.notes[0]


def test_a_hydrated_target_is_planned_as_anhydrous_and_says_so(predictor):
    result = predictor.predict("FePO4·2H2O", grams=5)
    assert (result.reading, result.routes[0].sheet.target) == ("FePO4·2H2O", "FePO4")
    assert "anhydrous FePO4" in result.notes[-1]


def test_weigh_needs_no_model():
    sheet = Predictor.weigh("LiCoO2", ["Li2CO3", "Co3O4"], 5, excess={"Li": 0.05})
    assert sheet.grams == pytest.approx({"Li2CO3": 1.8874 * 1.05, "Co3O4": 4.1006}, abs=1e-3)


def test_a_structure_names_the_target_and_is_checked(predictor, perovskite, tmp_path):
    text = perovskite.to(fmt="cif")
    (tmp_path / "a.cif").write_text(text)
    for structure in (perovskite, tmp_path / "a.cif", str(tmp_path / "a.cif"), CifText(text)):
        result = predictor.predict(structure=structure)
        assert (result.target, result.routes[0].precursors) == ("SrTiO3", ("SrCO3", "TiO2"))
        assert (STRUCTURE_UNUSED in result.notes) == (not predictor.bundle.config.structure_encoder)
    results = predictor.predict_many(["BaTiO3", "SrTiO3"], structures=[perovskite, CifText(str(tmp_path / "a.cif"))])
    assert "contradicts" in results[0].error
    assert "CIF" in results[1].error
    with pytest.raises(InputError, match="2 formulas but 1 structures"):
        predictor.predict_many(["BaTiO3", "SrTiO3"], structures=[None])


def test_a_phase_is_chosen_from_several(predictor, perovskite, tmp_path):
    text = perovskite.to(fmt="cif")
    (tmp_path / "a.cif").write_text(text + text.replace("Sr", "Ba"))
    assert predictor.predict(structure=tmp_path / "a.cif", phase=2).target == "BaTiO3"
    with pytest.raises(InputError, match="none was given"):
        predictor.predict("BaTiO3", phase=2)


def test_a_structure_that_the_encoder_cannot_embed_counts_as_none(starter, perovskite):
    config = replace(PRESETS["tiny"], epochs=1, structure_encoder="gemnet-oc")
    recipes = [replace(recipe, mp_id=f"mp-{row % 20}") for row, recipe in enumerate(starter)]
    vectors = {f"mp-{row}": vector for row, vector in enumerate(np.random.default_rng(0).normal(size=(20, 8)))}
    predictor = Predictor(fit(recipes, [], config, structures=vectors))
    result = predictor.predict(structure=perovskite.copy().replace_species({"Sr": "Ba"}))
    assert any("gemnet-oc encoder does not know Ba" in note for note in result.notes)
    assert result.routes[0].probability == predictor.predict("BaTiO3").routes[0].probability


def test_citations_add_precedents_and_leave_the_ranking(starter, tiny_bundle, tmp_path, monkeypatch):
    monkeypatch.setenv("PRECURSA_HOME", str(tmp_path))
    before = Predictor.load().predict("BaTiO3")
    assert before.routes[0].precedents == ()
    assert Predictor.load(tiny_bundle).predict("BaTiO3", stock=["BaCO3", "TiO2"]).routes[0].precedents
    write_recipes(starter, citations_path())
    after = Predictor.load().predict("BaTiO3")
    assert after.routes[0].precedents[0].target == "BaTiO3"
    assert [route.probability for route in after.routes] == [route.probability for route in before.routes]


def test_a_prediction_and_a_small_screen_import_nothing_heavy(tmp_path):
    (tmp_path / "in.txt").write_text("BaTiO3\n")
    script = """
import sys
from precursa.cli.main import app
def heavy(*names): return [name for name in names if name in sys.modules]
assert not heavy("torch", "numpy", "pydantic"), "on the way to --help"
app(["predict", "BaTiO3", "--grams", "1"], standalone_mode=False)
assert not (found := heavy("ray", "mlflow", "pymatgen", "matminer", "pandas", "scipy", "faiss")), found
app(["screen", "in.txt", "out.csv"], standalone_mode=False)
assert not (found := heavy("ray", "mlflow", "pymatgen", "matminer")), found
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr


def test_names_serve_in_every_option_and_a_required_label_beats_the_shelf(predictor):
    options = {"stock": ["Ba(OH)2·8H2O", "BaCO3", "titania"], "grams": 10, "purity": {"13463-67-7": "99%"}}
    [route] = predictor.predict("BaTiO3", require="barium hydroxide monohydrate, 98%", top=1, **options).routes
    assert [(line.form, line.purity) for line in route.sheet.lines] == [("Ba(OH)2·H2O", 0.98), ("TiO2", 0.99)]
    for limit in ({"exclude": "carbon"}, {"exclude": "Barium Carbonate"}, {"failed": ["barium carbonate + rutile"]}):
        assert predictor.predict("BaTiO3", **options, **limit).routes[0].precursors == ("Ba(OH)2", "TiO2")


def test_a_target_gets_the_same_answer_alone_and_in_any_batch(predictor):
    """A batch is sieved, encoded, judged and placed among the known phases in other ways than one target is."""
    kinds = """
    Ba{a}Sr{b}TiO3 Li2Mn{a}Fe{b}SiO4 LaFeAsO{a}F{b} Bi{a}Pb{b}CuSeO NaY{a}Gd{b}F4 CuIn{a}Ga{b}Se2 K{a}Na{b}FeO2
    Y3Sc2Ga2Al{a}Ga{b}O12 Ti{a}Zr{b}NiSn Sr2Fe{a}Ni{b}MoO6
    """.split()
    targets = [kind.format(a=f"{tenths / 10:g}", b=f"{1 - tenths / 10:g}") for kind in kinds for tenths in range(1, 9)]

    def summary(result):
        routes = [(one.precursors, one.temperature.gas, one.energetics.impurities) for one in result.routes]
        return result.stability, routes, [one.precursors for one in result.two_step]

    many, few = (predictor.predict_many(each, details=True) for each in (targets, targets[::4]))
    assert list(map(summary, few)) == list(map(summary, many[::4]))
    for result in many[4::8]:
        assert summary(predictor.predict(result.target)) == summary(result)


@pytest.mark.parametrize("stock", [["BaCO3 (empty)", "BaO2", "TiO2"], "BaO2, BaCO3, 99%, on order; TiO2"])
def test_a_label_that_marks_its_bottle_as_gone_is_no_stock(predictor, stock):
    assert [route.precursors for route in predictor.predict("BaTiO3", stock=stock).routes] == [("BaO2", "TiO2")]


@pytest.mark.parametrize("name", precursa.__all__)
def test_every_public_name_can_be_imported(name):
    assert getattr(precursa, name).__name__ == name
