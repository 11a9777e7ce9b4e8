import pytest

from precursa import InputError, Options, Predictor
from precursa.chemistry.reagents.identity import reagent
from precursa.planning.limits import MAX_FAILED_ALIKE, read_limits

GARNET = "Li6.4La3Zr1.4Ta0.6O12"


@pytest.fixture(scope="module")
def predictor():
    return Predictor.load()


def ranked(predictor, target, top=5, **options):
    [result] = predictor.predict_many([target], top, **options)
    return {route.precursors: (route.probability, route.share) for route in result.routes}


@pytest.mark.parametrize(
    "options",
    [
        {"exclude": ["U"]},
        {"exclude": ["Li2CO3"]},
        {"require": ["LiOH"]},
        {"failed": [["Li2CO3", "La2O3", "ZrO2", "Ta2O5"]]},
        {"stock": ["LiOH", "LiNO3", "La2O3", "ZrO2", "Ta2O5"]},
    ],
)
def test_limits_change_the_share_and_not_the_probability(predictor, options):
    free, limited = ranked(predictor, GARNET, 50), ranked(predictor, GARNET, **options)
    common = free.keys() & limited.keys()
    assert common
    for names in common:
        assert limited[names][0] == pytest.approx(free[names][0], rel=1e-3)
        assert limited[names][1] >= limited[names][0]
    assert 0.7 < sum(share for _, share in limited.values()) <= 1 + 1e-9


def test_the_only_route_on_a_shelf_has_the_whole_share_and_its_own_small_probability(predictor):
    [(probability, share)] = ranked(predictor, "BaTiO3", stock=["BaO2", "Ti2O3"]).values()
    assert probability < 0.01
    assert share == pytest.approx(1)


@pytest.mark.parametrize("options", [{}, {"exclude": ["carbonates"]}])
@pytest.mark.parametrize("target", ["Ca0.8K0.2CuO2Cl2", "NdBi0.95Pb0.05S2O0.7F0.3", "Li3V2(PO4)3", GARNET])
def test_top_only_cuts_the_list(predictor, target, options):
    longest = list(ranked(predictor, target, 50, **options).items())
    assert longest
    assert sum(share for _, (_, share) in longest) <= 1 + 1e-9
    for top in (1, 5, 7):
        assert list(ranked(predictor, target, top, **options).items()) == longest[:top]


@pytest.mark.parametrize(
    ("typed", "gone", "kept"),
    [
        ("Cl F", "NaCl LiF", "Li2CO3"),
        ("NO3", "Ba(NO3)2 NH4NO3 BiONO3", "NH4H2PO4 AlN"),
        ("NO3 CO3", "LiNO3 Li2CO3 Mg5(CO3)4(OH)2 NaHCO3", "FeC2O4 C Co3O4"),
        ("Nitrates, carbonates", "LiNO3 BaCO3", "LiOH"),
        ("nitrates chlorides", "LiNO3 ZrOCl2", "KClO4"),
        ("OH-", "LiOH Al(OH)3 FeOOH", "H3BO3 C2H5OH"),
        ("NH4+", "NH4H2PO4 (NH4)2HPO4", "H3PO4"),
        ("SO4 2-", "NiSO4", "NiS"),
        ("acetates and oxalates", "LiCH3COO FeC2O4", "Li2CO3"),
        ("peroxides", "BaO2 Na2O2", "TiO2 BaO"),
        ("metals", "Fe NiAl", "S Fe2O3"),
    ],
)
def test_a_kind_of_reagent_can_be_excluded(typed, gone, kept):
    limits = read_limits(Options(exclude=typed))
    assert [name for name in f"{gone} {kept}".split() if limits.permits(reagent(name))] == kept.split()


def test_failed_sets_of_other_targets_change_nothing(predictor):
    failed = [["SrCO3", f"Ti{count}O{2 * count - 1}"] for count in range(2, 100)]
    assert ranked(predictor, "BaTiO3", failed=failed) == ranked(predictor, "BaTiO3")


def test_many_failed_sets_of_one_target_make_way_up_to_a_limit(predictor):
    free = list(ranked(predictor, "BaTiO3", 33))
    assert list(ranked(predictor, "BaTiO3", 3, failed=free[:30])) == free[30:]
    with pytest.raises(InputError, match="at most 200 failed sets may be for targets of Ba-Ti"):
        predictor.predict("BaTiO3", failed=[["BaO", f"TiO{1 + n / 400}"] for n in range(MAX_FAILED_ALIKE + 1)])


@pytest.mark.parametrize(
    ("target", "options", "said"),
    [
        ("BaTiO3", {"stock": ["BaCl2·2H2O", "TiO2"]}, "BaCl2 does not give up its Cl.*buying BaCO3 would open"),
        ("BaTiO3", {"stock": ["BaCO3", "TiO2"], "exclude": ["CO3"]}, r"BaCO3 is excluded; buying BaO would"),
        ("BaTiO3", {"stock": ["BaZrO3", "TiO2"]}, "BaZrO3 brings Zr"),
        ("BaTiO3", {"stock": ["CuO"]}, "buying BaCO3 and TiO2 would"),
        ("BaTiO3", {"stock": ["BaCO3", "TiO2"], "failed": [["BaCO3", "TiO2"]]}, "has failed; buying"),
        ("ZnS", {"stock": ["ZnO", "S"]}, "oxygen.*buying Zn would"),
    ],
)
def test_an_error_says_why_a_bottle_is_of_no_use_and_what_to_buy(predictor, target, options, said):
    with pytest.raises(InputError, match=said):
        predictor.predict(target, **options)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"purity": {"BaCO3": 1e-320}}, "purity of BaCO3 cannot be 1e-320"),
        ({"stock": ["TiO2", {"form": "BaCO3", "purity": 1e-320}]}, "purity of BaCO3"),
        ({"excess": {"Ba": "500%"}}, "excess of Ba cannot be '500%'"),
        ({"top": 0}, "number of routes .* from 1 to 50"),
        ({"grams": -1}, "mass to make .* cannot be -1"),
    ],
)
def test_an_absurd_option_is_refused_in_the_users_words(predictor, options, said):
    with pytest.raises(InputError, match=said):
        predictor.predict("BaTiO3", **{"grams": 1, **options})
