"""The steps of the methods that keep all air out: a sealed tube, a melt, the arc and the autoclave."""

from collections.abc import Iterator
from functools import lru_cache

from precursa.chemistry.formula import Formula
from precursa.chemistry.wording import listed
from precursa.energetics.table import ZERO_C_K
from precursa.procedure.atmosphere import BOIL_AWAY, calcined_first
from precursa.procedure.bench import PRESS, USUAL_C, Charge, Plan, mixing, regrind
from precursa.procedure.demands import TOXIC_OXIDES
from precursa.procedure.methods import Regime, hydriding, is_storage_alloy
from precursa.procedure.open_firing import cooling
from precursa.procedure.steps import Step, heating, with_article
from precursa.procedure.temperature_limits import ceiling, melting_of
from precursa.procedure.tubes import LEAST_ML_G, MOST_BAR, oxygen_source, room_ml_g, vapour_holds
from precursa.procedure.vessels import AUTOCLAVE, SILICA_TUBE, open_vessel, tube_vessel

_LOST_IN_THE_ARC = ("Mn", "Sm", "Tm", "Sb", "Bi", "Pb")
_HEARTH = "water-cooled copper hearth"
_CALCINING_C = 925  # BaCO3 and SrCO3 react with an oxide here
_ANNEALED, _DENSIFIED = 0.8, 0.75  # of the melting point in kelvin


def is_fired_once(target: Formula) -> bool:
    """A tube that may hold OsO4 or mercury is opened only once."""
    return "O" in target.amounts and not TOXIC_OXIDES.isdisjoint(target.amounts)


