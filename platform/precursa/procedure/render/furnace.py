"""The words for the stages of a furnace, and for cooling."""

from collections.abc import Iterable
from functools import lru_cache

from precursa.chemistry.wording import listed
from precursa.knowledge.gases import AIR
from precursa.knowledge.vessels import AUTOCLAVE
from precursa.procedure.choose.charge import SLOW_RAMP
from precursa.procedure.firing import Care, Cooling, Place, Precaution, Purpose, Stage
from precursa.procedure.render.step import Action, Step
from precursa.procedure.render.words import gas_name, in_gas, vessel_name, with_article

_CARE = {
    Care.FLUSH_OUT_AIR: "Flush out the air first.",
    Care.FLUSH_BEFORE_FLAMMABLE_GAS: "Flush out the air with Ar first, and vent the outlet.",
    Care.FURNACE_RATED_FOR_OXYGEN: "This needs a furnace that is rated for oxygen at pressure.",
    Care.EXTRACTION: "Keep the furnace under extraction.",
    Care.VENT: "Vent the {gases}.",
    Care.POWDER_CAN_BURN: "{names} can catch fire: spread it thinly, and try under 1 g first.",
    Care.MIXTURE_CAN_IGNITE: "The mixture can ignite: try under 1 g first.",
    Care.FROTHS: "{names} can froth: fill the crucible under a third.",
    Care.FROTHS_AND_VENTS: "{names} can froth: fill the crucible under a third, and vent the {gases}.",
    Care.LEAVE_NO_NITRATE: "Go on until no more brown fumes come: no nitrate may meet the reducing gas.",
    Care.LEAVE_NO_CARBONATE: (
        "Regrind and repeat until the mass is constant and X-rays show no carbonate: its gas would burst the tube."
    ),
    Care.REACTS_BEFORE_MELTING: "This lets {names} react before it melts or evaporates.",
    Care.POWDER_BED: "Bury the pellets in a powder bed of the same mixture, and cover it.",
    Care.SPARE_POWDER: "Bury the pellets in spare powder, against evaporation.",
    Care.NITROGEN_PRESSURE: (
        "Above {temperature_c:g} °C, silicon nitrides need about 10 bar of N2, in a gas-pressure furnace."
    ),
    Care.TRAP_AMMONIA: "Flush out the air with Ar first, and lead the outlet through an empty trap into dilute acid.",
    Care.TRAP_CYANIDE: (
        "Hot NH3 and carbon give HCN, which is highly toxic and passes the acid: add a trap of NaOH after it."
    ),
    Care.REPEAT_UNTIL_CONSTANT: "Repeat until the mass and the colour stop changing.",
    Care.VAPOUR_REACTS: "This lets the {names} react.",
    Care.VAPOUR_PRESSURE: "Do not cut this short: the more of the {names} reacts here, the lower the pressure later.",
    Care.LIQUID_AT_COOL_END: (
        "From here on, leave the empty end of the tube outside the furnace, where the {names} collects, and draw it "
        "in little by little, only as that is used up."
    ),
    Care.MELTS_ON_PURPOSE: "This melts the charge, on purpose.",
    Care.HYDROGEN_UPTAKE_HEATS: (
        "The uptake gives off heat, so let the gas in slowly. Work behind a shield, away from flames."
    ),
    Care.REDUCTION_CAN_RUN_AWAY: "The reduction gives off heat, and can run away if it is hurried.",
    Care.KEEP_IN_GLOVEBOX: "Keep the product in the glovebox.",
    Care.WHITE_PHOSPHORUS: "White phosphorus may have condensed on the wall, and ignites in air: have sand at hand.",
    Care.GIVES_HYDROGEN_BACK: "This hydride may give its H2 back once the pressure is off.",
}

# What leads up to "heat at ...", in an open vessel and in a sealed tube.
_IN_THE_OPEN = {
    Purpose.DECOMPOSE: "Decompose the loose powder in {vessel}, {gas}:",
    Purpose.CALCINE: "Calcine in {vessel}, {gas}:",
    Purpose.SINTER: "Sinter in {vessel}, {gas}:",
    Purpose.SINTER_AGAIN: "Fire again in {vessel}, {gas}:",
    Purpose.AMMONOLYSE: "Spread it thinly in {vessel}, in a tube furnace inside a fume hood. Under NH3 at 200 mL/min,",
    Purpose.AMMONOLYSE_AGAIN: "Again {gas},",
    Purpose.MELT: "In {vessel}, {gas}, after flushing out the air,",
    Purpose.ANNEAL_PELLETS: "In the same vessel, to anneal the pellets,",
    Purpose.ANNEAL_BUTTON: "Anneal the button in {vessel}, {gas}:",
    Purpose.TAKE_UP_HYDROGEN: (
        "Load {vessel} that is rated for H2 at {rated_bar:g} bar and this temperature, with a relief valve. "
        "Test it for leaks, evacuate it, and then, keeping {bar:g} bar of H2,"
    ),
}
_IN_A_TUBE = {
    Purpose.REACT_IN_TUBE_AGAIN: "In the sleeve again,",
    Purpose.ANNEAL_PELLETS: _IN_THE_OPEN[Purpose.ANNEAL_PELLETS],
    Purpose.ANNEAL_BUTTON: "To anneal the button,",
}
_INTO_THE_SLEEVE = "Put the tube in a steel or ceramic sleeve, in a furnace {place}, and"
_WHOLE_TEXT = {
    Purpose.OXIDISE_METAL: (
        "{names} would burn in air, so first oxidise it on its own: put small pieces, 2 g at most, in {vessel} {gas}, "
        "raise the heat by {ramp:g} °C/min to {temperature_c:g} °C, and hold until the mass is constant and no metal "
        "shows on crushing. Weighing out the oxide or the carbonate instead is safer."
    ),
    Purpose.ANNEAL_INGOT: (
        "Cool at {ramp:g} °C/min to {temperature_c:g} °C, and anneal the ingot there for {hours:g} h."
    ),
    Purpose.DENSIFY: (
        "For a dense sample, hot-press or spark-plasma sinter at {temperature_c:g} °C and 50 MPa for {minutes:g} min, "
        "under Ar."
    ),
}
_ACTION: dict[Purpose, Action] = {
    Purpose.OXIDISE_METAL: "make",
    Purpose.MELT: "melt",
    Purpose.ANNEAL_INGOT: "anneal",
    Purpose.ANNEAL_PELLETS: "anneal",
    Purpose.ANNEAL_BUTTON: "anneal",
    Purpose.DENSIFY: "densify",
}


