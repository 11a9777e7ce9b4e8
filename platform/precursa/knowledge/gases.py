"""What a charge is fired in, from `furnace_gases.toml`."""

from dataclasses import dataclass, field
from enum import StrEnum

from precursa.knowledge.files import entries, texts


class Atmosphere(StrEnum):
    """The kinds of gas that recipes tell apart."""

    AIR = "air"
    OXYGEN = "oxygen"
    INERT = "inert"
    REDUCING = "reducing"
    SEALED = "sealed"


@dataclass(frozen=True, slots=True)
class Gas:
    """A furnace gas, or what fills a sealed tube. The fields are explained in the table."""

    name: str
    atmosphere: Atmosphere = field(compare=False)
    oxygen_bar: float = field(compare=False, repr=False)
    is_oxidising: bool = field(default=False, compare=False, repr=False)
    is_flammable: bool = field(default=False, compare=False, repr=False)
    is_toxic: bool = field(default=False, compare=False, repr=False)
    is_pressurised: bool = field(default=False, compare=False, repr=False)
    is_sealed_in: bool = field(default=False, compare=False, repr=False)
    reagent: str | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return self.name


def _read_gases() -> dict[str, Gas]:
    gases = {}
    for key, entry in entries("furnace_gases.toml").items():
        facts = {name: value for name, value in entry.items() if name not in ("source", "meaning", "atmosphere")}
        gases[key] = Gas(atmosphere=Atmosphere(entry["atmosphere"]), **facts)
    return gases


GASES = _read_gases()
AIR = GASES["air"]
OXYGEN = GASES["oxygen"]
PRESSURISED_OXYGEN = GASES["pressurised_oxygen"]
DILUTE_OXYGEN = GASES["dilute_oxygen"]
ARGON = GASES["argon"]
NITROGEN = GASES["nitrogen"]
MOIST_HYDROGEN = GASES["moist_hydrogen"]
HYDROGEN_IN_ARGON = GASES["hydrogen_in_argon"]
HYDROGEN_IN_NITROGEN = GASES["hydrogen_in_nitrogen"]
HYDROGEN = GASES["hydrogen"]
AMMONIA = GASES["ammonia"]
VACUUM = GASES["vacuum"]
OXYGEN_FROM_SOLID = GASES["oxygen_from_solid"]

# What a recipe means if it names only the kind.
USUAL_GAS = {
    Atmosphere.AIR: AIR,
    Atmosphere.OXYGEN: OXYGEN,
    Atmosphere.INERT: ARGON,
    Atmosphere.REDUCING: HYDROGEN_IN_ARGON,
    Atmosphere.SEALED: VACUUM,
}
GAS_OF_REAGENT = {gas.reagent: gas for gas in GASES.values() if gas.reagent}

GAS_HAZARD = texts("evolved_gases.csv", "hazard")  # of what a reaction gives off, in words that follow "is"
