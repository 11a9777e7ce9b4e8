"""Which reagents are real, and which ordinary ones a chemist can buy."""

from collections.abc import Mapping
from functools import cache

from precursa.chemistry.elements import HALOGENS, STATES
from precursa.chemistry.parser.charge_balance import ANION_CHARGE
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.knowledge.catalogue import reagent_class
from precursa.knowledge.elements import element_class
from precursa.knowledge.thresholds import threshold

LEAST_SUPPORT = int(threshold("real_reagent_least_papers"))
_NEUTRAL = 1e-3  # the charge that rounded amounts can leave

_NOT_METALS = element_class("in_anions_of_salts")
# The most electronegative first: in a compound, the first of these that it holds is an anion.
_ANIONS = [element for element in ANION_CHARGE if element not in element_class("weak_anion_formers")]


@cache
def ordinary_reagents() -> tuple[Reagent, ...]:
    """Each element's common oxides, carbonate, hydroxide, nitrate, halides, sulfide and nitride, and the element."""
    return tuple(dict.fromkeys(reagent(formula) for formula in reagent_class("ordinary")))


def is_real(one: Reagent, support: int) -> bool:
    """Whether a reagent that `support` papers are said to use exists, rather than being an error of text mining."""
    if one in _verdicts():
        return _verdicts()[one]
    return support >= LEAST_SUPPORT and _can_be_neutral(one.amounts)


@cache
def _verdicts() -> dict[Reagent, bool]:
    """Whether each reagent that the catalogue judges is real."""
    verdicts = dict.fromkeys(ordinary_reagents(), True)
    for formula in reagent_class("real"):
        verdicts[reagent(formula)] = True
    for formula in reagent_class("not_real"):
        verdicts[reagent(formula)] = False
    return verdicts


def _can_be_neutral(amounts: Mapping[str, float]) -> bool:
    """Whether the charges can cancel: one metal needs a whole oxidation state, and several may mix theirs."""
    anion = next((element for element in _ANIONS if element in amounts), None)
    if anion is None:
        return True  # an element, alloy, carbide or phosphide has no charges to go by
    totals = {0.0}
    for element, amount in amounts.items():
        totals = {total + amount * state for total in totals for state in _states(element, amounts, anion)}
    if not totals:
        return False
    if len(amounts.keys() - _NOT_METALS) > 1:
        return min(totals) < _NEUTRAL and max(totals) > -_NEUTRAL
    return any(abs(total) < _NEUTRAL for total in totals)


def _states(element: str, amounts: Mapping[str, float], anion: str) -> tuple[float, ...]:
    """The oxidation states that an element may have in a reagent whose main anion is `anion`."""
    if element in (anion, "O") or element in HALOGENS:
        return (ANION_CHARGE[element],)
    if element == "N":
        may_be_nitrate = amounts.get("O", 0) >= 3 * amounts["N"]
        return (-3, 5) if may_be_nitrate else (-3,)
    if element == "C":
        oxygen_per_carbon = amounts.get("O", 0) / amounts["C"]
        if oxygen_per_carbon > 2:
            return (4,)  # carbonate
        if oxygen_per_carbon == 2:
            return (3, 2)  # oxalate or formate
        return (0, -0.8)  # the mean of acetate or of acetylacetonate
    if element in _ANIONS:
        return (*STATES[element].bottled, ANION_CHARGE[element])
    return STATES[element].bottled
