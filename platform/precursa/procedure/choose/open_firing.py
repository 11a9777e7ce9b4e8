"""The operations of a firing in air or under a flow of gas: of a powder, and of ammonolysis."""

from collections.abc import Iterator
from dataclasses import replace

from precursa.chemistry.evaporation import lost_from_an_oxide
from precursa.chemistry.reagents.identity import reagent
from precursa.knowledge.elements import element_class
from precursa.knowledge.gases import AIR, AMMONIA, ARGON, DILUTE_OXYGEN, GAS_HAZARD, Atmosphere, Gas
from precursa.knowledge.thresholds import threshold
from precursa.knowledge.vessels import ALUMINA_BOAT
from precursa.procedure.choose.bench import PRESS, mixing
from precursa.procedure.choose.charge import CAREFUL_RAMP, SLOW_RAMP, USUAL_C, USUAL_RAMP, Charge, names_of, place_for
from precursa.procedure.choose.conditions import first_firing_hours
from precursa.procedure.choose.vessels import open_vessel
from precursa.procedure.firing import Care, Cooling, Operation, Precaution, Purpose, Regrinding, Stage
from precursa.procedure.profile.reagent import ReagentProfile, reagent_profile

OXIDISED_BEFORE_MIXING = element_class("oxidise_without_melting")

_TAKE_UP_OXYGEN_ON_COOLING = element_class("take_up_oxygen_on_cooling")
_HOLD_H = threshold("hold_h")
_STAGES_APART_C = threshold("stages_apart_c")
_COOLEST_DECOMPOSITION_C = threshold("coolest_decomposition_c")
_MELTS_EARLY_FROM_C = threshold("melts_early_from_c")
_MELTS_EARLY_BELOW_C = threshold("melts_early_below_c")
_REACTED_WITHIN_C = threshold("reacted_within_c")
_HOLD_UNDER_MELTING_C = threshold("hold_under_melting_c")
_BURIED_ABOVE_ONSET_C = threshold("buried_above_onset_c")
_SILICON_NITRIDE_C = threshold("silicon_nitride_needs_pressure_c")
_USUAL_COOLING = Cooling(USUAL_RAMP)


def powder(charge: Charge) -> Iterator[Operation]:
    """Calcine, regrind, press and sinter."""
    conditions, gas = charge.conditions, charge.conditions.gas
    if gas.is_oxidising and (metals := [one for one in charge.solids if one.name in OXIDISED_BEFORE_MIXING]):
        temperature_c, hours = threshold("oxidising_a_metal_c"), threshold("oxidising_a_metal_h")
        yield Stage(
            Purpose.OXIDISE_METAL, DILUTE_OXYGEN, ALUMINA_BOAT, temperature_c, hours, SLOW_RAMP, names=names_of(metals)
        )
        charge = _with_oxides_for(metals, charge)
    yield mixing(charge)

    decomposition = _decomposition(charge, conditions.forming_c or USUAL_C)
    if decomposition:
        yield decomposition
        yield _regrinding_after(decomposition, charge)
    is_oxide = "O" in charge.target.host
    place = place_for(charge.product_needs_glovebox if is_oxide else charge.needs_glovebox)
    if conditions.calcination_c and not conditions.sintering_c:
        yield from _calcination(charge, decomposition, cooling(charge))
        yield Regrinding(place, repeat_if_unreacted=True)
        return
    yield from _calcination(charge, decomposition, None)

    regrinding = Regrinding(place, cools_in=gas)
    vessel = open_vessel(charge.target.host, gas, charge.hottest_or_usual_c, charge.profile.reagents)
    precautions = _against_evaporation(charge)
    takes_up_oxygen = gas.atmosphere is Atmosphere.OXYGEN and bool(
        charge.target.main_elements & _TAKE_UP_OXYGEN_ON_COOLING
    )
    purposes = [Purpose.SINTER, Purpose.SINTER_AGAIN] if charge.wish.extra_regrind else [Purpose.SINTER]
    for purpose in purposes:
        cools = cooling(charge, takes_up_oxygen) if purpose is purposes[-1] else None
        yield regrinding
        yield PRESS
        yield Stage(purpose, gas, vessel, conditions.hottest_c, conditions.hours, USUAL_RAMP, precautions, cools)


