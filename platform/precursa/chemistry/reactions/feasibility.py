"""Whether a set of reagents can make a target. The one definition, for the search and for balancing.

1. The reagents supply every element of the target that no furnace gas gives, and bring no other but the volatile ones.
2. The reaction balances with a positive amount of every reagent.
3. What is left over is a plausible by-product.

The fourth rule, that there is an atmosphere in which the route goes, needs energies: see `procedure/workability.py`.
"""

from collections.abc import Sequence
from math import inf

from precursa.chemistry.elements import ALKALI, INDEX, VOLATILE
from precursa.chemistry.formula import TRACE_PER_ATOM, Formula
from precursa.chemistry.reactions.equations import ANIONS, CARBON, equate_elements
from precursa.chemistry.reactions.furnace_gases import from_gas, is_ammonolysis, is_made_from_oxides
from precursa.chemistry.reactions.linear import Amounts
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import CURRENT_CLASSES, ElementClasses

GASEOUS = frozenset({"O", "C", "H", "N"})  # free to leave, even from a target that holds them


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
    if (seen := _at_sight(target, wanted, reagents)) is not None:
        return seen
    usual = "O" in wanted or all(offered_for(one) & wanted for one in reagents)
    usual = usual or (is_made_from_oxides(wanted) and is_ammonolysis(wanted, reagents))
    return usual and isinstance(solve(target, reagents), Amounts)


def offered_for(one: Reagent, classes: ElementClasses = CURRENT_CLASSES) -> frozenset[str]:
    """A route may use a reagent only for a target that holds one of these. `solve` leaves that choice to the user.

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
    if reason := _why_unsuited(target, [one], wanted):
        return reason
    offered = offered_for(one) & wanted or is_made_from_oxides(wanted)
    return None if offered else f"{one.name} brings oxygen, and the target holds none"


def solve(target: Formula, reagents: Sequence[Reagent]) -> Amounts | str:
    """The moles of each reagent that make one mole of the target, or the reason why none do."""
    target = target.anhydrous()
    wanted, supplied = frozenset(target.amounts), frozenset().union(*[one.elements for one in reagents])
    if missing := wanted - supplied - from_gas(wanted):
        return f"no precursor supplies {_listed(missing)}"
    if not supplied:
        return "no precursor is given"
    return (
        _why_unsuited(target, reagents, wanted)
        or ("O" in supplied - wanted and not is_ammonolysis(wanted, reagents) and _why_oxygen_stays(reagents))
        or (target.unknown and _why_host_starves(target, reagents))
        or equate_elements(target, reagents, supplied)
    )


def sole_sources(target: Formula, reagents: Sequence[Reagent]) -> dict[Reagent, float] | None:
    """The moles of a set such as BaCO3 + TiO2, in which each reagent is the one source of one element that stays."""
    wanted = frozenset(target.amounts)
    staying = wanted - GASEOUS
    if len(staying) != len(reagents) or target.unknown or not _at_sight(target, wanted, reagents):
        return None
    moles = {}
    for one in reagents:
        element, *others = one.elements & staying
        if others:
            return None
        moles[one] = target.amounts[element] / one.amounts[element]
    return moles


def _at_sight(target: Formula, wanted: frozenset[str], reagents: Sequence[Reagent]) -> bool | None:
    """BaCO3 + TiO2 needs no equations: each reagent brings one element that stays, and the rest burns off.

    Nor do most sets with reagents that bring several. None if it is not so plain.
    """
    if "C" in wanted or "H" in wanted:
        return None
    staying, compounds = wanted - GASEOUS, []
    supplied: set[str] = set()
    for one in reagents:
        elements = one.elements
        if elements == wanted or not one.target_must_hold <= wanted or wanted.isdisjoint(one.target_must_hold_one_of):
            return None
        if len(held := elements & staying) == 1:
            supplied |= elements
        elif held and not target.unknown:
            compounds.append((one, held))
        else:
            return None
    every = supplied.union(*[one.elements for one, _ in compounds]) if compounds else supplied
    if not every or not staying <= every:
        return None
    if "O" not in wanted and ("O" in every or "C" in every):
        return False if "O" in every and every.isdisjoint("CH") and "N" not in wanted else None  # nothing takes it
    return _leaves_room(target, compounds, supplied) if compounds else True


def _leaves_room(target: Formula, compounds: list[tuple[Reagent, frozenset[str]]], supplied: set[str]) -> bool | None:
    """An element that only one compound brings fixes its amount. That must leave room for each other source."""
    amounts = target.amounts
    taken: dict[str, float] = {}
    for one, held in compounds:
        own, moles = held - supplied, inf
        for other, its in compounds:
            if other is not one:
                own -= its
        if not own:
            return True if len(compounds) == 1 else None
        for element in own:
            moles = min(moles, amounts[element] / one.amounts[element])
        for element in held:
            taken[element] = taken.get(element, 0.0) + moles * one.amounts[element] / amounts[element]
    verdict: bool | None = True
    for element, share in taken.items():
        if share > 1.2 or (share < 0.8 and element not in supplied):
            return False
        if share >= 0.99 if element in supplied else abs(share - 1) > 1e-9:
            verdict = None
    return verdict


def _why_unsuited(target: Formula, reagents: Sequence[Reagent], wanted: frozenset[str]) -> str | None:
    """What is wrong with any one reagent, whatever the others are."""
    for one in reagents:
        if not one.suits(wanted) or one.elements == wanted:
            break
    else:
        return None
    for one in reagents:
        if foreign := one.elements - wanted - VOLATILE:
            return f"{one.name} brings {_listed(foreign)}, which the target does not hold"
    for one in reagents:
        if one.suits(wanted):
            continue
        if stuck := (one.elements - wanted - {"O"}) & (one.target_must_hold | ANIONS):
            return f"{one.name} does not give up its {_listed(stuck)}, which the target does not hold"
        if one.elements <= VOLATILE:
            return f"{one.name} would be idle"
        return f"nothing takes the oxygen of {one.name}, and the target holds none"
    for one in reagents:
        if one.elements == wanted and one.key == target.key:
            return f"{one.name} is the target itself"
    return None


def _why_oxygen_stays(reagents: Sequence[Reagent]) -> str | None:
    """For a target with no oxygen. An acid such as NH4F can take it, and carbon can from a mixture of oxides."""
    oxide = carbon = rival = None
    for one in reagents:
        if "O" in one.elements:
            oxide = one
        elif one.elements - VOLATILE:
            rival = one
        elif "H" in one.elements:
            return None
        elif one.elements == CARBON:
            carbon = one
    if carbon is None:
        return f"nothing takes the oxygen of {oxide}, and the target holds none"
    return f"{rival} would take the oxygen of {oxide} before carbon does" if rival else None


def _why_host_starves(target: Formula, reagents: Sequence[Reagent]) -> str | None:
    """A trace of EuS cannot bring the sulfur of La2O2S:Eu. An alkali is no trace: the x of LixFePO4 runs up to one."""
    trace = TRACE_PER_ATOM * sum(target.amounts.values())
    staying = target.unknown - (VOLATILE - {"F"}) - ALKALI
    dopants = {element for element in staying if target.amounts[element] <= trace}
    for element in sorted(kept_elements(target) - target.unknown):
        sources = [one for one in reagents if element in one.elements]
        if target.amounts[element] > trace and all(dopants & one.elements for one in sources):
            return f"only the dopant's source {sources[0].name} supplies {element}, of which the host needs far more"
    return None


def _listed(elements: frozenset[str]) -> str:
    return ", ".join(sorted(elements, key=INDEX.__getitem__))
