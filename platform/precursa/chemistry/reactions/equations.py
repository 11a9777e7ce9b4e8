"""The conservation of each element, as equations over the moles of the reagents."""

from collections.abc import Collection, Mapping, Sequence

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.furnace_gases import from_gas, is_ammonolysis
from precursa.chemistry.reactions.linear import Amounts, Row
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import ammonium, nitrate
from precursa.knowledge.thresholds import threshold

ROUNDING = threshold("formula_rounding_share")
SPARE_ANION = threshold("spare_anion_share")
# Less of a reagent than this, per mole of the target's scarcest element, is the rounding error of none at all.
IDLE_MOLES = 1e-6

GASEOUS = frozenset({"O", "C", "H", "N"})  # free to leave even from a target that holds them; each has its own rules
ANIONS = GAS_FORMING - GASEOUS  # sulfur and the halogens, which stay in a target that holds them
CARBON = frozenset({"C"})


def equate_elements(target: Formula, reagents: Sequence[Reagent], supplied: Collection[str]) -> Amounts | str:
    """The positive amounts that conserve what cannot leave, or why there are none.

    `target` is anhydrous, and `supplied` are the elements of all the reagents.
    """
    wanted = target.amounts
    conserved = _conserved_elements(wanted)
    if "C" in supplied and "O" not in supplied and "O" not in wanted:
        if "C" not in wanted:
            return "nothing takes the carbon, and the target holds none"
        conserved.append("C")
    nominal = _nominal_elements(target, reagents) if target.unknown else target.unknown

    amounts = Amounts(len(reagents), IDLE_MOLES * min(wanted.values()))
    for element in conserved:
        if element in nominal:
            continue
        surplus = amounts.equate(element_row(element, target, reagents))
        if surplus:
            share = surplus / wanted[element]
            if share < -ROUNDING:
                return f"these precursors give too little {element} for the other elements"
            if share > (SPARE_ANION if element in ANIONS else ROUNDING):
                return f"these precursors give too much {element} for the other elements"

    if "C" in wanted or "H" in wanted:
        amounts.floors += _enough_carbon_and_hydrogen(target, reagents, nominal.union(conserved))
    if "O" in supplied and "O" not in wanted and not is_ammonolysis(wanted, reagents):
        amounts.floors += _oxygen_can_leave(target, reagents, amounts.least)

    # A reagent that brings none of the conserved elements gets its amount from what it is there for.
    for column, one in enumerate(reagents):
        if one.elements.isdisjoint(conserved):
            purpose = _purpose_row(one, target, reagents, supplied)
            if purpose is None or not purpose[column] or abs(amounts.equate(purpose) or 0) > amounts.least:
                return f"{one.name} would be idle"

    return amounts if amounts.can_be_positive() else _why_not_positive(amounts, reagents)


def element_row(element: str, target: Formula, reagents: Sequence[Reagent]) -> Row:
    """The equation that the reagents bring as much of an element as the target holds."""
    row = []
    for one in reagents:  # for so few, a loop is faster than a comprehension
        row.append(one.amounts.get(element, 0.0))
    row.append(target.amounts.get(element, 0.0))
    return row


def oxygen_row(target: Formula, reagents: Sequence[Reagent]) -> Row | None:
    """The equation for a reaction that neither gives off O2 nor takes it up. Carbon leaves as CO.

    None with a nitrate, or a sulfate or chloride that decomposes: their gases may carry any amount of oxygen.
    """
    foreign_anions = ANIONS.difference(target.amounts)
    row = []
    for one in reagents:
        if ("N" in one.elements and nitrate(one.amounts)) or not foreign_anions.isdisjoint(one.elements):
            return None
        row.append(-1.0 if one.elements == CARBON else oxygen_kept(one.amounts))
    row.append(oxygen_kept(target.amounts))
    return row


