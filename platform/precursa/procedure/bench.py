"""What a procedure follows from, and its steps away from the furnace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from precursa.chemistry.elements import CHALCOGENS, HALOGENS, RADIOACTIVE, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.wording import listed, mass_text
from precursa.procedure.handling import FLAMMABLE_POWDERS, GASES, Handling, handling
from precursa.procedure.methods import Method
from precursa.procedure.steps import Step
from precursa.procedure.temperature_limits import host_of
from precursa.procedure.water import REACTIVE_METALS, with_water

_TOXIC_FUMES = frozenset("As Be Cd Hg Tl Os Pb Se Te Ru".split()) | RADIOACTIVE
_IGNITE_WITH_METALS = CHALCOGENS | {"P"}
USUAL_C = 1000  # stands in for a temperature that the model does not give
_MAIN = 0.05  # of the cations
PRESS = Step("press", "Press into pellets at about 200 MPa.", vessel="steel die")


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
    masses_g: Mapping[str, float] = field(default_factory=dict)  # by the form that is weighed
    hydrates: Sequence[str] = ()  # forms to dry before they are weighed
    excess: Mapping[str, float] = field(default_factory=dict)  # suggested, and not in the masses
    weighed_in: Mapping[str, float] = field(default_factory=dict)  # the excess that is in the masses
    impurities: tuple[str, ...] = ()
    regrind: bool = False  # and fire, once more than is usual
    powder_bed: bool = False  # whatever the target
    powder_only: bool = False  # an intermediate, which is not sintered
    parent: str | None = None  # the oxide to make first, for a conversion

    @property
    def first_hours(self) -> float:
        return first_hours(self.hours, self.sealed)


def first_hours(hottest_hours: float | None, sealed: bool) -> float:
    return min(max(hottest_hours or 0, 6), 24 if sealed else 12)


class Charge(NamedTuple):
    """What goes into the vessel, and what comes out."""

    solids: dict[str, Handling]  # the reagents that are weighed, by name
    bulk: dict[str, Handling]  # those of them that are more than a dopant
    host: dict[str, float]  # the target without its traces
    main: frozenset[str]  # nor its dopants
    toxic: bool  # as dust or fumes
    sensitive: bool  # moist air spoils the product
    boxed: bool  # it spoils that or a reagent


def charge_of(plan: Plan) -> Charge:
    host, main, toxic, sensitive = _product(plan.target)
    solids, bulk, boxed = {}, {}, False
    for one in plan.reagents:
        if one.name not in GASES:
            solids[one.name] = how = handling(one)
            boxed = boxed or how.glovebox
            if how.metals <= main:
                bulk[one.name] = how
    sensitive = sensitive or (boxed and not HALOGENS.isdisjoint(main))
    return Charge(solids, bulk, host, main, toxic, sensitive, boxed or sensitive)


@lru_cache(maxsize=1024)
def _product(target: Formula) -> tuple[dict[str, float], frozenset[str], bool, bool]:
    host = host_of(target)
    cations = sum(amount for element, amount in host.items() if element not in VOLATILE)
    main = frozenset(element for element, amount in host.items() if amount >= _MAIN * cations)
    return host, main, not _TOXIC_FUMES.isdisjoint(target.amounts), with_water(host) is not None


def drying(plan: Plan, charge: Charge) -> list[Step]:
    steps = []
    if plan.hydrates:
        text = (
            f"The masses are for anhydrous solids. Dry {listed(plan.hydrates)} under vacuum, raising the heat slowly "
            "to 200 °C, to constant mass, and check the loss against the water of the formula."
        )
        steps.append(Step("dry", text, 200, 12, "vacuum"))
    # A hydrate is weighed as it is, or was dried above.
    wet = [form.partition("·")[0] for form in (*plan.masses_g, *plan.hydrates) if "·" in form]
    by_temperature: dict[int, list[str]] = {}
    for name, how in charge.solids.items():
        if how.dry_c and name not in wet:
            by_temperature.setdefault(how.dry_c, []).append(name)
    return steps + [_dry(tuple(names), dry_c) for dry_c, names in by_temperature.items()]


@lru_cache(maxsize=1024)
def _dry(names: tuple[str, ...], temperature_c: int) -> Step:
    hours, taken = (4, "water and CO2") if temperature_c > 500 else (2, "water")
    text = f"Dry {listed(names)} at {temperature_c} °C for {hours} h to drive off {taken}, and cool in a desiccator."
    return Step("dry", text, temperature_c, hours, "air", "alumina crucible")


def weighing(plan: Plan, charge: Charge) -> Step:
    masses = [f"{mass_text(g)} g of {form}" for form, g in plan.masses_g.items() if form not in GASES]
    text = f"Weigh {listed(masses or charge.solids)}"
    text += " in the ratio of the reaction" * (not masses and len(charge.solids) > 1)
    if spoiled := [name for name, how in charge.solids.items() if how.glovebox]:
        text += f", in a glovebox: air spoils {listed(spoiled)}."
    else:
        text += ", in a fume hood." if charge.toxic else "."
    if plan.excess:
        shares = listed(f"{share:.0%} of {element}" for element, share in plan.excess.items())
        text += f" An excess of about {shares} would make up for what evaporates; it is not included."
    return Step("weigh", text, gas="Ar" if spoiled else None)


def mixing(plan: Plan, charge: Charge) -> tuple[Step, bool]:
    """And whether the mixture is a powder that may be pressed."""
    place = ", in the glovebox" if charge.boxed else ", in a fume hood" if charge.toxic else ""
    soft = [name for name, how in charge.bulk.items() if how.soft]
    burning = not FLAMMABLE_POWDERS.isdisjoint(charge.bulk)
    if len(charge.solids) == 1:
        verb = "Take {} in small, clean pieces" if soft else "Grind {} to a fine powder"
        verb = "Take {} as a coarse powder, and do not grind it" if burning and not soft else verb
        return Step("mix", f"{verb.format(listed(charge.solids))}{place}."), not soft
    if liquids := [name for name, how in charge.solids.items() if how.liquid]:
        if plan.sealed:
            text = f"Add {listed(liquids)} last, in a fume hood, and freeze it with liquid N2 before you evacuate."
            return Step("mix", text), False
        text = f"In a fume hood, stir {listed(liquids)} drop by drop into the rest"
        text += ", cooled in ice, as it spits" * any(how.with_water for how in charge.bulk.values())
        text += ". Dry at 120 °C, and grind."
        return Step("mix", text), True
    if soft:
        text = f"Do not grind {listed(soft)}: add it in small, clean pieces to the rest{place}."
        if (fierce := _IGNITE_WITH_METALS.intersection(charge.solids)) and not REACTIVE_METALS.isdisjoint(soft):
            text += (
                f" Keep the {listed(sorted(fierce))} in a crucible apart, so that only the vapour reaches the metal."
            )
        return Step("mix", text), False
    # Red phosphorus with sulfur or iodine ignites by friction, and so does a flammable metal in air.
    friction = "P" in charge.solids and not charge.solids.keys().isdisjoint({"S", "I2"})
    if plan.violent or friction or (burning and not charge.boxed and plan.gas in ("air", "O2")):
        return Step("mix", f"Do not grind the powders together: blend them gently with a spatula{place}."), False
    return _grind(place, charge.boxed or any(how.dry_mixing for how in charge.solids.values())), True


@lru_cache(maxsize=16)
def _grind(place: str, dry: bool) -> Step:
    text = f"Grind together {'dry' if dry else 'under ethanol'} for 20 min in an agate mortar{place}"
    return Step("mix", text + ("." if dry else ", and let the powder dry."), vessel="agate mortar")


@lru_cache(maxsize=64)
def regrind(opening: str, boxed: bool, toxic: bool) -> Step:
    place = " in the glovebox" if boxed else " in a fume hood" if toxic else ""
    return Step("regrind", f"{opening} grind the product to a fine powder{place}.", vessel="agate mortar")


@lru_cache(maxsize=1024)
def check(impurities: tuple[str, ...]) -> Step:
    sought = f"Look for {listed(impurities)}, and for" if impurities else "Look for"
    return Step("check", f"Take a powder X-ray pattern. {sought} unreacted reagents.")
