import random
from collections import Counter

import pytest

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_formula, parse_target
from precursa.chemistry.reactions.balancing import balance
from precursa.chemistry.reactions.equations import ROUNDING
from precursa.chemistry.reactions.feasibility import is_feasible, needed, offered_for, solve
from precursa.chemistry.reactions.furnace_gases import is_ammonolysis, is_made_from_oxides
from precursa.chemistry.reagents.catalogue import ordinary_reagents
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.errors import InputError
from precursa.features.candidates import ReagentTable

FEASIBLE = """
BaTiO3 BaCO3 TiO2
SrTiO3 SrCO3 SrO TiO2
Bi2Sr2CaCu2Ox Bi2O3 SrCO3 CaCO3 CuO
Y2O3:Eu Y2O3 Eu2O3
BaTiO3:Sr BaTiO3 SrTiO3
(Ba,Sr)TiO3 BaTiO3 SrTiO3
LixFePO4 LiH2PO4 FeC2O4
CaF2:Eu CaF2 EuF3
Sr0.99Eu0.01F2 SrF2 EuF3
Li2FePO4F LiF Li2CO3 FePO4
LiFePO4 Li2CO3 FePO4 C
Li6PS5Cl Li2S P2S5 LiCl
CuInS2 Cu In S
Ti3SiC2 Ti Si TiC
TiC TiO2 C
SrS SrSO4 C
YF3 Y2O3 NH4F
SrTaO2N SrCO3 Ta2O5
CaAlSiN3 Ca3N2 AlN Si3N4
Ca10(PO4)6(OH)2 CaCO3 (NH4)2HPO4
Sr2CuO2CO3 SrCO3 CuO
Na0.3333Mg0.3333H NaH MgH2
TiNi TiH2 Ni
ZrO2 ZrOCl2
FePO4·2H2O Fe2O3 P2O5
NiFe2O4 NiSO4 FeSO4
"""
INFEASIBLE = """
BaTiO3 BaCO3 | no precursor supplies Ti
BaTiO3 BaCO3 TiO2 ZrO2 | ZrO2 brings Zr
FeNi Fe2O3 NiO | nothing takes the oxygen
ZnS ZnO S | nothing takes the oxygen
BaTi BaCO3 TiO2 C | nothing takes the oxygen
TiNiC Ti NiO C | Ti would take the oxygen of NiO
KNbO3 KCl Nb2O5 | KCl does not give up its Cl
CaTiO3 CaF2 TiO2 | CaF2 does not give up its F
BaTiO3 BaSO4 TiO2 | BaSO4 does not give up its S
ZnGa2O4 ZnS Ga2O3 | ZnS does not give up its S
MgSiO3 MgO Si3N4 | Si3N4 does not give up its N
FeTe Fe Te S | S does not give up its S
BaTiO3 BaCO3 TiO2 C6H8O7 | C6H8O7 would be idle
BaTiO3 BaCO3 TiO2 C | C would be idle
Li3PS4 Li2S P2S5 S | S would be idle
Na3V2(PO4)2F3 NaF Na2CO3 V2O5 NH4H2PO4 | Na2CO3 would be idle
LiMnPO4 Li3PO4 Li2CO3 MnCO3 | negative amount of Li2CO3
Ba2TiO4 BaTiO3 | too little Ti|too much Ti
Ca5(PO4)3F CaF2 NH4H2PO4 | too much F
ZnS2 ZnS | too little S
TiO2 TiO2 | the target itself
La2O2S:Eu La2O3 EuS | only the dopant's source EuS supplies S
LaFeAsO:F LaF3 Fe2O3 As | only the dopant's source LaF3 supplies La
"""


def read(line):
    target, *names = line.split()
    return parse_target(target), [reagent(name) for name in names]


@pytest.mark.parametrize("line", FEASIBLE.strip().splitlines())
def test_real_routes_are_feasible_and_not_masked(line):
    target, reagents = read(line)
    assert is_feasible(target, reagents)
    assert ReagentTable(reagents).allowed([target]).all()


@pytest.mark.parametrize("line", INFEASIBLE.strip().splitlines())
def test_nonsense_is_refused_with_its_cause(line):
    route, causes = line.split(" | ")
    target, reagents = read(route)
    assert not is_feasible(target, reagents)
    assert any(cause in solve(target, reagents) for cause in causes.split("|"))


