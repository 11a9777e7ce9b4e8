"""A route's whole procedure, from its reagents, its method and its firing. The rules are model-labelled."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from precursa.chemistry.elements import ALKALI, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.energetics.table import ZERO_C_K
from precursa.procedure.demands import TOXIC_OXIDES
from precursa.procedure.handling import REACTIVE_METALS, handling, with_water
from precursa.procedure.methods import Method, Regime, hydriding, is_storage_alloy
from precursa.procedure.steps import Step, check, drying, heating, listed, with_article
from precursa.procedure.temperature_limits import host_of, melting_of
from precursa.procedure.tubes import LEAST_ML_G, MOST_BAR, oxygen_source, room_ml_g, vapour_holds
from precursa.procedure.vessels import AUTOCLAVE, open_vessel, tube_vessel

_TOXIC_FUMES = frozenset("As Be Cd Hg Tl Os Pb Se Te Ru".split())
_LOST_IN_THE_ARC = ("Mn", "Sm", "Tm", "Sb", "Bi", "Pb")
_IGNITE_WITH_METALS = frozenset({"S", "Se", "Te", "P", "I", "Br"})
_MAIN = 0.05  # of the cations


@dataclass(slots=True)
class Plan:
    """All that a procedure follows from."""

    target: Formula
    reagents: Sequence[Reagent]
    method: Method
    gas: str | None
    sealed: bool
    first_c: float | None  # the firing that makes the powder
    hottest_c: float | None
    hours: float | None  # at the hottest
    released: Mapping[str, float]  # moles of gas for each of the target
    violent: bool = False  # the mixture has the heat to run away
    grams: float | None = None  # of target
    masses_g: Mapping[str, float] = field(default_factory=dict)  # by the form that is weighed
    hydrates: Sequence[str] = ()  # forms to dry before they are weighed
    excess: Mapping[str, float] = field(default_factory=dict)  # suggested, and not in the masses
    impurities: tuple[str, ...] = ()
    regrind: bool = False  # and fire, once more than is usual
    powder_bed: bool = False  # whatever the target


@dataclass(frozen=True, slots=True)
class _Product:
    host: dict[str, float]
    main: frozenset[str]
    sensitive: bool  # to moist air
    toxic: bool


def procedure(plan: Plan) -> tuple[Step, ...]:
    product, boxed = _product(plan.target), [one.name for one in plan.reagents if handling(one).glovebox]
    wet = frozenset(form.partition("·")[0] for form in (*plan.masses_g, *plan.hydrates) if "·" in form)
    return (
        *drying(plan.reagents, plan.hydrates, wet),
        _weigh(plan, boxed, product.toxic),
        *_METHODS[plan.method](plan, product, bool(boxed) or product.sensitive),
        check(plan.impurities),
    )


@lru_cache(maxsize=1024)
def _product(target: Formula) -> _Product:
    host = host_of(target)
    cations = sum(amount for element, amount in host.items() if element not in VOLATILE)
    main = frozenset(element for element, amount in host.items() if amount >= _MAIN * cations)
    return _Product(host, main, with_water(host) is not None, not _TOXIC_FUMES.isdisjoint(target.amounts))


def _weigh(plan: Plan, boxed: Sequence[str], toxic: bool) -> Step:
    if plan.masses_g:
        what = listed(
            f"{g:.4f} g of {form}" if g >= 0.1 else f"{g:#.4g} g of {form}" for form, g in plan.masses_g.items()
        )
    else:
        what = f"{listed(one.name for one in plan.reagents)} in the ratio of the reaction"
    text = (
        f"Weigh {what}, in a glovebox: air spoils {listed(boxed)}."
        if boxed
        else f"Weigh {what}{', in a fume hood' * toxic}."
    )
    if plan.excess:
        shares = listed(f"{share:.0%} of {element}" for element, share in plan.excess.items())
        text += f" An excess of about {shares} would make up for what evaporates; it is not included."
    return Step("weigh", text, gas="Ar" if boxed else None)


def _mix(plan: Plan, product: _Product, boxed: bool) -> tuple[Step, bool]:
    """And whether the mixture is a powder, which can be pressed."""
    place = ", in the glovebox" if boxed else ", in a fume hood" if product.toxic else ""
    if soft := [one.name for one in plan.reagents if handling(one).soft and one.elements <= product.main]:
        text = f"Do not grind {listed(soft)}: add it in small, clean pieces to the rest{place}."
        fierce = [one.name for one in plan.reagents if one.name in _IGNITE_WITH_METALS]
        if fierce and not REACTIVE_METALS.isdisjoint(soft):
            text += f" Keep the {listed(fierce)} apart, in a crucible of its own, so that only its vapour reaches it."
        return Step("mix", text), False
    if plan.violent:
        return Step("mix", f"Grind each reagent by itself, then blend them gently with a spatula{place}."), False
    return _grind(place, any(handling(one).dry_mixing for one in plan.reagents) or boxed), True


@lru_cache(maxsize=16)
def _grind(place: str, dry: bool) -> Step:
    how = "dry" if dry else "under ethanol"
    text = f"Grind together {how} for 20 min in an agate mortar{place}" + ", and let the powder dry" * (not dry)
    return Step("mix", f"{text}.", vessel="agate mortar")


@lru_cache(maxsize=64)
def _regrind(opening: str, boxed: bool, toxic: bool) -> Step:
    place = " in the glovebox" if boxed else " in a fume hood" if toxic else ""
    return Step("regrind", f"{opening} grind the product to a fine powder{place}.", vessel="agate mortar")


_PRESS = Step("press", "Press into pellets at about 200 MPa.", vessel="steel die")


def _on_the_way(plan: Plan, product: _Product, boxed: bool, first_c: float, gas: str) -> Iterator[Step]:
    """A firing of its own for what froths, as the cake has to be broken up afterwards."""
    frothing = [
        one for one in plan.reagents if handling(one).froths_c and not one.elements.isdisjoint(product.main - {"O"})
    ]
    if frothing and (at_c := max(handling(one).froths_c or 0 for one in frothing)) <= first_c - 100:
        # Hydrogen and ammonia must not meet NO2.
        gas = "air" if gas == "NH3" else "Ar" if "H2" in gas else gas
        gases = [each for each in ("NH3", "NO2", "HCl", "HF", "CO") if plan.released.get(each, 0) > 0]
        remark = f"{listed(one.name for one in frothing)} can froth: fill the crucible under a third"
        remark += f", and vent the {listed(gases)}." if gases else "."
        vessel = open_vessel(product.host, gas, at_c).removesuffix(" with a lid")
        yield heating("fire", "Decompose the loose powder in {vessel}, {gas}:", at_c, 4, gas, vessel, 2, remark)
        yield _regrind("Let it cool, and", boxed, product.toxic)


def _first_hours(plan: Plan) -> float:
    return min(max(plan.hours or 0, 6), 24 if plan.sealed else 12)


def _in_the_open(plan: Plan, product: _Product, boxed: bool) -> Iterator[Step]:
    gas, hottest_c = plan.gas or "Ar", plan.hottest_c
    first_c = plan.first_c or hottest_c
    vessel, opening, ramp = open_vessel(product.host, gas, first_c or 0), "Calcine in {vessel}, {gas}:", 5.0
    yield _mix(plan, product, boxed)[0]
    yield from _on_the_way(plan, product, boxed, first_c or 1000, gas)
    remark = _about_gas(gas, product)
    ramp = 1 if plan.violent else 2 if "O" not in product.host else ramp
    melts_c, name = min(
        ((handling(one).melts_c or 9999, one.name) for one in plan.reagents if one.elements - VOLATILE <= product.main),
        default=(9999, ""),
    )
    if first_c and 400 <= melts_c < min(first_c - 50, 900):
        hold = f"This lets {name} react before it melts or evaporates. {remark}"
        yield heating("fire", opening, 50 * ((melts_c - 30) // 50), 4, gas, vessel, ramp, hold)
        opening, remark = "Without cooling,", ""
    yield heating("fire", opening, first_c, _first_hours(plan), gas, vessel, ramp, remark)
    yield _regrind("Let it cool, and" if gas == "air" else "Let it cool under the gas, and", boxed, product.toxic)
    yield _PRESS
    volatile = "O" in product.host and product.main & (ALKALI | {"Pb", "Bi"}) and (hottest_c or 0) >= 900
    remark = "Bury the pellets in spare powder, against evaporation." if volatile else ""
    remark = "Bury the pellets in a powder bed of the same mixture, and cover it." if plan.powder_bed else remark
    if (hottest_c or 0) > 1750 and {"Si", "N"} <= product.host.keys():
        remark = "Above 1750 °C, silicon nitrides need about 10 bar of N2, in a gas-pressure furnace."
    vessel = open_vessel(product.host, gas, hottest_c or 0)
    yield heating("fire", "Sinter in {vessel}, {gas}:", hottest_c, plan.hours, gas, vessel, 5, remark)
    if plan.regrind:
        yield _regrind("Let it cool, and" if gas == "air" else "Let it cool under the gas, and", boxed, product.toxic)
        yield _PRESS
        yield heating("fire", "Fire again in {vessel}, {gas}:", hottest_c, plan.hours, gas, vessel, 5, remark)
    yield _cool(
        gas, vessel, product.sensitive or (boxed and "O" not in product.host), gas == "O2" and "Cu" in product.main
    )


def _about_gas(gas: str, product: _Product) -> str:
    remarks = ["Flush out the air first."] * (gas not in ("air", "O2") and "H2" not in gas and gas != "NH3")
    remarks += [f"Flush out the air with Ar before the {'NH3' if gas == 'NH3' else 'H2'}, and vent the outlet."] * (
        "H2" in gas or gas == "NH3"
    )
    remarks += ["This needs a furnace that is rated for oxygen at pressure."] * ("pressure" in gas)
    remarks += ["Keep the furnace under extraction."] * product.toxic
    return " ".join(remarks)


@lru_cache(maxsize=256)
def _cool(gas: str, vessel: str, boxed: bool, slowly: bool) -> Step:
    ramp = 1 if slowly else 5
    text = f"Cool at {ramp} °C/min" + f" under the {gas}" * (gas != "air") + " to room temperature"
    text += ", so that the solid takes up oxygen." if slowly else "."
    text += " Flush with Ar before you open the furnace." * ("H2" in gas or gas == "NH3")
    return Step("cool", text + " Keep the product in the glovebox." * boxed, None, None, gas, vessel, ramp)


def _seal(plan: Plan, vessel: str, hottest_c: float) -> Step:
    oxygen = max(-plan.released.get("O2", 0), 0)
    room = room_ml_g(plan.target, plan.reagents, oxygen, hottest_c)
    text = f"Load into {with_article(vessel.replace('sealed ', ''))}."
    text += " Weld the metal tube shut under Ar." * ("welded" in vessel)
    text += f" {oxygen_source(plan.target, oxygen, plan.grams)}" if oxygen > 1e-3 else ""
    text += f" Evacuate the silica tube and seal it, keeping the charge cool. Allow {room} mL for each gram"
    text += (
        f", which keeps its gas under {MOST_BAR} bar" * (room > LEAST_ML_G) + ", and use several tubes for over 5 g."
    )
    return Step("seal", text, vessel=vessel)


def _heat_tube(plan: Plan, product: _Product, vessel: str, goal_c: float | None) -> tuple[list[Step], str, float]:
    """The holds on the way up, with the opening and the ramp of the step that follows them."""
    opening = "Put the tube in a steel or ceramic sleeve, in a furnace " + (
        "inside a fume hood, and" if product.toxic else "behind a shield, and"
    )
    steps = []
    for hold in vapour_holds(plan.target, plan.reagents, plan.hottest_c or 1000):
        if hold.temperature_c < (goal_c or 1000):
            steps.append(heating("fire", opening, hold.temperature_c, hold.hours, plan.gas, vessel, 0.5, hold.remark))
            opening = "Without cooling,"
    gentle = steps or plan.violent or product.toxic or any(handling(one).soft for one in plan.reagents)
    return steps, opening, 1 if gentle or not product.host.keys().isdisjoint({"S", "P"}) else 2


def _opening(product: _Product, boxed: bool, vessel: str) -> Step:
    place = "in the glovebox" if boxed and product.host.keys().isdisjoint(TOXIC_OXIDES) else "in a fume hood"
    text = f"Cool at 2 °C/min to room temperature. Only then, wrapped and behind a shield, open the tube {place}."
    return Step("cool", text, vessel=vessel, ramp_c_min=2)


def _in_a_tube(plan: Plan, product: _Product, boxed: bool) -> Iterator[Step]:
    vessel = tube_vessel(product.host, plan.reagents)
    mix, powder = _mix(plan, product, boxed)
    yield from (mix, _PRESS) if powder else (mix,)
    yield _seal(plan, vessel, plan.hottest_c or 1000)
    # A tube that holds OsO4 or mercury is opened once, and one with a source of oxygen has no more to give.
    once = "O" in product.host and not TOXIC_OXIDES.isdisjoint(plan.target.amounts)
    first_c = plan.hottest_c if once else plan.first_c or plan.hottest_c
    holds, opening, ramp = _heat_tube(plan, product, vessel, first_c)
    yield from holds
    yield heating("fire", opening, first_c, plan.hours if once else _first_hours(plan), plan.gas, vessel, ramp)
    yield _opening(product, boxed, vessel)
    yield _regrind("Then", boxed and not once, product.toxic)
    for again in range(0 if once else 1 + plan.regrind):
        yield from [_regrind("Then", boxed, product.toxic)] * again
        yield _PRESS
        yield Step("seal", "Seal the pellets in a new tube, as before.", vessel=vessel)
        yield heating("fire", "In the sleeve again,", plan.hottest_c, plan.hours, plan.gas, vessel, ramp)
        yield _opening(product, boxed, vessel)


def _melted(plan: Plan, product: _Product, boxed: bool) -> Iterator[Step]:
    gas, melts_k = plan.gas, melting_of(plan.target).temperature_c + ZERO_C_K
    anneal_c, densify_c = (max(25 * round((share * melts_k - ZERO_C_K) / 25), 100) for share in (0.8, 0.75))
    vessel = open_vessel(product.host, gas, plan.hottest_c or 0) if gas else tube_vessel(product.host, plan.reagents)
    yield Step("mix", "Put the reagents together as small, clean pieces, with the one that melts first on top.")
    opening, ramp = "In {vessel}, {gas}, after flushing out the air,", 2.0
    if gas is None:
        yield _seal(plan, vessel, plan.hottest_c or 1000)
        holds, opening, ramp = _heat_tube(plan, product, vessel, plan.hottest_c)
        yield from holds
    yield heating("melt", opening, plan.hottest_c, plan.hours, gas, vessel, ramp, "This melts the charge, on purpose.")
    text = f"Cool at 2 °C/min to {anneal_c} °C, and anneal the ingot there for 72 h."
    yield Step("anneal", text, anneal_c, 72, gas, vessel, 2)
    yield _cool(gas, vessel, product.sensitive, False) if gas else _opening(product, boxed, vessel)
    yield _regrind("Then", product.sensitive, product.toxic)
    if plan.regrind:
        yield _PRESS
        yield from [Step("seal", "Seal the pellets in a new tube, as before.", vessel=vessel)] * (gas is None)
        yield heating("anneal", "In the same vessel, to anneal the pellets,", anneal_c, 96, gas, vessel, 2)
        yield _cool(gas, vessel, product.sensitive, False) if gas else _opening(product, boxed, vessel)
    text = f"For a dense sample, hot-press or spark-plasma sinter at {densify_c} °C and 50 MPa for 15 min, under Ar."
    yield Step("densify", text, densify_c, 0.25, "Ar", "graphite die", 50)


def _arc(product: _Product) -> Iterator[Step]:
    lost = [element for element in _LOST_IN_THE_ARC if element in product.host]
    text = "Put clean pieces on the hearth, with the highest-melting on top. Press powders, or the arc scatters them."
    yield Step("mix", text, vessel="water-cooled copper hearth")
    text = "Under Ar, melt a Ti or Zr getter, then the charge. Turn the button over and melt it again, four times."
    text += f" Weigh it, and make up any loss as {listed(lost)}." if lost else " It should lose under 1% of its mass."
    yield Step("arc melt", text, gas="Ar", vessel="water-cooled copper hearth")


def _arc_melted(plan: Plan, product: _Product, boxed: bool) -> Iterator[Step]:
    yield from _arc(product)
    vessel = "wrap of tantalum foil" + " inside a sealed silica tube" * (plan.gas is None)
    if plan.gas is None:
        yield Step("seal", "Wrap the button in tantalum foil, and seal it in an evacuated silica tube.", vessel=vessel)
    opening = "Anneal the button in {vessel}, {gas}:" if plan.gas else "To anneal the button,"
    yield heating("anneal", opening, plan.hottest_c, plan.hours, plan.gas, vessel, 5)
    yield _cool(plan.gas, vessel, False, False) if plan.gas else _opening(product, False, vessel)
    yield Step("regrind", "Crush or file a piece of the button to a powder.")


def _in_ammonia(plan: Plan, product: _Product, boxed: bool) -> Iterator[Step]:
    vessel = open_vessel(product.host, "NH3", plan.hottest_c or 0)
    yield _mix(plan, product, boxed)[0] if len(plan.reagents) > 1 else _regrind("First", boxed, product.toxic)
    yield from _on_the_way(plan, product, boxed, plan.hottest_c or 0, "NH3")
    opening = "Spread the powder thinly in {vessel}, in a tube furnace inside a fume hood. Under NH3 at 200 mL/min,"
    remark = "Flush out the air with Ar first, and lead the outlet through an empty trap into dilute acid."
    yield heating("fire", opening, plan.hottest_c, plan.hours, "NH3", vessel, 5, remark)
    yield _regrind("Let it cool under NH3, flush with Ar, and", boxed, product.toxic)
    remark = "Repeat until the mass and the colour stop changing."
    yield heating("fire", "Again {gas},", plan.hottest_c, plan.hours, "NH3", vessel, 5, remark)
    yield _cool("NH3", vessel, product.sensitive, False)


def _in_hydrogen(plan: Plan, product: _Product, boxed: bool) -> Iterator[Step]:
    regime = hydriding(plan.target)
    bar = regime.pressure_bar if isinstance(regime, Regime) else 1
    if len(plan.reagents) == 1:
        yield Step("mix", "Cut or crush the metal to small pieces with a fresh surface, under Ar.", gas="Ar")
    elif is_storage_alloy(product.host) and all("H" not in one.elements for one in plan.reagents):
        yield from _arc(product)
        yield Step("regrind", "Crush the button to a coarse powder under Ar.", gas="Ar")
    elif any(handling(one).soft for one in plan.reagents):
        yield _mix(plan, product, True)[0]
    else:
        yield Step("mix", "Ball-mill together under Ar for 2 h.", gas="Ar", vessel="steel mill")
    opening = (
        f"Load {{vessel}} that is rated for H2 at {max(2 * bar, 20)} bar and this temperature, with a relief valve. "
        f"Test it for leaks, evacuate it, and then, keeping {bar} bar of H2,"
    )
    remark = "The uptake gives off heat, so let the gas in slowly. Work behind a shield, away from flames."
    yield heating("fire", opening, plan.hottest_c, plan.hours, "H2", AUTOCLAVE, 2, remark)
    text = "Cool at 2 °C/min under the H2, and wait until the pressure stops falling. Vent, and flush with Ar."
    text += " This hydride gives its H2 back once the pressure is off." * is_storage_alloy(product.host)
    yield Step("cool", text, gas="H2", vessel=AUTOCLAVE, ramp_c_min=2)
    yield Step("regrind", "Open and grind in a glovebox, as the powder can ignite in air. Repeat if metal is left.")


_METHODS = {
    Method.POWDER: _in_the_open,
    Method.TUBE: _in_a_tube,
    Method.MELT: _melted,
    Method.ARC: _arc_melted,
    Method.AMMONOLYSIS: _in_ammonia,
    Method.HYDRIDING: _in_hydrogen,
}
