"""The year of a paper, from what is on this machine, and where it came from."""

import csv
import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from precursa.corpus.crossref import cached_years
from precursa.downloads import find_data
from precursa.errors import InputError

STATED, CROSSREF, TABLE, PATTERN = "stated in the source", "Crossref", "doi_years.csv", "DOI pattern"

# Publishers that write the year into the DOI. It is often the year of acceptance, one before that of the issue.
_FOUR_DIGITS = re.compile(
    r"""10\.1016/j\.[a-z.]+\.(\d{4})\.            # 10.1016/j.jssc.2014.01.005
    | 10\.1111/j\.\d{4}-\d{3}[\dx]\.(\d{4})\.     # 10.1111/j.1551-2916.2008.02345.x
    | 10\.1002/[a-z]+\.(20\d\d|19\d\d)\d{5}$      # 10.1002/adfm.201606361
    | 10\.1002/.*?\d{4}-\d{3}[\dx]\((\d{4})       # 10.1002/1099-0682(200203)2002:4<805::...
    | 10\.1006/[a-z]+\.(\d{4})\.                  # 10.1006/jssc.1999.8345
    | 10\.(?:1080|1109)/\w+\.(\d{4})\.            # 10.1080/00150193.2015.1012345
    """,
    re.VERBOSE,
)
_TWO_DIGITS = re.compile(
    r"""10\.1016/s?\d{4}-\d{3}[\dx]\((\d\d)\)     # 10.1016/s0022-4596(03)00123-4
    | 10\.10(?:07|38)/s\d{5}-[09](\d\d)-          # 10.1007/s10853-015-1234-5
    """,
    re.VERBOSE,
)
# A letter for the decade and a digit for the year: 10.1039/c8ta01463a, 10.1021/acs.chemmater.7b03155.
_RSC = re.compile(r"10\.1039/([cd])(\d)[a-z]{2}\d{5}[a-z]$")
_ACS = re.compile(r"10\.1021/(?:acs\.?[a-z]+|jacs)\.(\d)([bc])\d{5}$")


class Dated(NamedTuple):
    year: int
    origin: str


def known_years(dois: Iterable[str]) -> dict[str, Dated]:
    """From the Crossref cache, else `doi_years.csv`, else the DOI itself. It never uses the network."""
    crossref, table = cached_years(), _table_years()
    years = {}
    for doi in dois:
        if year := crossref.get(doi):
            years[doi] = Dated(year, CROSSREF)
        elif doi in table:
            years[doi] = table[doi]
        elif year := year_in_doi(doi):
            years[doi] = Dated(year, PATTERN)
    return years


def year_in_doi(doi: str) -> int | None:
    if found := _FOUR_DIGITS.match(doi):
        return plausible_year(int("".join(found.groups(""))))
    if found := _TWO_DIGITS.match(doi):
        digits = int("".join(found.groups("")))
        return plausible_year(2000 + digits) or plausible_year(1900 + digits)
    if found := _RSC.match(doi):
        return plausible_year({"c": 2010, "d": 2020}[found[1]] + int(found[2]))
    if found := _ACS.match(doi):
        return plausible_year({"b": 2010, "c": 2020}[found[2]] + int(found[1]))
    return None


def plausible_year(year: int) -> int | None:
    return year if 1800 <= year <= date.today().year + 1 else None


def _table_years() -> dict[str, Dated]:
    path = find_data(TABLE)
    if path is None:
        return {}
    with path.open(encoding="utf-8-sig", newline="") as lines:
        try:
            return {
                row["doi"].lower(): Dated(int(row["year"]), PATTERN if row.get("source") == "doi_pattern" else TABLE)
                for row in csv.DictReader(lines)
                if row["year"]
            }
        except (KeyError, ValueError, csv.Error) as error:
            raise InputError(f"{path} must be a CSV file with the columns doi and year ({error})") from error
