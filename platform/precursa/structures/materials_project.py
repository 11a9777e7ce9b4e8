"""Structures by Materials Project id: from the cache, from `structures.jsonl.gz`, or else through mp-api."""

import gzip
import json
import logging
import os
import re
import time
import warnings
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from typing import Any

from precursa.downloads import find_data, offline
from precursa.errors import InputError
from precursa.home import home, staged

logger = logging.getLogger(__name__)

COLLECTION = "structures.jsonl.gz"
CHUNK_IDS = 100
PAUSE_S = 0.05  # the service allows 25 requests a second, and the client does not hold back
RETRIES = 5
BACKOFF_S = 0.5
_ID = re.compile(r"(?:mp|mvc)-(?:[0-9]{1,10}|[a-z]{1,10})")


def fetch_cifs(ids: Iterable[str]) -> dict[str, str]:
    """CIF text by id, as given. Ids that cannot be had are left out, and logged with the reason."""
    names = {given: given.strip().lower() for given in ids}
    cifs, deprecated = _fetch({name for name in names.values() if _ID.fullmatch(name)})
    causes: dict[str, list[str]] = {}
    for given, name in names.items():
        if name not in cifs:
            causes.setdefault(_why_missing(name, deprecated), []).append(given)
    for cause, missing in causes.items():
        shown = ", ".join(repr(given[:30]) for given in missing[:5]) + ", ..." * (len(missing) > 5)
        logger.warning("No structure for %d of %d ids (%s): %s", len(missing), len(names), shown, cause)
    return {given: cifs[name] for given, name in names.items() if name in cifs}


def fetch_cif(mp_id: str) -> str:
    name = mp_id.strip().lower()
    if not _ID.fullmatch(name):
        raise InputError(f"{mp_id[:30]!r} is not a Materials Project id, which looks like mp-2998")
    cifs, deprecated = _fetch({name})
    if name in cifs:
        return cifs[name]
    raise InputError(f"no structure for {name}: {_why_missing(name, deprecated)}")


def _fetch(ids: set[str]) -> tuple[dict[str, str], set[str]]:
    """The CIFs that can be had, and the ids that are deprecated."""
    deprecated = set()
    cifs = {name: path.read_text() for name in ids if (path := _cached(name)).is_file()}
    if len(cifs) < len(ids) and (collection := find_data(COLLECTION)):
        cifs |= _from_collection(collection, ids - cifs.keys())
    # Never with no ids: mp-api would take that for a request for the whole database.
    if (wanted := sorted(ids - cifs.keys())) and _key() and not offline():
        for name, cif in _download(wanted):
            if cif is None:
                deprecated.add(name)
                continue
            with staged(_cached(name)) as partial:
                partial.write_text(cif)
            cifs[name] = cif
    return cifs, deprecated


def _why_missing(mp_id: str, deprecated: set[str]) -> str:
    if mp_id in deprecated:
        return "deprecated by the Materials Project, which no longer trusts the calculation"
    if mp_id.startswith("mvc-"):
        return "the Materials Project has withdrawn its mvc- ids; give the material's mp- id or a CIF"
    if offline():
        return "not on this machine, and PRECURSA_OFFLINE is set"
    return "unknown to the Materials Project" if _key() else "not on this machine, and MP_API_KEY is not set"


def _key() -> str:
    return os.environ.get("MP_API_KEY", "").strip()


def _cached(mp_id: str) -> Path:
    return home() / "structures" / f"{mp_id}.cif"


def _from_collection(path: Path, ids: set[str]) -> dict[str, str]:
    try:
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            # Its other rows were found by formula, and may be another polymorph.
            rows = (row for row in map(json.loads, lines) if row.get("match", "id").startswith("id"))
            return {row["mp_id"]: row["cif"] for row in rows if row["mp_id"] in ids}
    except (OSError, EOFError, zlib.error, ValueError, KeyError, AttributeError) as error:
        raise InputError(f"{path} is damaged ({type(error).__name__}): replace it or remove it") from error


