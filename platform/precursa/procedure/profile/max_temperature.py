"""How hot a target can be fired before it melts, boils or decomposes."""

from collections.abc import Mapping, Set
from functools import lru_cache

from precursa.chemistry.elements import ALKALI, BASIC_METALS, GAS_FORMING, HALOGENS
from precursa.chemistry.formula import Formula
from precursa.chemistry.oxidation import balance_charges
from precursa.energetics.reach import loses_oxygen_k
from precursa.energetics.table import ZERO_C_K
from precursa.knowledge.elements import element_class
from precursa.knowledge.temperatures import LIMITS, Limit
from precursa.knowledge.thresholds import threshold
from precursa.procedure.profile.composition import atoms_among, host_of
from precursa.procedure.profile.melting import (
    KINDS,
    OXIDE_MELTS_C,
    UNLISTED_OXIDE_MELTS_C,
    MeltingPoint,
    melting_point,
)

_NO_CATIONS = GAS_FORMING | element_class("noble_gases")
_INTERCALATE = element_class("intercalate_in_graphite")
_LOSE_NITROGEN = element_class("oxynitrides_lose_nitrogen")
_FRAGILE_HYDRIDES = element_class("fragile_hydride_formers")
_EXPLOSIVE = element_class("explosive_carbides_and_nitrides")
_COOLEST_FIRING_C = threshold("coolest_firing_c")
_UNDER_LISTED_C = threshold("margin_under_listed_melting_c")
_UNDER_ESTIMATED_C = threshold("margin_under_estimated_melting_c")
_MOST_MARGIN = threshold("margin_under_estimated_melting_share")
_UNDER_OXYGEN_LOSS_C = threshold("margin_under_oxygen_loss_c")
_CHALCOGEN_RICH = threshold("chalcogen_vapour_share")
_REACTING_SHARE = threshold("reacting_share_of_melting")
_COOLEST_REACTING_K = threshold("coolest_reacting_k")
_HOTTEST_REACTING_K = threshold("hottest_reacting_k")
_HOTTEST_WITH_ALKALI_K = threshold("hottest_reacting_with_alkali_k")
_NITROGEN_WEIGHT = 3  # a little nitrogen makes an oxide far more refractory


@lru_cache(maxsize=2048)
def max_temperature(target: Formula) -> Limit:
    """Roughly where the target melts, boils or decomposes."""
    if target.water != 0:
        return LIMITS["hydrate"]
    if kind := _fragile_kind(target):
        return LIMITS[kind]
    melting = melting_point_of(target)
    melts_c = melting.temperature_c
    if melts_c < _COOLEST_FIRING_C:
        return LIMITS["low_melting"]

    is_chalcogen_rich = atoms_among(target.amounts, ("S", "Se")) > _CHALCOGEN_RICH * sum(target.amounts.values())
    if is_chalcogen_rich and melts_c > LIMITS["chalcogen_rich"].temperature_c:
        return LIMITS["chalcogen_rich"]
    if loses_k := loses_oxygen_k(target):
        loses_c = round(loses_k - ZERO_C_K, -1)
        if loses_c < melts_c:
            return Limit(loses_c, "the target is computed to lose oxygen there, even in O2", _UNDER_OXYGEN_LOSS_C)

    if melting.is_listed:
        return Limit(melts_c, "the target melts or decomposes there", _UNDER_LISTED_C)
    margin_c = _UNDER_LISTED_C if melting.is_near_listed else min(_UNDER_ESTIMATED_C, _MOST_MARGIN * melts_c)
    reason = "the target is estimated to melt or decompose there, from similar compounds"
    return Limit(round(melts_c, -1), reason, margin_c)


@lru_cache(maxsize=2048)
def melting_point_of(target: Formula) -> MeltingPoint:
    """A compound with two kinds of anion is taken to melt as it would with only the commoner."""
    host = host_of(target)
    left_out, may_be_anions = {"H"}, set(host)
    if "O" in host:
        left_out |= {"C", *balance_charges(target).anions}
        may_be_anions &= left_out | {"O"}
    anions_by_kind = [kind & may_be_anions for kind in KINDS]

    def weight(anions: frozenset[str]) -> float:
        atoms = atoms_among(host, anions)
        if "N" in anions:
            return _NITROGEN_WEIGHT * atoms
        return atoms

    main_anions = max(anions_by_kind, key=weight)
    left_out = left_out.union(*anions_by_kind) - main_anions
    kept = {element: amount for element, amount in host.items() if element not in left_out}

    if "O" in target.unknown and len(kept) == 2 and "O" in kept:
        [cation] = kept.keys() - {"O"}
        return MeltingPoint(OXIDE_MELTS_C.get(cation, UNLISTED_OXIDE_MELTS_C), is_listed=False)
    is_element = len(kept) == len(host) == 1
    if kept.keys() - main_anions or is_element:
        return melting_point(kept)
    return MeltingPoint(0, is_listed=False)


