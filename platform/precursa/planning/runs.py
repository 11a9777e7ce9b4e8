"""A group's firings as options hold them: the rows of a recipe file, as values."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from math import isnan
from os import PathLike
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from precursa.chemistry.elements import INDEX
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reagents.identity import reagent
from precursa.chemistry.reagents.lists import split_reagents
from precursa.corpus.equations import reactants
from precursa.corpus.outcomes import NO_IMPURITY, judged, read_phases
from precursa.corpus.recipe import PURE, UNCLEAR, Phase, Recipe, ordered
from precursa.corpus.recipe_cells import OPTIONAL
from precursa.errors import InputError

MAX_RUNS = 10_000
_MOST_NAMED = 40  # reagents or phases of one run
_LONGEST_TEXT = 1000


def _short(value: object) -> str:
    if len(text := str(value).strip()) > _LONGEST_TEXT:
        raise InputError(f"{text[:40]!r}... is too long: the limit is {_LONGEST_TEXT:,} characters")
    return text


def _is_blank(value: object) -> bool:
    """As an empty cell arrives from a CSV reader, from JSON or from pandas."""
    if isinstance(value, str):
        return not value.strip()
    if isinstance(value, list | tuple | dict):
        return not value
    return value is None or (isinstance(value, float) and isnan(value))


def _outcome(value: object) -> object:
    if _is_blank(value):
        return None
    return str(value).removesuffix(".0") if isinstance(value, int | float) else value


def _as_in_a_file(column: str) -> Callable[[object], object]:
    def read(value: object) -> object:
        if _is_blank(value):
            return None
        if (found := OPTIONAL[column].read(_short(value))) is None:
            raise InputError(f"{value!r:.60} is not {OPTIONAL[column].holds}")
        return found

    return read


def _parts(value: object) -> list[object]:
    if _is_blank(value):
        return []
    parts = list(value) if isinstance(value, list | tuple) else [value]
    if len(parts) > _MOST_NAMED:
        raise InputError(f"a run may name at most {_MOST_NAMED} reagents, and as many phases")
    return parts


def _labels(value: object) -> list[object]:
    texts = map(_short, _parts(value))
    return _parts([label for text in texts for label in reactants(text) or split_reagents(text)])


def _phases(value: object) -> list[object]:
    """Texts such as `La2Zr2O7 (15%)`, pairs, or a mapping from phase to fraction."""
    if isinstance(value, dict) and "name" not in value:
        value = [f"{name} ({share})" for name, share in value.items()]
    parts = _parts(value)
    texts = "; ".join(_short(part) for part in parts if isinstance(part, str))
    return _parts(
        [*(part for part in parts if not isinstance(part, str)), *(each._asdict() for each in read_phases(texts))]
    )


def _excess(value: object) -> object:
    if not isinstance(value, dict):
        return dict(_as_in_a_file("excess")(value or None) or ())  # type: ignore[call-overload]
    if strange := [symbol for symbol in value if symbol not in INDEX]:
        raise InputError(f"the excess of {strange[0]!r:.40} is not that of an element")
    return _excess("; ".join(f"{symbol}={share}" for symbol, share in value.items()))


class Found(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    name: str = Field(max_length=_LONGEST_TEXT, description="A formula, or a word such as `pyrochlore` or `melted`.")
    fraction: float | None = Field(default=None, ge=0, le=1, description="Of the product.")


Phases = Annotated[tuple[Found, ...], BeforeValidator(_phases, json_schema_input_type=str | list[str | Found])]
Temperature = Annotated[float | None, BeforeValidator(_as_in_a_file("temperature_c"))]
Hours = Annotated[float | None, BeforeValidator(_as_in_a_file("time_h"))]
Atmosphere = Annotated[str | None, BeforeValidator(_as_in_a_file("atmosphere"))]


class Run(BaseModel):
    """One firing. Each field also takes the text that a recipe file would hold."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    target: str = Field(description="The formula that was aimed at.")
    precursors: Annotated[tuple[str, ...], BeforeValidator(_labels, json_schema_input_type=str | list[str])]
    temperature_c: Temperature = Field(default=None, description="Of the hottest firing.")
    time_h: Hours = None
    atmosphere: Atmosphere = Field(default=None, description="air, oxygen, inert, reducing, sealed, or a gas.")
    excess: Annotated[dict[str, float], BeforeValidator(_excess)] = Field(default={}, description="By element.")
    outcome: Annotated[str | None, Field(max_length=_LONGEST_TEXT), BeforeValidator(_outcome)] = Field(
        default=None,
        description="pure, impure, failed or a purity. Without it `found` decides. "
        "A run with neither worked, unless other runs have outcomes.",
    )
    found: Phases = Field(default=(), description="The phases of the product.")

    @model_validator(mode="after")
    def _is_readable(self) -> Self:
        if not self.recipe.precursors:
            raise InputError(f"a run for {self.target} names no precursors")
        return self

    @cached_property
    def recipe(self) -> Recipe:
        recipe = Recipe(
            parse_target(self.target).anhydrous(),
            ordered(map(reagent, self.precursors)),
            temperature_c=self.temperature_c,
            time_h=self.time_h,
            atmosphere=self.atmosphere,
            found=tuple(Phase(each.name, each.fraction) for each in self.found),
            excess=tuple(self.excess.items()),
        )
        return judged(recipe, (self.outcome or "").strip())[0]

    @classmethod
    def of(cls, recipe: Recipe) -> "Run":
        run = cls.model_construct(
            target=recipe.target.text,
            precursors=tuple(sorted(one.name for one in recipe.precursors)),
            temperature_c=recipe.temperature_c,
            time_h=recipe.time_h,
            atmosphere=recipe.atmosphere,
            excess=dict(recipe.excess),
            outcome=recipe.outcome,
            found=tuple(Found(name=name, fraction=fraction) for name, fraction in recipe.found),
        )
        run.__dict__["recipe"] = recipe
        return run


def _records(value: object) -> object:
    if isinstance(value, str | PathLike):
        raise InputError("give the runs themselves, not the name of a file")
    if not isinstance(value, list | tuple):
        return () if value is None else value
    if len(value) > MAX_RUNS:
        raise InputError(f"at most {MAX_RUNS:,} runs can be used at once")
    records = [each for each in value if isinstance(each, Mapping)]
    filled = {key for key in ("outcome", "found") if not all(_is_blank(record.get(key)) for record in records)}
    runs: list[object] = []
    for each in value:
        if isinstance(each, Recipe):
            runs.append(Run.of(each))
        elif isinstance(each, Mapping):
            runs.append(_with_outcome(each, filled))
        else:
            runs.append(each)
    return runs


def _with_outcome(record: Mapping[str, object], filled: set[str]) -> Mapping[str, object]:
    """A record that leaves blank what others have `filled` was not measured, as in a file."""
    if not _is_blank(record.get("outcome")):
        return record
    found = record.get("found")
    if isinstance(found, str) and NO_IMPURITY.fullmatch(found.strip()):
        return {**record, "outcome": PURE}
    if _is_blank(found) and ("outcome" in filled or ("found" in filled and "found" in record)):
        return {**record, "outcome": UNCLEAR}
    return record


Runs = Annotated[tuple[Run, ...], BeforeValidator(_records, json_schema_input_type=list[Run])]


def recipes(runs: Iterable[Run]) -> list[Recipe]:
    return [run.recipe for run in runs]
