"""What holds a charge, from `vessels.toml`."""

from dataclasses import dataclass, field, replace
from math import inf

from precursa.knowledge.files import entries


@dataclass(frozen=True, slots=True)
class Vessel:
    """A crucible, a boat or a tube, with the one that lines it, if any."""

    name: str
    max_temperature_c: float = field(default=inf, compare=False, repr=False)
    is_sealed: bool = field(default=False, compare=False, repr=False)
    is_welded: bool = field(default=False, compare=False, repr=False)  # itself, or one inside it
    liner: "Vessel | None" = None
    has_lid: bool = False

    def around(self, liner: "Vessel") -> "Vessel":
        """This vessel with another inside it."""
        return replace(
            self,
            max_temperature_c=min(self.max_temperature_c, liner.max_temperature_c),
            is_welded=self.is_welded or liner.is_welded,
            liner=liner,
        )

    def with_lid(self) -> "Vessel":
        return Vessel(self.name, self.max_temperature_c, self.is_sealed, self.is_welded, self.liner, has_lid=True)

    def without_lid(self) -> "Vessel":
        return replace(self, has_lid=False) if self.has_lid else self


def _vessel(key: str) -> Vessel:
    entry = entries("vessels.toml")[key]
    return Vessel(**{name: value for name, value in entry.items() if name != "source"})


ALUMINA_CRUCIBLE = _vessel("alumina_crucible")
ALUMINA_BOAT = _vessel("alumina_boat")
MAGNESIA_CRUCIBLE = _vessel("magnesia_crucible")
ZIRCONIA_CRUCIBLE = _vessel("zirconia_crucible")
PLATINUM_CRUCIBLE = _vessel("platinum_crucible")
MOLYBDENUM_CRUCIBLE = _vessel("molybdenum_crucible")
MOLYBDENUM_BOAT = _vessel("molybdenum_boat")
TANTALUM_CRUCIBLE = _vessel("tantalum_crucible")
TANTALUM_FOIL = _vessel("tantalum_foil")
BORON_NITRIDE_CRUCIBLE = _vessel("boron_nitride_crucible")
GLASSY_CARBON_CRUCIBLE = _vessel("glassy_carbon_crucible")
GRAPHITE_CRUCIBLE = _vessel("graphite_crucible")
GRAPHITE_DIE = _vessel("graphite_die")
SILICA_TUBE = _vessel("silica_tube")
PLATINUM_TUBE = _vessel("platinum_tube")
NIOBIUM_TUBE = _vessel("niobium_tube")
TANTALUM_TUBE = _vessel("tantalum_tube")
AUTOCLAVE = _vessel("autoclave")
ARC_HEARTH = _vessel("arc_hearth")
