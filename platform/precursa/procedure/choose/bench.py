"""The operations before the furnace: drying, weighing and mixing."""

from collections.abc import Iterator

from precursa.knowledge.elements import element_class
from precursa.knowledge.gases import AIR, VACUUM
from precursa.knowledge.thresholds import threshold
from precursa.knowledge.vessels import ALUMINA_CRUCIBLE
from precursa.procedure.choose.charge import Charge, names_of, place_for
from precursa.procedure.firing import BenchWork, Drying, Place, Task, WeighingOut
from precursa.procedure.profile.hydrolysis import REACTIVE_METALS

PRESS = BenchWork(Task.PRESS)

_IGNITE_WITH_REACTIVE_METALS = element_class("ignite_with_reactive_metals")
_DRIVES_OFF_CO2_C = threshold("drying_drives_off_co2_above_c")
_DRYING_H = threshold("drying_h")
_DECARBONATING_H = threshold("drying_off_co2_h")
# Mixtures that hold pieces or a frozen liquid, or that pressure could ignite.
_NOT_PRESSED = {Task.TAKE_PIECES, Task.FREEZE_LIQUID, Task.ADD_PIECES, Task.ADD_PIECES_APART, Task.BLEND}


def drying(charge: Charge) -> Iterator[Drying]:
    hydrates, sheet = charge.weighing.hydrates_to_dry, charge.weighing.sheet
    if hydrates:
        yield Drying(hydrates, threshold("drying_hydrates_c"), threshold("drying_hydrates_h"), VACUUM, None)
    by_temperature: dict[float, list[str]] = {}
    for one in charge.solids:
        if one.dry_at_c is None:
            continue
        # A hydrate is weighed as it is, or was dried above.
        forms = [*hydrates, *(line.form for line in sheet.lines)] if sheet else hydrates
        if not any(form.startswith(f"{one.name}·") for form in forms):
            by_temperature.setdefault(one.dry_at_c, []).append(one.name)
    for temperature_c, names in by_temperature.items():
        drives_off_co2 = temperature_c > _DRIVES_OFF_CO2_C
        hours = _DECARBONATING_H if drives_off_co2 else _DRYING_H
        yield Drying(tuple(names), temperature_c, hours, AIR, ALUMINA_CRUCIBLE, drives_off_co2)


def weighing_out(charge: Charge) -> WeighingOut:
    weighing = charge.weighing
    masses_g, weighed_in = {}, weighing.excess if weighing.sheet else {}
    if weighing.sheet:
        gases = [one.name for one in charge.profile.reagents if one.is_gas]
        masses_g = {form: mass_g for form, mass_g in weighing.sheet.grams.items() if form not in gases}
    left_out = [(element, share) for element, share in weighing.suggested_excess.items() if element not in weighed_in]
    air_sensitive = tuple([one.name for one in charge.solids if one.needs_glovebox])
    place = place_for(in_glovebox=bool(air_sensitive))
    return WeighingOut(names_of(charge.solids), tuple(masses_g.items()), air_sensitive, place, tuple(left_out))


def mixing(charge: Charge) -> BenchWork:
    place, solids = place_for(charge.needs_glovebox), names_of(charge.solids)
    soft = tuple([one.name for one in charge.bulk if one.is_soft])
    has_flammable_powder = any(one.is_flammable_powder for one in charge.bulk)
    if len(solids) == 1:
        if soft:
            return BenchWork(Task.TAKE_PIECES, solids, place=place)
        return BenchWork(Task.TAKE_COARSE_POWDER if has_flammable_powder else Task.GRIND_ALONE, solids, place=place)

    if liquids := tuple([one.name for one in charge.solids if one.is_liquid]):
        if charge.conditions.gas.is_sealed_in:
            return BenchWork(Task.FREEZE_LIQUID, liquids, place=Place.FUME_HOOD)
        spits = any(one.water_hazard for one in charge.bulk)
        return BenchWork(Task.STIR_IN_LIQUID_ON_ICE if spits else Task.STIR_IN_LIQUID, liquids, place=Place.FUME_HOOD)

    if soft:
        kept_apart = tuple(sorted(_IGNITE_WITH_REACTIVE_METALS.intersection(solids)))
        if kept_apart and not REACTIVE_METALS.isdisjoint(soft):
            return BenchWork(Task.ADD_PIECES_APART, soft, kept_apart, place)
        return BenchWork(Task.ADD_PIECES, soft, place=place)

    ignites_by_friction = "P" in solids and ("S" in solids or "I2" in solids)
    ignites_in_air = has_flammable_powder and not charge.needs_glovebox and charge.conditions.gas.is_oxidising
    if charge.can_ignite or ignites_by_friction or ignites_in_air:
        return BenchWork(Task.BLEND, place=place)
    is_mixed_dry = charge.needs_glovebox or any(one.is_mixed_dry for one in charge.solids)
    return BenchWork(Task.GRIND_DRY if is_mixed_dry else Task.GRIND_UNDER_ETHANOL, place=place)


def can_be_pressed(mix: BenchWork) -> bool:
    """Whether this way of mixing leaves a powder that may be pressed into pellets."""
    return mix.task not in _NOT_PRESSED
