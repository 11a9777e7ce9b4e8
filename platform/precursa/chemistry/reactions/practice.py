"""Balancing for a set of the user's own choice, which may do what no offered route does.

A reducing agent or a salt may leave a solid by-product, and an oxide may go into a target that holds no oxygen. Only
what cannot be balanced is refused; the rest comes with a warning.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product

from precursa.chemistry.elements import GAS_FORMING, HALOGENS, NON_METALS, STATES
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.balancing import Balance, Reaction, apply_ratio, balance_moles, total_atoms
from precursa.chemistry.reactions.byproducts import GASES, byproducts
from precursa.chemistry.reactions.equations import ANIONS, IDLE_MOLES, ROUNDING, SPARE_ANION, oxygen_kept
from precursa.chemistry.reactions.feasibility import needed, solve
from precursa.chemistry.reactions.linear import Amounts, Row
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.chemistry.reagents.spelling import plain_spelling
from precursa.chemistry.reagents.volatiles import nitrate
from precursa.chemistry.wording import salt_formula
from precursa.errors import InputError
from precursa.knowledge.elements import element_class
from precursa.knowledge.thresholds import threshold

_DISSOLVED_OXYGEN = threshold("dissolved_oxygen_share")
_OXYGEN_SCAVENGERS = element_class("oxygen_scavengers")
_SALTS_IN_LOWEST_STATE = element_class("salts_in_lowest_state")
_NOT_REDUCING = NON_METALS - element_class("reducing_non_metals")
_MOST_TRIED = 64  # sets of solid by-products
_NEGLIGIBLE_MOLES = 1e-9


@dataclass(slots=True)
class Practice(Balance):
    """The balance of a set that is not feasible, with what the user should know of it."""

    solids: dict[Reagent, float] = field(default_factory=dict)  # moles of each solid by-product
    warnings: tuple[str, ...] = ()
    is_unlikely: bool = False  # the equation balances, but the target will hardly form

    def _reaction(self, forms: Mapping[Reagent, str] | None) -> Reaction:
        moles, water = self._as_weighed(forms)
        released = self.gases()
        released["H2O"] = released.get("H2O", 0) + water
        released = {gas: amount for gas, amount in released.items() if abs(amount) > 1e-10}
        return self._written(moles, released, self.notes, {one.name: amount for one, amount in self.solids.items()})

    def gases(self) -> dict[str, float]:
        """Moles of each gas per mole of target, negative if taken up, without any hydrate water."""
        made = total_atoms(self.solids, self.target.anhydrous().amounts)
        released = byproducts(Formula.of(made), self.moles, 0.0)
        # What is fired with a hydride or with carbon sees no air.
        for burnt, unburnt in (("H2O", "H2"), ("CO2", "CO")):
            spared = min(-2 * released.get("O2", 0), released.get(burnt, 0))
            if spared > 0 and any(_is_reducing(one) for one in self.moles):
                released[burnt] -= spared
                released[unburnt] = released.get(unburnt, 0) + spared
                released["O2"] += spared / 2
        given = total_atoms(self.moles)
        for element, gas in (("O", "O2"), ("H", "H2"), ("N", "N2")):
            spare = given.get(element, 0) - made.get(element, 0) - _atoms_in_gases(element, released)
            released[gas] = released.get(gas, 0) + spare / 2
        return released


def balance_as_practised(target: Formula, reagents: Sequence[Reagent], ratio: Mapping[str, float]) -> Balance:
    """The usual balance if there is one, and otherwise a `Practice`. `ratio` is as for `balance`.

    Raises `InputError` only if no amounts of these reagents give the target.
    """
    dry = target.anhydrous()
    reason = solve(dry, reagents)
    if not isinstance(reason, str):
        return balance_moles(target, reagents, ratio)
    supplied = frozenset().union(*(one.elements for one in reagents))
    if reagents and needed(dry) <= supplied and all(one.key != dry.key for one in reagents):
        for solids in islice(_possible_solids(dry, reagents), _MOST_TRIED):
            found = _balance_with_solids(target, reagents, solids, ratio)
            if found:
                return _with_warnings(found, reason)
    additive = _likely_additive(dry, reagents)
    if additive:
        reason += f"; for a flux or a source of carbon, give its amount by weight, as in '{additive.name} 3 wt%'"
    raise InputError(f"cannot make {plain_spelling(target)}: {reason}")


def _likely_additive(target: Formula, reagents: Sequence[Reagent]) -> Reagent | None:
    """A reagent without which the others balance. Those that do not suit the target are tried first."""
    wanted = frozenset(target.amounts)
    for one in sorted(reagents, key=lambda one: one.suits(wanted)):
        if isinstance(solve(target, [other for other in reagents if other != one]), Amounts):
            return one
    return None


def _possible_solids(target: Formula, reagents: Sequence[Reagent]) -> Iterator[tuple[Reagent, ...]]:
    """Sets of solid by-products. Each metal that the target lacks must end in one. So may one that takes oxygen."""
    supplied = dict.fromkeys(element for one in reagents for element in one.amounts)
    foreign = [element for element in supplied if element not in target.amounts and element not in GAS_FORMING]
    has_spare_oxygen = "O" in supplied and "O" not in target.amounts
    if has_spare_oxygen and not foreign and not any(one.name == "C" for one in reagents):
        oxidised = {element for one in reagents if "O" in one.elements for element in one.elements}
        for element in supplied:
            if element in _OXYGEN_SCAVENGERS and element not in oxidised:
                yield (_salt(element, "O", 2),)
    yield from product(*[_possible_salts(metal, reagents) for metal in foreign])


def _possible_salts(metal: str, reagents: Sequence[Reagent]) -> list[Reagent]:
    """The metal's salts with the anions of the other reagents, and then its oxide."""
    if not STATES[metal].bottled:
        return []
    others = [one for one in reagents if metal not in one.elements]
    salts = [_salt(metal, halogen, 1) for halogen in sorted(HALOGENS) if any(halogen in one.elements for one in others)]
    for group, charge in (("SO4", 2), ("NO3", 1)):
        if any(group in one.name for one in others):
            salts.append(_salt(metal, group, charge))
    return [*salts, _salt(metal, "O", 2)]