def ammonolysis(charge: Charge) -> Iterator[Operation]:
    """Fire the loose powder twice under NH3."""
    yield mixing(charge)
    if decomposition := _decomposition(charge, charge.hottest_or_usual_c):
        yield decomposition
        yield _regrinding_after(decomposition, charge)

    traps = [Precaution(Care.TRAP_AMMONIA)]
    if any(one.would_char for one in charge.profile.reagents):
        traps.append(Precaution(Care.TRAP_CYANIDE))
    conditions, vessel = charge.conditions, open_vessel(charge.target.host, AMMONIA, charge.hottest_or_usual_c)
    first = Stage(Purpose.AMMONOLYSE, AMMONIA, vessel, conditions.hottest_c, conditions.hours, USUAL_RAMP, tuple(traps))
    yield first
    yield Regrinding(place_for(charge.needs_glovebox), cools_in=AMMONIA)
    repeat = (Precaution(Care.REPEAT_UNTIL_CONSTANT),)
    yield replace(first, purpose=Purpose.AMMONOLYSE_AGAIN, precautions=repeat, cooling=cooling(charge))


def cooling(charge: Charge, takes_up_oxygen: bool = False) -> Cooling:
    """The last cooling of an open firing."""
    precautions = []
    if takes_up_oxygen:
        precautions.append(Precaution(Care.TAKES_UP_OXYGEN))
    if charge.product_needs_glovebox:
        precautions.append(Precaution(Care.KEEP_IN_GLOVEBOX))
    if not precautions:
        return _USUAL_COOLING
    return Cooling(SLOW_RAMP if takes_up_oxygen else USUAL_RAMP, precautions=tuple(precautions))


def _with_oxides_for(metals: list[ReagentProfile], charge: Charge) -> Charge:
    oxides = [reagent_profile(reagent(f"{metal}O")) for metal in metals]

    def exchanged(reagents: list[ReagentProfile]) -> list[ReagentProfile]:
        return [*(one for one in reagents if one not in metals and one not in oxides), *oxides]

    return replace(charge, solids=exchanged(charge.solids), bulk=exchanged(charge.bulk))


