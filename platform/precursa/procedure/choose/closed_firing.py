"""The operations of the methods that keep all air out: a sealed tube, a melt, the arc and the autoclave."""

from collections.abc import Iterator
from dataclasses import replace
from math import ceil, inf

from precursa.chemistry.elements import HALOGENS, NON_METALS
from precursa.chemistry.evaporation import LOST_IN_THE_ARC
from precursa.energetics.table import ZERO_C_K
from precursa.knowledge.gases import AIR, ARGON, OXYGEN_FROM_SOLID
from precursa.knowledge.thresholds import threshold
from precursa.knowledge.vessels import ARC_HEARTH, AUTOCLAVE, GRAPHITE_DIE, SILICA_TUBE, TANTALUM_FOIL, Vessel
from precursa.procedure.choose.bench import PRESS, can_be_pressed, mixing
from precursa.procedure.choose.charge import CAREFUL_RAMP, SLOW_RAMP, USUAL_RAMP, Charge, names_of, place_for
from precursa.procedure.choose.conditions import first_firing_hours
from precursa.procedure.choose.methods import is_storage_alloy
from precursa.procedure.choose.open_firing import cooling
from precursa.procedure.choose.tubes import (
    LEAST_ML_G,
    has_metal_tube,
    largest_charge_g,
    precalcination_c,
    room_and_cool_end,
    silver_oxide_g,
    vapour_holds,
    without_toxic_oxides,
)
from precursa.procedure.choose.vapours import contents_of
from precursa.procedure.choose.vessels import open_vessel, tube_vessel
from precursa.procedure.firing import (
    BenchWork,
    Care,
    Cooling,
    Operation,
    Place,
    Precaution,
    Purpose,
    Regrinding,
    Sealing,
    Stage,
    Task,
)
from precursa.procedure.profile.max_temperature import melting_point_of


def sealed_tube(charge: Charge) -> Iterator[Operation]:
    """Two firings with a regrind. A tube that may hold OsO4, mercury or thallium is opened only once."""
    conditions, vessel = charge.conditions, tube_vessel(charge.profile)
    if charge.profile.exchange.calcined_first:
        yield from _precalcination(charge)
    else:
        mix = mixing(charge)
        yield mix
        if can_be_pressed(mix):
            yield PRESS
    sealing = _sealing(charge, vessel)
    yield sealing

    is_fired_once = charge.target.is_toxic_oxide
    in_glovebox = charge.needs_glovebox and not is_fired_once
    has_white_phosphorus = any(one.name == "P" for one in charge.bulk)
    opening = tube_opening(in_glovebox, has_white_phosphorus)
    if is_fired_once:
        temperature_c, hours = conditions.hottest_c, conditions.hours
    else:
        temperature_c, hours = conditions.forming_c, first_firing_hours(conditions)
    first = Stage(Purpose.REACT_IN_TUBE, conditions.gas, vessel, temperature_c, hours, CAREFUL_RAMP, cooling=opening)
    warming = _with_vapour_holds(first, charge, sealing)
    yield from warming
    yield Regrinding(place_for(in_glovebox))
    if is_fired_once:
        return

    again = Stage(
        Purpose.REACT_IN_TUBE_AGAIN,
        conditions.gas,
        vessel,
        conditions.hottest_c,
        conditions.hours,
        warming[-1].ramp_c_min,
        cooling=tube_opening(in_glovebox),
    )
    second_firing = PRESS, BenchWork(Task.RESEAL, vessel=vessel), _with_cool_end(again, sealing)
    yield from second_firing
    if charge.wish.extra_regrind:
        yield Regrinding(place_for(in_glovebox))
        yield from second_firing


