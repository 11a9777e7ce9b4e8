"""How hot a solid can be fired. The limits of fragile salts are model-labelled, and rounded."""

from collections.abc import Mapping, Set
from functools import lru_cache
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI, BASIC_METALS, HALOGENS, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import balance_charges
from precursa.energetics.reach import loses_oxygen_k
from precursa.energetics.table import ZERO_C_K
from precursa.procedure.melting import KINDS, OXIDE_MELTS_C, Melting, melting

_NON_METALS = VOLATILE | {"He", "Ne", "Ar", "Kr", "Xe", "Rn"}
_GUESTS = ALKALI | {"Ca", "Sr", "Ba", "Eu", "Yb"}
_LOSE_NITROGEN = frozenset({"Ti", "V", "Nb", "Ta", "Mo", "W"})
_COOLEST_FIRING_C = 100
# How far under its melting point a solid is fired. An estimate may be too high.
_UNDER_LISTED_C, _UNDER_ESTIMATED_C = 40, 80


class Ceiling(NamedTuple):
    temperature_c: float  # 0 for what is not made in a furnace at all
    reason: str
    margin_c: float | None = None  # how far under it a firing stays; a tenth if None

    @property
    def firing_c(self) -> float:
        return 0.9 * self.temperature_c if self.margin_c is None else self.temperature_c - self.margin_c


@lru_cache(maxsize=2048)
def ceiling(target: Formula) -> Ceiling:
    """Roughly where the target melts, boils or decomposes."""
    if target.water != 0:
        return Ceiling(0, "a hydrate loses its water when fired")
    if limit := _fragile(target, host_of(target)):
        return limit
    melts_c, listed, near_listed = melting_of(target)
    if melts_c < _COOLEST_FIRING_C:
        return Ceiling(0, "the target is molecular or melts too low")
    if melts_c > 700 and sum(target.amounts.get(each, 0) for each in ("S", "Se")) > 0.7 * sum(target.amounts.values()):
        return Ceiling(700, "a compound so rich in sulfur or selenium gives it back as vapour", 50)
    if (loses_k := loses_oxygen_k(target)) and (loses_c := round(loses_k - ZERO_C_K, -1)) < melts_c:
        return Ceiling(loses_c, "the target is computed to lose oxygen there, even in O2", 25)
    if listed:
        return Ceiling(melts_c, "the target melts or decomposes there", _UNDER_LISTED_C)
    reason = "the target is estimated to melt or decompose there, from similar compounds"
    return Ceiling(
        round(melts_c, -1), reason, _UNDER_LISTED_C if near_listed else min(_UNDER_ESTIMATED_C, 0.15 * melts_c)
    )


def host_of(target: Formula) -> dict[str, float]:
    """Without its traces."""
    trace = 0.01 * max(target.amounts.values())
    host = {element: amount for element, amount in target.amounts.items() if amount > trace}
    # A dopant's nominal amount is 1% of the atoms. The Zr and Ti of Pb(Zr,Ti)O3 have more, and are part of the host.
    most_dopant = 0.02 * sum(target.amounts.values())
    left_out = {each for each in target.unknown - {"O"} if each == "H" or target.amounts[each] < most_dopant}
    return {each: amount for each, amount in host.items() if each not in left_out} or host


@lru_cache(maxsize=2048)
def melting_of(target: Formula) -> Melting:
    """A compound with two kinds of anion is taken to melt as it would with only the commoner."""
    host = host_of(target)
    foreign = {"H"} | ({"C", *balance_charges(target).anions} if "O" in host else set())
    anions = [kind & host.keys() & (foreign | {"O"} if "O" in host else kind) for kind in KINDS]
    # A little nitrogen makes an oxide far more refractory.
    main = max(anions, key=lambda held: sum(host[element] for element in held) * (3 if "N" in held else 1))
    kept = {each: amount for each, amount in host.items() if each in main or each not in foreign.union(*anions)}
    if "O" in target.unknown and len(kept) == 2 and "O" in kept:
        return Melting(OXIDE_MELTS_C.get(min(kept.keys() - {"O"}), 1500), False)
    return melting(kept) if kept.keys() - main or len(kept) == len(host) == 1 else Melting(0, False)


