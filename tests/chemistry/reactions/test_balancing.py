import json
from pathlib import Path

import pytest

from precursa.chemistry.reactions.balancing import MAX_PRECURSORS, balance
from precursa.chemistry.reagents.catalogue import ordinary_reagents
from precursa.errors import InputError

CASES = [json.loads(line) for line in Path(__file__).with_name("balance_cases.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["input"]["target"])
@pytest.mark.parametrize("order", [1, -1])
def test_cases(case, order):
    target, precursors = case["input"]["target"], case["input"]["precursors"][::order]
    if case["expect"] == "error":
        with pytest.raises(InputError):
            balance(target, precursors)
    else:
        reaction = balance(target, precursors)
        assert reaction.moles == pytest.approx(case["expect"]["moles"])
        assert reaction.released == pytest.approx(case["expect"]["released"])


@pytest.mark.parametrize(
    "equation",
    [
        "0.5 Li2CO3 + 0.33333 Co3O4 + 0.083333 O2 → LiCoO2 + 0.5 CO2",
        "0.99996 SrCO3 + 0.00002 Eu2O3 + TiO2 → Sr0.99996Eu0.00004TiO3 + 0.99996 CO2 + 0.00001 O2",
        "La(NO3)3·6H2O + Co(NO3)2 → LaCoO3 + 6 H2O + 5 NO2 + O2",
        "LiCH3COO + 2 Mn(CH3COO)2·4H2O + 10.75 O2 → LiMn2O4 + 10 CO2 + 15.5 H2O",
        "0.5 Li2CO3 + FeC2O4·2H2O + NH4H2PO4 → LiFePO4 + 1.5 CO2 + CO + 3.5 H2O + NH3",
        "2 FeC2O4 + 1.5 O2 → Fe2O3 + 4 CO2",
        "0.5 Li2CO3 + FePO4 + 0.5 C → LiFePO4 + 0.5 CO2 + 0.5 CO",
        "10 CaCO3 + 6 (NH4)2HPO4 → Ca10(PO4)6(OH)2 + 10 CO2 + 8 H2O + 12 NH3",
        "(NH4)2Ce(NO3)6 → CeO2 + H2O + 2 NH3 + 6 NO2 + 1.5 O2",
        "0.4 Bi5O(OH)9(NO3)4 → Bi2O3 + 1.8 H2O + 1.6 NO2 + 0.4 O2",
        "LiF + 0.5 Li2CO3 + FePO4 → Li2FePO4F + 0.5 CO2 + 0.25 O2",
        "0.5 Y2O3 + 3 NH4F → YF3 + 1.5 H2O + 3 NH3",
        "ZrOCl2·8H2O → ZrO2 + 7 H2O + 2 HCl",
        "CaCO3 + H2SO4 + H2O → CaSO4·2H2O + CO2",
        "TiO2 + 3 C → TiC + 2 CO",
        "0.25 P4O10 + 3 LiOH → Li3PO4 + 1.5 H2O",
        "0.33333 Fe + 0.33333 Fe2O3 → FeO",
        "1.6667 Si3N4 + 0.33333 AlN + 0.33333 Al2O3 → Si5AlON7",
        "SrCO3 + SrO + CuO → Sr2CuO2CO3",
    ],
)
def test_equations_read_as_a_chemist_would_write_them(equation):
    left, right = ([term.split()[-1] for term in side.split(" + ")] for side in equation.split(" → "))
    assert str(balance(right[0], [name for name in left if name not in ("O2", "H2O")])) == equation


@pytest.mark.parametrize(
    ("target", "precursors"),
    [("SrTiO3", "SrCO3 SrO TiO2"), ("LiCoO2", "LiNO3 Li2CO3 Co3O4"), ("LiCoO2", "Co3O4 CoO Li2CO3")],
)
def test_two_sources_ask_for_their_ratio(target, precursors):
    first, second, _ = precursors.split()
    with pytest.raises(InputError, match=f"{first} and {second}"):
        balance(target, precursors.split())


def test_a_ratio_holds_only_between_sources_of_one_element():
    ratio = {"SrCO3": 3, "SrO": 1, "TiO2": 1, "Ti(OH)4": 1}
    assert balance("SrTiO3", list(ratio), ratio).moles == {"SrCO3": 0.75, "SrO": 0.25, "TiO2": 0.5, "Ti(OH)4": 0.5}
    assert "does not apply to TiO2" in balance("SrTiO3", ["SrO", "TiO2"], {"SrO": 1, "TiO2": 2}).notes[1]


def test_a_rounded_formula_is_balanced_and_says_so():
    assert balance("Na0.3333Mg0.3333H", ["NaH", "MgH2"]).notes == (
        "These precursors give H 0.9999 where the formula has 1.",
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("Y2O3:Eu", ["Y2O3", "Eu2O3"]), "Eu"),
        (("Y2O3", ["Y(NO3)3·xH2O"]), "how much water"),
        (("BaTiO3", []), "no precursor supplies"),
        (("BaTiO3", "BaCO3"), "as a list"),
        (("LiAlO2", ["LiOH", "LiOH·H2O", "Al2O3"]), "LiOH is given twice"),
        (("BaTiO3", ordinary_reagents()[: MAX_PRECURSORS + 1]), "too many"),
        (("SrTiO3", ["SrCO3", "SrO", "TiO2"], {"SrCO3": 1, "BaO": 1}), "names BaO"),
        (("SrTiO3", ["SrCO3", "SrO", "TiO2"], {"SrCO3": 1, "SrO": 0}), "positive"),
        (("Li2FePO4F", ["LiF", "Li2CO3", "FePO4"], {"LiF": 1, "Li2CO3": 1}), "does not give"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(InputError, match=cause):
        balance(*arguments)
