"""How hot a solid can be fired. The tables are model-labelled, rounded, and in degrees Celsius."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf

from precursa.chemistry.elements import ALKALI, HALOGENS, VOLATILE, number_table
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import balance_charges

# Where each element's usual compound of that kind melts, or else sublimes or decomposes.
OXIDE_MELTS_C = number_table("""
Li 1440 Be 2530 B 450 Na 1130 Mg 2850 Al 2070 Si 1710 P 340 K 740 Ca 2610 Sc 2490 Ti 1840 V 690 Cr 2435 Mn 1570
Fe 1565 Co 1800 Ni 1955 Cu 1230 Zn 1975 Ga 1800 Ge 1115 As 315 Se 340 Rb 500 Sr 2530 Y 2425 Zr 2715 Nb 1510 Mo 795
Tc 120 Ru 1200 Rh 1100 Pd 750 Ag 280 Cd 1000 In 1910 Sn 1630 Sb 655 Te 730 Cs 490 Ba 1920 La 2315 Ce 2400 Pr 2180
Nd 2230 Pm 2320 Sm 2335 Eu 2350 Gd 2420 Tb 2340 Dy 2410 Ho 2415 Er 2345 Tm 2340 Yb 2355 Lu 2490 Hf 2760 Ta 1870
W 1470 Re 300 Os 500 Ir 1100 Pt 450 Au 160 Hg 500 Tl 715 Pb 890 Bi 820 Th 3350 U 2850 Np 2550 Pu 2400 Am 2200
""")
_FLUORIDE_MELTS_C = number_table("""
Li 845 Na 995 K 860 Rb 795 Cs 700 Be 555 Ag 435 Tl 325 Pb 825 Sn 215 Bi 650 Sb 290 Zn 870 Cu 835 Zr 910 Ti 285
B 0 Si 0 Ge 0 P 0 As 0 Se 0 Te 0 Nb 80 Ta 95 Mo 20 W 0
""")
_HALIDE_MELTS_C = number_table("""
Li 550 Na 750 K 735 Rb 690 Cs 635 Ag 450 Cu 450 Tl 440 Pb 400 Sn 250 Bi 230 Sb 100 Zn 320 Cd 550 Hg 260 In 450
Al 190 Ga 100 Fe 400 Zr 350 Hf 350 Nb 205 Ta 220 Mo 200 W 275 Te 225 Ti 0 B 0 Si 0 Ge 100 P 0 As 0 Se 0
""")
_CHALCOGENIDE_MELTS_C = number_table("""
Li 940 Na 900 K 800 Rb 600 Cs 600 Ag 850 Tl 400 Hg 580 In 670 Ga 950 Ge 700 Sn 820 Pb 1000 P 290 As 320 Sb 600 Bi 650
""")
_NITRIDE_MELTS_C = number_table(
    "Li 815 Na 100 Cu 350 Ag 100 Zn 700 Fe 600 Co 500 Ni 450 Sn 400 In 550 Ge 900 Ga 1000 P 850"
)
_ELEMENT_MELTS_C = number_table("""
Li 180 Na 98 K 63 Rb 39 Cs 28 Mg 650 Ca 840 Sr 775 Ba 725 Al 660 Ga 30 In 157 Tl 304 Sn 232 Pb 327 Bi 271 Sb 630
Zn 420 Cd 321 Hg 0 Ag 960 Au 1065 Cu 1085 Ge 940 As 615 Se 220 Te 450 P 415 La 920 Ce 795 Eu 825 Yb 820
""")
# Binary oxides far from their element's usual one, by oxygen per cation.
_OTHER_OXIDES_C = {
    ("Mn", 2.0): 535, ("Mn", 1.5): 940, ("Mn", 3.5): 0, ("Cr", 3.0): 195, ("Cr", 2.0): 400, ("Pb", 2.0): 290,
    ("Pb", 1.33): 500, ("Co", 1.33): 900, ("Cu", 1.0): 1025, ("Os", 4.0): 0, ("Ru", 4.0): 0, ("Ba", 2.0): 450,
    ("Na", 1.0): 460, ("Li", 1.0): 340, ("K", 2.0): 500, ("V", 1.5): 1940, ("V", 2.0): 1540, ("V", 1.0): 1790,
    ("Mo", 2.0): 1100, ("Re", 2.0): 1000, ("Sb", 2.0): 930,
}  # fmt: skip
_NON_METALS = VOLATILE | {"He", "Ne", "Ar", "Kr", "Xe", "Rn"}
_CHALCOGENS = frozenset({"S", "Se", "Te"})
# A mixed oxide can melt this far above any of its parts (BPO4, PbMoO4).
_COMPOUND_MARGIN_C = 600
_COOLEST_FIRING_C = 100


@dataclass(frozen=True, slots=True)
class Ceiling:
    temperature_c: float  # 0 for what is not made in a furnace at all
    reason: str


def ceiling(target: Formula) -> Ceiling:
    """Roughly where the target melts, boils or decomposes; infinite if no rule knows."""
    if target.water != 0:
        return Ceiling(0, "a hydrate loses its water when fired")
    trace = 0.01 * max(target.amounts.values())
    host = {element: amount for element, amount in target.amounts.items() if amount > trace}
    host = {
        element: amount for element, amount in host.items() if element == "O" or element not in target.unknown
    } or host
    limit = _fragile(target, host) or Ceiling(round(_melting_c(host), -1), "the target melts or decomposes near there")
    return limit if limit.temperature_c >= _COOLEST_FIRING_C else Ceiling(0, "the target is molecular or melts too low")


def reacting_k(oxide: Formula) -> int:
    """Roughly where its parts react, to 100 K: at about three quarters of their mean melting point."""
    cations = {element: amount for element, amount in oxide.amounts.items() if element not in _NON_METALS}
    melting_k = _mean(cations, OXIDE_MELTS_C, 1500) + 273 if cations else 0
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
    if (carbon and hydrogen >= carbon) or (nitrogen and hydrogen >= 3 * nitrogen):
        return Ceiling(200, "organic and ammonium ions decompose")
    if not oxygen:
        return (
            Ceiling(300 if {"B", "Al", "Mg", "N"} & amounts.keys() else 700, "a hydride decomposes")
            if hydrogen
            else None
        )
    anions = balance_charges(target).anions
    if hydrogen >= 0.3 * oxygen and "H" not in anions:
        return Ceiling(300, "a hydroxide or an acid salt loses water")
    if any(4.5 * amounts[element] >= oxygen for element in (HALOGENS | {"N"}) & amounts.keys() - anions):
        return Ceiling(300, "nitrates and halates melt or decompose")
    if metals <= ALKALI and sum(amounts.get(element, 0) for element in HALOGENS & anions) >= oxygen:
        return Ceiling(400, "an alkali oxyhalide melts")
    alkali = sum(amounts.get(element, 0) for element in ALKALI)
    for centre, least_oxygen in (("Mn", 4), ("Cr", 3.5)):
        if metals - ALKALI == {centre} and 0 < alkali <= amounts[centre] <= oxygen / least_oxygen:
            return Ceiling(300, "permanganates and dichromates melt or lose oxygen")
    if 2 * carbon <= oxygen <= 3.5 * carbon and not metals & {"P", "Si"}:
        return Ceiling(750 if metals <= ALKALI | {"Ca", "Sr", "Ba"} else 350, "a carbonate loses CO2")
    return None


def _melting_c(amounts: Mapping[str, float]) -> float:
    cations = {element: amount for element, amount in amounts.items() if element not in _NON_METALS}
    if not cations:
        return inf
    if "O" in amounts:
        highest = max(OXIDE_MELTS_C.get(element, inf) for element in cations)
        if len(amounts) > 2:
            return highest + _COMPOUND_MARGIN_C
        [(element, amount)] = cations.items()
        return _OTHER_OXIDES_C.get((element, round(amounts["O"] / amount, 2)), highest)
    metals = {element: amount for element, amount in cations.items() if element not in _CHALCOGENS}
    if metals and _CHALCOGENS & amounts.keys():
        mean = _mean(metals, _CHALCOGENIDE_MELTS_C, 1400)
        return min(mean, 700) if "P" in metals else mean
    if "F" in amounts:
        return _mean(cations, _FLUORIDE_MELTS_C, 1300)
    if HALOGENS & amounts.keys():
        return _mean(cations, _HALIDE_MELTS_C, 750)
    if "N" in amounts:
        return _mean(cations, _NITRIDE_MELTS_C, 2200)
    if "C" in amounts:
        return inf
    highest = max(_ELEMENT_MELTS_C.get(element, inf) for element in cations)
    # A compound of an active metal, or of P or As, melts far above its elements (Li3Bi, GaAs).
    return highest + _COMPOUND_MARGIN_C * (len(cations) > 1 and bool(cations.keys() & (ALKALI | {"P", "As"})))


def _mean(amounts: Mapping[str, float], table: Mapping[str, float], otherwise: float) -> float:
    return sum(amount * table.get(element, otherwise) for element, amount in amounts.items()) / sum(amounts.values())