def _salt(metal: str, anion: str, anion_charge: int) -> Reagent:
    states = STATES[metal].bottled
    state = states[0] if metal in _SALTS_IN_LOWEST_STATE else states[-1]
    return reagent(salt_formula(metal, int(state), anion, anion_charge))


def _balance_with_solids(
    target: Formula, reagents: Sequence[Reagent], solids: tuple[Reagent, ...], ratio: Mapping[str, float]
) -> Practice | None:
    """The balance that leaves these solid by-products, if there is one."""
    dry = target.anhydrous()
    wanted = dry.amounts
    species = [*reagents, *solids]
    if len(set(species)) < len(species):
        return None

    amounts = Amounts(len(species), IDLE_MOLES * min(wanted.values()))
    for element in dict.fromkeys(element for one in species for element in one.amounts if element not in GAS_FORMING):
        surplus = amounts.equate(_element_row(element, wanted, reagents, solids)) or 0
        if abs(surplus) > ROUNDING * wanted.get(element, 0) + _NEGLIGIBLE_MOLES:
            return None
    notes = apply_ratio(amounts, dry, species, ratio)
    for row in _settling_rows(wanted, reagents, solids):
        amounts = amounts.with_equation(row) or amounts
    moles_of = {one: value or 0.0 for one, value in zip(species, amounts.values(), strict=True)}
    if min(moles_of.values()) < amounts.least:
        return None

    moles = {one: moles_of[one] for one in reagents}
    solid_moles = {one: moles_of[one] for one in solids}
    if _holds_only_dissolved_oxygen(solid_moles, wanted):
        return None
    given, made = total_atoms(moles), total_atoms(solid_moles, wanted)
    shortfalls = _shortfall_notes(given, made)
    if shortfalls is None:
        return None
    found = Practice(target, moles, (*notes, *shortfalls), solids=solid_moles)
    carbon = given.get("C", 0) - made.get("C", 0) - _atoms_in_gases("C", found.gases())
    if carbon > _NEGLIGIBLE_MOLES:
        found.solids[reagent("C")] = carbon
    return found


def _element_row(
    element: str, wanted: Mapping[str, float], reagents: Sequence[Reagent], solids: Sequence[Reagent]
) -> Row:
    """The equation that the reagents bring as much of an element as the target and the solids hold."""
    brought = [one.amounts.get(element, 0.0) for one in reagents]
    taken = [-one.amounts.get(element, 0.0) for one in solids]
    return [*brought, *taken, wanted.get(element, 0)]


