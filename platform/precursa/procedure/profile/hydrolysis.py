"""What water or moist air does to a compound, from its elements."""

from collections.abc import Mapping

from precursa.chemistry.elements import BASIC_METALS, CHALCOGENS, HALOGENS, NON_METALS
from precursa.knowledge.elements import element_class
from precursa.knowledge.files import texts
from precursa.knowledge.thresholds import threshold

REACTIVE_METALS = element_class("reactive_metals")
ELECTROPOSITIVE_METALS = element_class("electropositive_metals")
TOXIC_HYDRIDE = texts("element_hazards.csv", "toxic_hydride")

_HEAVY_ALKALINE_EARTHS = element_class("heavy_alkaline_earths")
_STABLE_TRIHALIDES = element_class("stable_trihalides")
_STABLE_FLUORIDES = element_class("stable_fluorides")
_FUMING_DIHALIDES = element_class("fuming_dihalides")
_FUMING_TRIFLUORIDES = element_class("fuming_trifluorides")
_HYDROLYSING_CHALCOGENIDES = element_class("hydrolysing_chalcogenides")
_HYDROLYSING_PNICTIDES = element_class("hydrolysing_pnictides")
_HYDROLYSING_NITRIDES = element_class("hydrolysing_nitrides")
_HYDROLYSING_CARBIDES = element_class("hydrolysing_carbides_and_silicides")
_HYDROLYSING_SHARE = threshold("hydrolysing_share")
_PYROPHORIC_SHARE = threshold("pyrophoric_alloy_share")
_AZIDE_SHARE = threshold("azide_nitrogen_share")


def water_hazard(amounts: Mapping[str, float]) -> str | None:
    """What water does to the compound, in words that follow its name; None if that is no hazard."""
    anions = NON_METALS.intersection(amounts)
    if anions & HALOGENS and anions.isdisjoint({"H", "N", "S", "Se"}):
        return _of_a_halide(amounts)
    if "O" in amounts:
        return _of_an_oxide(amounts)
    if not anions:
        is_pyrophoric = _share(amounts, REACTIVE_METALS) > _PYROPHORIC_SHARE
        return "reacts with water and air, and can ignite" if is_pyrophoric else None
    return _of_a_chalcogenide_or_pnictide(amounts) or _of_a_light_anion(amounts, anions)


def _of_a_halide(amounts: Mapping[str, float]) -> str | None:
    """A small, highly charged cation is hydrolysed. An alkali makes a stable salt of most, though not of P or AlCl4."""
    halogens = HALOGENS.intersection(amounts)
    cations = amounts.keys() - halogens - {"O"}
    is_fluoride = "F" in halogens
    if cations & REACTIVE_METALS and "P" not in cations and (is_fluoride or "Al" not in cations):
        return None

    centres = cations - REACTIVE_METALS
    halogen_atoms = sum(amounts[element] for element in halogens)
    stable = _STABLE_FLUORIDES if is_fluoride else _STABLE_TRIHALIDES
    if centres <= stable or amounts.get("O", 0) > halogen_atoms:
        return None

    if centres & _FUMING_DIHALIDES:
        least_charge = 2
    elif is_fluoride and centres.isdisjoint(_FUMING_TRIFLUORIDES):
        least_charge = 4
    else:
        least_charge = 3
    if halogen_atoms < least_charge * sum(amounts[element] for element in centres):
        return None
    return f"reacts with water, and fumes corrosive H{min(halogens)} in moist air"


def _of_an_oxide(amounts: Mapping[str, float]) -> str | None:
    """The anhydrides of strong bases and of phosphoric acid. The peroxide of an alkaline earth is mild."""
    if len(amounts) != 2:
        return None
    [element] = amounts.keys() - {"O"}
    is_mild_peroxide = element in _HEAVY_ALKALINE_EARTHS and amounts["O"] == 2 * amounts[element]
    if (element in BASIC_METALS or element == "P") and not is_mild_peroxide:
        return "reacts with water, with much heat, and is corrosive"
    return None


def _of_a_chalcogenide_or_pnictide(amounts: Mapping[str, float]) -> str | None:
    anions = sorted((anion for anion in TOXIC_HYDRIDE if anion in amounts), key=lambda anion: anion not in CHALCOGENS)
    for anion in anions:
        cations = _HYDROLYSING_CHALCOGENIDES if anion in CHALCOGENS else _HYDROLYSING_PNICTIDES
        if _share(amounts, cations) > _HYDROLYSING_SHARE:
            return f"reacts with water, and gives toxic {TOXIC_HYDRIDE[anion]} in moist air"
    return None


def _of_a_light_anion(amounts: Mapping[str, float], anions: frozenset[str]) -> str | None:
    """Hydrides, amides, nitrides, carbides and silicides of the electropositive metals."""
    metals = amounts.keys() - anions
    if metals.isdisjoint(ELECTROPOSITIVE_METALS):
        return None
    if "H" in anions and anions <= {"H", "N", "B"}:
        gas = "NH3" if "N" in anions else "H2"
        return f"reacts with water, giving {gas}, and can ignite"
    if anions == {"N"} and metals & _HYDROLYSING_NITRIDES and _share(amounts, anions) < _AZIDE_SHARE:
        return "reacts with water, giving NH3, and can ignite"
    is_binary_carbide = anions == {"C"} and len(metals) == 1
    if is_binary_carbide or (anions in ({"C"}, {"Si"}) and metals & _HYDROLYSING_CARBIDES):
        return "reacts with water, giving a gas that can ignite"
    return None


def _share(amounts: Mapping[str, float], elements: frozenset[str]) -> float:
    """The share of the atoms that are of these elements."""
    return sum(amounts[element] for element in elements.intersection(amounts)) / sum(amounts.values())
