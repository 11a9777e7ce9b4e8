"""Whether the vessel stands the firing, and whether what is really weighed may go into it."""

from precursa.chemistry.reagents.bottles import Bottle
from precursa.knowledge.gases import Atmosphere
from precursa.procedure.choose.charge import USUAL_C
from precursa.procedure.choose.hydrates import dries_cleanly, is_wet
from precursa.procedure.choose.limits import vessel_limits_passed
from precursa.procedure.choose.methods import reduction_window
from precursa.procedure.choose.tubes import MOST_BAR
from precursa.procedure.choose.vapours import contents_of, pressure_bar
from precursa.procedure.firing import Firing, Method
from precursa.procedure.profile.route import Profile
from precursa.procedure.rules.rule import Kind, firing_rule


@firing_rule("vessel-too-hot", Kind.UNSAFE)
def is_too_hot_for_its_vessel(profile: Profile, firing: Firing) -> str | None:
    """A stage is hotter than its vessel stands. Silica stands less with the vapour of an alkali metal in it."""
    for temperature_c, limit in vessel_limits_passed(profile.target, firing):
        return f"{temperature_c:g} °C is above {limit.firing_c:g} °C, where {limit.reason}"
    return None


@firing_rule("tube-pressure", Kind.UNSAFE)
def could_burst_its_tube(profile: Profile, firing: Firing) -> str | None:
    """All that can be gas in a sealed tube would pass `tube_pressure_bar` at some stage, in the room that it has."""
    sealing = firing.sealing
    if sealing is None or firing.conditions.method is Method.HYDRIDE_REDUCTION:  # whose reagents only make the parent
        return None
    contents = contents_of(profile, sealing.gas, firing.weighing.excess)
    for stage in firing.stages:
        if stage.vessel.is_sealed:
            temperature_c = stage.temperature_c or USUAL_C
            bar = pressure_bar(contents, sealing.room_ml_g, temperature_c, stage.cool_end_c)
            if bar > MOST_BAR:
                return (
                    f"at {temperature_c:g} °C, a tube with {sealing.room_ml_g:g} mL for each gram could reach "
                    f"{bar:.0f} bar, and is safe only to {MOST_BAR:g}"
                )
    return None


@firing_rule("hydride-tube-too-hot", Kind.UNSAFE)
def is_too_hot_for_a_hydride(profile: Profile, firing: Firing) -> str | None:
    """A tube that holds a hydride is taken above the window of its reduction."""
    gas, hottest_c = firing.conditions.gas, firing.conditions.hottest_c
    if gas.is_sealed_in and gas.reagent and hottest_c:
        _, _, high_c = reduction_window(profile.target, gas.reagent).temperature_c
        if hottest_c > high_c:
            return f"above {high_c:g} °C the reduction by {gas.reagent} can run away and burst its tube"
    return None


@firing_rule("additive-in-tube", Kind.UNSAFE)
def seals_an_additive_in(profile: Profile, firing: Firing) -> str | None:
    """An additive that gives off gas, such as NH4Cl or glucose, goes into a sealed tube."""
    if firing.conditions.gas.atmosphere is Atmosphere.SEALED:
        for one in profile.additives:
            if "H" in one.elements or ("O" in one.elements and not one.elements.isdisjoint({"C", "N"})):
                return f"the additive {one} gives off gas, which would burst a sealed tube"
    return None


@firing_rule("water-in-tube", Kind.UNSAFE)
def seals_water_in(profile: Profile, firing: Firing) -> str | None:
    """A hydrate or a solution is weighed into a sealed tube: Na2S·9H2O for Na3PS4."""
    if firing.conditions.gas.atmosphere is Atmosphere.SEALED or profile.reducing_hydride:
        return _wet_form(profile, firing, "would burst a sealed tube")
    return None


@firing_rule("water-spoils-target", Kind.INFEASIBLE)
def is_spoiled_by_water(profile: Profile, firing: Firing) -> str | None:
    """A hydrate or a solution is weighed for a target that its steam would spoil."""
    return _wet_form(profile, firing, "would spoil the target") if profile.target.must_be_dry else None


def _wet_form(profile: Profile, firing: Firing, harm: str) -> str | None:
    """The reagents of a suggested route are dried first, so only a set of the user's own can have one."""
    if profile.batch.own_forms is None or firing.weighing.sheet is None:
        return None
    for line in firing.weighing.sheet.lines:
        if is_wet(bottle := Bottle(line.form)):
            remedy = "dry it, and weigh it as anhydrous" if dries_cleanly(bottle.reagent) else "it does not dry cleanly"
            return f"the water of {line.form} {harm}: {remedy}"
    return None


RULES = (
    is_too_hot_for_its_vessel,
    could_burst_its_tube,
    is_too_hot_for_a_hydride,
    seals_an_additive_in,
    seals_water_in,
    is_spoiled_by_water,
)