def melt(charge: Charge) -> Iterator[Operation]:
    """Melt, anneal the ingot, grind and densify."""
    conditions, gas = charge.conditions, charge.conditions.gas
    if charge.can_ignite or any(one.water_hazard for one in charge.bulk):
        yield mixing(charge)
    else:
        yield BenchWork(Task.STACK_PIECES)

    if gas.is_sealed_in:
        vessel, cools = tube_vessel(charge.profile), tube_opening(charge.needs_glovebox)
    else:
        vessel, cools = open_vessel(charge.target.host, gas, charge.hottest_or_usual_c), cooling(charge)
    on_purpose = (Precaution(Care.MELTS_ON_PURPOSE),)
    melting = Stage(Purpose.MELT, gas, vessel, conditions.hottest_c, conditions.hours, CAREFUL_RAMP, on_purpose)
    sealing = _sealing(charge, vessel) if gas.is_sealed_in else None
    if sealing:
        yield sealing
        yield from _with_vapour_holds(melting, charge, sealing)
    else:
        yield melting

    annealing_c, hours = _share_of_melting_c(charge, threshold("ingot_annealing_share")), threshold("ingot_annealing_h")
    annealing = Stage(Purpose.ANNEAL_INGOT, gas, vessel, annealing_c, hours, CAREFUL_RAMP, (), cools, follows_on=True)
    if sealing:
        annealing = _with_cool_end(annealing, sealing)
    yield annealing
    yield Regrinding(place_for(charge.product_needs_glovebox))
    if charge.wish.extra_regrind:
        yield PRESS
        if gas.is_sealed_in:
            yield BenchWork(Task.RESEAL, vessel=vessel)
        hours = threshold("pellet_annealing_h")
        yield replace(annealing, purpose=Purpose.ANNEAL_PELLETS, hours=hours, follows_on=False)
    pressing_c = _share_of_melting_c(charge, threshold("hot_pressing_share"))
    hours, ramp = threshold("hot_pressing_h"), threshold("hot_pressing_ramp_c_min")
    yield Stage(Purpose.DENSIFY, ARGON, GRAPHITE_DIE, pressing_c, hours, ramp)


def arc_melting(charge: Charge) -> Iterator[Operation]:
    """Melt in the arc, and anneal the button."""
    conditions, gas = charge.conditions, charge.conditions.gas
    yield from _in_the_arc(charge)
    if gas.is_sealed_in:
        vessel, cools = SILICA_TUBE.around(TANTALUM_FOIL), tube_opening(in_glovebox=False)
        yield BenchWork(Task.SEAL_BUTTON, vessel=vessel)
    else:
        vessel, cools = TANTALUM_FOIL, Cooling(USUAL_RAMP)
    yield Stage(Purpose.ANNEAL_BUTTON, gas, vessel, conditions.hottest_c, conditions.hours, USUAL_RAMP, cooling=cools)
    yield BenchWork(Task.POWDER_BUTTON)


def hydriding(charge: Charge) -> Iterator[Operation]:
    """Charge the metal with H2 in an autoclave."""
    conditions, reagents = charge.conditions, charge.profile.reagents
    is_alloy = is_storage_alloy(charge.target.host)
    if len(reagents) == 1:
        yield BenchWork(Task.CUT_UNDER_ARGON)
    elif is_alloy and all("H" not in one.elements for one in reagents):
        yield from _in_the_arc(charge)
        yield BenchWork(Task.CRUSH_BUTTON)
    elif any(one.is_soft for one in charge.bulk):
        yield mixing(charge)
    else:
        yield BenchWork(Task.BALL_MILL)
    yield Stage(
        Purpose.TAKE_UP_HYDROGEN,
        conditions.gas,
        AUTOCLAVE,
        conditions.hottest_c,
        conditions.hours,
        CAREFUL_RAMP,
        (Precaution(Care.HYDROGEN_UPTAKE_HEATS),),
        Cooling(CAREFUL_RAMP, precautions=(Precaution(Care.GIVES_HYDROGEN_BACK),) if is_alloy else ()),
        pressure_bar=conditions.pressure_bar,
    )
    yield BenchWork(Task.GRIND_HYDRIDE, place=Place.GLOVEBOX)


def tube_opening(in_glovebox: bool, has_white_phosphorus: bool = False) -> Cooling:
    place = Place.GLOVEBOX if in_glovebox else Place.FUME_HOOD
    return Cooling(CAREFUL_RAMP, place, (Precaution(Care.WHITE_PHOSPHORUS),) if has_white_phosphorus else ())


def _precalcination(charge: Charge) -> Iterator[Operation]:
    """The reagents that give off gas lose it in the open, before the toxic ones are added."""
    calcined = charge.profile.exchange.calcined_first
    toxic = names_of(one for one in charge.profile.reagents if one not in calcined)
    temperature_c = precalcination_c(charge.target)
    vessel = open_vessel(without_toxic_oxides(charge.target), AIR, temperature_c)
    no_carbonate = (Precaution(Care.LEAVE_NO_CARBONATE),)
    yield BenchWork(Task.GRIND_ALL_BUT_TOXIC, names_of(calcined), toxic)
    yield Stage(Purpose.CALCINE, AIR, vessel, temperature_c, threshold("precalcination_h"), USUAL_RAMP, no_carbonate)
    yield BenchWork(Task.GRIND_WITH_TOXIC, toxic, place=Place.GLOVEBOX)
    yield PRESS


