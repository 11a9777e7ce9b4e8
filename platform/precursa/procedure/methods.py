"""The kind of procedure that a route calls for, and what that kind says about its temperature."""

from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI, HALOGENS, NON_METALS, RARE_EARTHS
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.energetics.hull import energy_ev, hull
from precursa.energetics.melting import listed_points
from precursa.energetics.table import ZERO_C_K, table
from precursa.procedure.temperature_limits import Ceiling, ceiling, host_of, melting_of
from precursa.procedure.vessels import tube_vessel
from precursa.procedure.water import with_water

SILICA_LIMIT = Ceiling(1150, "a sealed silica tube softens", 0)
_ALKALI_VAPOUR = Ceiling(950, "alkali vapour eats through a silica tube", 50)
_AMMONIA = Ceiling(1050, "NH3 cracks before it reaches the powder")
_COOLEST_AMMONOLYSIS_C = 200
_RICH_IN_CHALCOGEN = 0.62  # of the atoms: the melt of Bi2Se3 holds its vapour, and that of CuSe2 does not
_SUPERHEAT_C = 25  # at least, and twice that where the vessel allows
_DISSOLVES = 0.03  # of the atoms: so little of a metal is taken up before it can boil
_NOT_METALLIC = HALOGENS | {"O", "N", "H", "S", "Se", "Te", "P", "As"}
_MELTED_BY_HABIT = frozenset({"Se", "Te", "Sb", "Bi", "Sn", "Pb", "Zn", "In", "Ga", "Al", "Ge"})
_ARC_BOILS_C = 1550  # a metal that boils under this, as Mg and Yb do, is lost in the arc
_ARC_MELTS_C = 1200  # an alloy with no element that melts above this needs no arc
_ATTACK_CRUCIBLES = RARE_EARTHS | {"U", "Th"}  # so that they need it all the same
_REFRACTORY_C = 1600
_HYDRIDE_FORMERS = ALKALI | RARE_EARTHS | {"Mg", "Ca", "Sr", "Ba", "Ti", "Zr", "Hf", "Th", "U"}
_SALT_FORMERS = ALKALI | {"Mg", "Ca", "Sr", "Ba", "B", "Al"}
# Computed heats for each H2, which run about 0.2 eV too deep: TiH2 has 1.6 eV, MgH2 0.85 and LiAlH4 0.45.
_STABLE_HYDRIDE_EV, _WEAK_HYDRIDE_EV, _UNREACHABLE_EV = 1.35, 0.72, 0.5


class Method(StrEnum):
    POWDER = "powder"
    TUBE = "sealed tube"
    MELT = "melt, anneal and densify"
    ARC = "arc melting"
    AMMONOLYSIS = "ammonolysis"
    HYDRIDING = "hydriding"
    CONVERSION = "hydride reduction"


class Regime(NamedTuple):
    """The hottest step of a method that sets its own, whatever papers on other methods report."""

    temperature_c: tuple[float, float, float]  # low, usual and high
    hours: tuple[float, float, float]
    reason: str
    pressure_bar: int = 1


def plan_method(
    target: Formula, reagents: Sequence[Reagent], gas: str | None, limit: Ceiling, estimate_c: float | None
) -> tuple[Method, Regime | Ceiling]:
    """`gas` is None in a sealed tube, `limit` is the target's, and `estimate_c` the hottest firing by the model."""
    if not limit.temperature_c:
        return Method.POWDER if gas else Method.TUBE, limit
    if gas in ("air", "O2"):
        return Method.POWDER, limit
    host = host_of(target)
    if is_metal_hydride(host):
        return Method.HYDRIDING, hydriding(target)
    apparatus = apparatus_limit(target, reagents, gas)
    limit = min(limit, apparatus, key=lambda each: each.firing_c)
    if gas == "NH3" and limit.firing_c >= _COOLEST_AMMONOLYSIS_C:
        usual_c = min(950, 25 * round(limit.firing_c / 25))
        span_c = usual_c - 100, usual_c, min(usual_c + 50, limit.temperature_c)
        reason = "ammonolysis needs heat, but NH3 cracks above 1000 °C" if usual_c == 950 else limit.reason
        return Method.AMMONOLYSIS, Regime(span_c, (10, 15, 30), reason)
    if _is_arc_melted(host, reagents):
        usual_c = min(50 * round((0.7 * (melting_of(target).temperature_c + ZERO_C_K) - ZERO_C_K) / 50), 1000)
        reason = "the arc is far hotter; this is the annealing that evens the button out"
        return Method.ARC, Regime((usual_c - 100, usual_c, usual_c + 100), (48, 120, 336), reason)
    if melt := _melt(target, host, reagents, gas, apparatus, estimate_c):
        return Method.MELT, melt
    return Method.POWDER if gas else Method.TUBE, limit


def is_metal_hydride(amounts: Mapping[str, float]) -> bool:
    return amounts.keys() & (_NOT_METALLIC | {"C"}) == {"H"}


def is_storage_alloy(hydride: Mapping[str, float]) -> bool:
    """Mostly of metals that take no hydrogen by themselves, so that the alloy has to be made first."""
    metals = {element: amount for element, amount in hydride.items() if element != "H"}
    idle = sum(amount for element, amount in metals.items() if element not in _HYDRIDE_FORMERS)
    return _SALT_FORMERS.isdisjoint(metals.keys() - {"Al", "B"}) and idle >= 0.45 * sum(metals.values())


