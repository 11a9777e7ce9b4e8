"""The two text-mined corpora, Kononova et al. 2019 and Lee et al. 2025, read one record at a time."""

import gzip
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import ijson

from precursa.corpus.curation import MALFORMED, Dropped, Record
from precursa.corpus.recipe import Recipe
from precursa.corpus.sources.firings import Step, firing_fields
from precursa.corpus.sources.materials import Material, expand
from precursa.downloads import DataFile, on_github
from precursa.errors import InputError

KONONOVA = on_github(
    "solid-state_dataset_2019-12-03.json.xz",
    "CederGroupHub/text-mined-synthesis_public/fca0a994ddb36b37d39b803e8a21880aaecb1d71",
    "7559aafabfbe6be5ceef5cfeb5cbf046ce95f10c1ae0b3536d4e5eb427777e94",
)
LEE = DataFile(
    "SS_rxns_80806.json.gz", "https://ndownloader.figshare.com/files/58973674", "md5:2cca759682be4689e7d0d3d882d12909"
)

_Entries = list[Recipe | Dropped]
_UNNAMED = re.compile("unknown|unidentified", re.IGNORECASE)  # a second phase that the paper could not name


def _records(
    path: Path, unpack: Callable[[Path], Any], prefix: str, read: Callable[[Any], _Entries]
) -> Iterator[Record]:
    try:
        with unpack(path) as file:
            for number, item in enumerate(ijson.items(file, prefix, use_float=True), start=1):
                try:
                    entries = read(item)
                except (LookupError, TypeError, AttributeError):
                    entries = [Dropped(MALFORMED)]
                yield Record(number, entries)
    except (OSError, EOFError, zlib.error, lzma.LZMAError, ijson.JSONError) as error:
        raise InputError(f"{path} is damaged or cut short: {str(error).splitlines()[0]}") from error


def _kononova(record: dict[str, Any]) -> _Entries:
    steps = [
        Step(each["token"], it["heating_temperature"], it["heating_time"], " ".join(it["heating_atmosphere"]))
        for each in record["operations"]
        if each["type"] == "HeatingOperation" and (it := each["conditions"])
    ]
    # Each choice for the M of `MTiO3` is a record of its own here.
    choices = {name: [element] for name, element in record["reaction"]["element_substitution"].items()}
    target = record["target"] | {"elements_vars": choices}
    return _entries(target, record["precursors"], record["doi"], source="kononova", **firing_fields(steps))


def _lee(record: dict[str, Any]) -> _Entries:
    steps = [
        Step(
            each["act_token"],
            each["temp_values"],
            each["time_values"],
            " ".join(map(str, each["env_toks"])),
            is_mention=bool(each.get("ref_act")),
        )
        for each in record.get("conditions_forDOI") or ()
        if each["act_type"] == "Heating"
    ]
    phases = (
        each.get("material_formula") or each.get("material_string") for each in record.get("impurity_phase") or ()
    )
    impurities = tuple(dict.fromkeys(phase for phase in phases if phase and not _UNNAMED.search(phase)))
    fields = {"source": "lee", "impurities": impurities, **firing_fields(steps)}
    return _entries(record["target"][0], record["precursors"], record["DOI"], **fields)


def _entries(target: Material, precursors: list[Material], doi: str, **fields: Any) -> _Entries:
    members = expand(target, precursors)
    doi = doi.strip().lower()
    # One entry in Materials Project cannot be every member of a series.
    mp_id = target.get("mp_id") if len(members) == 1 else None
    return [
        member if isinstance(member, Dropped) else Recipe(*member, doi=doi, dois=(doi,), mp_id=mp_id, **fields)
        for member in members
    ]


kononova_records = partial(_records, unpack=lzma.open, prefix="reactions.item", read=_kononova)
lee_records = partial(_records, unpack=gzip.open, prefix="item", read=_lee)