def _sealing(charge: Charge, vessel: Vessel) -> Sealing:
    """A tube that stands its hottest stage even if nothing in it has reacted. Every later tube is the same."""
    profile, gas, hottest_c = charge.profile, charge.conditions.gas, charge.hottest_or_usual_c
    source_g = None
    if gas == OXYGEN_FROM_SOLID and profile.balance:
        source_g = silver_oxide_g(charge.target, profile.exchange.oxygen_from_solid)

    contents = contents_of(profile, gas, charge.weighing.excess)
    room, cool_end_c = room_and_cool_end(contents, vessel, hottest_c)
    holds_gas = room > LEAST_ML_G or cool_end_c is not None
    most_g = largest_charge_g(vessel, room, is_hazardous=charge.can_ignite or (holds_gas and contents.gas_moles_g > 0))
    tubes = ceil((profile.batch.grams or most_g) / most_g - 1e-9)
    return Sealing(vessel, gas, room, most_g, holds_gas, source_g, hottest_c, cool_end_c, tubes)


def _with_cool_end(stage: Stage, sealing: Sealing) -> Stage:
    """A stage that is no hotter than the cool end heats the whole tube."""
    if sealing.cool_end_c is not None and (stage.temperature_c or inf) > sealing.cool_end_c:
        return replace(stage, cool_end_c=sealing.cool_end_c)
    return stage


def _volatile_liquids(charge: Charge) -> tuple[str, ...]:
    """The liquids of the charge, with the halogens and their compounds with non-metals, which melt as it warms."""
    labels = charge.profile.batch.own_forms or {}
    return tuple(
        labels.get(one.reagent, one.name)
        for one in charge.bulk
        if one.is_liquid or (one.elements <= NON_METALS and one.elements & HALOGENS)
    )


def _with_vapour_holds(stage: Stage, charge: Charge, sealing: Sealing) -> list[Stage]:
    """The first firing of a tube: the holds on the way up, and then the stage itself, as gently as it needs."""
    place = Place.FUME_HOOD if charge.target.is_toxic else Place.BENCH
    stages: list[Stage] = []
    for hold in vapour_holds(charge.profile, charge.hottest_or_usual_c):
        stages.append(
            Stage(
                Purpose.TAKE_UP_VAPOUR,
                stage.gas,
                stage.vessel,
                hold.temperature_c,
                hold.hours,
                threshold("vapour_ramp_c_min"),
                (hold.precaution,),
                follows_on=bool(stages),
                place=place,
            )
        )
    is_hazardous = charge.can_ignite or charge.target.is_toxic or any(one.is_soft for one in charge.bulk)
    has_vapour = bool(stages) or not charge.target.main_elements.isdisjoint({"S", "P"})
    ramp = SLOW_RAMP if is_hazardous or has_vapour else CAREFUL_RAMP
    stages.append(replace(stage, ramp_c_min=ramp, follows_on=bool(stages), place=place))

    liquids = _volatile_liquids(charge)
    if liquids and sealing.holds_gas and sealing.cool_end_c is None and not has_metal_tube(sealing.vessel):
        first = stages[0]
        stages[0] = replace(first, precautions=(*first.precautions, Precaution(Care.LIQUID_AT_COOL_END, liquids)))
    return [_with_cool_end(each, sealing) for each in stages]


def _share_of_melting_c(charge: Charge, share: float) -> float:
    """That share of the melting point in kelvin, to 25 °C."""
    melts_k = melting_point_of(charge.target.formula).temperature_c + ZERO_C_K
    return max(25 * round((share * melts_k - ZERO_C_K) / 25), 50)


def _in_the_arc(charge: Charge) -> Iterator[BenchWork]:
    lost = tuple(element for element in charge.target.host if element in LOST_IN_THE_ARC)
    yield BenchWork(Task.LOAD_HEARTH, vessel=ARC_HEARTH)
    yield BenchWork(Task.ARC_MELT_AND_MAKE_UP if lost else Task.ARC_MELT, lost, vessel=ARC_HEARTH)
