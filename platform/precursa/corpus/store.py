"""The prepared corpus on disk: one versioned Parquet file, described in docs/data.md."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from precursa.chemistry.formula import Formula
from precursa.chemistry.reagents.identity import reagent
from precursa.corpus.recipe import Phase, Recipe, ordered
from precursa.errors import InputError, failing_as
from precursa.home import staged

FORMAT_VERSION = 2
_VERSION_KEY = b"precursa.recipes"
_TEXTS = pa.list_(pa.string())
_PLAIN_COLUMNS = {
    "doi": pa.string(),
    "dois": _TEXTS,
    "year": pa.int16(),
    "mp_id": pa.string(),
    "temperature_c": pa.float64(),
    "calcination_c": pa.float64(),
    "sintering_c": pa.float64(),
    "time_h": pa.float64(),
    "atmosphere": pa.string(),
    "impurities": _TEXTS,
    "source": pa.string(),
    "row": pa.int32(),
    "outcome": pa.string(),
    "found": pa.list_(pa.struct({"name": pa.string(), "fraction": pa.float64()})),
    "excess": pa.list_(pa.struct({"element": pa.string(), "share": pa.float64()})),
}
_SCHEMA = pa.schema(
    {
        "target": pa.string(),
        "elements": _TEXTS,
        "amounts": pa.list_(pa.float64()),
        "unknown": _TEXTS,
        "water": pa.float64(),
        "precursors": _TEXTS,
        "route": pa.string(),
        **_PLAIN_COLUMNS,
    },
    metadata={_VERSION_KEY: str(FORMAT_VERSION)},
)


def write_recipes(recipes: Sequence[Recipe], path: Path) -> None:
    columns = {
        "target": [recipe.target.text for recipe in recipes],
        "elements": [list(recipe.target.amounts) for recipe in recipes],
        "amounts": [list(recipe.target.amounts.values()) for recipe in recipes],
        "unknown": [sorted(recipe.target.unknown) for recipe in recipes],
        "water": [recipe.target.water for recipe in recipes],
        "precursors": [[precursor.name for precursor in recipe.precursors] for recipe in recipes],
        "route": [recipe.route for recipe in recipes],
        **{name: [getattr(recipe, name) for recipe in recipes] for name in _PLAIN_COLUMNS},
    }
    with failing_as(f"cannot write {path}"), staged(path) as partial:
        pq.write_table(pa.table(columns, schema=_SCHEMA), partial, compression="zstd", write_page_checksum=True)


def is_prepared(path: Path) -> bool:
    """Whether `write_recipes` wrote this file."""
    try:
        return _VERSION_KEY in (pq.read_schema(path).metadata or {})
    except (OSError, pa.ArrowException):
        return False


def read_recipes(path: Path) -> list[Recipe]:
    return [_recipe(row) for row in read_table(path).to_pylist()]


def read_table(path: Path) -> pa.Table:
    """The file as columns, for a caller that wants only some of its rows. Those that its version lacks are null."""
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            version = (file.schema_arrow.metadata or {}).get(_VERSION_KEY, b"").decode()
            if version not in map(str, range(1, FORMAT_VERSION + 1)):
                found = f"has format version {version}" if version else "is not a prepared corpus"
                raise InputError(f"{path} {found}; this release reads up to {FORMAT_VERSION}: run `precursa prepare`")
            table = file.read()
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"cannot read the recipes in {path}: {str(error).splitlines()[0]}") from error
    for column in _SCHEMA:
        if column.name not in table.column_names:
            table = table.append_column(column, pa.nulls(len(table), column.type))
    return table


def _recipe(row: dict[str, Any]) -> Recipe:
    amounts = dict(zip(row["elements"], row["amounts"], strict=True))
    target = Formula(row["target"], amounts, frozenset(row["unknown"]), row["water"])
    plain = {name: row[name] for name in _PLAIN_COLUMNS}
    plain |= {"dois": tuple(row["dois"]), "impurities": tuple(row["impurities"])}
    plain["found"] = tuple([Phase(**each) for each in row["found"] or ()])
    plain["excess"] = tuple([(each["element"], each["share"]) for each in row["excess"] or ()])
    return Recipe(target, ordered(map(reagent, row["precursors"])), **plain)
