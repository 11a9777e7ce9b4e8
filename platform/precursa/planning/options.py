"""What a user can ask for: one typed model for Python, the command line and HTTP. It never holds a path."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from os import PathLike
from typing import Annotated, Literal, Self, TypedDict

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from precursa.chemistry.elements import GAS_FORMING, INDEX
from precursa.chemistry.reagents.bottles import Bottle, Stock
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.chemistry.reagents.lists import split_reagents
from precursa.chemistry.reagents.purity import LEAST_PURITY
from precursa.corpus.availability import is_mark, is_marked_absent
from precursa.corpus.recipe import Recipe
from precursa.errors import InputError, naming
from precursa.planning.runs import Atmosphere, Hours, Phases, Run, Runs, Temperature

MAX_TOP = 50
_MAX_ADDITIVES = 10
_MOST_IN_A_SET = 10
# What each option is called in an error, with a place for the reagent or element, and how to put it right.
_ADVICE = {
    "stock": ("the stock", "give a list of formulas, or of {'form': formula, 'purity': fraction}"),
    "purity": ("the purity{}", "give each reagent a percentage such as 99.5%, or a fraction such as 0.995"),
    "excess": ("the excess{}", "give each element a percentage under 100% such as 5%, or a fraction such as 0.05"),
    "additives": ("the additive{}", "give each its share of the target's mass, as a percentage such as 3%"),
    "ratio": ("the ratio{}", "give each reagent a positive number of moles"),
    "failed": ("the failed sets", "give a list of sets, each a list of formulas"),
    "runs": ("the runs", "give a list of runs, each with a target and precursors, in the columns of a recipe file"),
    "found": ("what was found", "give formulas or words, each with its share if known, as in 'La2Zr2O7 (15%)'"),
    "exclude": ("what to exclude", "give reagents, elements such as Cl, or kinds such as nitrates"),
    "require": ("what to require", "give a list of reagents"),
    "top": ("the number of routes (top)", f"give a whole number from 1 to {MAX_TOP}"),
    "grams": ("the mass to make (grams)", "give a positive number of grams, up to a thousand tonnes"),
}


def _percent_as_fraction(value: object) -> object:
    if isinstance(value, str) and value.strip().endswith("%"):
        return float(value.strip().removesuffix("%")) / 100
    return value


def _share_by_mass(value: object) -> object:
    """An additive's share as a fraction. A flux may outweigh the target, but a bare 3 is likelier 3% than 300%."""
    if isinstance(value, str) and "%" in value:
        return float(re.sub(r"(?i)(?:wt|mass)?\.? ?%$", "", value.strip())) / 100
    if isinstance(value, str | int | float) and float(value) >= 1:
        raise ValueError("a share of 1 or more needs its %")
    return value


def _listed(value: object, at_spaces: bool = False) -> object:
    """One entry for each reagent, as a text, or each text of a list, may name several."""
    if isinstance(value, Stock):
        return value.bottles
    if not isinstance(value, str | list | tuple):
        return value
    items = [value] if isinstance(value, str) else value
    reagents: list[object] = []
    for item in items:
        if isinstance(item, str):
            reagents += split_reagents(item, at_spaces=at_spaces)
        else:
            reagents.append(item)
    return reagents


def _not_one_set(value: object) -> object:
    """Refuse `["BaCO3", "TiO2"]` as the failed sets: as two sets of one reagent each, it would rule nothing out."""
    if not isinstance(value, list | tuple) or not 1 < len(value) <= _MOST_IN_A_SET:
        return value
    if not all(isinstance(each, str) and len(split_reagents(each)) == 1 for each in value):
        return value
    # Reagents that share a metal can each have been the only precursor of a run.
    shared_elements = frozenset.intersection(*(reagent(each).elements for each in value))
    if shared_elements <= GAS_FORMING:
        raise InputError(f"write the reagents of one set together, as in {' + '.join(value)!r:.200}")
    return value