def reacting_k(oxide: Formula) -> int:
    """Roughly where its parts react, to 100 K: at about three quarters of their mean melting point."""
    cations = {element: amount for element, amount in oxide.amounts.items() if element not in _NON_METALS}
    summed_c = sum(amount * OXIDE_MELTS_C.get(element, 1500) for element, amount in cations.items())
    melting_k = summed_c / sum(cations.values()) + 273 if cations else 0
    return min(
        max(100 * round(0.73 * melting_k / 100), 900), 1800 if ALKALI.isdisjoint(cations) else 1200
    )  # alkalis evaporate


def _fragile(target: Formula, amounts: Mapping[str, float]) -> Ceiling | None:
    """Molecules, and salts whose anion or cation breaks up long before a ceramic would react."""
    carbon, hydrogen, nitrogen, oxygen = (amounts.get(element, 0) for element in "CHNO")
    metals = amounts.keys() - _NON_METALS
    if amounts.keys() == {"C", "N"}:
        return Ceiling(600, "carbon nitride decomposes")
    if not metals and amounts.keys() != {"C"}:
        return Ceiling(0, "the target is molecular")
    if not oxygen and not hydrogen and (carbon or nitrogen) and (why := _unfit_to_heat(amounts, metals)):
        return Ceiling(0, why)
    if (carbon and hydrogen >= carbon) or (nitrogen and hydrogen >= 3 * nitrogen):
        return Ceiling(200, "organic and ammonium ions decompose")
    if carbon >= 5 * sum(amounts[element] for element in metals) and metals and metals <= _GUESTS and len(amounts) < 4:
        return Ceiling(450, "graphite gives up the metal between its layers, or turns to a carbide", 100)
    if not oxygen:
        return (
            Ceiling(300 if {"B", "Al", "Mg", "N"} & amounts.keys() else 700, "a hydride decomposes")
            if hydrogen
            else None
        )
    anions = balance_charges(target).anions
    if (
        "N" in anions
        and nitrogen >= 0.1 * oxygen
        and metals & _LOSE_NITROGEN
        and metals != {"Ti"}
        and "Si" not in metals
    ):
        return Ceiling(1050, "the oxynitride of a transition metal loses N2", 100)
    if hydrogen >= 0.3 * oxygen and "H" not in anions:
        return Ceiling(300, "a hydroxide or an acid salt loses water")
    if any(
        1.9 * amounts[element] <= oxygen <= 4.5 * amounts[element] for element in {"Cl", "Br"} & amounts.keys() - anions
    ):
        return Ceiling(0, "chlorates, perchlorates and bromates are made in solution, and can explode when heated")
    if any(4.5 * amounts[element] >= oxygen for element in (HALOGENS | {"N"}) & amounts.keys() - anions):
        return Ceiling(300, "nitrates and halates melt or decompose")
    if metals <= ALKALI and sum(amounts.get(element, 0) for element in HALOGENS & anions) >= oxygen:
        return Ceiling(400, "an alkali oxyhalide melts")
    alkali = sum(amounts.get(element, 0) for element in ALKALI)
    for centre, least_oxygen in (("Mn", 4), ("Cr", 3.5)):
        if metals - ALKALI == {centre} and 0 < alkali <= amounts[centre] <= oxygen / least_oxygen:
            return Ceiling(300, "permanganates and dichromates melt or lose oxygen")
    if 2 * carbon <= oxygen <= 3.5 * carbon and not metals & {"P", "Si"}:
        return Ceiling(750 if metals <= BASIC_METALS else 350, "a carbonate loses CO2")
    return None


def _unfit_to_heat(amounts: Mapping[str, float], metals: Set[str]) -> str | None:
    """Of a compound of carbon or nitrogen with no oxygen and no hydrogen."""
    carbon, nitrogen = amounts.get("C", 0), amounts.get("N", 0)
    if nitrogen >= 2.9 * sum(amounts[element] for element in metals) and not carbon:
        return "an azide is made in solution, and explodes when heated"
    if (metals and metals <= {"Ag", "Au", "Hg"}) or (metals == {"Cu"} and not nitrogen):
        return "the carbides and nitrides of the noble metals are explosives"
    if carbon == nitrogen and not metals & {"B", "Si"} and carbon >= 0.9 * sum(amounts[each] for each in metals):
        return "a cyanide is made in solution, and firing one gives HCN or cyanogen"
    return None
