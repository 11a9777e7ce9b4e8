"""Checks that a chemist's correction of the tables of reagents must pass."""

import pytest

from precursa.chemistry.formula import Formula, atoms_of
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.chemistry.reagents.names import might_mean
from precursa.chemistry.reagents.spelling import usual_spelling
from precursa.features.frozen import MELTING_POINTS_C
from precursa.knowledge import catalogue
from precursa.knowledge.catalogue import reagent_class
from precursa.knowledge.files import KnowledgeError, texts


def test_no_spelling_rescales_a_reagent_whose_melting_point_stored_models_look_up():
    """They find it by the amounts as they are spelt, so P4O10 in place of P2O5 would change a model's input."""
    rescaled = set()
    for formula in MELTING_POINTS_C:
        compound = Formula.of(atoms_of(formula))
        name = usual_spelling(compound)
        if name and len(compound.amounts) > 1 and parse_target(name).amounts != compound.amounts:
            rescaled.add(name)
    assert rescaled == set("Ag2C2O4 Na2C2O4 B10H14 Hg2Br2 Hg2Cl2 H2O2 Li2O2 Na2O2 K2O2 K2S2O8".split())


def test_a_reagent_is_listed_in_the_spelling_by_which_its_facts_are_looked_up():
    formulas = [*texts("catalogue.csv", "usual_water")]
    for name in ("usual_spelling", "never_sold_dry", "variable_water", "sold_in_water", "hygroscopic"):
        formulas += reagent_class(name)
    assert [formula for formula in formulas if reagent(formula).name != formula] == []


def test_what_is_never_sold_dry_has_a_usual_hydrate():
    assert set(reagent_class("never_sold_dry")) <= texts("catalogue.csv", "usual_water").keys()


def test_every_trivial_name_is_read_as_it_is_written():
    for name, formulas in texts("trivial_names.csv", "formulas").items():
        assert might_mean(name) == tuple(formulas.split())


def test_a_misspelt_class_is_named(monkeypatch):
    monkeypatch.setattr(catalogue, "texts", lambda file, column: {"La2O3": "ordinary hydroscopic"})
    with pytest.raises(KnowledgeError, match="row La2O3: 'hydroscopic'"):
        catalogue._formulas_by_class.__wrapped__()
