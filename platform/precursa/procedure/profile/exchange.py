"""The gases that a reaction gives off and takes up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from precursa.chemistry.elements import ALKALI, GAS_FORMING, HALOGENS
from precursa.chemistry.formula import TRACE_PER_ATOM, Formula
from precursa.chemistry.reactions.balancing import any_solution
from precursa.chemistry.reactions.byproducts import LEAK, byproducts
from precursa.chemistry.reagents.volatiles import ammonium
from precursa.errors import InputError
from precursa.knowledge.elements import element_class
from precursa.knowledge.thresholds import threshold
from precursa.procedure.profile.composition import atoms_among
from precursa.procedure.profile.reagent import ReagentProfile
from precursa.procedure.profile.target import TargetProfile
from precursa.procedure.profile.tolerance import TOXIC_VOLATILE_OXIDES

_NO_GAS = threshold("negligible_gas_per_atom")
_STABLE_CARBONATES = element_class("stable_carbonates")
_BASIC_OXIDE_FORMERS = element_class("basic_oxide_formers")
_LOST_ON_CALCINING = element_class("lost_on_calcining")
_LEAST_ACID = threshold("acid_cations_per_base")
# An unknown amount of one of these is no trace, or takes the place of oxygen, so the host's oxygen balance is not its.
_NO_TRACES = ALKALI | {"F", "N", "H"}


@dataclass(slots=True)
class Exchange:
    """What has to pass between the charge and the furnace. Amounts are moles for each mole of the target."""

    flows: dict[str, float]  # by gas; negative if it is taken up
    takes_up_oxygen: bool = False  # more than a leak or a careless formula accounts for, as is the next
    gives_off_oxygen: bool = False
    # Two ways to keep a toxic oxide sealed although its equation has gas. With either, nothing flows.
    calcined_first: tuple[ReagentProfile, ...] = ()  # in air, before the toxic reagents join them
    oxygen_from_solid: float = 0.0

    @property
    def oxygen(self) -> float:
        """The O2 that is given off, however little; negative if it is taken up."""
        return self.flows.get("O2", 0.0)

    @property
    def source_gas(self) -> str | None:
        """The gas that supplies the target's nitrogen or hydrogen, if one has to."""
        for gas in ("NH3", "N2", "H2"):
            if self.flows.get(gas, 0) < 0:
                return gas
        return None


def gas_exchange(target: TargetProfile, reagents: Sequence[ReagentProfile], released: Mapping[str, float]) -> Exchange:
    """`released` has the by-products of the equation, negative if they are taken up."""
    least = _NO_GAS * target.atoms
    flows = {gas: moles for gas, moles in released.items() if abs(moles) > least}
    if not flows:
        return Exchange(flows)
    tolerance = target.tolerance
    if tolerance.must_be_sealed and (sealed := _kept_in_a_tube(target, reagents, flows)):
        return sealed
    # Where no gas can take oxygen away, the leak is counted for each oxygen of the target, and not for each atom.
    leak = LEAK * (target.atoms if tolerance.reducing_gas else target.amounts.get("O", 0))
    oxygen_atoms = 2 * flows.get("O2", 0)
    return Exchange(flows, takes_up_oxygen=oxygen_atoms < -leak, gives_off_oxygen=oxygen_atoms > leak)


def gases_with_open_amounts(target: TargetProfile, reagents: Sequence[ReagentProfile]) -> dict[str, float]:
    """The gases of a route to a target with an unknown amount: those of the host, and a guess at the rest."""
    formula = target.formula
    gases = _guessed_gases(target, reagents)
    trace = 2 * TRACE_PER_ATOM * target.atoms
    dopants = {element for element in formula.unknown if target.amounts[element] < trace}
    if "O" in formula.unknown or not dopants.isdisjoint(_NO_TRACES):
        return gases
    host = Formula.of({element: amount for element, amount in target.amounts.items() if element not in dopants})
    try:
        moles, _ = any_solution(host, [one.reagent for one in reagents if dopants.isdisjoint(one.elements)])
    except InputError:  # the host leans on a dopant's source, which only matters where no gas makes up the difference
        if target.tolerance.reducing_gas is None:
            gases["O2"] = -host.amounts.get("O", 0)
        return gases
    return gases | byproducts(host, moles, 0)


def likely_gases(one: ReagentProfile, target: TargetProfile) -> list[str]:
    """What a reagent gives off on the way to the target, for when there is no equation to say."""
    spare = (one.elements & GAS_FORMING) - target.amounts.keys()
    gases = []
    if "C" in spare:
        gases.append("CO" if one.is_element or "C2O4" in one.name else "CO2")
    if "N" in spare:
        has_ammonia = ammonium(one.reagent.amounts) > 0
        if has_ammonia:
            gases.append("NH3")
        if one.is_nitrate:
            gases.append("NO2")
        if not has_ammonia and not one.is_nitrate:
            gases.append("N2")
    if "H" in spare and "O" in one.elements:
        gases.append("H2O")
    if "H" in spare and one.is_hydride:
        gases.append("H2")
    if "S" in spare:
        gases.append("SO2" if target.has_oxygen else "S")
    return gases + [f"H{halogen}" for halogen in sorted(spare & HALOGENS)]


def _guessed_gases(target: TargetProfile, reagents: Sequence[ReagentProfile]) -> dict[str, float]:
    """One molecule of each gas that is likely to leave, and the gas for each element that no reagent brings."""
    supplied = frozenset().union(*[one.elements for one in reagents])
    gases = {gas: 1.0 for one in reagents for gas in likely_gases(one, target)}
    for element in target.amounts.keys() - supplied:
        if element == "N" and all("O" in one.elements for one in reagents):
            gases["NH3"] = -target.amounts[element]
        else:
            gases[f"{element}2"] = -target.amounts[element] / 2
    return gases


def _kept_in_a_tube(
    target: TargetProfile, reagents: Sequence[ReagentProfile], flows: Mapping[str, float]
) -> Exchange | None:
    oxygen_taken = -flows.get("O2", 0)
    if oxygen_taken < 0 or (oxygen_taken and not target.tolerance.allows_solid_oxygen):
        return None
    other_flows = [moles for gas, moles in flows.items() if gas != "O2"]
    if not other_flows:
        return Exchange({}, oxygen_from_solid=oxygen_taken)
    calcined = _can_be_calcined_first(target, reagents)
    if not calcined or min(other_flows) < 0:
        return None
    return Exchange({}, calcined_first=calcined, oxygen_from_solid=oxygen_taken)


def _can_be_calcined_first(target: TargetProfile, reagents: Sequence[ReagentProfile]) -> tuple[ReagentProfile, ...]:
    """All but the toxic reagents, if a firing in air rids them of all their CO2 and water."""
    amounts = target.amounts
    harmless = tuple(one for one in reagents if one.elements.isdisjoint(TOXIC_VOLATILE_OXIDES))
    with_gas = [one for one in reagents if (one.elements & {"C", "H"}) - amounts.keys()]
    if not target.has_oxygen or not with_gas:
        return ()
    if any(one not in harmless or one.is_organic for one in with_gas):
        return ()
    if any("O" not in one.elements or one.elements & _LOST_ON_CALCINING for one in harmless):
        return ()
    # A carbonate of these gives up its CO2 only to an oxide that is more acidic.
    bases = {element for one in with_gas for element in one.elements & _STABLE_CARBONATES}
    acids = amounts.keys() - _BASIC_OXIDE_FORMERS - TOXIC_VOLATILE_OXIDES - GAS_FORMING
    return harmless if atoms_among(amounts, acids) >= _LEAST_ACID * atoms_among(amounts, bases) else ()
