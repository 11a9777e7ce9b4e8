"""What to fire a charge in: the first material that nothing in it attacks. The rules are model-labelled."""

from collections.abc import Mapping, Sequence

from precursa.chemistry.elements import ALKALI, CHALCOGENS, HALOGENS, NON_METALS, RARE_EARTHS
from precursa.chemistry.evaporation import LOST_FROM_CERAMICS
from precursa.chemistry.reagents.identity import Reagent
from precursa.procedure.handling import GASES
from precursa.procedure.water import KEEN_METALS, REACTIVE_METALS

SILICA_TUBE = "sealed silica tube"
AUTOCLAVE = "steel autoclave"
_ATTACK_SILICA = KEEN_METALS | {"Ti", "Zr", "Hf", "Mn", "Be"}
_ATTACK_ALUMINA = REACTIVE_METALS | {"Mg", "Yb"}
_ALLOY_WITH_TANTALUM = frozenset("P As Sb Al Ga Sn Zn Ni Co Pd Pt Au".split())
_POISON_PLATINUM = frozenset("P As Sb Bi Pb Se Te Ag Cu Sn".split())
_ACIDIC = frozenset("B P Si Ge V Mo W S As Te".split())
_NO_CATIONS = HALOGENS | {"O", "H", "C", "N"}
_NEED_A_LID = LOST_FROM_CERAMICS | HALOGENS | {"B", "Te", "Se", "Sb", "Cd", "Ru", "Re"}
_ALUMINA_C = 1700


def tube_vessel(host: Mapping[str, float], reagents: Sequence[Reagent]) -> str:
    """For a target whose main elements are `host`."""
    elements = frozenset(host).union(*(one.elements for one in reagents))
    free = frozenset().union(*(one.elements for one in reagents if one.elements & NON_METALS <= {"H", "N"}))
    if "O" in host:
        if free & _ATTACK_ALUMINA and CHALCOGENS.isdisjoint(host):
            return f"welded niobium tube inside a {SILICA_TUBE}"
        liner = "magnesia" if _alkali_share(host) > 0.3 and _ACIDIC.isdisjoint(host) else "alumina"
        return f"{liner} crucible inside a {SILICA_TUBE}"
    if not CHALCOGENS.isdisjoint(host):  # their vapour eats niobium and tantalum
        lined = elements & (_ATTACK_SILICA | {"F", "B"})
        return f"glassy-carbon crucible inside a {SILICA_TUBE}" if lined else SILICA_TUBE
    if not HALOGENS.isdisjoint(host) and not free & _ATTACK_SILICA:
        if "F" in host:
            return f"closed platinum tube inside a {SILICA_TUBE}"
        lined = elements & (RARE_EARTHS | {"Li", "Mg", "Ca", "Sr", "Ba"})
        return f"glassy-carbon crucible inside a {SILICA_TUBE}" if lined else SILICA_TUBE
    if host.keys() & _ATTACK_ALUMINA or not HALOGENS.isdisjoint(host):
        liner = "boron nitride crucible in a " * bool(host.keys() & _ALLOY_WITH_TANTALUM)
        return f"{liner}welded tantalum tube inside a {SILICA_TUBE}"
    lined = elements & (_ATTACK_SILICA | {"B", "Si", "Fe", "Co", "Ni", "Cr", "V", "Nb", "Ta"})
    return f"alumina crucible inside a {SILICA_TUBE}" if lined else SILICA_TUBE


def open_vessel(host: Mapping[str, float], gas: str, temperature_c: float, reagents: Sequence[Reagent] = ()) -> str:
    oxidising = gas == "air" or gas.startswith("O2")
    if gas == "NH3":
        return "molybdenum boat" if "O" not in host and host.keys() & _ATTACK_ALUMINA else "alumina boat"
    if "N" in host and host["N"] > host.get("O", 0) and not oxidising:
        return "molybdenum crucible" if host.keys() & ALKALI else "boron nitride crucible"
    if "O" not in host and not oxidising:
        vessel = _without_oxygen(host, temperature_c)
        return vessel.removesuffix(" with a lid") if gas.split()[0] in GASES else vessel
    if temperature_c > _ALUMINA_C:
        return "zirconia crucible" if oxidising else "molybdenum crucible"
    lid = "" if _NEED_A_LID.isdisjoint(host) else " with a lid"
    if oxidising and ("B" in host or "F" in host) and _spares_platinum(host, reagents):
        return f"platinum crucible{lid}"  # a borate or a fluoride melt dissolves alumina
    if not ALKALI.isdisjoint(host) and _ACIDIC.isdisjoint(host) and temperature_c > 700 and _alkali_share(host) >= 0.45:
        return f"magnesia crucible{lid}"  # alumina would give LiAlO2 or NaAlO2
    return f"alumina crucible{lid}"


def _spares_platinum(host: Mapping[str, float], reagents: Sequence[Reagent]) -> bool:
    """A free element alloys with it, and the oxide or hydroxide of an alkali corrodes it."""
    return _POISON_PLATINUM.isdisjoint(host) and not any(
        one.elements.isdisjoint({"O", "F"}) or one.elements - ALKALI in ({"O"}, {"O", "H"}) for one in reagents
    )


def _without_oxygen(host: Mapping[str, float], temperature_c: float) -> str:
    if host.keys() & (HALOGENS | CHALCOGENS):
        return "glassy-carbon crucible with a lid"
    if host.keys() & _ATTACK_ALUMINA:
        return f"{'boron nitride' if host.keys() & _ALLOY_WITH_TANTALUM else 'tantalum'} crucible with a lid"
    if "C" in host:
        return "graphite crucible with a lid"
    return "boron nitride crucible" if "B" in host or temperature_c > _ALUMINA_C else "alumina crucible"


def _alkali_share(host: Mapping[str, float]) -> float:
    cations = sum(amount for element, amount in host.items() if element not in _NO_CATIONS)
    return sum(host[element] for element in ALKALI.intersection(host)) / cations if cations else 0
