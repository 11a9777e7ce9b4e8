"""The Materials Project's current energies, in place of the shipped ones."""

from datetime import date
from typing import Any

from precursa.chemistry.elements import INDEX
from precursa.energetics.building import Entry, write_table
from precursa.energetics.table import ENERGY_SCALE, SHIPPED, PhaseTable, fetched_path
from precursa.errors import InputError, failing_as
from precursa.structures.materials_project import connected

LEAST_SHARE = 0.5  # of the shipped table's phases. With fewer, hulls would lack what holds them down
_THERMO_FIELDS = [
    "material_id",
    "thermo_type",
    "composition",
    "formation_energy_per_atom",
    "energy_above_hull",
    "volume",
    "nsites",
]
_IF_CUT_OFF = "the energies in use are unchanged"


def fetch_energies() -> int:
    """Save a table in the home folder, which later runs use, and return how many phases it has."""
    entries = _download_entries()
    if len(entries) < LEAST_SHARE * len(PhaseTable.read(SHIPPED).known):
        raise InputError(f"the Materials Project gave only {len(entries):,} energies; those in use are unchanged")
    source = f"Materials Project (CC BY 4.0), {ENERGY_SCALE}, fetched on {date.today()}"
    with failing_as(f"cannot write {fetched_path()}"):
        return write_table(entries, source, fetched_path())


def _download_entries() -> list[Entry]:
    """Energies from the thermo documents of one functional, and from the summaries which materials have been made.

    The summaries have energies too, but some are GGA and some r2SCAN, and a hull cannot be built from both.
    """
    from mp_api.client.routes.materials.summary import SummaryRester
    from mp_api.client.routes.materials.thermo import ThermoRester

    # Each search needs a criterion, or mp-api would download the whole collection.
    with connected(SummaryRester, _IF_CUT_OFF) as client:
        # GNoME's entries have another licence.
        summaries = client.search(deprecated=False, include_gnome=False, fields=["material_id", "theoretical"])
        was_made = {_material(summary): summary.get("theoretical") is False for summary in summaries}
    entries = []
    with connected(ThermoRester, _IF_CUT_OFF) as client:
        for document in client.search(thermo_types=[ENERGY_SCALE], fields=_THERMO_FIELDS):
            material = _material(document)
            if document["thermo_type"] != ENERGY_SCALE or material not in was_made:
                continue
            entry = _entry(document, was_made[material])
            if entry is not None:
                entries.append(entry)
    return entries


def _material(document: dict[str, Any]) -> tuple[str, int]:
    """The prefix and the number of a document's id. The service may spell mp-20 as mp-aaaaaaau, or as aaaaaaau."""
    from emmet.core.mpid import AlphaID

    material_id = str(document["material_id"])
    prefix = material_id.rpartition("-")[0] or "mp"
    return prefix, int(AlphaID(material_id))


def _entry(document: dict[str, Any], known: bool) -> Entry | None:
    """The entry of a thermo document, or None if it lacks an energy or a usable composition."""
    counts = {str(element): round(count) for element, count in (document.get("composition") or {}).items()}
    if not counts or not all(counts.values()) or not counts.keys() <= INDEX.keys():
        return None
    formation_ev = document.get("formation_energy_per_atom")
    above_hull_ev = document.get("energy_above_hull")
    if formation_ev is None or above_hull_ev is None:
        return None
    volume_a3 = document["volume"] / document["nsites"] if document.get("volume") else None
    return Entry(counts, float(formation_ev), float(above_hull_ev), volume_a3, known)