def test_the_mask_leaves_only_reagents_of_use():
    names = ["TiO2", "Ti", "Al2O3", "Al", "AlN", "AlF3", "KCl", "K2CO3", "C6H8O7", "S", "Bi2O3"]
    mask = ReagentTable([reagent(name) for name in names]).allowed([parse_target(t) for t in ("TiAl", "KAlO2", "TiO2")])
    left = [[name for name, allowed in zip(names, row, strict=True) if allowed] for row in mask]
    assert left == [["Ti", "Al"], ["Al2O3", "Al", "K2CO3"], ["Ti"]]


@pytest.mark.parametrize("line", ["FeNi Fe2O3 NiO C", "ZnS ZnO H2S", "AlN Al2O3 C"])
def test_reducing_an_oxide_balances_but_is_not_offered(line):
    target, reagents = read(line)
    assert len(balance(target, reagents).moles) == len(reagents)
    assert not is_feasible(target, reagents)
    assert not ReagentTable(reagents).allowed([target])[0, 0]


def test_the_atmosphere_gives_oxygen_and_nitrogen():
    assert needed(parse_target("SrTaO2N")) == {"Sr", "Ta"}


def random_routes(count):
    """Sets of related reagents, each with a target made by mixing some of them and changing its volatile elements."""
    rng = random.Random(0)
    extra = "LiH2PO4 FePO4 BaTiO3 TiC SiC BiOCl Li3PO4 CO(NH2)2 H2S HCl LiNH2 NaN3 C6H8O7 NH4NO3 CS(NH2)2 H2SO4 LiBH4"
    pool = [*ordinary_reagents(), *map(reagent, extra.split())]
    metals = ["Li", "Na", "Ba", "Ti", "Fe", "P", "Si", "Bi", "Eu", "Mo", "B"]
    pool = [one for one in pool if one.amounts.keys() <= GAS_FORMING.union(metals)]
    for _ in range(count):
        elements = {*rng.sample(metals, rng.randint(1, 3)), *rng.sample(sorted(GAS_FORMING), rng.randint(1, 5)), "O"}
        related = [one for one in pool if one.elements <= elements]
        reagents = rng.sample(related, min(len(related), rng.randint(1, 5)))
        amounts = Counter()
        for one in reagents:
            moles = rng.choice([1, 2, 0.5, 1 / 3, 0.00004])
            amounts.update({element: moles * amount for element, amount in one.amounts.items()})
        for element in sorted(GAS_FORMING):
            amounts[element] *= rng.choice([0, 0, 1, 1, 0.95, 0.5, 1.2])
        if any(amounts.values()):
            yield Formula.of(amounts), reagents


def test_search_mask_check_and_balance_agree_and_conserve_every_element():
    outcomes = Counter()
    for target, reagents in random_routes(4000):
        feasible = is_feasible(target, reagents)
        usual = "O" in target.amounts or all(offered_for(one) & target.amounts.keys() for one in reagents)
        usual |= is_made_from_oxides(target.amounts) and is_ammonolysis(target.amounts, reagents)
        assert (
            feasible == (usual and not isinstance(solve(target, reagents), str)) == is_feasible(target, reagents[::-1])
        )
        if not feasible:
            outcomes["infeasible"] += 1
            continue
        assert ReagentTable(reagents).allowed([target]).all()
        try:
            reaction = balance(target, reagents)
        except InputError as error:
            if "give their ratio" not in str(error):
                raise
            outcomes["open"] += 1
            continue
        outcomes["balanced"] += 1
        assert min(reaction.moles.values()) > 0
        assert {gas for gas, moles in reaction.released.items() if moles < 0} <= {"O2", "N2", "H2O", "H2", "NH3"}
        assert "O" in target.amounts or "O2" not in reaction.released
        left = Counter()
        for sign, side in ((1, reaction.moles), (-1, reaction.released)):
            for name, moles in side.items():
                left.update({element: sign * moles * n for element, n in parse_formula(name).amounts.items()})
        rounded = any("where the formula has" in note for note in reaction.notes)
        for element in left.keys() | target.amounts.keys():
            expected = pytest.approx(target.amounts.get(element, 0), rel=ROUNDING if rounded else 1e-8, abs=1e-10)
            assert left[element] == expected, reaction.equation
    assert min(outcomes[outcome] for outcome in ("infeasible", "open", "balanced")) > 100


@pytest.mark.usefixtures("real_data")
def test_few_published_recipes_are_rejected():
    recipes = load_benchmark("retro").train
    rejected = sum(not is_feasible(recipe.target, recipe.precursors) for recipe in recipes)
    assert rejected / len(recipes) < 0.01
