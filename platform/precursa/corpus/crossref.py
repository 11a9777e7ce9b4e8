"""Publication years from Crossref, kept in a cache so that no DOI is asked for twice."""

import os
import re
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from precursa.downloads import offline
from precursa.errors import InputError
from precursa.home import home

if TYPE_CHECKING:
    import requests

API_URL = "https://api.crossref.org/works"
BATCH_SIZE = 50  # keeps the address well under 4 kB
_RETRIES = 4
_BACKOFF_S = 1.0
_TIMEOUT_S = 30


def cached_years() -> dict[str, int | None]:
    """Every DOI that Crossref has answered for; None where it knows no year."""
    if not (home() / "crossref.sqlite").exists():
        return {}
    with _cache() as cache:
        return dict(cache.execute("SELECT doi, year FROM years"))


def look_up_years(dois: Iterable[str], on_progress: Callable[[int, int], None] = lambda done, total: None) -> None:
    """Ask for the DOIs that the cache lacks, one request at a time. Each batch is saved, so a rerun resumes."""
    # Crossref's filter syntax cannot express a DOI with a comma.
    pending = sorted({doi for doi in dois if "," not in doi} - cached_years().keys())
    if not pending:
        return
    if offline():
        raise InputError(f"PRECURSA_OFFLINE is set, so Crossref was not asked about {len(pending):,} papers")
    with _session() as session, _cache() as cache:
        for start in range(0, len(pending), BATCH_SIZE):
            batch = pending[start : start + BATCH_SIZE]
            try:
                years, pause_s = _ask(session, batch)
            except (OSError, KeyError, TypeError, ValueError) as error:
                raise InputError(
                    f"Crossref gave no answer ({type(error).__name__}) with {len(pending) - start:,} papers left; "
                    "the next run resumes there"
                ) from error
            with cache:
                cache.executemany("INSERT OR REPLACE INTO years VALUES (?, ?)", [(d, years.get(d)) for d in batch])
            on_progress(start + len(batch), len(pending))
            time.sleep(pause_s)


def _ask(session: "requests.Session", dois: list[str]) -> tuple[dict[str, int | None], float]:
    """The years that Crossref knows, and the pause that its rate limit asks for."""
    query = {"filter": ",".join(f"doi:{doi}" for doi in dois), "select": "DOI,issued", "rows": str(len(dois))}
    response = session.get(API_URL, params=query, timeout=_TIMEOUT_S)
    if response.status_code == 400:  # one malformed DOI spoils its batch
        halves = [dois[: len(dois) // 2], dois[len(dois) // 2 :]] if len(dois) > 1 else []
        years: dict[str, int | None] = {}
        for half in halves:
            time.sleep(_pause_s(response))
            years |= _ask(session, half)[0]
        return years, _pause_s(response)
    response.raise_for_status()
    items = response.json()["message"]["items"]
    dates = {item["DOI"].lower(): item.get("issued", {}).get("date-parts", []) for item in items}
    return {doi: parts[0][0] if parts and parts[0] else None for doi, parts in dates.items()}, _pause_s(response)


def _pause_s(response: "requests.Response") -> float:
    interval_s = float(re.sub(r"s$", "", response.headers.get("x-rate-limit-interval", "1s")))
    return interval_s / max(float(response.headers.get("x-rate-limit-limit", 1)), 1)


def _session() -> "requests.Session":
    import requests
    from urllib3.util import Retry

    session = requests.Session()
    contact = os.environ.get("CROSSREF_MAILTO")
    session.headers["User-Agent"] = "precursa" + (f" (mailto:{contact})" if contact else "")
    # Retry honours Retry-After. A machine with no network should hear so at once, hence no second connection.
    retry = Retry(total=_RETRIES, connect=0, backoff_factor=_BACKOFF_S, status_forcelist=(429, 500, 502, 503, 504))
    session.mount(API_URL, requests.adapters.HTTPAdapter(max_retries=retry))
    return session


@contextmanager
def _cache() -> Iterator[sqlite3.Connection]:
    path = home() / "crossref.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=_TIMEOUT_S)) as cache:
            cache.execute("CREATE TABLE IF NOT EXISTS years (doi TEXT PRIMARY KEY, year INTEGER)")
            yield cache
    except sqlite3.Error as error:
        raise InputError(f"cannot use the cache of years {path} ({error}): remove it") from error
