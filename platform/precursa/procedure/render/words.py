"""The words for vessels and gases."""

from precursa.knowledge.gases import AIR, VACUUM, Gas
from precursa.knowledge.vessels import Vessel


def vessel_name(vessel: Vessel, is_sealed_yet: bool = True) -> str:
    name = f"sealed {vessel.name}" if vessel.is_sealed and is_sealed_yet else vessel.name
    if vessel.liner:
        within = "inside" if vessel.is_sealed else "in"
        name = f"{vessel_name(vessel.liner)} {within} {with_article(name)}"
    return f"{name} with a lid" if vessel.has_lid else name


def gas_name(gas: Gas) -> str | None:
    """None for an evacuated tube."""
    return None if gas == VACUUM else gas.name


def in_gas(gas: Gas) -> str:
    """Such as `in air` or `under flowing Ar`."""
    if gas.is_sealed_in:
        return "in a sealed tube" if gas == VACUUM else f"in a sealed tube, with {gas}"
    return f"in {gas}" if gas == AIR or gas.is_pressurised else f"under flowing {gas}"


def with_article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"
