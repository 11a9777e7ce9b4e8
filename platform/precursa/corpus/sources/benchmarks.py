"""Published benchmarks, row for row as their authors split them."""

import csv
import json
import random
import re
from collections.abc import Iterator
from typing import Any

from precursa.corpus.curation import Dropped, Record, read_entry
from precursa.corpus.recipe import BENCHMARK, Recipe
from precursa.corpus.splits import Split
from precursa.downloads import DataFile, on_github
from precursa.errors import InputError

_ELEMWISE = "Xiafyjck/auto_ElemwiseRetro/3402506280f48713d3298ddc184fa061c2673ed4/data_processing/raw"
_SYNTHGPT = "jschrier/SynthGPT/24f82b61bd181dc0d722551859e275b2a1cc5f6b/data/cross_validation"
_SYNTMTE = "Thorben010/SyntMTE/fb9cd5c2b05e43080ab054584c856dfe0f84b2ee/data/conditions/year_split"
_SHA256 = {
    "synthgpt/random_cv1.json": "18c87497f598856ab4d73f0ab5dfcf8b50a46358a70042f31d8e9691180f1f75",
    "synthgpt/random_cv2.json": "9df633436b7074098cd070f44ca88337868396e7a4e2b37192654c236c215086",
    "synthgpt/random_cv3.json": "d2fd830c5fcebfeb4c38aaea37d24ddad738af79e056dc8f61f83e9b89c48387",
    "synthgpt/random_cv4.json": "428fc3a4cb7612e469c88eb18145fec5f23906986f810ccd20ece778a621d7fa",
    "synthgpt/random_cv5.json": "410583dd73121f5b659869077271f073046b732bde49043593a28530e69dbcd8",
    "retro_split.csv": "38a5c24fd69673ed4bf1caae543d5cff176b46f06b54bb32476444fe2c9de110",
    "retro_precursor_id.json": "9c6b4a58ecfbeec3a9507746f82b066031cb070266fc23472716b844f1e43033",
    "ceder_split.csv": "31374da70fa6f903a667e411e51df3ce9cb363249c69ace8ee02e0c8b8f3c769",
    "ceder_precursor_id.json": "d6020b875737f90586ddc6ce72325a7a846e81878e1d5183ef8521ebe2400668",
    "syntmte/train.csv": "5a89bb7028561658c416869cd12a727b1216fa8a41b599f98bfde085e388359b",
    "syntmte/val.csv": "e48f9de6ba7527e8e79872b78d9cc9a3858783ea341be6972efe042b4094ae29",
    "syntmte/test.csv": "4fe96cd66e2c6ea23ddd2dd3c1c9b5c7cf8904e49633c234ea12bbe6a57fe4e9",
}


def _files(folder: str, prefix: str) -> tuple[DataFile, ...]:
    return tuple(on_github(f"benchmarks/{name}", folder, _SHA256[name]) for name in _SHA256 if name.startswith(prefix))


BENCHMARKS = {name: _files(_ELEMWISE, name) for name in ("retro", "ceder")}
BENCHMARKS |= {f"synthgpt{fold}": _files(_SYNTHGPT, f"synthgpt/random_cv{fold}") for fold in range(1, 6)}
BENCHMARKS["syntmte"] = _files(_SYNTMTE, "syntmte")
_PARTS = ("train", "val", "test")
_Parts = dict[str, list[Recipe | Dropped]]


def load_benchmark(name: str) -> Split:
    """Neither deduplicated nor filtered: only rows that cannot be read are left out, and test rows count as misses."""
    if name not in BENCHMARKS:
        raise InputError(f"there is no benchmark {name!r}; choose from {', '.join(BENCHMARKS)}")
    any_set = name.startswith("synthgpt")
    parts = _synthgpt(name) if any_set else _syntmte() if name == "syntmte" else _elemwise(name, name + BENCHMARK)
    train, validation, test = ([row for row in parts[part] if isinstance(row, Recipe)] for part in _PARTS)
    return Split(
        train,
        validation,
        test,
        checksums={file.name: file.checksum for file in BENCHMARKS[name]},
        rule=f"the published {name} split" + ("; a tenth of its training targets validate" if any_set else ""),
        unreadable=len(parts["test"]) - len(test),
        any_set=any_set,
    )


def benchmark_records(name: str) -> Iterator[Record]:
    """Every row of "retro" or "ceder", to be curated as a source."""
    rows = (row for part in _elemwise(name, name).values() for row in part)
    return (Record(number, [row]) for number, row in enumerate(rows, start=1))


def _paper(doi: str, year: str) -> dict[str, Any]:
    return {"doi": doi.lower() or None, "dois": (doi.lower(),) if doi else (), "year": int(year)}


def _csv_rows(file: DataFile) -> Iterator[dict[str, str]]:
    with file.fetch().open(encoding="utf-8", newline="") as lines:
        yield from csv.DictReader(lines)


def _elemwise(name: str, source: str) -> _Parts:
    table, names_file = BENCHMARKS[name]
    names = json.loads(names_file.fetch().read_bytes())
    parts: _Parts = {part: [] for part in _PARTS}
    for row in _csv_rows(table):
        precursors = [names[number][0] for number in row["precursor_ids"].split(",")]
        parts[row["type"]].append(read_entry(row["target"], precursors, source, **_paper(row["doi"], row["year"])))
    return parts


def _synthgpt(name: str) -> _Parts:
    fold = json.loads(BENCHMARKS[name][0].fetch().read_bytes())
    held = set(random.Random(0).sample(sorted(fold["train"]), len(fold["train"]) // 10))
    parts: _Parts = {part: [] for part in _PARTS}
    for part in ("train", "test"):
        for target, sets in fold[part].items():
            rows = [read_entry(target, precursors, name + BENCHMARK) for precursors in sets]
            # A target is one row of the benchmark, unreadable only if none of its sets can be read.
            readable: list[Recipe | Dropped] = [row for row in rows if isinstance(row, Recipe)]
            parts["val" if part == "train" and target in held else part] += readable or rows[:1]
    return parts


def _syntmte() -> _Parts:
    files = zip(_PARTS, BENCHMARKS["syntmte"], strict=True)
    return {part: [_syntmte_row(row) for row in _csv_rows(file)] for part, file in files}


def _syntmte_row(row: dict[str, str]) -> Recipe | Dropped:
    calcination_c, sintering_c, calcination_h, sintering_h = (
        float(row[column]) if row[column] else None
        for column in ("Calcination Temperature", "Sintering Temperature", "Calcination Time", "Sintering Time")
    )
    return read_entry(
        row["target_formula"],
        re.findall(r"'([^']+)'", row["precursor_formulas"]),
        "syntmte" + BENCHMARK,
        temperature_c=max(filter(None, (calcination_c, sintering_c)), default=None),
        calcination_c=calcination_c,
        sintering_c=sintering_c,
        time_h=sintering_h or calcination_h,
        **_paper(row["DOI"], row["Year"]),
    )
