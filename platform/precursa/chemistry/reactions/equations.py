"""The conservation of each element, as equations over the moles of the reagents."""

from collections.abc import Mapping, Sequence

from precursa.chemistry.elements import HALOGENS, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.furnace_gases import from_gas, is_ammonolysis
from precursa.chemistry.reactions.linear import Amounts, Row
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import ammonium, nitrate

# How far the reagents may miss an element, as a share of its amount: formulas are rounded (0.333 and 0.667).
ROUNDING = 0.002
# How much sulfur or halogen may be left over: Sr0.99Eu0.01F2 is written without the fluorine that EuF3 adds.
SPARE_ANION = 0.1
# Less of a reagent than this, per mole of the target's scarcest element, is the rounding error of none at all.
_IDLE = 1e-6
ANIONS = HALOGENS | {"S"}
CARBON = frozenset({"C"})


def equate_elements(target: Formula, reagents: Sequence[Reagent], supplied: frozenset[str]) -> Amounts | str:
    """The positive amounts that conserve what cannot leave, or why there are none."""
    wanted = target.amounts
    amounts = Amounts(len(reagents), _IDLE * min(wanted.values()))
    nominal = _nominal(target, reagents) if target.unknown else ()
    kept = [element for element in wanted if element not in VOLATILE]
    kept += [element for element in wanted if element in ANIONS]
    if "C" in supplied and "O" not in supplied and "O" not in wanted:
        if "C" not in wanted:
            return "nothing takes the carbon, and the target holds none"
        kept.append("C")
    for element in kept:
        if element not in nominal and (surplus := amounts.equate(element_row(element, target, reagents))):
            share = surplus / wanted[element]
            if not -ROUNDING <= share <= (SPARE_ANION if element in ANIONS else ROUNDING):
                return f"these precursors give too {'much' if share > 0 else 'little'} {element} for the other elements"

    # Carbon and hydrogen may be spare, but not short.
    for element in "C" if "O" in wanted or "H" in from_gas(wanted) else "CH":
        if element in wanted and element not in nominal and element not in kept:
            *supply, amount = element_row(element, target, reagents)
            amounts.floors.append([*supply, amount * (1 - ROUNDING)])
    if "O" in supplied and "O" not in wanted and not is_ammonolysis(wanted, reagents):
        amounts.floors += [[*row[:-1], row[-1] - amounts.least] for row in _oxygen_leaves(target, reagents)]

    # A reagent that brings none of the kept elements gets its amount from what it is there for.
    for column, one in enumerate(reagents):
        if one.elements.isdisjoint(kept):
            purpose = _purpose(one, target, reagents, supplied)
            if purpose is None or not purpose[column] or abs(amounts.equate(purpose) or 0) > amounts.least:
                return f"{one.name} would be idle"

    if amounts.can_be_positive():
        return amounts
    for one, value in zip(reagents, amounts.values(), strict=True):
        if value is not None and value < amounts.least:
            idle = value > -amounts.least
            return f"{one.name} would be idle" if idle else f"it would take a negative amount of {one.name}"
    return "no positive amounts of these precursors balance it"


def element_row(element: str, target: Formula, reagents: Sequence[Reagent]) -> Row:
    return [one.amounts.get(element, 0.0) for one in reagents] + [target.amounts.get(element, 0.0)]


def oxygen_row(target: Formula, reagents: Sequence[Reagent]) -> Row | None:
    """The equation for a reaction that neither gives off O2 nor takes it up. Carbon leaves as CO.

    None with a nitrate, or a sulfate or chloride that decomposes: their gases may carry any amount of oxygen.
    """
    foreign, row = ANIONS.difference(target.amounts), []
    for one in reagents:
        if ("N" in one.elements and nitrate(one.amounts)) or not foreign.isdisjoint(one.elements):
            return None
        row.append(-1.0 if one.elements == CARBON else oxygen_kept(one.amounts))
    return [*row, oxygen_kept(target.amounts)]


def _nominal(target: Formula, reagents: Sequence[Reagent]) -> frozenset[str]:
    """The elements whose amounts say nothing: the unknown ones, what comes along with them, and the anions."""
    dopants = target.unknown - {"O", "H"}
    if not dopants:
        return target.unknown
    return target.unknown.union(ANIONS, "CH", *(one.elements for one in reagents if dopants & one.elements))


def _purpose(one: Reagent, target: Formula, reagents: Sequence[Reagent], supplied: frozenset[str]) -> Row | None:
    """Carbon is there to take oxygen, and urea or melamine to give the target's carbon or nitrogen, or H2 its own."""
    if one.elements == CARBON and "O" not in target.amounts:
        return _carbon_monoxide_row(target, reagents) if "O" in supplied else None
    for element in "CN" if "O" in target.amounts else "CNH":
        if element in one.elements and element in target.amounts:
            return element_row(element, target, reagents)
    return oxygen_row(target, reagents) if one.elements == CARBON else None


def _carbon_monoxide_row(target: Formula, reagents: Sequence[Reagent]) -> Row:
    """Spare oxygen less spare carbon, for a target with no oxygen."""
    return [o - c for o, c in zip(*(element_row(element, target, reagents) for element in "OC"), strict=True)]


def _oxygen_leaves(target: Formula, reagents: Sequence[Reagent]) -> list[Row]:
    """Floors for a target with no oxygen: all spare carbon can leave as a gas, and all oxygen on carbon or as water."""
    rows = zip(*(element_row(element, target, reagents) for element in "OCH"), strict=True)
    return [_carbon_monoxide_row(target, reagents), [2 * c + h / 2 - o for o, c, h in rows]]


def oxygen_kept(amounts: Mapping[str, float]) -> float:
    """The oxygen that remains once CO2, NH3 and water have left."""
    water = max(amounts["H"] - 3 * ammonium(amounts), 0) / 2 if "H" in amounts else 0
    return amounts.get("O", 0) - 2 * amounts.get("C", 0) - water
