"""What a target is, whatever it is made from. Each fact is worked out when it is first asked for."""

from functools import cached_property, lru_cache
from math import inf

from precursa.chemistry.elements import BASIC_METALS, STATES
from precursa.chemistry.evaporation import LOST_FROM_ALLOYS
from precursa.chemistry.formula import Formula
from precursa.energetics.hull import hull
from precursa.energetics.reach import beyond_a_furnace, converted_from
from precursa.energetics.table import ZERO_C_K, table
from precursa.knowledge.elements import element_class
from precursa.knowledge.gases import Atmosphere
from precursa.knowledge.temperatures import Limit
from precursa.knowledge.thresholds import threshold
from precursa.procedure.profile.composition import atoms_among, cation_atoms, host_of
from precursa.procedure.profile.hydrolysis import water_hazard
from precursa.procedure.profile.max_temperature import max_temperature
from precursa.procedure.profile.survival import GasTolerance
from precursa.procedure.profile.tolerance import TOXIC_VOLATILE_OXIDES, gas_tolerance, is_nitride

HEAVY_ALKALI = element_class("heavy_alkali_metals")
TOXIC = element_class("toxic_as_dust_or_fumes")

_BURN_IN_NITROGEN = element_class("burn_in_nitrogen")
_WEAK_OXIDE_FORMERS = element_class("weak_oxide_formers")
_DISTIL = element_class("distil_as_highest_oxide")
_MAIN_SHARE = threshold("main_cation_share")
_CAUSTIC_SHARE = threshold("caustic_alkali_per_oxygen")
_OXIDISING_C = threshold("air_oxidises_a_powder_c")
_NITRIDING_K = threshold("nitriding_k")


class TargetProfile:
    def __init__(self, formula: Formula) -> None:
        """`formula` is anhydrous."""
        self.formula = formula
        self.amounts = formula.amounts
        self.atoms = sum(formula.amounts.values())
        self.has_oxygen = "O" in formula.amounts

    @cached_property
    def tolerance(self) -> GasTolerance:
        return gas_tolerance(self.formula)

    @property
    def max_temperature(self) -> Limit:
        return max_temperature(self.formula)

    @cached_property
    def host(self) -> dict[str, float]:
        """The amounts without traces."""
        return host_of(self.formula)

    @cached_property
    def main_elements(self) -> frozenset[str]:
        """The elements without the dopants."""
        least = _MAIN_SHARE * cation_atoms(self.host)
        return frozenset(element for element, amount in self.host.items() if amount >= least)

    @cached_property
    def water_hazard(self) -> str | None:
        """What water does to it, in words that follow its name."""
        return water_hazard(self.amounts)

    @cached_property
    def is_moisture_sensitive(self) -> bool:
        return water_hazard(self.host) is not None

    @property
    def is_toxic(self) -> bool:
        """Whether its dust or its fumes call for extraction."""
        return not TOXIC.isdisjoint(self.amounts)

    @property
    def is_toxic_oxide(self) -> bool:
        """Whether its tube may hold OsO4, mercury or thallium as vapour."""
        return self.has_oxygen and not TOXIC_VOLATILE_OXIDES.isdisjoint(self.amounts)

    @property
    def is_nitride(self) -> bool:
        return is_nitride(self.formula, self.tolerance.anions)

    @property
    def must_be_dry(self) -> bool:
        """Whether steam would burst its tube, or put oxygen into a target that has none."""
        if not self.has_oxygen and "N" not in self.amounts:
            return True
        return self.tolerance.atmospheres[0] is Atmosphere.SEALED

    @property
    def is_alkali_oxide(self) -> bool:
        """Whether it has only Na, K, Rb or Cs beside oxygen, as KO2 has, which is made by burning its metal."""
        return self.amounts.keys() - HEAVY_ALKALI == {"O"}

    @property
    def is_caustic(self) -> bool:
        """Whether it is an oxide that is mostly one of Na, K, Rb or Cs."""
        return atoms_among(self.amounts, HEAVY_ALKALI) >= _CAUSTIC_SHARE * self.amounts.get("O", inf)

    @property
    def is_fragile_higher_oxide(self) -> bool:
        """Whether it is a higher oxide, such as PbO2, that falls apart before air is hot enough to make it."""
        amounts = self.amounts
        if len(amounts) != 2 or not self.has_oxygen or self.formula.unknown:
            return False
        [element] = amounts.keys() - {"O"}
        if element in BASIC_METALS or element in _DISTIL:
            return False  # a peroxide takes its O2 whole
        state = 2 * amounts["O"] / amounts[element]
        is_high = state > STATES[element].in_air[0] + 0.9 or element in _WEAK_OXIDE_FORMERS
        return is_high and 0 < self.max_temperature.temperature_c < _OXIDISING_C

    @cached_property
    def loses_nitrogen(self) -> bool:
        """Whether a nitride gives off N2 at 1 bar before it is hot enough for N2 to react."""
        amounts = self.amounts
        if table().lacks(amounts) or amounts.keys() - {"N"} <= _BURN_IN_NITROGEN:
            return False
        hottest_k = _NITRIDING_K
        if not LOST_FROM_ALLOYS.isdisjoint(amounts):  # only the metals that evaporate take up N2 while they are cool
            hottest_k = min(hottest_k, self.max_temperature.temperature_c + ZERO_C_K)
        settled = hull(amounts, max(100 * round(hottest_k / 100), 300)).at(amounts)
        return any(phase.formula == "N2" and share > 0.02 for phase, share in settled.phases)

    @property
    def beyond_a_furnace(self) -> str | None:
        """Why firing at up to 1 bar of oxygen cannot give it, if it cannot."""
        return beyond_a_furnace(self.formula)

    @cached_property
    def parent_oxide(self) -> str | None:
        """What to make first, if it is reached only by taking oxygen out of that with a hydride."""
        return converted_from(self.formula) if self.beyond_a_furnace else None


@lru_cache(maxsize=8192)
def target_profile(formula: Formula) -> TargetProfile:
    return TargetProfile(formula.anhydrous())