def _first_problem(errors: list[ErrorDetails], values: Mapping[str, object], known: Iterable[str]) -> str:
    """One line on the first of pydantic's errors in `values`. `known` names the options that there are."""
    first = errors[0]
    location, message = first["loc"], first["msg"].lower()
    name = str(location[0])
    if first["type"] == "extra_forbidden" and len(location) == 1:
        return f"there is no option {name!r}; there are {', '.join(known)}"
    for error in errors:
        cause = error.get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            return f"{name}: {cause}"
    if name == "runs" and len(location) > 2:
        return f"runs: {location[2]!r:.60} of run {int(location[1]) + 1}: {message}"

    called, advice = _ADVICE.get(name, (name, message))
    typed, given = first["input"], values.get(name)
    of_key = ""
    if isinstance(given, Mapping) and len(location) > 1:
        key = location[1]
        typed = given.get(key, typed)  # "500%", not the 5.0 that it was read as
        of_key = f" of {key!s:.60}"
    return f"{called.format(of_key)} cannot be {typed!r:.60}: {advice}"


@lru_cache(maxsize=4)
def _read_stock(entries: tuple[str | Bottle, ...]) -> Stock:
    """The shelf of these entries. It is kept, as each target of a request asks for it again."""
    labels: list[str | Bottle] = []
    for entry in entries:
        if isinstance(entry, str) and is_mark(entry) and labels:  # it was split from its reagent at a comma
            labels[-1] = f"{labels[-1]}, {entry}"
        else:
            labels.append(entry)
    shelved = [entry for entry in labels if isinstance(entry, Bottle) or not is_marked_absent(entry)]
    with naming("stock"):
        return Stock(Bottle(entry) if isinstance(entry, str) else entry for entry in shelved)


Reagents = Annotated[tuple[str, ...], BeforeValidator(_listed, json_schema_input_type=str | list[str])]
_Names = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda value: _listed(value, at_spaces=True), json_schema_input_type=str | list[str]),
]
_Purity = Annotated[float, Field(ge=LEAST_PURITY, le=1), BeforeValidator(_percent_as_fraction)]
_Excess = Annotated[float, Field(ge=0, lt=1), BeforeValidator(_percent_as_fraction)]  # 1 is likelier 1% than 100%


class WeighOptions(BaseModel):
    """The options that bear on masses. A reagent is a formula, a name or a CAS number, as a hydrate or not."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    stock: Annotated[tuple[str | Bottle, ...], BeforeValidator(_listed)] | None = Field(
        default=None,
        description="The bottles on the shelf, each as a label (`lithium carbonate, 99.5%, lot A1`) or by its fields. "
        "Routes use no others.",
    )
    grams: float | None = Field(default=None, gt=0, le=1e9, description="Mass of target to make, for the masses.")
    purity: dict[str, _Purity] = Field(default={}, description="By reagent, as a fraction (0.995) or as `99.5%`.")
    excess: Annotated[
        dict[str, _Excess],
        BeforeValidator(lambda value: value, json_schema_input_type=dict[str, float | str] | Literal["auto"]),
    ] = Field(default={}, description="By element, as a fraction (0.05) or as `5%`; or `auto`, for `auto_excess`.")
    auto_excess: bool = Field(
        default=False, description="Add the suggested excess of Li, Na, K, Pb and Bi, unless `excess` gives one."
    )
    ratio: dict[str, Annotated[float, Field(gt=0)]] = Field(
        default={}, description="Relative moles, by reagent, where two reagents supply one element."
    )
    additives: dict[str, Annotated[float, Field(gt=0, le=100), BeforeValidator(_share_by_mass)]] = Field(
        default={},
        max_length=_MAX_ADDITIVES,
        description="A flux or a source of carbon, with its share of the target's mass as a fraction (0.03) or `3%`.",
    )

    @model_validator(mode="before")
    @classmethod
    def _read_auto(cls, values: object) -> object:
        if not isinstance(values, Mapping):
            return values
        excess = values.get("excess")
        if isinstance(excess, str) and excess.lower() == "auto":
            return {**values, "excess": {}, "auto_excess": True}
        return values

    @classmethod
    def read(cls, values: Mapping[str, object]) -> Self:
        """Validate `values`, naming the first bad one in one line."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(_first_problem(error.errors(), values, cls.model_fields)) from None

    def bottles(self) -> Stock | None:
        """The shelf, or None if any reagent may be used."""
        return None if self.stock is None else _read_stock(self.stock)

    def required(self) -> dict[Reagent, str]:
        """The label of each reagent that a route must use."""
        return {}

    def check_keys(self) -> None:
        """Refuse a misspelt key, which would otherwise match no route and be passed over."""
        for symbol in self.excess:
            if symbol not in INDEX:
                raise InputError(f"excess: {symbol!r} is not an element; write it as in Li=5%")
        with naming("require"):
            for label in self.required().values():
                Bottle(label)
        for name in ("purity", "ratio", "additives"):
            with naming(name):
                for label in getattr(self, name):
                    reagent(label)


