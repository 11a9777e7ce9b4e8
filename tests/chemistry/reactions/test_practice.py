from collections import Counter

import pytest

from precursa import InputError, Predictor, parse_formula
from precursa.chemistry.reactions.practice import balance_as_practised
from precursa.chemistry.reagents.identity import reagent


def weigh(target, precursors, grams=5, **options):
    return Predictor.weigh(target, precursors.split(" + "), grams, **options)


def atoms(*sides):
    total = Counter()
    for name, moles in (term for side in sides for term in side.items()):
        total.update({element: moles * count for element, count in parse_formula(name).amounts.items()})
    return dict(total)


@pytest.mark.parametrize(
    ("target", "precursors", "equation", "caution"),
    [
        ("ZrB2", "ZrO2 + B4C + C", "ZrO2 + 0.5 B4C + 1.5 C → ZrB2 + 2 CO", "Releases CO"),
        ("ZrB2", "ZrO2 + B", "3.3333 B → ZrB2 + 0.66667 B2O3", "B2O3 is left"),
        ("SrFeO2", "SrFeO3 + CaH2", "SrFeO3 + CaH2 → SrFeO2 + CaO + H2", "CaO is left"),
        ("BaTiO2.4H0.6", "BaTiO3 + CaH2", "0.6 CaH2 → BaTiO2.4H0.6 + 0.6 CaO + 0.3 H2", "CaO is left"),
        ("SmCo5", "Sm2O3 + Co + Ca", "1.5 Ca → SmCo5 + 1.5 CaO", "CaO is left"),
        ("ZnS", "ZnCl2 + Na2S", "ZnCl2 + Na2S → ZnS + 2 NaCl", "NaCl is left"),
        ("Ca0.98Eu0.02AlSiN3", "Ca3N2 + AlN + Si3N4 + Eu2O3", "0.01 Eu2O3", "0.03 O per formula unit"),
        ("BaTiO3", "BaCl2 + TiO2", "BaTiO3 + 2 HCl", "unlikely to work"),
        ("FeS", "Fe2O3 + S", "0.5 Fe2O3 + S", "Nothing here takes the oxygen"),
    ],
)
def test_what_balances_is_weighed_and_warned_of(target, precursors, equation, caution):
    sheet = weigh(target, precursors)
    reaction = sheet.reaction
    assert equation in reaction.equation
    assert any(caution in text for text in sheet.cautions)
    made = {
        element: n for element, n in atoms({target: 1}, reaction.solids, reaction.released).items() if abs(n) > 1e-9
    }
    assert atoms(reaction.moles) == pytest.approx(made)


def test_a_solid_by_product_is_no_loss_of_mass():
    assert weigh("SrFeO2", "SrFeO3 + CaH2", 175.46).mass_loss_g == pytest.approx(2.016, rel=1e-3)


def test_a_dopants_oxide_may_leave_a_sulfide_a_little_short():
    assert "give S 0.99 where" in weigh("Ca0.99Eu0.01S", "CaS + Eu2O3").reaction.notes[0]


@pytest.mark.parametrize("flux", ["BaF2 3 wt%", "3 wt% barium fluoride", "BaF2 (3 wt.%)", "BaF2, 3% w/w flux"])
def test_a_flux_goes_by_the_mass_of_the_target(flux):
    plain, sheet = weigh("Y3Al5O12", "Y2O3 + Al2O3"), weigh("Y3Al5O12", f"Y2O3 + Al2O3 + {flux}")
    assert sheet.grams == pytest.approx(plain.grams | {"BaF2": 0.15})
    assert sheet == weigh("Y3Al5O12", "Y2O3 + Al2O3", additives={"BaF2": "3%"})
    assert sheet.reaction == plain.reaction
    assert [text[:3] for text in sheet.cautions] == ["Ba:"]


def test_an_additive_may_be_a_precursor_too_and_a_strength_is_no_additive():
    _, precursor, flux = weigh("YBO3", "Y2O3 + H3BO3 + H3BO3 5 mol%").lines
    assert flux.mass_g == pytest.approx(0.05 * precursor.mass_g)
    assert weigh("AlPO4", "Al2O3 99 wt% + H3PO4 40 wt%").lines[1].purity == 0.4


@pytest.mark.parametrize(
    ("target", "precursors", "options", "cause"),
    [
        ("Y2.94Ce0.06Al5O12", "Y2O3 + Al2O3 + CeO2 + BaF2", {}, "as in 'BaF2 3 wt%'"),
        ("LiFePO4", "Li2CO3 + FePO4 + glucose", {}, "by weight"),
        ("BaTiO3", "BaCO3 + TiO2 + Mg", {}, "Mg brings Mg"),
        ("SrTiO3", "BaCO3 + TiO2", {}, "no precursor supplies Sr"),
        ("Ti2C", "TiC + C", {}, "negative amount"),
        ("BaTiO3", "BaCO3 + TiO2", {"additives": {"NaCl": 3}}, "percentage"),
        ("BaTiO3", "BaCO3 + TiO2 + NaCl 0 wt%", {}, "above 0"),
    ],
)
def test_what_cannot_be_balanced_is_refused(target, precursors, options, cause):
    with pytest.raises(InputError, match=cause):
        weigh(target, precursors, **options)


@pytest.mark.parametrize(
    ("line", "is_unlikely"),
    [
        ("FeNi Fe2O3 NiO", True),
        ("BaTiO3 BaSO4 TiO2", True),
        ("TiB2 TiO2 B2O3 Mg", False),
        ("LiNbO3 LiCl NaNbO3", False),
    ],
)
def test_a_set_that_balances_only_on_paper_is_marked(line, is_unlikely):
    target, *names = line.split()
    assert balance_as_practised(parse_formula(target), [reagent(name) for name in names], {}).is_unlikely == is_unlikely