@contextmanager
def connected(rester: Any, if_cut_off: str) -> Iterator[Any]:
    """One of mp-api's clients, whose failures become one line that ends in `if_cut_off`."""
    from mp_api.client.core import MPRestError
    from requests.adapters import HTTPAdapter
    from urllib3 import Retry

    if offline() or not _key():
        cause = "PRECURSA_OFFLINE is set" if offline() else "MP_API_KEY is not set"
        raise InputError(f"cannot ask the Materials Project: {cause}")
    if not re.fullmatch("[A-Za-z0-9]{32}", _key()):
        raise InputError("MP_API_KEY is not a Materials Project key, which has 32 letters and digits")
    try:
        endpoint = os.environ.get("MP_API_ENDPOINT")
        with rester(api_key=_key(), endpoint=endpoint, use_document_model=False, mute_progress_bars=True) as client:
            # The client's own policy gives up at the first 500 or 503.
            retry = Retry(total=RETRIES, backoff_factor=BACKOFF_S, status_forcelist=(429, 500, 502, 503, 504))
            client.session.mount(client.base_endpoint, HTTPAdapter(max_retries=retry))
            yield client
    except (MPRestError, OSError, ValueError, KeyError) as error:
        # Nothing of the reply is repeated, and the cause is not chained: either might hold the key.
        status = re.search(r"(?:status code|too many) (\d{3})", str(error))
        if status and status[1] in ("401", "403"):
            raise InputError("the Materials Project refused MP_API_KEY") from None
        cause = f"answered {status[1]}" if status else "could not be reached or gave no usable answer"
        raise InputError(f"the Materials Project {cause}; {if_cut_off}") from None


def _download(ids: list[str]) -> Iterator[tuple[str, str | None]]:
    """Each id with its CIF, or None if deprecated. A chunk at a time, so that an interrupted run keeps what it has."""
    from mp_api.client.routes.materials.materials import MaterialsRester

    ids = [name for name in ids if _client_accepts(name)]
    with connected(MaterialsRester, "what was fetched is kept, so run again to go on") as client:
        for start in range(0, len(ids), CHUNK_IDS):
            chunk = ids[start : start + CHUNK_IDS]
            # The id of a material that was merged into another lives on among that one's tasks.
            for deprecated, field in product((False, True), ("material_id", "task_ids")):
                found = dict(_search(client, chunk, field, deprecated)) if chunk else {}
                yield from found.items()
                chunk = [name for name in chunk if name not in found]


def _client_accepts(mp_id: str) -> bool:
    """Whether mp-api will ask for an id. From version 0.47 it refuses a search that holds only mvc- ids."""
    from mp_api.client.core import MPRestError
    from mp_api.client.core.utils import validate_ids

    try:
        with warnings.catch_warnings(action="ignore"):  # the id is reported with the other missing ones
            validate_ids([mp_id])
    except (MPRestError, ValueError):
        return False
    return True


def _search(client: Any, ids: list[str], field: str, deprecated: bool) -> Iterator[tuple[str, str | None]]:
    from emmet.core.mpid import AlphaID
    from pymatgen.core import Structure

    # By integer value: the server may answer mp-20 as mp-aaaaaaau, and among tasks as aaaaaaau. So mp-20 and mvc-20
    # cannot be told apart in one reply.
    for prefix in sorted({name.partition("-")[0] for name in ids}):
        time.sleep(PAUSE_S)
        asked = {name: int(AlphaID(name)) for name in ids if name.startswith(prefix)}
        query = {"task_ids" if field == "task_ids" else "material_ids": list(asked)}
        for document in client.search(
            **query, deprecated=deprecated, fields=[field] + ["structure"] * (not deprecated)
        ):
            names = document[field] if isinstance(document[field], list) else [document[field]]
            numbers = {int(AlphaID(name)) for name in map(str, names) if name.rpartition("-")[0] in ("", prefix)}
            cif = None
            if not deprecated:
                structure = document["structure"]
                cif = (Structure.from_dict(structure) if isinstance(structure, dict) else structure).to(fmt="cif")
            yield from ((name, cif) for name, number in asked.items() if number in numbers)