def reacting_temperature_k(oxide: Formula) -> int:
    """Roughly where the parts of an oxide react, to 100 K, from their mean melting point."""
    cations = {element: amount for element, amount in oxide.amounts.items() if element not in _NO_CATIONS}
    summed_c = sum(amount * OXIDE_MELTS_C.get(element, UNLISTED_OXIDE_MELTS_C) for element, amount in cations.items())
    melting_k = summed_c / sum(cations.values()) + 273 if cations else 0
    hottest_k = _HOTTEST_REACTING_K if ALKALI.isdisjoint(cations) else _HOTTEST_WITH_ALKALI_K
    return int(min(max(100 * round(_REACTING_SHARE * melting_k / 100), _COOLEST_REACTING_K), hottest_k))


# The ratios below tell a kind of salt by its formula: a carbonate has three oxygens for each carbon, and so on.
def _fragile_kind(target: Formula) -> str | None:
    """The row of `temperature_limits.csv` for a molecule, or a salt that breaks up long before a ceramic reacts."""
    amounts = host_of(target)
    carbon, hydrogen, nitrogen, oxygen = (amounts.get(element, 0) for element in "CHNO")
    metals = amounts.keys() - _NO_CATIONS
    if amounts.keys() == {"C", "N"}:
        return "carbon_nitride"
    if not metals and amounts.keys() != {"C"}:
        return "molecule"
    if (carbon and hydrogen >= carbon) or (nitrogen and hydrogen >= 3 * nitrogen):
        return "organic_or_ammonium_salt"
    if not oxygen and not hydrogen and (carbon or nitrogen) and (kind := _unsafe_to_heat(amounts, metals)):
        return kind
    if metals and metals <= _INTERCALATE and len(amounts) < 4 and carbon >= 5 * atoms_among(amounts, metals):
        return "graphite_intercalate"
    if oxygen:
        return _fragile_oxysalt(amounts, metals, balance_charges(target).anions)
    if hydrogen:
        return "hydride" if _FRAGILE_HYDRIDES.isdisjoint(amounts) else "complex_hydride"
    return None


def _unsafe_to_heat(amounts: Mapping[str, float], metals: Set[str]) -> str | None:
    """The kind of a carbide or nitride that must not go into a furnace."""
    carbon, nitrogen = amounts.get("C", 0), amounts.get("N", 0)
    metal_atoms = atoms_among(amounts, metals)
    if nitrogen >= 2.9 * metal_atoms and not carbon:
        return "azide"
    is_copper_acetylide = metals == {"Cu"} and not nitrogen
    if (metals and metals <= _EXPLOSIVE) or is_copper_acetylide:
        return "noble_metal_carbide_or_nitride"
    if carbon == nitrogen and metals.isdisjoint({"B", "Si"}) and carbon >= 0.9 * metal_atoms:
        return "cyanide"
    return None


def _fragile_oxysalt(amounts: Mapping[str, float], metals: Set[str], anions: frozenset[str]) -> str | None:
    """The kind of a compound with oxygen that is no plain oxide. `anions` are the elements that are not oxoanions."""
    carbon, hydrogen, nitrogen, oxygen = (amounts.get(element, 0) for element in "CHNO")
    is_oxynitride = "N" in anions and nitrogen >= 0.1 * oxygen
    if is_oxynitride and metals & _LOSE_NITROGEN and metals != {"Ti"} and "Si" not in metals:
        return "oxynitride"
    if hydrogen >= 0.3 * oxygen and "H" not in anions:
        return "hydroxide"

    centres = (amounts.keys() & (HALOGENS | {"N"})) - anions
    if any(1.9 * amounts[centre] <= oxygen <= 4.5 * amounts[centre] for centre in centres & {"Cl", "Br"}):
        return "chlorate"
    if any(oxygen <= 4.5 * amounts[centre] for centre in centres):
        return "nitrate"
    if metals <= ALKALI and atoms_among(amounts, HALOGENS & anions) >= oxygen:
        return "alkali_oxyhalide"

    alkali = atoms_among(amounts, ALKALI)
    for centre, least_oxygen in (("Mn", 4), ("Cr", 3.5)):
        if metals - ALKALI == {centre} and 0 < alkali <= amounts[centre] <= oxygen / least_oxygen:
            return "permanganate"
    if 2 * carbon <= oxygen <= 3.5 * carbon and metals.isdisjoint({"P", "Si"}):
        return "basic_carbonate" if metals <= BASIC_METALS else "carbonate"
    return None
