"""Which gas takes reagents down to the oxygen of a reduced oxide, by the hull open to oxygen at its pressure."""

from math import exp

from precursa.chemistry.elements import ALKALI, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.energetics.oxygen import oxygen_gain_ev
from precursa.energetics.reach import beyond_a_furnace
from precursa.energetics.reaction import OXYGEN_BAR
from precursa.energetics.table import BOLTZMANN_EV_K, table

_REACHABLE_EV = 0.05  # per atom, by which a target may miss being stable in a gas that is to take its oxygen
_MOIST_HYDROGEN_BAR = (1e-8, 1e-10, 1e-14)  # of oxygen, for a target that dry hydrogen would take too far
_WATER_IN_DRY_HYDROGEN = 1e-3  # molecules for each of H2
_ALKALI_RICH = 0.7  # of the cations; gold binds no oxygen, and is not counted
FORMING_GAS = "5% H2 in Ar"


def mildest_reducer(target: Formula, amounts: dict[str, float], temperature_k: int) -> str | None:
    def reaches(*pressures_bar: float, share: float = 1) -> bool:
        return any(oxygen_gain_ev(amounts, temperature_k, bar) < share * _REACHABLE_EV for bar in pressures_bar)

    # The table favours Eu(II) too much. In truth it takes hydrogen, and a partner as in EuTiO3.
    if cation_share(target, "Eu") > 0.9:
        return None
    if "Eu" not in amounts and reaches(OXYGEN_BAR["inert"], share=0.4):
        return "Ar"
    if is_alkali_rich(target):
        return None  # the water that hydrogen makes would give the hydroxide
    dry_bar = OXYGEN_BAR["reducing"], _dry_hydrogen_bar(temperature_k)
    if reaches(*dry_bar):
        return FORMING_GAS
    if reaches(*_MOIST_HYDROGEN_BAR):
        return "dilute, moist H2 in Ar"
    # No gas holds it. If it is not a phase that the table knows either, its oxygen may be nominal: allow it more.
    resists = may_resist_hydrogen(target) or not ("P" in amounts or reaches(*dry_bar, *_MOIST_HYDROGEN_BAR, share=4))
    return None if resists and not beyond_a_furnace(target) else FORMING_GAS


def _dry_hydrogen_bar(temperature_k: int) -> float:
    """The pressure of oxygen in it, which falls steeply as it cools: 1e-18 bar at 1450 K, and 1e-22 at 1200."""
    water_ev = table().gas_ev("H2O", temperature_k, _WATER_IN_DRY_HYDROGEN) or 0.0
    return exp(2 * water_ev / (BOLTZMANN_EV_K * temperature_k))


def may_resist_hydrogen(oxide: Formula) -> bool:
    """Whether a reduced oxide may be one that no gas takes its reagents to. Any phosphate can be reached."""
    if "P" in oxide.amounts:
        return False
    return is_alkali_rich(oxide) or ((phase := table().find(oxide.amounts)) is not None and phase.known)


def is_alkali_rich(oxide: Formula) -> bool:
    amounts = oxide.amounts
    if "P" in amounts or ALKALI.isdisjoint(amounts):
        return False
    alkali = sum(cation_share(oxide, element) for element in ALKALI.intersection(amounts))
    return alkali > _ALKALI_RICH * (1 - cation_share(oxide, "Au"))


def cation_share(target: Formula, element: str) -> float:
    """An element's share of the cations."""
    cations = sum(amount for other, amount in target.amounts.items() if other not in VOLATILE)
    return target.amounts.get(element, 0) / cations if cations else 0