def _settling_rows(wanted: dict[str, float], reagents: Sequence[Reagent], solids: Sequence[Reagent]) -> list[Row]:
    """The equations that settle open amounts, in the order in which they are tried."""
    in_products = set(wanted).union(*(one.elements for one in solids))
    rows = [_element_row(anion, wanted, reagents, solids) for anion in sorted(ANIONS & in_products)]
    if any(_is_reducing(one) for one in reagents):
        brought = [_oxygen_given(one.amounts) for one in reagents]
        taken = [-_oxygen_given(one.amounts) for one in solids]
        rows.append([*brought, *taken, _oxygen_given(wanted | {"H": 0})])  # the hydrogen of an oxyhydride is no water
    return rows + [_element_row(element, wanted, reagents, solids) for element in ("C", "N") if element in wanted]


def _holds_only_dissolved_oxygen(solids: Mapping[Reagent, float], wanted: Mapping[str, float]) -> bool:
    """Whether the by-product is an oxide of the target's own elements, and too little to set any of them aside for."""
    if not solids or "O" in wanted:
        return False
    atoms = total_atoms(solids)
    return atoms.keys() <= {*wanted, "O"} and atoms["O"] <= _DISSOLVED_OXYGEN * sum(wanted.values())


def _shortfall_notes(given: Mapping[str, float], made: Mapping[str, float]) -> list[str] | None:
    """A note for each element of which the reagents give a little too little, or None if they lack too much of one."""
    # The oxygen of a dopant's oxide stands in for a little sulfur or halogen, as Eu2O3 does in CaS:Eu.
    oxygen_stands_in = "O" in given and "O" not in made
    notes = []
    for element in sorted(made.keys() - {"O", "N", "H"}):
        short = 1 - given.get(element, 0) / made[element]
        if short > (SPARE_ANION if oxygen_stands_in and element in ANIONS else ROUNDING):
            return None
        if short > _NEGLIGIBLE_MOLES:
            notes.append(
                f"These precursors give {element} {given[element]:.6g} where the formula has {made[element]:.6g}."
            )
    return notes


def _with_warnings(found: Practice, why_infeasible: str) -> Practice:
    wanted, gases = found.target.anhydrous().amounts, found.gases()
    spare_oxygen = 0 if "O" in wanted else 2 * gases.get("O2", 0)
    is_carbothermal = "O" not in wanted and gases.get("CO", 0) > _NEGLIGIBLE_MOLES
    warnings = [f"{one.name} is left in the product as a solid: wash or leach it out." for one in found.solids]
    is_unlikely = False
    if spare_oxygen > _DISSOLVED_OXYGEN * sum(wanted.values()):
        is_unlikely = True
        warnings.append(
            "Nothing here takes the oxygen: the O2 only balances the equation, and the target will not form unless a "
            "gas such as H2 or NH3 removes it."
        )
    elif spare_oxygen > _NEGLIGIBLE_MOLES:
        warnings.append(
            f"The O2 only balances the equation: expect its {spare_oxygen:.3g} O per formula unit to stay in the "
            "product."
        )
    elif not found.solids and not is_carbothermal:
        is_unlikely = True
        warnings.append(f"This balances, but is unlikely to work: {why_infeasible}.")
    return replace(found, warnings=tuple(warnings), is_unlikely=is_unlikely)


def _is_reducing(one: Reagent) -> bool:
    """Whether the reagent is a metal, boron, silicon or carbon, or a hydride or carbide of one."""
    return one.elements.isdisjoint(_NOT_REDUCING) and not {"C", "H"} <= one.elements


def _oxygen_given(amounts: Mapping[str, float]) -> float:
    """The oxygen that a reagent gives once its gases have left.

    Carbon that brings no oxygen takes some, as CO. A hydride's hydrogen leaves as H2.
    """
    if "O" not in amounts:
        return -amounts.get("C", 0)
    return oxygen_kept(amounts) - 2 * nitrate(amounts)


def _atoms_in_gases(element: str, gases: Mapping[str, float]) -> float:
    return sum(amount * GASES[gas].get(element, 0) for gas, amount in gases.items())
