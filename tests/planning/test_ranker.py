from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from precursa import InputError, Predictor
from precursa.chemistry.elements import SYMBOLS
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reactions.feasibility import is_feasible
from precursa.chemistry.reagents.identity import reagent
from precursa.model.bundle import BUNDLED, Bundle
from precursa.planning.limits import Limits
from precursa.planning.ranker import Ranker

CATIONS = ["Li", "Na", "Ba", "Sr", "Ca", "Ti", "Fe", "La", "Nb", "Mn", "Al", "Cu", "Zn", "Si", "P", "Bi", "V", "Eu"]
targets = st.builds(
    lambda cations, anions: Formula.of(cations | dict.fromkeys(anions, 3.0)),
    st.dictionaries(st.sampled_from(CATIONS), st.sampled_from([0.01, 0.5, 1, 2]), min_size=1, max_size=5),
    st.sets(st.sampled_from(["O", "S", "F", "Cl", "N", "C", "H"]), max_size=2),
)


@pytest.fixture(scope="module")
def ranker():
    return Ranker(Bundle.load(BUNDLED))


def reagents(*names):
    return frozenset(map(reagent, names))


def sets_of(ranker, text, **options):
    return [frozenset(each.reagents) for each in ranker.rank([parse_target(text)], **options)[0]]


@settings(max_examples=25)
@given(st.lists(targets, max_size=8), st.integers(1, 12))
def test_sets_are_feasible_distinct_and_in_order(ranker, formulas, top):
    for target, sets in zip(formulas, ranker.rank(formulas, top=top), strict=True):
        probabilities = [each.probability for each in sets]
        assert all(is_feasible(target, each.reagents) for each in sets)
        assert all(len(set(each.reagents)) == len(each.reagents) for each in sets)
        assert len({frozenset(each.reagents) for each in sets}) == len(sets) <= top
        assert probabilities == sorted(probabilities, reverse=True)
        assert sum(probabilities) <= 1 + 1e-6


def test_a_target_of_twelve_elements_gets_a_reagent_for_each(ranker):
    assert len(sets_of(ranker, "LaNdSmGdYTiZrHfSnNbTaMgO20")[0]) == 12


def test_exclusion_gives_the_best_that_is_left(ranker):
    banned = reagents("BaCO3")
    deep = [each for each in sets_of(ranker, "BaTiO3", top=50) if not each & banned]
    assert sets_of(ranker, "BaTiO3", limits=Limits(exclude=banned)) == deep[:5]


@pytest.mark.parametrize(("text", "name"), [("Li1.1Mn0.6Ti0.3O1.8F0.2", "LiF"), ("LiNi0.5Mn0.5O2", "Li2O2")])
def test_a_required_reagent_gives_the_best_sets_that_hold_it(ranker, text, name):
    deep = [each for each in sets_of(ranker, text, top=3000) if reagent(name) in each]
    assert sets_of(ranker, text, limits=Limits(require=reagents(name))) == deep[:5]


def test_a_failed_set_makes_way(ranker):
    first, *rest = sets_of(ranker, "SrTiO3", top=4)
    assert sets_of(ranker, "SrTiO3", top=3, limits=Limits(failed=frozenset({first}))) == rest


def test_an_unseen_stocked_reagent_is_offered(ranker):
    stock = reagents("Ba(C3H5O2)2", "TiO2")
    assert reagent("Ba(C3H5O2)2") not in ranker.bundle.vocabulary
    assert sets_of(ranker, "BaTiO3", limits=Limits(stock=stock)) == [stock]


def test_an_element_with_no_source_leaves_no_route(ranker):
    limits = Limits(stock=reagents("BaCO3", "TiO2"))
    assert sets_of(ranker, "BaZr0.1Ti0.9O3", limits=limits) == []


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("".join(f"{symbol}2" for symbol in SYMBOLS[18:44]), {}, "at most 24 elements"),
        ("BaTiO3", {"stock": ["TiO2"] * 10_001}, "stock may name at most 10,000"),
        ("BaTiO3", {"require": ["TiO2"] * 11}, "may require at most 10 "),
    ],
)
def test_a_search_past_the_limits_is_refused(ranker, text, options, cause):
    with pytest.raises(InputError, match=cause):
        Predictor(ranker.bundle).predict(text, **options)


def test_weights_that_do_not_fit_the_manifest_are_refused(ranker):
    with pytest.raises(InputError, match="do not fit"):
        Ranker(replace(ranker.bundle, config=replace(ranker.bundle.config, width=48)))
