"""The Materials Project's current energies, in place of the shipped ones."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from precursa.chemistry.elements import INDEX
from precursa.energetics.building import Entry, write_table
from precursa.energetics.table import SHIPPED, PhaseTable, fetched_path
from precursa.errors import InputError, failing_as
from precursa.structures.materials_project import connected

_FIELDS = ["composition", "formation_energy_per_atom", "energy_above_hull", "volume", "nsites", "theoretical"]
LEAST_SHARE = 0.5  # of the shipped table's phases. With fewer, hulls would lack what holds them down


def fetch_energies() -> int:
    """Save a table in the home folder, which later runs use, and return how many phases it has."""
    from mp_api.client.routes.materials.summary import SummaryRester

    with connected(SummaryRester, "the energies in use are unchanged") as client:
        # With no criterion at all, mp-api would download the whole collection. GNoME's entries have another licence.
        entries = list(_entries(client.search(deprecated=False, include_gnome=False, fields=_FIELDS)))
    if len(entries) < LEAST_SHARE * len(PhaseTable.read(SHIPPED).known):
        raise InputError(f"the Materials Project gave only {len(entries):,} energies; those in use are unchanged")
    with failing_as(f"cannot write {fetched_path()}"):
        return write_table(entries, f"Materials Project (CC BY 4.0), fetched on {date.today()}", fetched_path())


def _entries(documents: list[dict[str, Any]]) -> Iterator[Entry]:
    for document in documents:
        counts = {str(element): round(count) for element, count in (document.get("composition") or {}).items()}
        energies = document.get("formation_energy_per_atom"), document.get("energy_above_hull")
        if counts and all(counts.values()) and counts.keys() <= INDEX.keys() and None not in energies:
            volume_a3 = document["volume"] / document["nsites"] if document.get("volume") else None
            yield Entry(
                counts,
                float(energies[0] or 0),
                float(energies[1] or 0),
                volume_a3,
                document.get("theoretical") is False,
            )