@lru_cache(maxsize=8192)
def furnace_steps(stage: Stage) -> tuple[Step, ...]:
    """The step that heats, and the one that cools if the stage has its own."""
    action = _ACTION.get(stage.purpose, "fire")
    # A metal that is oxidised on its own is not yet the batch, so its ramp is no part of the furnace programme.
    ramp = None if stage.purpose is Purpose.OXIDISE_METAL else stage.ramp_c_min
    gas, vessel = gas_name(stage.gas), vessel_name(stage.vessel)
    heating = Step(action, _heating_text(stage), stage.temperature_c, stage.hours, gas, vessel, ramp)
    if stage.cooling is None:
        return (heating,)
    text, ramp = _cooling_text(stage, stage.cooling), stage.cooling.ramp_c_min
    return heating, Step("cool", text, gas=None if stage.gas.is_sealed_in else gas, vessel=vessel, ramp_c_min=ramp)


def sentences(precautions: Iterable[Precaution]) -> list[str]:
    return [
        _CARE[each.care].format(
            names=listed(each.names) if each.names else "",
            gases=listed(each.gases) if each.gases else "",
            temperature_c=each.temperature_c,
        )
        for each in precautions
    ]


def _heating_text(stage: Stage) -> str:
    if stage.purpose in _WHOLE_TEXT:
        return " ".join([_filled(_WHOLE_TEXT[stage.purpose], stage), *_cool_end(stage)])
    if stage.follows_on:
        opening = "Without cooling,"
    elif stage.vessel.is_sealed:
        opening = _filled(_IN_A_TUBE.get(stage.purpose, _INTO_THE_SLEEVE), stage)
    else:
        opening = _filled(_IN_THE_OPEN[stage.purpose], stage)

    if stage.ramp_c_min <= SLOW_RAMP:
        heat = f"heat slowly, at {stage.ramp_c_min:g} °C/min,"
    else:
        heat = f"heat at {stage.ramp_c_min:g} °C/min"
    if stage.temperature_c:
        goal = f"{stage.temperature_c:g} °C"
    else:
        goal = "the temperature of a precedent, as the model has none,"
    hold = f"hold for {stage.hours:g} h" if stage.hours else "hold overnight"
    return " ".join([f"{opening} {heat} to {goal} and {hold}.", *_cool_end(stage), *sentences(stage.precautions)])


def _cool_end(stage: Stage) -> list[str]:
    if stage.cool_end_c is None:
        return []
    return [f"That is for the end with the charge: keep the empty end at {stage.cool_end_c:g} °C, and never hotter."]


def _filled(template: str, stage: Stage) -> str:
    return template.format(
        names=listed(stage.names) if stage.names else "",
        vessel=with_article(vessel_name(stage.vessel)),
        gas=in_gas(stage.gas),
        place="inside a fume hood" if stage.place is Place.FUME_HOOD else "behind a shield",
        ramp=stage.ramp_c_min,
        temperature_c=stage.temperature_c,
        hours=stage.hours,
        minutes=60 * (stage.hours or 0),
        bar=stage.pressure_bar,
        rated_bar=max(2 * stage.pressure_bar, 20),
    )


def _cooling_text(stage: Stage, cooling: Cooling) -> str:
    cool = f"Cool at {cooling.ramp_c_min:g} °C/min"
    precautions = [each for each in cooling.precautions if each.care is not Care.TAKES_UP_OXYGEN]
    if stage.vessel.is_sealed:
        place = "in the glovebox" if cooling.place is Place.GLOVEBOX else "in a fume hood"
        text = f"{cool} to room temperature. Only then, wrapped and behind a shield, open the tube {place}."
    elif stage.vessel == AUTOCLAVE:
        text = f"{cool} under the H2, and wait until the pressure stops falling. Vent, and flush with Ar."
    else:
        still = "" if stage.gas == AIR else f", still {in_gas(stage.gas)}"
        so_that = ", so that the solid takes up oxygen" if len(precautions) < len(cooling.precautions) else ""
        text = f"{cool} to room temperature{still}{so_that}."
        if stage.gas.is_flammable:
            text += " Flush with Ar before you open the furnace."
    return " ".join([text, *sentences(precautions)])