def calcining_c(target: Formula) -> float:
    """For the reagents that lose their gas in the open, before a toxic oxide joins them."""
    return 25 * (min(_CALCINING_C, ceiling(Formula.of(_harmless(target))).firing_c) // 25)


def _harmless(target: Formula) -> dict[str, float]:
    return {each: amount for each, amount in target.amounts.items() if each not in TOXIC_OXIDES}


def sealed_tube(plan: Plan, charge: Charge) -> Iterator[Step]:
    vessel = tube_vessel(charge.host, plan.reagents)
    once = is_fired_once(plan.target)
    if once and (rest := calcined_first(plan.target, plan.reagents)):
        yield from _calcining(plan, [one.name for one in rest])
    else:
        mix, is_powder = mixing(plan, charge)
        yield from (mix, PRESS) if is_powder else (mix,)
    yield _sealing(plan, vessel)
    first_c = plan.hottest_c if once else plan.first_c or plan.hottest_c
    holds, opening, ramp = _warming(plan, charge, vessel)
    yield from holds
    yield heating("fire", opening, first_c, plan.hours if once else plan.first_hours, plan.gas, vessel, ramp)
    yield tube_opening(vessel, charge.boxed and not once, "P" in charge.bulk)
    yield regrind("Then", charge.boxed and not once, charge.toxic)
    for again in range(0 if once else 1 + plan.regrind):
        yield from [regrind("Then", charge.boxed, charge.toxic)] * again
        yield PRESS
        yield Step("seal", "Seal the pellets in a new tube, as before.", vessel=vessel)
        yield heating("fire", "In the sleeve again,", plan.hottest_c, plan.hours, plan.gas, vessel, ramp)
        yield tube_opening(vessel, charge.boxed)


def melt(plan: Plan, charge: Charge) -> Iterator[Step]:
    gas, melts_k = plan.gas, melting_of(plan.target).temperature_c + ZERO_C_K
    anneal_c, densify_c = (max(25 * round((share * melts_k - ZERO_C_K) / 25), 50) for share in (_ANNEALED, _DENSIFIED))
    vessel = open_vessel(charge.host, gas, plan.hottest_c or 0) if gas else tube_vessel(charge.host, plan.reagents)
    if plan.violent or any(how.with_water for how in charge.bulk.values()):
        yield mixing(plan, charge)[0]
    else:
        yield Step("mix", "Put the reagents together as small, clean pieces, with the one that melts first on top.")
    opening, ramp = "In {vessel}, {gas}, after flushing out the air,", 2
    if plan.sealed:
        yield _sealing(plan, vessel)
        holds, opening, ramp = _warming(plan, charge, vessel)
        yield from holds
    yield heating("melt", opening, plan.hottest_c, plan.hours, gas, vessel, ramp, "This melts the charge, on purpose.")
    text = f"Cool at 2 °C/min to {anneal_c} °C, and anneal the ingot there for 72 h."
    yield Step("anneal", text, anneal_c, 72, gas, vessel, 2)
    yield cooling(gas, vessel, charge.sensitive) if gas else tube_opening(vessel, charge.boxed)
    yield regrind("Then", charge.sensitive, charge.toxic)
    if plan.regrind:
        yield PRESS
        yield from [Step("seal", "Seal the pellets in a new tube, as before.", vessel=vessel)] * plan.sealed
        yield heating("anneal", "In the same vessel, to anneal the pellets,", anneal_c, 96, gas, vessel, 2)
        yield cooling(gas, vessel, charge.sensitive) if gas else tube_opening(vessel, charge.boxed)
    text = f"For a dense sample, hot-press or spark-plasma sinter at {densify_c} °C and 50 MPa for 15 min, under Ar."
    yield Step("densify", text, densify_c, 0.25, "Ar", "graphite die", 50)


def arc_melting(plan: Plan, charge: Charge) -> Iterator[Step]:
    yield from _in_the_arc(charge)
    vessel = "wrap of tantalum foil" + f" inside a {SILICA_TUBE}" * plan.sealed
    if plan.sealed:
        yield Step("seal", "Wrap the button in tantalum foil, and seal it in an evacuated silica tube.", vessel=vessel)
    opening = "To anneal the button," if plan.sealed else "Anneal the button in {vessel}, {gas}:"
    yield heating("anneal", opening, plan.hottest_c, plan.hours, plan.gas, vessel, 5)
    yield cooling(plan.gas, vessel, False) if plan.gas else tube_opening(vessel, False)
    yield Step("regrind", "Crush or file a piece of the button to a powder, which may be flammable.")


def under_hydrogen(plan: Plan, charge: Charge) -> Iterator[Step]:
    regime, alloy = hydriding(plan.target), is_storage_alloy(charge.host)
    bar = regime.pressure_bar if isinstance(regime, Regime) else 1
    if len(plan.reagents) == 1:
        yield Step("mix", "Cut or crush it to small pieces with a fresh surface, under Ar.", gas="Ar")
    elif alloy and all("H" not in one.elements for one in plan.reagents):
        yield from _in_the_arc(charge)
        yield Step("regrind", "Crush the button to a coarse powder under Ar.", gas="Ar")
    elif any(how.soft for how in charge.bulk.values()):
        yield mixing(plan, charge)[0]
    else:
        yield Step("mix", "Ball-mill together under Ar for 2 h.", gas="Ar", vessel="steel mill")
    opening = (
        f"Load {{vessel}} that is rated for H2 at {max(2 * bar, 20)} bar and this temperature, with a relief valve. "
        f"Test it for leaks, evacuate it, and then, keeping {bar} bar of H2,"
    )
    remark = "The uptake gives off heat, so let the gas in slowly. Work behind a shield, away from flames."
    yield heating("fire", opening, plan.hottest_c, plan.hours, "H2", AUTOCLAVE, 2, remark)
    text = "Cool at 2 °C/min under the H2, and wait until the pressure stops falling. Vent, and flush with Ar."
    text += " This hydride may give its H2 back once the pressure is off." * alloy
    yield Step("cool", text, gas="H2", vessel=AUTOCLAVE, ramp_c_min=2)
    yield Step("regrind", "Open and grind in a glovebox, as the powder can ignite in air. Repeat if metal is left.")


def _calcining(plan: Plan, names: list[str]) -> Iterator[Step]:
    """The reagents that give off gas lose it in the open, before the toxic ones are added."""
    toxic = listed([one.name for one in plan.reagents if one.name not in names])
    oxides, hot_c = _harmless(plan.target), calcining_c(plan.target)
    yield Step("mix", f"Keep the {toxic} aside. Grind {listed(names)} in an agate mortar.", vessel="agate mortar")
    remark = "Regrind and repeat until the mass is constant and X-rays show no carbonate: its gas would burst the tube."
    yield heating("fire", "Calcine in {vessel}, {gas}:", hot_c, 24, "air", open_vessel(oxides, "air", hot_c), 5, remark)
    text = f"Let it cool under dry gas, as it takes CO2 back from air, and grind it with the {toxic} in a glovebox."
    yield Step("regrind", text, vessel="agate mortar")
    yield PRESS


def _sealing(plan: Plan, vessel: str) -> Step:
    oxygen = max(-plan.released.get("O2", 0), 0) if plan.gas else 0
    # While the amounts are open, the solid source may have to give all of the oxygen.
    most = oxygen or bool(plan.gas) * plan.target.amounts.get("O", 0) / 2
    # An excess of a volatile element has nothing to react with, and stays as vapour.
    spare = sum(
        share * plan.target.amounts.get(each, 0) for each, share in plan.weighed_in.items() if each in BOIL_AWAY
    )
    room = room_ml_g(plan.target, plan.reagents, most + spare / 2, plan.hottest_c or USUAL_C)
    text = f"Load into {with_article(vessel.replace('sealed ', ''))}."
    text += " Weld the metal tube shut under Ar." * ("welded" in vessel)
    text += f" {oxygen_source(plan.target, oxygen)}" if plan.gas else ""
    text += f" Evacuate the silica tube and seal it, keeping the charge cool. Allow {room} mL for each gram"
    if room > LEAST_ML_G:
        text += f", which keeps its gas under {MOST_BAR} bar"
    return Step(
        "seal", f"{text}, and put at most {1 if room > LEAST_ML_G or plan.violent else 5} g in a tube.", vessel=vessel
    )


def _warming(plan: Plan, charge: Charge, vessel: str) -> tuple[list[Step], str, int]:
    """The holds on the way up, with the opening and the ramp of the step that follows them."""
    place = "inside a fume hood" if charge.toxic else "behind a shield"
    steps, opening = [], f"Put the tube in a steel or ceramic sleeve, in a furnace {place}, and"
    for hold in vapour_holds(plan.target, plan.reagents, plan.hottest_c or USUAL_C):
        steps.append(heating("fire", opening, hold.temperature_c, hold.hours, plan.gas, vessel, 0.5, hold.remark))
        opening = "Without cooling,"
    gentle = steps or plan.violent or charge.toxic or any(how.soft for how in charge.bulk.values())
    return steps, opening, 1 if gentle or not charge.main.isdisjoint({"S", "P"}) else 2


@lru_cache(maxsize=64)
def tube_opening(vessel: str, boxed: bool, phosphorus: bool = False) -> Step:
    place = "in the glovebox" if boxed else "in a fume hood"
    text = f"Cool at 2 °C/min to room temperature. Only then, wrapped and behind a shield, open the tube {place}."
    text += " White phosphorus may have condensed on the wall, and ignites in air: have sand at hand." * phosphorus
    return Step("cool", text, vessel=vessel, ramp_c_min=2)


def _in_the_arc(charge: Charge) -> Iterator[Step]:
    lost = [element for element in _LOST_IN_THE_ARC if element in charge.host]
    text = "Put clean pieces on the hearth, with the highest-melting on top. Press powders, or the arc scatters them."
    yield Step("mix", text, vessel=_HEARTH)
    text = "Under Ar, melt a Ti or Zr getter, then the charge. Turn the button over and melt it again, four times."
    text += f" Weigh it, and make up any loss as {listed(lost)}." if lost else " It should lose under 1% of its mass."
    yield Step("arc melt", text, gas="Ar", vessel=_HEARTH)