class Options(WeighOptions):
    """Those, and the options that bear on the search."""

    top: int = Field(default=5, ge=1, le=MAX_TOP, description="The most routes to return for a target.")
    exclude: _Names = Field(
        default=(),
        description="Reagents to leave out. A bare symbol (`Cl`) leaves out every reagent that holds the element; "
        "a group or a kind (`NO3`, `carbonates`) every reagent of that kind; "
        "`Fe metal` or `elemental S` leaves out only the element itself.",
    )
    require: _Names = Field(default=(), description="Reagents that every route must use; they count as stocked.")
    failed: Annotated[tuple[Reagents, ...], BeforeValidator(_not_one_set)] = Field(
        default=(), description="Whole sets not to offer again."
    )
    runs: Runs = Field(
        default=(),
        description="Your earlier firings. A set that worked comes first, with its own conditions, and pairs of "
        "reagents that formed a dead-end phase are avoided.",
    )

    def required(self) -> dict[Reagent, str]:
        return {reagent(text): text for text in self.require}


class ScreenOptions(Options):
    details: bool = Field(default=False, description="Add firing, energetics and cautions. `grams` implies it.")


class Trouble(Options):
    """A firing that went wrong. `excess` is what it had; the other options are for the routes that are advised."""

    target: str = Field(description="The formula that was aimed at.")
    precursors: Reagents = Field(description="The reagents, each in the form that was weighed.")
    found: Phases = Field(default=(), description="The phases of the product: formulas or words, with any shares.")
    temperature_c: Temperature = Field(default=None, description="Of the hottest firing. Else the usual is assumed.")
    time_h: Hours = Field(default=None, description="The hours at that temperature.")
    atmosphere: Atmosphere = Field(default=None, description="air, oxygen, inert, reducing, sealed, or a gas.")

    def run(self) -> Run:
        fields = {name: getattr(self, name) for name in Run.model_fields if name != "outcome"}
        return Run.model_construct(**fields)


class WeighKeywords(TypedDict, total=False):
    """The fields above, as keyword arguments."""

    stock: Stock | Sequence[str | Bottle | Mapping[str, str | float]] | None
    purity: Mapping[str, float | str]
    excess: Mapping[str, float | str] | Literal["auto"]
    auto_excess: bool
    ratio: Mapping[str, float]
    additives: Mapping[str, float | str]


class WorksheetKeywords(WeighKeywords, total=False):
    exclude: Sequence[str]
    require: Sequence[str]
    failed: Sequence[Sequence[str]]
    runs: str | PathLike[str] | Sequence[Run | Recipe | Mapping[str, object]]


class Keywords(WorksheetKeywords, total=False):
    grams: float | None