def _decomposition(charge: Charge, next_stage_c: float) -> Stage | None:
    """A stage of its own for what froths, as the cake has to be broken up afterwards."""
    frothing = {one.name: one.froths_c for one in charge.bulk if one.froths_c}
    if not frothing:
        return None
    temperature_c = min(max(frothing.values()), 50 * ((next_stage_c - _STAGES_APART_C) // 50))
    if temperature_c < _COOLEST_DECOMPOSITION_C:
        return None

    # A flammable gas must not meet NO2. An oxide that is to be nitrided can be made in air.
    gas, vented = charge.conditions.gas, _vented(charge)
    precautions = [Precaution(Care.FROTHS_AND_VENTS if vented else Care.FROTHS, tuple(frothing), vented)]
    if gas.is_flammable:
        if "NO2" in vented:
            precautions.append(Precaution(Care.LEAVE_NO_NITRATE))
        gas = AIR if gas == AMMONIA and "NO2" in vented else ARGON
    if charge.can_ignite:
        precautions.append(Precaution(Care.MIXTURE_CAN_IGNITE))
    if charge.is_toxic:
        precautions.append(Precaution(Care.EXTRACTION))
    vessel = open_vessel(charge.target.host, gas, temperature_c, charge.profile.reagents).without_lid()
    ramp = SLOW_RAMP if charge.can_ignite else CAREFUL_RAMP
    return Stage(Purpose.DECOMPOSE, gas, vessel, temperature_c, _HOLD_H, ramp, tuple(precautions))


def _regrinding_after(decomposition: Stage, charge: Charge) -> Regrinding:
    return Regrinding(place_for(charge.needs_glovebox and decomposition.gas != AIR), cools_in=decomposition.gas)


def _calcination(charge: Charge, decomposition: Stage | None, cools: Cooling | None) -> Iterator[Stage]:
    """The stage that makes the powder, after a hold if a reagent would melt on the way."""
    gas, first_c = charge.conditions.gas, charge.conditions.forming_c
    vessel = open_vessel(charge.target.host, gas, first_c or USUAL_C, charge.profile.reagents)
    burning = tuple([one.name for one in charge.bulk if one.is_flammable_powder]) if gas.is_oxidising else ()
    if burning or charge.can_ignite:
        ramp = SLOW_RAMP
    else:
        ramp = USUAL_RAMP if "O" in charge.target.host else CAREFUL_RAMP

    precautions = [Precaution(Care.POWDER_CAN_BURN, burning)] if burning else []
    precautions += _before_heating(gas, charge.is_toxic)
    if not decomposition and (vented := _vented(charge)):
        precautions.append(Precaution(Care.VENT, gases=vented))

    hours, melting = first_firing_hours(charge.conditions), _first_to_melt(charge, decomposition)
    if melting is None:
        yield Stage(Purpose.CALCINE, gas, vessel, first_c, hours, ramp, tuple(precautions), cools)
        return
    melts_c, name = melting
    hold_c = 50 * ((melts_c - _HOLD_UNDER_MELTING_C) // 50)
    reason = Precaution(Care.REACTS_BEFORE_MELTING, (name,))
    yield Stage(Purpose.CALCINE, gas, vessel, hold_c, _HOLD_H, ramp, (reason, *precautions))
    yield Stage(Purpose.CALCINE, gas, vessel, first_c, hours, ramp, cooling=cools, follows_on=True)


def _first_to_melt(charge: Charge, decomposition: Stage | None) -> tuple[float, str] | None:
    """The melting point and the name of the first reagent that would melt well under the calcination."""
    first_c = charge.conditions.forming_c
    if first_c is None:
        return None
    least_c = _MELTS_EARLY_FROM_C
    if decomposition and decomposition.temperature_c:  # what melts little higher than that has reacted by now
        least_c = decomposition.temperature_c + _REACTED_WITHIN_C
    below_c = min(first_c - _STAGES_APART_C, _MELTS_EARLY_BELOW_C)
    early = [(one.melts_c, one.name) for one in charge.bulk if one.melts_c and least_c <= one.melts_c < below_c]
    return min(early, default=None)


def _before_heating(gas: Gas, is_toxic: bool) -> list[Precaution]:
    cares = []
    if gas.is_flammable:
        cares.append(Care.FLUSH_BEFORE_FLAMMABLE_GAS)
    elif gas.is_pressurised:
        cares.append(Care.FURNACE_RATED_FOR_OXYGEN)
    elif not gas.is_oxidising:
        cares.append(Care.FLUSH_OUT_AIR)
    if is_toxic or gas.is_toxic:
        cares.append(Care.EXTRACTION)
    return [Precaution(care) for care in cares]


def _against_evaporation(charge: Charge) -> tuple[Precaution, ...]:
    target, hottest_c = charge.target, charge.conditions.hottest_c or 0
    if charge.wish.powder_bed:
        return (Precaution(Care.POWDER_BED),)
    if "O" in target.host and lost_from_an_oxide(target.main_elements, hottest_c - _BURIED_ABOVE_ONSET_C):
        return (Precaution(Care.SPARE_POWDER),)
    if hottest_c > _SILICON_NITRIDE_C and {"Si", "N"} <= target.main_elements:
        return (Precaution(Care.NITROGEN_PRESSURE, temperature_c=_SILICON_NITRIDE_C),)
    return ()


def _vented(charge: Charge) -> tuple[str, ...]:
    return tuple([gas for gas, moles in charge.profile.released.items() if moles > 0 and gas in GAS_HAZARD])
