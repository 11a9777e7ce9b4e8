"""The steps of a firing in air or under a flow of gas: of a powder, and of ammonolysis."""

from collections.abc import Iterator
from functools import lru_cache

from precursa.chemistry.evaporation import LOST_FROM_CERAMICS
from precursa.chemistry.reagents.identity import reagent
from precursa.chemistry.wording import listed
from precursa.procedure.atmosphere import would_char
from precursa.procedure.bench import PRESS, USUAL_C, Charge, Plan, mixing, regrind
from precursa.procedure.handling import FLAMMABLE_POWDERS, handling
from precursa.procedure.steps import Step, heating, under
from precursa.procedure.vessels import open_vessel
from precursa.procedure.water import TARNISHING

_VENTED = ("NH3", "NO2", "HCl", "HF", "CO", "SO2", "H2", "Cl2")
_MELTS_EARLY_C = 300, 900


def powder(plan: Plan, charge: Charge) -> Iterator[Step]:
    gas, hottest_c = plan.gas or "Ar", plan.hottest_c
    first_c, oxide = plan.first_c or hottest_c, "O" in charge.host
    if gas in ("air", "O2") and (metals := [name for name in charge.solids if name in TARNISHING]):
        yield _oxidising(metals)
        oxides = {f"{name}O": handling(reagent(f"{name}O")) for name in metals}
        solids, bulk = ({name: how for name, how in each.items() if name not in metals} | oxides for each in charge[:2])
        charge = charge._replace(solids=solids, bulk=bulk)
    yield mixing(plan, charge)[0]
    decomposing = list(_decomposing(plan, charge, first_c or USUAL_C, gas))
    yield from decomposing

    vessel, opening = open_vessel(charge.host, gas, first_c or USUAL_C, plan.reagents), "Calcine in {vessel}, {gas}:"
    remark, ramp = _before_heating(gas, charge.toxic), 1 if plan.violent else 5 if oxide else 2
    if gas in ("air", "O2") and (burning := [name for name in charge.bulk if name in FLAMMABLE_POWDERS]):
        remark, ramp = f"{listed(burning)} can catch fire: spread it thinly, and try under 1 g first. {remark}", 1
    if not decomposing and (gases := _vented(plan)):
        remark = f"{remark} Vent the {listed(gases)}.".lstrip()
    # What melts no higher than the decomposition has reacted by now.
    least_c = (decomposing[0].temperature_c or 0) + 80 if decomposing else _MELTS_EARLY_C[0]
    early = [(how.melts_c, name) for name, how in charge.bulk.items() if how.melts_c and how.melts_c >= least_c]
    melts_c, name = min(early, default=(0, ""))
    if first_c and early and melts_c < min(first_c - 50, _MELTS_EARLY_C[1]):
        why = f"This lets {name} react before it melts or evaporates. {remark}"
        yield heating("fire", opening, 50 * ((melts_c - 30) // 50), 4, gas, vessel, ramp, why)
        opening, remark = "Without cooling,", ""
    yield heating("fire", opening, first_c, plan.first_hours, gas, vessel, ramp, remark)
    boxed = charge.sensitive if oxide else charge.boxed
    if plan.powder_only:
        yield cooling(gas, vessel, charge.sensitive)
        yield regrind("Then, and again after a second such firing if X-rays show reagents,", boxed, charge.toxic)
        return
    again = regrind(_after_heating(gas), boxed, charge.toxic), PRESS
    yield from again

    remark = ""
    if plan.powder_bed:
        remark = "Bury the pellets in a powder bed of the same mixture, and cover it."
    elif oxide and (hottest_c or 0) >= 900 and not LOST_FROM_CERAMICS.isdisjoint(charge.main):
        remark = "Bury the pellets in spare powder, against evaporation."
    elif (hottest_c or 0) > 1750 and {"Si", "N"} <= charge.main:
        remark = "Above 1750 °C, silicon nitrides need about 10 bar of N2, in a gas-pressure furnace."
    vessel = open_vessel(charge.host, gas, hottest_c or USUAL_C, plan.reagents)
    yield heating("fire", "Sinter in {vessel}, {gas}:", hottest_c, plan.hours, gas, vessel, 5, remark)
    if plan.regrind:
        yield from again
        yield heating("fire", "Fire again in {vessel}, {gas}:", hottest_c, plan.hours, gas, vessel, 5, remark)
    yield cooling(gas, vessel, charge.sensitive, gas.startswith("O2") and not charge.main.isdisjoint({"Cu", "Co"}))


def ammonolysis(plan: Plan, charge: Charge) -> Iterator[Step]:
    vessel = open_vessel(charge.host, "NH3", plan.hottest_c or USUAL_C)
    yield mixing(plan, charge)[0]
    yield from _decomposing(plan, charge, plan.hottest_c or USUAL_C, "NH3")
    opening = "Spread it thinly in {vessel}, in a tube furnace inside a fume hood. Under NH3 at 200 mL/min,"
    remark = "Flush out the air with Ar first, and lead the outlet through an empty trap into dilute acid."
    if any(map(would_char, plan.reagents)):
        remark += (
            " Hot NH3 and carbon give HCN, which is highly toxic and passes the acid: add a trap of NaOH after it."
        )
    yield heating("fire", opening, plan.hottest_c, plan.hours, "NH3", vessel, 5, remark)
    yield regrind(_after_heating("NH3"), charge.boxed, charge.toxic)
    remark = "Repeat until the mass and the colour stop changing."
    yield heating("fire", "Again {gas},", plan.hottest_c, plan.hours, "NH3", vessel, 5, remark)
    yield cooling("NH3", vessel, charge.sensitive)


@lru_cache(maxsize=256)
def cooling(gas: str, vessel: str, boxed: bool, slowly: bool = False) -> Step:
    ramp = 1 if slowly else 5
    text = f"Cool at {ramp} °C/min to room temperature" + f", still {under(gas)}" * (gas != "air")
    text += ", so that the solid takes up oxygen." if slowly else "."
    text += " Flush with Ar before you open the furnace." * _burns(gas)
    return Step("cool", text + " Keep the product in the glovebox." * boxed, None, None, gas, vessel, ramp)


def _oxidising(metals: list[str]) -> Step:
    text = (
        f"{listed(metals)} would burn in air, so first oxidise it on its own: put small pieces, 2 g at most, in "
        "an alumina boat under flowing 1% O2 in Ar, raise the heat by 1 °C/min to 400 °C, and hold until the mass is "
        "constant and no metal shows on crushing. Weighing out the oxide or the carbonate instead is safer."
    )
    return Step("make", text, 400, 24, "1% O2 in Ar", "alumina boat")


def _decomposing(plan: Plan, charge: Charge, first_c: float, gas: str) -> Iterator[Step]:
    """A firing of its own for what froths, as the cake has to be broken up afterwards."""
    frothing = {name: how.froths_c for name, how in charge.bulk.items() if how.froths_c}
    if not frothing or (at_c := min(max(frothing.values()), 50 * ((first_c - 50) // 50))) < 150:
        return
    # A gas that burns must not meet NO2. An oxide that is to be nitrided can be made in air.
    before_hydrogen = _burns(gas) and plan.released.get("NO2", 0) > 0
    gas = "air" if gas == "NH3" and "NO2" in plan.released else "Ar" if _burns(gas) else gas
    gases = _vented(plan)
    remark = f"{listed(frothing)} can froth: fill the crucible under a third"
    remark += f", and vent the {listed(gases)}." if gases else "."
    remark += " Go on until no more brown fumes come: no nitrate may meet the reducing gas." * before_hydrogen
    remark += " The mixture can ignite: try under 1 g first." * plan.violent
    remark += " Keep the furnace under extraction." * charge.toxic
    vessel = open_vessel(charge.host, gas, at_c, plan.reagents).removesuffix(" with a lid")
    ramp = 1 if plan.violent else 2
    yield heating("fire", "Decompose the loose powder in {vessel}, {gas}:", at_c, 4, gas, vessel, ramp, remark)
    yield regrind(_after_heating(gas), charge.boxed and gas != "air", charge.toxic)


def _vented(plan: Plan) -> list[str]:
    return [gas for gas, moles in plan.released.items() if moles > 0 and gas in _VENTED]


@lru_cache(maxsize=64)
def _before_heating(gas: str, toxic: bool) -> str:
    if _burns(gas):
        remark = "Flush out the air with Ar first, and vent the outlet."
    elif "pressure" in gas:
        remark = "This needs a furnace that is rated for oxygen at pressure."
    else:
        remark = "" if gas in ("air", "O2") else "Flush out the air first."
    toxic = toxic or gas.split()[0] in ("H2S", "H2Se", "Cl2", "F2", "NH3")
    return f"{remark} Keep the furnace under extraction.".lstrip() if toxic else remark


def _after_heating(gas: str) -> str:
    if _burns(gas):
        return "Let it cool under the gas, flush with Ar, and"
    return "Let it cool, and" if gas == "air" else "Let it cool under the gas, and"


def _burns(gas: str) -> bool:
    return "H2" in gas or gas == "NH3"
