from collections import Counter
from itertools import product

import pytest

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_formula
from precursa.chemistry.reactions.feasibility import solve
from precursa.chemistry.reactions.inspection import balances_by_inspection, moles_by_inspection
from precursa.chemistry.reagents.identity import reagent

# Around the edges of what rounding and a spare anion allow.
FACTORS = (0.8, 0.9, 0.908, 0.91, 0.997, 0.999, 1, 1.001, 1.003, 1.09, 1.11)


@pytest.mark.parametrize("line", ["CsPbBr3 CsBr PbBr2", "LiFePO4 Li2CO3 FePO4", "CuInS2 CuS In S", "Li3PS4 Li2S P2S5"])
def test_inspection_never_disagrees_with_the_equations(line):
    text, *names = line.split()
    amounts, reagents = parse_formula(text).amounts, [reagent(name) for name in names]
    verdicts = Counter()
    for factors in product(FACTORS, repeat=3):
        scaled = {element: amounts[element] * factor for element, factor in zip(amounts, factors, strict=False)}
        target = Formula.of(amounts | scaled)
        verdict = balances_by_inspection(target, frozenset(amounts), reagents)
        assert verdict in (None, not isinstance(solve(target, reagents), str)), target.text
        verdicts[verdict] += 1
    assert verdicts[True] + verdicts[False] > 10


def test_moles_are_read_off_only_where_each_element_has_one_source():
    target = parse_formula("Ba2TiO4")
    assert list(moles_by_inspection(target, [reagent("BaCO3"), reagent("Ti2O3")]).values()) == [2, 0.5]
    assert moles_by_inspection(target, [reagent("BaCO3"), reagent("BaO")]) is None
    assert moles_by_inspection(target, [reagent("BaCO3"), reagent("BaTiO3")]) is None
