"""What keeps a sealed tube whole: waiting for vapours to react, and room for the gas that is left."""

from collections.abc import Iterable, Sequence
from math import ceil, exp
from typing import NamedTuple

from precursa.chemistry.elements import ALKALI, BASIC_METALS, molar_mass_g_mol
from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import Reagent
from precursa.chemistry.wording import listed
from precursa.energetics.table import ZERO_C_K
from precursa.procedure.handling import handling

_TROUTON = 10.6  # the entropy of boiling over R, which is much the same for all liquids
_GAS_CONSTANT_ML_BAR = 83.145
MOST_BAR = 10  # well under what bursts a sound silica tube of 10 mm bore with a wall of 1.5 mm
LEAST_ML_G = 5
# Molecules of gas for each atom of these, if their oxide broke up or evaporated before it reacted.
_GAS_OF_OXIDE = {"Hg": 1.5, "Os": 1.0, "Tl": 1.0}
_MARGIN_C = 100  # this far under its boiling point, a vapour needs no care
_TRACE = 0.005  # of the target's atoms


class Hold(NamedTuple):
    temperature_c: float
    hours: float
    remark: str


def vapour_holds(target: Formula, reagents: Sequence[Reagent], hottest_c: float) -> list[Hold]:
    """Coolest first. Each vapour is taken up at about a bar, before the tube gets hot enough for it to matter."""
    least, waiting = _TRACE * sum(target.amounts.values()), dict[float, list[tuple[float, str]]]()
    for one in reagents:
        how = handling(one)
        enough = max(target.amounts.get(element, 0) for element in one.elements) >= least
        if enough and how.boils_c and how.taken_up_c and how.boils_c - _MARGIN_C < hottest_c > how.taken_up_c:
            waiting.setdefault(how.taken_up_c, []).append((how.boils_c, one.name))
    holds = []
    for temperature_c, vapours in sorted(waiting.items()):
        names, bar = listed(name for _, name in vapours), vapour_bar(min(vapours)[0], hottest_c)
        remark = f"This lets the {names} react."
        if bar > 2:
            remark = (
                f"Do not cut this short: at {hottest_c:g} °C the vapour of any free {names} could reach about "
                f"{float(f'{bar:.1g}'):g} bar" + ", and burst the tube" * (bar > MOST_BAR) + "."
            )
        holds.append(Hold(temperature_c, 24 if bar > MOST_BAR else 12 if bar > 2 else 4, remark))
    return holds


def is_within_a_hold(target: Formula, reagents: Sequence[Reagent], first_c: float, hottest_c: float) -> bool:
    """Whether a first firing would be no hotter than the wait for a vapour, and so has to be as hot as the second."""
    return any(first_c <= hold.temperature_c for hold in vapour_holds(target, reagents, hottest_c))


def vapour_bar(boils_c: float, temperature_c: float) -> float:
    """Over the liquid, by Trouton's rule."""
    return exp(_TROUTON * (1 - (boils_c + ZERO_C_K) / (temperature_c + ZERO_C_K)))


def room_ml_g(target: Formula, reagents: Sequence[Reagent], added: float, hottest_c: float) -> int:
    """For each gram of target, to hold all the gas that could form. `added` is the moles of any other gas."""
    amounts, moles = target.amounts, added
    if "O" in amounts:
        moles += sum(gas * amounts.get(element, 0) for element, gas in _GAS_OF_OXIDE.items())
    for one in reagents:
        if gas := _spare_gas(one):
            moles += gas * min(amounts.get(each, 0) / one.amounts[each] for each in one.elements - {"O", "H", "N"})
    return volume_ml_g(target, moles, hottest_c)


def volume_ml_g(target: Formula, gas_moles: float, hottest_c: float) -> int:
    volume_ml = gas_moles * _GAS_CONSTANT_ML_BAR * (hottest_c + ZERO_C_K) / MOST_BAR / molar_mass_g_mol(target.amounts)
    return max(5 * ceil(volume_ml / 5), LEAST_ML_G)


def bursting(additives: Iterable[Reagent]) -> str | None:
    """Why these must stay out of a sealed tube, if they must. A reagent's gas is in the reaction; theirs is not."""
    for one in additives:
        if "H" in one.elements or ("O" in one.elements and not one.elements.isdisjoint({"C", "N"})):
            return f"the additive {one} gives off gas, which would burst a sealed tube"
    return None


def oxygen_source(target: Formula, oxygen: float) -> str:
    """What gives a tube the `oxygen` moles of O2 that a mole of the target takes up. A batch may fill several tubes."""
    if not oxygen:
        return "Once the amounts are fixed, put in a second crucible 2 Ag2O for each O2 that the reaction takes up."
    charge_g = molar_mass_g_mol(target.amounts) - molar_mass_g_mol({"O": 2 * oxygen})
    mass_g = molar_mass_g_mol({"Ag": 4 * oxygen, "O": 2 * oxygen}) / charge_g
    return f"To give the oxygen, put {mass_g:.4g} g of Ag2O for each gram of charge, and no more, in a second crucible."


def _spare_gas(one: Reagent) -> float:
    """The molecules that a peroxide, a hydride or an azide can give off by itself."""
    amounts, metals = one.amounts, one.elements - {"O", "H", "N"}
    if not metals or len(one.elements - metals) != 1:
        return 0
    atoms = sum(amounts[each] for each in metals)
    if "H" in amounts or amounts.get("N", 0) >= 3 * atoms:
        return (amounts.get("H", 0) + amounts.get("N", 0)) / 2
    if not metals <= BASIC_METALS:
        return 0.5 * (metals == {"Ag"})
    return max(amounts.get("O", 0) - atoms * (0.5 if metals <= ALKALI else 1), 0) / 2
