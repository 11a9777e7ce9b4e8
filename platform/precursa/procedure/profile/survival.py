"""The type that says which atmospheres a target survives. `tolerance.py` works it out."""

from dataclasses import dataclass

from precursa.knowledge.gases import ARGON, Atmosphere, Gas


@dataclass(frozen=True, slots=True)
class GasTolerance:
    """The atmospheres that a target survives, whatever it is made from."""

    atmospheres: tuple[Atmosphere, ...]  # the usual one first
    reason: str
    anions: frozenset[str] = frozenset()  # other than oxygen, if they are what limits it
    # The mildest gas in which reagents lose oxygen down to the target's. None if no gas takes them there.
    reducing_gas: Gas | None = ARGON
    allows_solid_oxygen: bool = False  # its tube may hold Ag2O: for Os, or where bottles hardly hold enough oxygen
    reacts_with_co2_and_steam: bool = False  # it is so strongly reducing, or so basic

    @property
    def survives_oxygen(self) -> bool:
        return Atmosphere.OXYGEN in self.atmospheres

    @property
    def is_stable_oxide(self) -> bool:
        """Whether it survives oxygen and has no other anion, so that any oxygen may come or go."""
        return not self.anions and Atmosphere.OXYGEN in self.atmospheres

    @property
    def must_be_sealed(self) -> bool:
        return self.atmospheres == (Atmosphere.SEALED,)
