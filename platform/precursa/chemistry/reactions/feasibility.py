"""Whether a set of reagents can make a target. The one definition, for the search and for balancing.

1. The reagents supply every element of the target but O and N, and bring no other but the volatile ones.
2. The reaction balances with a positive amount of every reagent.
3. What is left over is a plausible by-product.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from precursa.chemistry.elements import ALKALI, ATMOSPHERIC, BIT, HALOGENS, VOLATILE, bits, symbols
from precursa.chemistry.formula import TRACE_PER_ATOM, Formula
from precursa.chemistry.reactions.linear import Amounts, Row
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import ammonium, nitrate

# How far the reagents may miss an element, as a share of its amount: formulas are rounded (0.333 and 0.667).
ROUNDING = 0.002
# How much sulfur or halogen may be left over: Sr0.99Eu0.01F2 is written without the fluorine that EuF3 adds.
SPARE_ANION = 0.1
# Less of a reagent than this, per mole of the target's scarcest element, is the rounding error of none at all.
_IDLE = 1e-6

_O, _C, _H, _N = (BIT[element] for element in "OCHN")
_GASEOUS = _O | _C | _H | _N  # free to leave, even from a target that holds them
_VOLATILE = bits(VOLATILE)
_ATMOSPHERIC = bits(ATMOSPHERIC)
_HALOGENS = bits(HALOGENS)
_ANIONS = HALOGENS | {"S"}


def needed(target: Formula) -> frozenset[str]:
    """The elements that a reagent must supply. The water of a hydrate can be added afterwards."""
    return frozenset(target.anhydrous().amounts) - ATMOSPHERIC


def kept_elements(target: Formula) -> frozenset[str]:
    """The elements that cannot leave as a gas, so that their amounts fix those of the reagents."""
    return frozenset(target.amounts) - {"C", "H", "N", "O"}


def is_feasible(target: Formula, reagents: Sequence[Reagent]) -> bool:
    target = target.anhydrous()
    wanted = 0
    for element in target.amounts:
        wanted |= BIT[element]
    kept = wanted & ~_GASEOUS
    supplied = 0
    simple = not wanted & (_C | _H)
    for one in reagents:
        if one.demands_all & ~wanted or not one.demands_one & wanted:
            return False
        supplied |= one.holds
        own = one.holds & kept
        if not own or own & (own - 1) or one.holds == wanted:
            simple = False
    if wanted & ~supplied & ~_ATMOSPHERIC or not supplied:
        return False
    # Where each reagent brings one element that must stay, and the rest can burn off, any amounts can be reached.
    if simple and (wanted & _O or not supplied & (_O | _C)):
        return True
    return isinstance(_solve(target, reagents, wanted, supplied), Amounts) and not _why_unusual(reagents, wanted)


def why_infeasible(target: Formula, reagents: Sequence[Reagent]) -> str | None:
    outcome = solve(target, reagents)
    return outcome if isinstance(outcome, str) else _why_unusual(reagents, bits(target.anhydrous().amounts))


def solve(target: Formula, reagents: Sequence[Reagent]) -> Amounts | str:
    """The moles of each reagent that make one mole of the target, or the reason why none do."""
    target = target.anhydrous()
    wanted = bits(target.amounts)
    supplied = 0
    for one in reagents:
        supplied |= one.holds
    if missing := wanted & ~supplied & ~_ATMOSPHERIC:
        return f"no precursor supplies {_listed(missing)}"
    if not supplied:
        return "no precursor is given"
    for one in reagents:
        if foreign := one.holds & ~wanted & ~_VOLATILE:
            return f"{one.name} brings {_listed(foreign)}, which the target does not hold"
    for one in reagents:
        if one.demands_all & ~wanted or not one.demands_one & wanted:
            return _why_unsuited(one, wanted)
    return _solve(target, reagents, wanted, supplied)


def element_row(element: str, target: Formula, reagents: Sequence[Reagent]) -> Row:
    return [one.amounts.get(element, 0.0) for one in reagents] + [target.amounts.get(element, 0.0)]


def oxygen_row(target: Formula, reagents: Sequence[Reagent]) -> Row | None:
    """The equation for a reaction that neither gives off O2 nor takes it up. Carbon leaves as CO.

    None with a nitrate, or a sulfate or chloride that decomposes: their gases may carry any amount of oxygen.
    """
    if any(nitrate(one.amounts) or (one.amounts.keys() - target.amounts.keys()) & _ANIONS for one in reagents):
        return None
    return [-1.0 if one.holds == _C else _oxygen_kept(one.amounts) for one in reagents] + [_oxygen_kept(target.amounts)]


class ReagentTable:
    """A vocabulary of reagents, ready to be masked for many targets at once."""

    def __init__(self, reagents: Sequence[Reagent]) -> None:
        self._all = _words([one.demands_all for one in reagents])
        self._one = _words([one.demands_one & _worth_trying(one) for one in reagents])
        self._alike: dict[int, list[tuple[int, str]]] = {}
        for index, one in enumerate(reagents):
            self._alike.setdefault(one.holds, []).append((index, one.key))

    def allowed(self, targets: Sequence[Formula]) -> np.ndarray:
        """Booleans [targets, reagents]: False where no feasible set for the target could hold the reagent."""
        targets = [target.anhydrous() for target in targets]
        wanted = [bits(target.amounts) for target in targets]
        low, high = _words(wanted)[:, :, None]
        mask: np.ndarray = ((self._all[0] & ~low) | (self._all[1] & ~high)) == 0
        mask &= ((self._one[0] & low) | (self._one[1] & high)) != 0
        for row, elements in enumerate(wanted):
            if alike := self._alike.get(elements):
                key = targets[row].key
                mask[row, [index for index, other in alike if other == key]] = False
        return mask


def _worth_trying(one: Reagent) -> int:
    """A route may use a reagent only for a target that holds one of these. `solve` leaves that choice to the user.

    Almost any alloy, sulfide or nitride balances from oxides and carbon. Hardly one is made so, and such sets would
    fill every list. What remains is oxides for carbides and halides, and a sulfate for its sulfide.
    """
    if one.holds == _C:
        return _O | _C | BIT["S"]
    if one.holds & _O and one.holds & ~_VOLATILE:
        return _O | _C | _HALOGENS | one.holds & BIT["S"]
    return one.demands_one


def _why_unusual(reagents: Sequence[Reagent], wanted: int) -> str | None:
    if not wanted & _O:
        for one in reagents:
            if not one.demands_one & _worth_trying(one) & wanted:
                return f"reducing an oxide is not a usual route to this target, so {one.name} is not offered"
    return None


def _solve(target: Formula, reagents: Sequence[Reagent], wanted: int, supplied: int) -> Amounts | str:
    for one in reagents:
        if one.holds == wanted and one.key == target.key:
            return f"{one.name} is the target itself"
    reducing = bool(supplied & _O and not wanted & _O)
    if reducing and (obstacle := _why_oxygen_stays(reagents)):
        return obstacle
    if target.unknown and (obstacle := _why_host_starves(target, reagents)):
        return obstacle

    amounts = Amounts(len(reagents), _IDLE * min(target.amounts.values()))
    nominal = _nominal(target, reagents) if target.unknown else ()
    kept = [element for element in target.amounts if not BIT[element] & _VOLATILE]
    kept += [element for element in target.amounts if element in _ANIONS]
    if supplied & _C and not (supplied | wanted) & _O:
        if not wanted & _C:
            return "nothing takes the carbon, and the target holds none"
        kept.append("C")
    for element in kept:
        if element not in nominal and (surplus := amounts.equate(element_row(element, target, reagents))):
            share = surplus / target.amounts[element]
            if not -ROUNDING <= share <= (SPARE_ANION if element in _ANIONS else ROUNDING):
                return f"these precursors give too {'much' if share > 0 else 'little'} {element} for the other elements"

    for element in "C" if wanted & _O else "CH":
        if BIT[element] & wanted and element not in nominal and element not in kept:
            *supply, amount = element_row(element, target, reagents)
            amounts.floors.append([*supply, amount * (1 - ROUNDING)])
    if reducing:
        amounts.floors += [[*row[:-1], row[-1] - amounts.least] for row in _oxygen_leaves(target, reagents)]

    # A reagent that brings none of the kept elements gets its amount from what it is there for.
    kept_bits = bits(kept)
    for column, one in enumerate(reagents):
        if not one.holds & kept_bits:
            purpose = _purpose(one, target, reagents, wanted, supplied)
            if purpose is None or not purpose[column] or abs(amounts.equate(purpose) or 0) > amounts.least:
                return f"{one.name} would be idle"

    if amounts.can_be_positive():
        return amounts
    for column, one in enumerate(reagents):
        if (value := amounts.value(column)) is not None and value < amounts.least:
            return (
                f"{one.name} would be idle"
                if value > -amounts.least
                else f"it would take a negative amount of {one.name}"
            )
    return "no positive amounts of these precursors balance it"


def _nominal(target: Formula, reagents: Sequence[Reagent]) -> frozenset[str]:
    """The elements whose amounts say nothing: the unknown ones, what comes along with them, and the anions."""
    dopants = target.unknown - {"O", "H"}
    if not dopants:
        return target.unknown
    return target.unknown.union(_ANIONS, "CH", *(one.amounts for one in reagents if dopants & one.amounts.keys()))


def _why_host_starves(target: Formula, reagents: Sequence[Reagent]) -> str | None:
    """A trace of EuS cannot bring the sulfur of La2O2S:Eu. An alkali is no trace: the x of LixFePO4 runs up to one."""
    trace = TRACE_PER_ATOM * sum(target.amounts.values())
    staying = target.unknown - (VOLATILE - {"F"}) - ALKALI
    dopants = {element for element in staying if target.amounts[element] <= trace}
    for element in sorted(kept_elements(target) - target.unknown):
        sources = [one for one in reagents if element in one.amounts]
        if target.amounts[element] > trace and all(dopants & one.amounts.keys() for one in sources):
            return f"only the dopant's source {sources[0].name} supplies {element}, of which the host needs far more"
    return None


def _purpose(one: Reagent, target: Formula, reagents: Sequence[Reagent], wanted: int, supplied: int) -> Row | None:
    if one.holds == _C and not wanted & _O:
        return _carbon_monoxide_row(target, reagents) if supplied & _O else None
    for element in "CN":
        if one.holds & wanted & BIT[element]:
            return element_row(element, target, reagents)
    return oxygen_row(target, reagents) if one.holds == _C else None


def _why_oxygen_stays(reagents: Sequence[Reagent]) -> str | None:
    """For a target with no oxygen. An acid such as NH4F can take it, and carbon can from a mixture of oxides."""
    source = carbon = rival = None
    for one in reagents:
        if one.holds & _O:
            source = one
        elif one.holds & ~_VOLATILE:
            rival = one
        elif one.holds & _H:
            return None
        elif one.holds == _C:
            carbon = one
    if carbon is None:
        return f"nothing takes the oxygen of {source}, and the target holds none"
    return f"{rival} would take the oxygen of {source} before carbon does" if rival else None


def _carbon_monoxide_row(target: Formula, reagents: Sequence[Reagent]) -> Row:
    """Spare oxygen less spare carbon, for a target with no oxygen."""
    return [o - c for o, c in zip(*(element_row(element, target, reagents) for element in "OC"), strict=True)]


def _oxygen_leaves(target: Formula, reagents: Sequence[Reagent]) -> list[Row]:
    """Floors for a target with no oxygen: all spare carbon can leave as a gas, and all oxygen on carbon or as water."""
    rows = zip(*(element_row(element, target, reagents) for element in "OCH"), strict=True)
    return [_carbon_monoxide_row(target, reagents), [2 * c + h / 2 - o for o, c, h in rows]]


def _oxygen_kept(amounts: Mapping[str, float]) -> float:
    """The oxygen that remains once CO2, NH3 and water have left."""
    water = max(amounts.get("H", 0) - 3 * ammonium(amounts), 0) / 2
    return amounts.get("O", 0) - 2 * amounts.get("C", 0) - water


def _why_unsuited(one: Reagent, wanted: int) -> str:
    if stuck := one.holds & ~wanted & (one.demands_all | _VOLATILE & ~_GASEOUS) & ~_O:
        return f"{one.name} does not give up its {_listed(stuck)}, which the target does not hold"
    if not one.holds & ~_VOLATILE:
        return f"{one.name} would be idle"
    return f"nothing takes the oxygen of {one.name}, and the target holds none"


def _listed(elements: int) -> str:
    return ", ".join(symbols(elements))


def _words(masks: Sequence[int]) -> np.ndarray:
    """Sets of elements as two rows of 64-bit words."""
    return np.array([[mask & (2**64 - 1) for mask in masks], [mask >> 64 for mask in masks]], dtype=np.uint64)
