"""How a reagent behaves on the bench and on the way up to temperature, from its elements. All is model-labelled."""

from dataclasses import dataclass
from functools import lru_cache

from precursa.chemistry.elements import ALKALI, HALOGENS, RARE_EARTHS, VOLATILE
from precursa.chemistry.reagents.bottles import SOLD_IN_WATER, usual_hydrate
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.reagents.volatiles import ammonium, nitrate
from precursa.energetics.melting import listed_points
from precursa.procedure.melting import OXIDE_MELTS_C, melting
from precursa.procedure.water import REACTIVE_METALS, with_water

OXIDISERS = frozenset(
    "Li2O2 Na2O2 K2O2 KO2 RbO2 CsO2 CaO2 SrO2 BaO2 CrO3 KMnO4 NaClO3 KClO3 LiClO4 NaClO4 KClO4".split()
)
FLAMMABLE_POWDERS = RARE_EARTHS | {"Mg", "Al", "Ti", "Zr", "Hf", "Zn", "TiH2", "ZrH2", "U", "Th"}
BURNING_GASES = frozenset({"H2S", "H2Se"})
GASES = BURNING_GASES | {"Cl2", "F2"}  # reagents that flow through the furnace, and are not weighed
_SOFT = REACTIVE_METALS | {"Ga", "In", "Tl", "Hg", "Yb"}
_DELIQUESCENT = RARE_EARTHS | {"Li", "Mg", "Ca", "Sr", "Ba", "Zn", "In", "Mn", "Fe", "Co", "Ni", "Sn", "U", "Th"}
_ONLY_LOSE_OXYGEN = frozenset({"Ag", "Au", "Pt", "Pd", "Hg", "Os", "Tc"})
# Reagents whose vapour fills a tube, with where it reaches one bar and a temperature at which it is safely taken up.
_VAPOURS_C = {
    "S": (445, 400), "P": (416, 400), "As": (614, 550), "Se": (685, 500), "Te": (988, 500), "I2": (184, 150),
    "Br2": (59, 50), "Hg": (357, 300), "P2S5": (514, 300), "P2Se5": (600, 400), "SeO2": (317, 300), "As2O3": (460, 400),
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Handling:
    metals: frozenset[str]  # and all else that stays behind
    with_water: str | None  # what water does to it, as a caution that follows its name
    glovebox: bool  # air or its moisture spoils it in the time that weighing takes
    dry_c: int | None  # what frees it of the water and CO2 that it picks up
    dry_mixing: bool  # it dissolves in ethanol, or reacts with it
    soft: bool  # cut or poured, not ground
    liquid: bool
    acidic: bool  # an acid or an ammonium salt
    froths_c: int | None  # by when it has given off its ammonia, water or NO2
    melts_c: float | None  # if early, or sublimes
    boils_c: float | None  # if its vapour can fill a tube
    taken_up_c: float | None  # where to wait for that vapour to react


@lru_cache(maxsize=4096)
def handling(one: Reagent) -> Handling:
    metals = one.elements - VOLATILE
    hazard, halide = with_water(one.amounts), one.elements & VOLATILE <= HALOGENS and bool(one.elements & HALOGENS)
    damp = halide and bool(metals & ({"K", "Rb", "Cs"} if "F" in one.elements else _DELIQUESCENT))
    hydroxide = one.elements - ALKALI == {"O", "H"} and "Li" not in metals
    glovebox = (bool(hazard) and one.name not in ("CaO", "SrO")) or damp or hydroxide or one.elements <= RARE_EARTHS
    boils_c, taken_up_c = _VAPOURS_C.get(one.name) or _of_a_molecular_halide(one, hazard if halide else None)
    froths_c = _froths_c(one)
    soluble = bool(froths_c or usual_hydrate(one) or (halide and "F" not in one.elements) or one.name in SOLD_IN_WATER)
    liquid = one.name in SOLD_IN_WATER or one.name in ("Br2", "CS2") or ("(OC" in one.name and "H" in one.elements)
    return Handling(
        metals,
        hazard,
        glovebox,
        None if glovebox else _dry_c(one, metals),
        bool(hazard)
        or glovebox
        or soluble
        or "O" not in one.elements
        or one.name in OXIDISERS | {"B2O3", "SeO2", "Re2O7"},
        one.elements <= _SOFT and len(one.elements) == 1,
        liquid,
        bool(froths_c and "H" in one.elements and not metals & REACTIVE_METALS) or one.name in SOLD_IN_WATER,
        froths_c,
        _melts_c(one, metals),
        boils_c,
        taken_up_c,
    )


def _of_a_molecular_halide(one: Reagent, hazard: str | None) -> tuple[float | None, float | None]:
    """What water attacks so is held together loosely, and boils near its melting point."""
    if not hazard or len(one.elements) != 2:
        return None, None
    melts_c = max(melting(one.amounts).temperature_c, 50)
    # Most, as ZrCl4 and AlCl3 do, sublime before they melt.
    boils_c = melts_c + 150 if one.elements & {"Ga", "Sb", "Bi", "Te"} else 0.75 * melts_c + 30
    return (boils_c, 25 * (min(boils_c, melts_c) // 25)) if melts_c < 500 else (None, None)


def _dry_c(one: Reagent, metals: frozenset[str]) -> int | None:
    if len(metals) != 1:
        return None
    if one.elements - metals == {"O"}:
        sesquioxide = metals <= RARE_EARTHS - {"Sc"} and one.amounts["O"] == 1.5 * one.amounts[min(metals)]
        return 900 if sesquioxide or one.name in ("MgO", "CaO", "SrO") else 200 if one.name == "B2O3" else None
    salt = (one.elements - metals == {"C", "O"} and "C2O4" not in one.name) or one.elements - metals <= HALOGENS
    return 200 if metals <= ALKALI and len(one.elements) > 1 and salt else None


def _froths_c(one: Reagent) -> int | None:
    amounts = one.amounts
    if nitrate(amounts):
        return 400 if one.elements <= VOLATILE else 600
    carbon, hydrogen = amounts.get("C", 0), amounts.get("H", 0)
    organic = carbon and "O" in amounts and (amounts["O"] <= 2 * carbon or "C2O4" in one.name)
    acid = hydrogen and "O" in amounts and not one.elements.isdisjoint({"P", "B", "S"})
    return (
        350
        if one.name == "P2O5"
        or organic
        or acid
        or (ammonium(amounts) and hydrogen >= 2 * amounts["N"] and _is_salt(one))
        else None
    )


def _is_salt(one: Reagent) -> bool:
    """Of ammonium or of an amine, and not an amide."""
    return not one.elements.isdisjoint(HALOGENS | {"O", "C"})


def _melts_c(one: Reagent, metals: frozenset[str]) -> float | None:
    if len(one.elements) == 1:
        points = listed_points().get(min(one.elements))
        return points.melting_c if points else None
    if len(metals) != 1 or "O" not in one.elements or metals & _ONLY_LOSE_OXYGEN:
        return None
    if metals <= ALKALI:
        if one.name in ("Li2O", "Li2O2", "Na2O"):
            return None
        return {"Li": 720, "Na": 850, "K": 890}.get(min(metals), 790) if "C" in one.elements else 450
    return OXIDE_MELTS_C.get(min(metals))
