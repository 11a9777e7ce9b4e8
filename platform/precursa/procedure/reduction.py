"""Which gas takes reagents down to the oxygen of a reduced oxide, by the hull open to oxygen at its pressure."""

from precursa.chemistry.elements import ALKALI, VOLATILE
from precursa.chemistry.formula import Formula
from precursa.energetics.oxygen import oxygen_gain_ev
from precursa.energetics.reaction import OXYGEN_BAR
from precursa.energetics.stability import beyond_a_furnace
from precursa.energetics.table import table

_REACHABLE_EV = 0.05  # per atom, by which a target may miss being stable in a gas that is to take its oxygen
_MOIST_HYDROGEN_BAR = (1e-10, 1e-14)  # of oxygen, for a target that dry hydrogen would take too far
_ALKALI_RICH = 0.7  # of the cations
FORMING_GAS = "5% H2 in Ar"


def mildest_reducer(target: Formula, amounts: dict[str, float], temperature_k: int) -> str | None:
    def reaches(*pressures_bar: float, share: float = 1) -> bool:
        return any(oxygen_gain_ev(amounts, temperature_k, bar) < share * _REACHABLE_EV for bar in pressures_bar)

    # The table favours Eu(II) too much. In truth it takes hydrogen, and a partner as in EuTiO3.
    if cation_share(target, "Eu") > 0.9:
        return None
    if "Eu" not in amounts and reaches(OXYGEN_BAR["inert"], share=0.4):
        return "Ar"
    if _is_alkali_rich(target):
        return None  # the water that hydrogen makes would give the hydroxide
    if reaches(OXYGEN_BAR["reducing"]):
        return FORMING_GAS
    if reaches(*_MOIST_HYDROGEN_BAR):
        return "dilute, moist H2 in Ar"
    # No gas holds it. If it is not a phase that the table knows either, the energy of each route has the last word.
    return None if may_resist_hydrogen(target) and not beyond_a_furnace(target) else FORMING_GAS


def may_resist_hydrogen(oxide: Formula) -> bool:
    """Whether a reduced oxide may be one that no gas takes its reagents to. Any phosphate can be reached."""
    if "P" in oxide.amounts:
        return False
    return _is_alkali_rich(oxide) or ((phase := table().find(oxide.amounts)) is not None and phase.known)


def _is_alkali_rich(oxide: Formula) -> bool:
    amounts = oxide.amounts
    if "P" in amounts or ALKALI.isdisjoint(amounts):
        return False
    return sum(cation_share(oxide, element) for element in ALKALI.intersection(amounts)) > _ALKALI_RICH


def cation_share(target: Formula, element: str) -> float:
    """An element's share of the cations."""
    cations = sum(amount for other, amount in target.amounts.items() if other not in VOLATILE)
    return target.amounts.get(element, 0) / cations if cations else 0
