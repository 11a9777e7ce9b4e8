"""The gases that suit a route: those that its target survives, and in which its own gases can come and go.

There is always an answer, which for a route that cannot work is the nearest thing. The rules say what is wrong with it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI, HALOGENS
from precursa.chemistry.evaporation import LOST_FROM_ALLOYS
from precursa.knowledge.elements import element_class
from precursa.knowledge.gases import (
    AMMONIA,
    ARGON,
    GAS_OF_REAGENT,
    HYDROGEN,
    NITROGEN,
    OXYGEN_FROM_SOLID,
    USUAL_GAS,
    VACUUM,
    Atmosphere,
    Gas,
)
from precursa.knowledge.thresholds import threshold
from precursa.procedure.profile.exchange import Exchange
from precursa.procedure.profile.reagent import ReagentProfile
from precursa.procedure.profile.target import TargetProfile

_AIR, _OXYGEN, _INERT, _REDUCING, _SEALED = Atmosphere
_OXIDISED = HALOGENS | {"O"}  # a reagent with one of these is no fuel
_DO_NOT_BURN = _OXIDISED | element_class("noble_metals")
_MAJOR_SHARE = threshold("major_reagent_share")

_Reagents = Sequence[ReagentProfile]


class SuitableGases(NamedTuple):
    gases: tuple[Gas, ...]  # at most one of each atmosphere, the usual one first
    reason: str


def suitable_gases(target: TargetProfile, reagents: _Reagents, exchange: Exchange) -> SuitableGases:
    if target.tolerance.must_be_sealed:
        found = _for_a_toxic_target(target, exchange)
    else:
        found = _for_nitrogen_or_hydrogen(target, exchange) or _for_oxygen(target, reagents, exchange)
        found = _open_to_the_flow(found) if exchange.flows else _sealed_if_volatile(found, target, reagents)
    for one in reagents:
        if one.is_gas and not found.gases[0].is_oxidising:
            return SuitableGases((GAS_OF_REAGENT[one.name],), f"{one} is a gas, so it flows over the rest")
    return found


def gas_of(atmosphere: Atmosphere, target: TargetProfile) -> Gas:
    """The exact gas that an atmosphere means for this target."""
    if atmosphere is _INERT and target.is_nitride:
        return NITROGEN
    reducing_gas = target.tolerance.reducing_gas
    if atmosphere is _REDUCING and reducing_gas is not None and reducing_gas != ARGON:
        return reducing_gas
    return USUAL_GAS[atmosphere]


def is_major(one: ReagentProfile, target: TargetProfile) -> bool:
    """Whether the reagent brings more than a trace of the target."""
    brought = max(target.amounts.get(element, 0) for element in one.elements - {"O"})
    return brought > _MAJOR_SHARE * target.atoms


def are_oxidised(reagents: _Reagents) -> bool:
    """Whether all are oxides, halides or salts of oxoacids."""
    return all(not one.elements.isdisjoint(_OXIDISED) for one in reagents)


def _for_a_toxic_target(target: TargetProfile, exchange: Exchange) -> SuitableGases:
    reason = target.tolerance.reason
    if exchange.calcined_first:
        names = " + ".join(one.name for one in exchange.calcined_first)
        reason += f"; first calcine {names} in air, which drives off their gas"
    if not exchange.oxygen_from_solid:
        return SuitableGases((VACUUM,), reason)
    silver_oxide = 2 * exchange.oxygen_from_solid
    reason += f"; put {silver_oxide:.3g} mol of Ag2O for each mole in a crucible of its own, to give the O2"
    return SuitableGases((OXYGEN_FROM_SOLID,), reason)


def _for_nitrogen_or_hydrogen(target: TargetProfile, exchange: Exchange) -> SuitableGases | None:
    """The gas that is a reactant. None if there is none, or if it is N2, which is a nitride's inert gas anyway."""
    source = exchange.source_gas
    if source == "NH3":
        return SuitableGases((AMMONIA,), "the nitrogen comes from flowing NH3")
    if source == "H2":
        return SuitableGases((HYDROGEN,), "the hydrogen comes from H2, which may have to be under pressure")
    if source == "N2" and target.is_nitride and target.loses_nitrogen:
        return SuitableGases((AMMONIA,), "N2 is too weak to give this nitride: use flowing NH3")
    return None


def _for_oxygen(target: TargetProfile, reagents: _Reagents, exchange: Exchange) -> SuitableGases:
    tolerance = target.tolerance
    atmospheres, reason = tolerance.atmospheres, tolerance.reason
    if tolerance.is_stable_oxide:
        atmospheres, reason = _for_a_stable_oxide(target, reagents, exchange)
    elif exchange.takes_up_oxygen and tolerance.survives_oxygen and are_oxidised(reagents):
        atmospheres = (_OXYGEN,)
    else:
        if exchange.takes_up_oxygen and any(one.is_organic for one in reagents):
            reason += "; with no O2 to burn the organic part as the equation does, expect some carbon"
        elif exchange.gives_off_oxygen and tolerance.reducing_gas not in (None, ARGON):
            atmospheres, reason = (_REDUCING,), f"{reason}, and these reagents must lose oxygen"
        atmospheres = tuple(each for each in atmospheres if each is not _OXYGEN)  # it is for a route that needs it
    return SuitableGases(tuple([gas_of(atmosphere, target) for atmosphere in atmospheres]), reason)


def _for_a_stable_oxide(
    target: TargetProfile, reagents: _Reagents, exchange: Exchange
) -> tuple[tuple[Atmosphere, ...], str]:
    """The target survives oxygen, but a reagent may not survive air."""
    tolerance, needs_oxygen = target.tolerance, exchange.oxygen < 0
    if tolerance.atmospheres[0] is _INERT:
        return (_OXYGEN,) if needs_oxygen else (_INERT, _SEALED), tolerance.reason
    for one in reagents:
        if not needs_oxygen and one.elements.isdisjoint(_DO_NOT_BURN):
            return (_INERT, _SEALED), f"{one} would burn in air, and the reaction needs no oxygen"
    for one in reagents:
        if len(one.elements) == 2 and "O" in one.elements and not one.elements.isdisjoint(ALKALI):
            return (_OXYGEN,), f"{one} takes up water and CO2 from air: use dry gas"
    if needs_oxygen and _AIR in tolerance.atmospheres:
        return (_AIR, _OXYGEN), "the reaction takes up oxygen"
    return tolerance.atmospheres, tolerance.reason


def _open_to_the_flow(found: SuitableGases) -> SuitableGases:
    flowing = tuple([gas for gas in found.gases if not gas.is_sealed_in])
    if found.gases[0].is_sealed_in:
        return SuitableGases(flowing, f"{found.reason}; the reaction needs a flow of gas, so do not seal it")
    return SuitableGases(flowing, found.reason)


def _sealed_if_volatile(found: SuitableGases, target: TargetProfile, reagents: _Reagents) -> SuitableGases:
    """A reaction with no gas is sealed if a reagent would evaporate."""
    if found.gases[0].is_sealed_in:
        return found
    leaving = [one for one in reagents if one.boils_away and is_major(one, target)]
    leaving += [one for one in reagents if one.sublimes and is_major(one, target)]
    if VACUUM in found.gases and not target.tolerance.survives_oxygen:
        leaving += [one for one in reagents if one.name in LOST_FROM_ALLOYS]
    if not leaving:
        return found
    return SuitableGases((VACUUM,), f"{found.reason}; {leaving[0]} would evaporate from an open vessel")
