"""Balancing for a set of the user's own choice, which may do what no offered route does.

A reducing agent or a salt may leave a solid by-product, and an oxide may go into a target that holds no oxygen. Only
what cannot be balanced is refused; the rest comes with a warning.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product

from precursa.chemistry.elements import HALOGENS, NON_METALS, STATES, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.balancing import Balance, Reaction, apply_ratio, balance_moles
from precursa.chemistry.reactions.byproducts import GASES, byproducts
from precursa.chemistry.reactions.equations import ROUNDING, SPARE_ANION, oxygen_kept
from precursa.chemistry.reactions.feasibility import needed, solve
from precursa.chemistry.reactions.linear import Amounts, Row
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.chemistry.reagents.spelling import plain_spelling
from precursa.chemistry.reagents.volatiles import nitrate
from precursa.chemistry.wording import salt_formula
from precursa.errors import InputError

# Oxygen up to this share of a target's atoms dissolves in it, as that of a dopant's oxide does in a nitride.
_DISSOLVED_OXYGEN = 0.05
_MOST_TRIED = 64  # sets of solid by-products
_NO_TAKER, _UNLIKELY = "Nothing here takes the oxygen", "This balances, but is unlikely to work"
_ANIONS = (*sorted(HALOGENS), "S")


@dataclass(slots=True)
class Practice(Balance):
    solids: dict[Reagent, float] = field(default_factory=dict)  # moles of each solid by-product
    warnings: tuple[str, ...] = ()

    @property
    def is_unlikely(self) -> bool:
        return any(warning.startswith((_NO_TAKER, _UNLIKELY)) for warning in self.warnings)

    def _reaction(self, forms: Mapping[Reagent, str] | None) -> Reaction:
        (moles, water), released = self._as_weighed(forms), self.gases()
        released["H2O"] = released.get("H2O", 0) + water
        released = {gas: amount for gas, amount in released.items() if abs(amount) > 1e-10}
        return self._written(moles, released, self.notes, {one.name: amount for one, amount in self.solids.items()})

    def gases(self) -> dict[str, float]:
        made = _total(self.solids, self.target.anhydrous().amounts)
        released = byproducts(Formula.of(made), self.moles, 0.0)
        # What is fired with a hydride or with carbon sees no air.
        for burnt, unburnt in (("H2O", "H2"), ("CO2", "CO")):
            spared = min(-2 * released.get("O2", 0), released.get(burnt, 0))
            if spared > 0 and any(map(_is_reducing, self.moles)):
                released |= {burnt: released[burnt] - spared, unburnt: released.get(unburnt, 0) + spared}
                released["O2"] += spared / 2
        given = _total(self.moles)
        for element in "OHN":
            gone = sum(amount * GASES[gas].get(element, 0) for gas, amount in released.items())
            spare = given.get(element, 0) - made.get(element, 0) - gone
            released[f"{element}2"] = released.get(f"{element}2", 0) + spare / 2
        return released


def balance_as_practised(target: Formula, reagents: Sequence[Reagent], ratio: Mapping[str, float]) -> Balance:
    """The usual balance if there is one. Raises `InputError` only if no amounts of these reagents give the target."""
    dry = target.anhydrous()
    reason = solve(dry, reagents)
    if not isinstance(reason, str):
        return balance_moles(target, reagents, ratio)
    supplied = frozenset().union(*(one.elements for one in reagents))
    if reagents and needed(dry) <= supplied and all(one.key != dry.key for one in reagents):
        for solids in islice(_solid_sets(dry, reagents), _MOST_TRIED):
            if found := _balanced(target, reagents, solids, ratio):
                return replace(found, warnings=_warnings(found, reason))
    for one in sorted(reagents, key=lambda one: one.suits(frozenset(dry.amounts))):
        if not isinstance(solve(dry, [other for other in reagents if other != one]), str):
            reason += f"; for a flux or a source of carbon, give its amount by weight, as in '{one.name} 3 wt%'"
            break
    raise InputError(f"cannot make {plain_spelling(target)}: {reason}")


def _solid_sets(target: Formula, reagents: Sequence[Reagent]) -> Iterator[tuple[Reagent, ...]]:
    """Each metal that the target lacks must end in a solid. So may one that is there to take oxygen."""
    supplied = dict.fromkeys(element for one in reagents for element in one.amounts)
    foreign = [element for element in supplied if element not in target.amounts and element not in VOLATILE]
    salts = list(islice(product(*(list(_salts(metal, reagents)) for metal in foreign)), _MOST_TRIED))
    if "O" in supplied and "O" not in target.amounts and not foreign:
        oxidised = {element for one in reagents if "O" in one.elements for element in one.elements}
        takers = [element for element in supplied if element not in VOLATILE and element not in oxidised]
        if not any(one.name == "C" for one in reagents):
            yield from ((_salt(element, "O", 2),) for element in takers if element in ("B", "Al", "Mg", "Ca", "Li"))
    yield from salts


def _salts(metal: str, reagents: Sequence[Reagent]) -> Iterator[Reagent]:
    """With the anion of another reagent, else with oxygen."""
    if not STATES[metal].bottled:
        return
    others = [one for one in reagents if metal not in one.elements]
    for halogen in sorted(HALOGENS):
        if any(halogen in one.elements for one in others):
            yield _salt(metal, halogen, 1)
    for group, charge in (("SO4", 2), ("NO3", 1)):
        if any(group in one.name for one in others):
            yield _salt(metal, group, charge)
    yield _salt(metal, "O", 2)


def _salt(metal: str, anion: str, negative: int) -> Reagent:
    positive = int(STATES[metal].bottled[0 if metal in ("Fe", "Mn", "Pb") else -1])
    return reagent(salt_formula(metal, positive, anion, negative))


def _balanced(
    target: Formula, reagents: Sequence[Reagent], solids: tuple[Reagent, ...], ratio: Mapping[str, float]
) -> Practice | None:
    wanted = target.anhydrous().amounts
    species = [*reagents, *solids]
    if len(set(species)) < len(species):
        return None
    signs = [1.0] * len(reagents) + [-1.0] * len(solids)

    def row(element: str) -> Row:
        return [sign * one.amounts.get(element, 0) for sign, one in zip(signs, species, strict=True)] + [
            wanted.get(element, 0)
        ]

    amounts = Amounts(len(species), 1e-6 * min(wanted.values()))
    for element in dict.fromkeys(element for one in species for element in one.amounts if element not in VOLATILE):
        if abs(amounts.equate(row(element)) or 0) > ROUNDING * wanted.get(element, 0) + 1e-9:
            return None
    notes = apply_ratio(amounts, target.anhydrous(), species, ratio)
    held = set(wanted).union(*(one.elements for one in solids))
    closing = [row(element) for element in _ANIONS if element in held]
    if any(map(_is_reducing, reagents)):
        oxygen = [sign * _oxygen_given(one.amounts) for sign, one in zip(signs, species, strict=True)]
        closing.append([*oxygen, _oxygen_given(wanted | {"H": 0})])  # the hydrogen of an oxyhydride is no water
    closing += [row(element) for element in "CN" if element in wanted]
    for each in closing:
        closed = amounts.copy()
        if closed.equate(each) is None and closed.can_be_positive():
            amounts = closed
    values = [value or 0.0 for value in amounts.values()]
    if min(values) < amounts.least:
        return None
    moles, left = dict(zip(reagents, values, strict=False)), dict(zip(solids, values[len(reagents) :], strict=True))
    if (
        left
        and "O" not in wanted
        and held <= {*wanted, "O"}
        and _total(left)["O"] <= _DISSOLVED_OXYGEN * sum(wanted.values())
    ):
        return None  # too little to take a part of the host for

    given, made = _total(moles), _total(left, wanted)
    for element in sorted(made.keys() - {"O", "N", "H"}):
        # The oxygen of a dopant's oxide stands in for a little sulfur or halogen, as Eu2O3 does in CaS:Eu.
        short = 1 - given.get(element, 0) / made[element]
        if short > (SPARE_ANION if element in _ANIONS and "O" in given and "O" not in made else ROUNDING):
            return None
        if short > 1e-9:
            notes.append(
                f"These precursors give {element} {given[element]:.6g} where the formula has {made[element]:.6g}."
            )
    found = Practice(target, moles, tuple(notes), solids=left)
    carbon = given.get("C", 0) - made.get("C", 0) - sum(GASES[gas].get("C", 0) * n for gas, n in found.gases().items())
    return replace(found, solids=left | {reagent("C"): carbon}) if carbon > 1e-9 else found


def _warnings(found: Practice, reason: str) -> tuple[str, ...]:
    wanted = found.target.anhydrous().amounts
    warnings = [f"{one.name} is left in the product as a solid: wash or leach it out." for one in found.solids]
    oxygen = 2 * found.gases().get("O2", 0) if "O" not in wanted else 0
    if oxygen > _DISSOLVED_OXYGEN * sum(wanted.values()):
        return (
            *warnings,
            f"{_NO_TAKER}: the O2 only balances the equation, and the target will not form unless a "
            "gas such as H2 or NH3 removes it.",
        )
    if oxygen > 1e-9:
        return (
            *warnings,
            f"The O2 only balances the equation: expect its {oxygen:.3g} O per formula unit to stay in the product.",
        )
    if found.solids or (found.gases().get("CO", 0) > 1e-9 and "O" not in wanted):
        return tuple(warnings)
    return (f"{_UNLIKELY}: {reason}.",)


def _is_reducing(one: Reagent) -> bool:
    """A metal, boron, silicon or carbon, or a hydride or carbide of one."""
    return one.elements.isdisjoint(NON_METALS - {"B", "Si", "C", "H"}) and not {"C", "H"} <= one.elements


def _oxygen_given(amounts: Mapping[str, float]) -> float:
    """Once its gases have left. Carbon that brings no oxygen takes some, as CO; a hydride's hydrogen leaves as H2."""
    if "O" not in amounts:
        return -amounts.get("C", 0)
    return oxygen_kept(amounts) - 2 * nitrate(amounts)


def _total(moles: Mapping[Reagent, float], start: Mapping[str, float] | None = None) -> dict[str, float]:
    total = dict(start or {})
    for one, amount in moles.items():
        for element, count in one.amounts.items():
            total[element] = total.get(element, 0) + amount * count
    return total
