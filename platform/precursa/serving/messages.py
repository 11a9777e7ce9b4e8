"""What the service is sent and what it answers."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import from_json, to_json

from precursa.chemistry.reagents.bottles import Bottle
from precursa.errors import InputError
from precursa.planning.options import MAX_TOP, Options, Reagents, WeighOptions
from precursa.planning.results import Result
from precursa.planning.runs import Run, Runs
from precursa.planning.troubleshoot import Advice

MAX_TARGETS = 10_000
# One text may name any number of reagents, and takes long to split.
_LISTS = frozenset({"stock", "exclude", "require", "failed", "precursors"})
_MAX_LIST_CHARACTERS = 2_000_000

_Request = TypeVar("_Request", bound=WeighOptions)
_SkipUnused = Annotated[
    bool,
    Field(
        description="Pass over an `excess` or a `ratio` that does not bear on your own set, in place of refusing it."
    ),
]

_USUAL, _OPTIONS = Options(), frozenset(Options.model_fields)


class PredictRequest(Options):
    targets: list[str] = Field(default=[], max_length=MAX_TARGETS, description="Formulas. Each gets one result.")
    details: bool = Field(
        default=False, description="Add reactions, firing, precedents and cautions. `grams` implies it."
    )
    series: bool = Field(
        default=False,
        description="Give one result for each value of a listed series (`x=0.1, 0.2`), all by the same routes.",
    )
    cif: str | None = Field(
        default=None, description="The text of a CIF or POSCAR: the structure of the targets, or alone the target."
    )
    phase: int | str | None = Field(default=None, description="Which of the CIF's phases: number, name or formula.")

    def options(self) -> Options:
        if self.model_fields_set.isdisjoint(_OPTIONS):
            return _USUAL  # the same object, which the batcher need not compare field by field
        return Options.model_construct(**{name: getattr(self, name) for name in _OPTIONS})


class WeighRequest(WeighOptions):
    target: str = Field(description="The formula to make.")
    precursors: Reagents = Field(description="The reagents, each in the form to weigh.")
    grams: float = Field(gt=0, le=1e9, description="Mass of target to make.")
    skip_unused: _SkipUnused = False


class WorksheetRequest(Options):
    target: str = Field(description="A formula, or a listed series.")
    grams: float = Field(gt=0, le=1e9, description="Mass to make of each member.")
    precursors: Reagents | None = Field(default=None, description="Your own set; without it, a predicted route.")
    route: int = Field(default=1, ge=1, le=MAX_TOP, description="Which predicted route, from 1.")
    skip_unused: _SkipUnused = False

    def options(self) -> Options:
        values = {name: getattr(self, name) for name in Options.model_fields}
        values["top"] = self.route
        return Options.model_construct(**values)


class RunsRequest(Options):
    """Any other option is passed over, so that a client may send the body that it predicts with."""

    runs: Runs = Field(description="The firings to write.")


@dataclass
class Troubleshooting:
    model: str
    advice: list[Advice]


@dataclass
class RunList:
    runs: list[Run]
    problems: list[str]


@dataclass
class Predictions:
    model: str
    results: list[Result]


@dataclass
class StockList:
    stock: tuple[Bottle, ...]
    skipped: list[str]
    notes: list[str]
    text: str


@dataclass
class Refusal:
    error: str


class ModelReport(BaseModel):
    """The model in service, followed by its config, data checksums and metrics."""

    model_config = ConfigDict(extra="allow")

    name: str
    fine_tuned: bool = Field(description="Whether it has learnt a group's habits on top of another model.")
    source: str | None = Field(description="What the service was told to serve; null for the bundled model.")
    version: str | None = Field(description="Its number in the registry, if it came from there.")
    last_error: str | None = Field(description="Why the version that the alias now names is not the one in service.")


def read_request(kind: type[_Request], body: bytes | str) -> _Request:
    """Whatever content type the client declared, so that a bare `curl -d` works."""
    try:
        values: Any = from_json(body)
    except ValueError as error:
        raise InputError(f"the request is not JSON: {error}") from None
    if not isinstance(values, dict):
        raise InputError('the request must be a JSON object, such as {"targets": ["BaTiO3"]}')
    for name in _required(kind):
        if name not in values:
            raise InputError(f"the request needs {name}")
    for name, value in values.items():
        if isinstance(value, list | dict) and len(value) > MAX_TARGETS and name in kind.model_fields:
            raise too_many(name)
        if name in _LISTS and len(body) > _MAX_LIST_CHARACTERS and len(to_json(value)) > _MAX_LIST_CHARACTERS:
            raise InputError(f"{name} is over {_MAX_LIST_CHARACTERS:,} characters long: name fewer reagents")
    return kind.read(values)


@cache
def _required(kind: type[WeighOptions]) -> list[str]:
    return [name for name, field in kind.model_fields.items() if field.is_required()]


def too_many(name: str) -> InputError:
    advice = "; send them in parts, or use `precursa screen`" * (name == "targets")
    return InputError(f"{name}: a request may hold at most {MAX_TARGETS:,}{advice}")