def oxygen_kept(amounts: Mapping[str, float]) -> float:
    """The moles of oxygen atoms that remain of a composition once CO2, NH3 and water have left."""
    oxygen = amounts.get("O", 0.0)
    if "C" in amounts:
        oxygen -= 2 * amounts["C"]
    if "H" in amounts:
        oxygen -= max(amounts["H"] - 3 * ammonium(amounts), 0) / 2
    return oxygen


def _conserved_elements(wanted: Mapping[str, float]) -> list[str]:
    """The target's elements that cannot leave. The anions come last, so that any rounding falls on them."""
    cations, anions = [], []
    for element in wanted:
        if element not in GAS_FORMING:
            cations.append(element)
        elif element in ANIONS:
            anions.append(element)
    return cations + anions


def _nominal_elements(target: Formula, reagents: Sequence[Reagent]) -> frozenset[str]:
    """The elements whose amounts say nothing: the unknown ones, what comes along with them, and the anions."""
    dopants = target.unknown - {"O", "H"}
    if not dopants:
        return target.unknown
    with_dopants = [one.elements for one in reagents if dopants & one.elements]
    return target.unknown.union(ANIONS, {"C", "H"}, *with_dopants)


def _enough_carbon_and_hydrogen(target: Formula, reagents: Sequence[Reagent], settled: frozenset[str]) -> list[Row]:
    """Floors by which carbon and hydrogen may be spare, but not short. Moisture or H2 may make up the hydrogen."""
    wanted = target.amounts
    gas_gives_hydrogen = "O" in wanted or "H" in from_gas(wanted)
    floors = []
    for element in ("C",) if gas_gives_hydrogen else ("C", "H"):
        if element in wanted and element not in settled:
            row = element_row(element, target, reagents)
            row[-1] *= 1 - ROUNDING
            floors.append(row)
    return floors


def _oxygen_can_leave(target: Formula, reagents: Sequence[Reagent], tolerance: float) -> list[Row]:
    """Floors for a target with no oxygen: all spare carbon can leave as a gas, and all oxygen on carbon or as water."""
    carbon_leaves = _carbon_monoxide_row(target, reagents)
    oxygen_leaves = [
        2 * amounts.get("C", 0.0) + amounts.get("H", 0.0) / 2 - amounts.get("O", 0.0)
        for amounts in _compositions(target, reagents)
    ]
    carbon_leaves[-1] -= tolerance
    oxygen_leaves[-1] -= tolerance
    return [carbon_leaves, oxygen_leaves]


def _carbon_monoxide_row(target: Formula, reagents: Sequence[Reagent]) -> Row:
    """The equation that the spare oxygen equals the spare carbon, for a target with no oxygen."""
    return [amounts.get("O", 0.0) - amounts.get("C", 0.0) for amounts in _compositions(target, reagents)]


def _compositions(target: Formula, reagents: Sequence[Reagent]) -> list[dict[str, float]]:
    """The composition behind each column of a row."""
    return [one.amounts for one in reagents] + [target.amounts]


def _purpose_row(one: Reagent, target: Formula, reagents: Sequence[Reagent], supplied: Collection[str]) -> Row | None:
    """Carbon is there to take oxygen, and urea or melamine to give the target's carbon or nitrogen, or H2 its own."""
    is_carbon, is_oxide = one.elements == CARBON, "O" in target.amounts
    if is_carbon and not is_oxide:
        return _carbon_monoxide_row(target, reagents) if "O" in supplied else None
    for element in ("C", "N") if is_oxide else ("C", "N", "H"):
        if element in one.elements and element in target.amounts:
            return element_row(element, target, reagents)
    return oxygen_row(target, reagents) if is_carbon else None


def _why_not_positive(amounts: Amounts, reagents: Sequence[Reagent]) -> str:
    for one, value in zip(reagents, amounts.values(), strict=True):
        if value is None:
            continue
        if value <= -amounts.least:
            return f"it would take a negative amount of {one.name}"
        if value < amounts.least:
            return f"{one.name} would be idle"
    return "no positive amounts of these precursors balance it"
