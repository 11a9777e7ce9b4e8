"""Whether a set of reagents can make a target. The one definition, for the search and for balancing.

1. The reagents supply every element of the target that no furnace gas gives, and bring no other but gas-forming ones.
2. The reaction balances with a positive amount of every reagent.
3. What is left over is a plausible by-product.

The fourth rule, that there is an atmosphere in which the route goes, needs energies: see `procedure/check.py`.
"""

from collections.abc import Collection, Sequence

from precursa.chemistry.elements import ALKALI, GAS_FORMING, INDEX
from precursa.chemistry.formula import TRACE_PER_ATOM, Formula
from precursa.chemistry.reactions.equations import ANIONS, CARBON, GASEOUS, equate_elements
from precursa.chemistry.reactions.furnace_gases import from_gas, is_ammonolysis, is_made_from_oxides
from precursa.chemistry.reactions.inspection import balances_by_inspection
from precursa.chemistry.reactions.linear import Amounts
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import CURRENT_CLASSES, ElementClasses

# An unknown amount of one of these need not be a trace: the x of LixFePO4 runs up to one.
_NOT_DOPANTS = (GAS_FORMING - {"F"}) | ALKALI


def needed(target: Formula, classes: ElementClasses = CURRENT_CLASSES) -> frozenset[str]:
    """The elements that a reagent must supply. The water of a hydrate can be added afterwards."""
    elements = frozenset(target.anhydrous().amounts)
    return elements - from_gas(elements, classes)


def kept_elements(target: Formula) -> frozenset[str]:
    """The elements that cannot leave as a gas, so that their amounts fix those of the reagents."""
    return frozenset(target.amounts) - GASEOUS


def is_feasible(target: Formula, reagents: Sequence[Reagent]) -> bool:
    """Whether the set may be offered: it balances, and is of a kind that chemists use for such a target."""
    target = target.anhydrous()
    wanted = frozenset(target.amounts)
    balances = balances_by_inspection(target, wanted, reagents)
    if balances is not None:
        return balances
    return _is_usual(wanted, reagents) and isinstance(_solve_anhydrous(target, wanted, reagents), Amounts)


def offered_for(one: Reagent, classes: ElementClasses = CURRENT_CLASSES) -> frozenset[str]:
    """The elements of which a target must hold one for a route to use this reagent. `solve` leaves that to the user.

    Almost any alloy, sulfide or nitride balances from oxides and carbon. Hardly one is made so, and such sets would
    fill every list. What remains is oxides for carbides and halides, and a sulfate for its sulfide; and
    see `is_made_from_oxides`.
    """
    if one.elements == CARBON:
        return one.target_must_hold_one_of & classes.made_with_carbon
    if "O" in one.elements and not one.elements <= classes.gas_forming:
        return one.target_must_hold_one_of & (classes.usually_from_oxides | (one.elements & {"S"}))
    return one.target_must_hold_one_of


def why_unusable(target: Formula, one: Reagent) -> str | None:
    """Why no route to the target may hold this reagent, whatever the others are."""
    wanted = frozenset(target.amounts)
    reason = _why_unsuited(target, [one], wanted)
    if reason:
        return reason
    if offered_for(one).isdisjoint(wanted) and not is_made_from_oxides(wanted):
        return f"{one.name} brings oxygen, and the target holds none"
    return None


def solve(target: Formula, reagents: Sequence[Reagent]) -> Amounts | str:
    """The moles of each reagent that make one mole of the target, or the reason why none do."""
    target = target.anhydrous()
    return _solve_anhydrous(target, frozenset(target.amounts), reagents)


def _solve_anhydrous(target: Formula, wanted: frozenset[str], reagents: Sequence[Reagent]) -> Amounts | str:
    supplied: set[str] = set()
    for one in reagents:
        supplied |= one.elements
    if not wanted <= supplied:
        missing = wanted - supplied - from_gas(wanted)
        if missing:
            return f"no precursor supplies {_listed(missing)}"
    if not supplied:
        return "no precursor is given"

    reason = _why_unsuited(target, reagents, wanted)
    if not reason and "O" in supplied and "O" not in wanted and not is_ammonolysis(wanted, reagents):
        reason = _why_oxygen_stays(reagents)
    if not reason and target.unknown:
        reason = _why_host_is_short(target, reagents)
    return reason or equate_elements(target, reagents, supplied)


def _is_usual(wanted: frozenset[str], reagents: Sequence[Reagent]) -> bool:
    """Whether chemists make a target of these elements from reagents of these kinds."""
    if "O" in wanted:
        return True
    for one in reagents:
        if wanted.isdisjoint(offered_for(one)):
            return is_made_from_oxides(wanted) and is_ammonolysis(wanted, reagents)
    return True


def _why_unsuited(target: Formula, reagents: Sequence[Reagent], wanted: frozenset[str]) -> str | None:
    """What is wrong with any one reagent, whatever the others are."""
    suspect = []
    for one in reagents:
        if not one.suits(wanted) or one.elements == wanted:
            suspect.append(one)
    if not suspect:
        return None
    for one in suspect:
        foreign = one.elements - wanted - GAS_FORMING
        if foreign:
            return f"{one.name} brings {_listed(foreign)}, which the target does not hold"
    for one in suspect:
        if not one.suits(wanted):
            return _why_it_does_not_suit(one, wanted)
    for one in suspect:
        if one.key == target.key:
            return f"{one.name} is the target itself"
    return None


def _why_it_does_not_suit(one: Reagent, wanted: frozenset[str]) -> str:
    """The reason for a reagent that brings no foreign element but gas-forming ones."""
    retained = (one.elements - wanted - {"O"}) & (one.target_must_hold | ANIONS)
    if retained:
        return f"{one.name} does not give up its {_listed(retained)}, which the target does not hold"
    if one.elements <= GAS_FORMING:
        return f"{one.name} would be idle"
    return f"nothing takes the oxygen of {one.name}, and the target holds none"


def _why_oxygen_stays(reagents: Sequence[Reagent]) -> str | None:
    """Why a target with no oxygen would keep that of its reagents.

    An acid such as NH4F can take it away, and carbon can from a mixture of oxides.
    """
    oxide = carbon = rival = None
    for one in reagents:
        if "O" in one.elements:
            oxide = one
        elif not one.elements <= GAS_FORMING:
            rival = one
        elif "H" in one.elements:
            return None
        elif one.elements == CARBON:
            carbon = one
    if carbon is None:
        return f"nothing takes the oxygen of {oxide}, and the target holds none"
    return f"{rival} would take the oxygen of {oxide} before carbon does" if rival else None


def _why_host_is_short(target: Formula, reagents: Sequence[Reagent]) -> str | None:
    """Why the host would lack an element: a trace of EuS cannot bring the sulfur of La2O2S:Eu."""
    trace = TRACE_PER_ATOM * sum(target.amounts.values())
    dopants = {element for element in target.unknown - _NOT_DOPANTS if target.amounts[element] <= trace}
    for element in sorted(kept_elements(target) - target.unknown):
        sources = [one for one in reagents if element in one.elements]
        if target.amounts[element] > trace and all(dopants & one.elements for one in sources):
            return f"only the dopant's source {sources[0].name} supplies {element}, of which the host needs far more"
    return None


def _listed(elements: Collection[str]) -> str:
    return ", ".join(sorted(elements, key=INDEX.__getitem__))