@lru_cache(maxsize=256)
def hydriding(target: Formula) -> Regime | Ceiling:
    """The weaker a hydride, the cooler it must be kept, and the more pressure it needs."""
    amounts = host_of(target)
    metals = {element: amount for element, amount in amounts.items() if element != "H"}
    heat_ev = _WEAK_HYDRIDE_EV
    if not table().lacks(amounts):
        heat_ev = 2 * (hull(metals).at(metals).energy_ev - (energy_ev(amounts) or 0.0)) / amounts["H"]
    if heat_ev < _UNREACHABLE_EV and not _SALT_FORMERS.isdisjoint(metals):
        return Ceiling(0, "this hydride is too weak to form under H2 at any pressure of a laboratory")
    if is_storage_alloy(amounts):
        return Regime((100, 200, 300), (1, 2, 6), "heat activates the metal, which takes up H2 as it cools", 50)
    if heat_ev < _WEAK_HYDRIDE_EV:
        return Regime((120, 150, 170), (12, 24, 72), "a weak hydride only forms cool and under pressure", 120)
    if heat_ev > _STABLE_HYDRIDE_EV and metals.keys() <= _HYDRIDE_FORMERS - {"Mg"}:
        return Regime((400, 500, 600), (2, 6, 24), "a stable hydride forms under little pressure", 2)
    bar = 150 if "B" in metals else 80
    return Regime((350, 400, 450), (12, 24, 72), "pressure keeps the hydride from losing its H2", bar)


def boiling_metal(target: Formula, reagents: Sequence[Reagent]) -> tuple[float, str] | None:
    """The free metal that boils first, with where. A hydride that is fired with no H2 leaves its metal."""
    found, least = [], _DISSOLVES * sum(target.amounts.values())
    for one in reagents:
        if len(one.elements) == 1 + ("H" in one.elements) and (metal := min(one.elements - {"H"}, default="H")):
            points = listed_points().get(metal)
            if metal not in NON_METALS and points and points.boiling_c and target.amounts.get(metal, least) >= least:
                found.append((points.boiling_c, metal))
    return min(found, default=None)


def apparatus_limit(target: Formula, reagents: Sequence[Reagent], gas: str | None) -> Ceiling:
    """What the vessel, the gas and a free metal allow."""
    limit = SILICA_LIMIT if gas is None else _AMMONIA if gas == "NH3" else Ceiling(3000, "no furnace is hotter")
    alkali = sum(target.amounts.get(element, 0) for element in ALKALI) > _DISSOLVES * sum(target.amounts.values())
    if gas is None and alkali and "welded" not in tube_vessel(host_of(target), reagents):
        limit = _ALKALI_VAPOUR
    if (boiling := boiling_metal(target, reagents)) and 0.92 * boiling[0] < limit.firing_c:
        return Ceiling(boiling[0], f"{boiling[1]} boils there", 0.08 * boiling[0])
    return limit


def _is_arc_melted(host: Mapping[str, float], reagents: Sequence[Reagent]) -> bool:
    """An alloy or a silicide. Carbides and boron-rich borides break up or will not melt, and are sintered."""
    atoms = sum(host.values())
    if len(host) < 2 or any(not one.elements.isdisjoint(_NOT_METALLIC) for one in reagents):
        return False
    if host.get("B", 0) > 0.6 * atoms or (host.get("C", 0) > 0.05 * atoms and RARE_EARTHS.isdisjoint(host)):
        return False
    if host.get("Sb", 0) + host.get("Bi", 0) + host.get("Pb", 0) > 0.4 * atoms or not _NOT_METALLIC.isdisjoint(host):
        return False
    points = [listed_points().get(element) for element in host]
    boils_c = min(each.boiling_c or 0 if each else 0 for each in points)
    hot = any(each and each.melting_c > _ARC_MELTS_C for each in points)
    return boils_c > _ARC_BOILS_C and (hot or not _ATTACK_CRUCIBLES.isdisjoint(host))


def _melt(
    target: Formula,
    host: Mapping[str, float],
    reagents: Sequence[Reagent],
    gas: str | None,
    apparatus: Ceiling,
    estimate_c: float | None,
) -> Regime | None:
    """Soft alloys, selenides and tellurides are melted from their elements; any other only if papers fire it so hot."""
    held = host.keys() & (NON_METALS - {"Si"})
    atoms = sum(host.values())
    if any(host[each] > _DISSOLVES * atoms for each in held - {"S", "Se", "Te"}) or (
        held and (gas or with_water(host))
    ):
        return None
    if host.get("S", 0) + host.get("Se", 0) > _RICH_IN_CHALCOGEN * atoms:
        return None
    melts_c = melting_of(target).temperature_c
    if held and any(points.melting_c > _REFRACTORY_C for each in host if (points := listed_points().get(each))):
        return None  # its chalcogenides give off vapour long before they melt
    least_c = 25 * -(-(melts_c + _SUPERHEAT_C) // 25)
    from_elements = all(len(one.elements) == 1 or not one.elements.isdisjoint(HALOGENS) for one in reagents)
    by_habit = from_elements and host.get("S", 0) < 0.2 * atoms and not _MELTED_BY_HABIT.isdisjoint(host)
    most_c = min(apparatus.firing_c, SILICA_LIMIT.firing_c)
    if least_c > most_c or len(host) < 2 or not (by_habit or (estimate_c or 0) >= least_c):
        return None
    if ceiling(target).temperature_c < melts_c - 10:
        return None  # it breaks up before it melts
    usual_c = min(max(estimate_c or 0, least_c + _SUPERHEAT_C), most_c)
    reason = f"the charge is melted on purpose, above about {round(melts_c, -1):g} °C"
    return Regime((least_c, usual_c, min(usual_c + 100, most_c)), (4, 10, 24), reason)
