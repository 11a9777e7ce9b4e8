"""The answer for one target, and its JSON form."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Annotated, Self

from pydantic import Field, TypeAdapter, computed_field

from precursa.chemistry.formula import Formula
from precursa.chemistry.reactions.balancing import Reaction
from precursa.chemistry.reactions.weighing import WeighingSheet
from precursa.chemistry.reagents.identity import Reagent
from precursa.energetics.stability import Stability
from precursa.procedure.firing import Firing
from precursa.procedure.render.step import Step
from precursa.procedure.render.steps import render
from precursa.procedure.render.summary import FiringSummary
from precursa.procedure.types import NO_WISH, Objection, Wish

PROBABILITY_MEANING = "A probability says how likely the literature is to use a set, not whether the synthesis works."
FINE_TUNED_MEANING = (
    "A probability says how likely your group is to use a set, or the literature where the group has no habit; "
    "not whether the synthesis works."
)


@dataclass(frozen=True, slots=True)
class Energetics:
    """What computed energies say about a route. None of it is a chance that the synthesis works."""

    driving_force_ev: float | None  # per atom of target as fired, negative if downhill; None if it was not computed
    impurities: tuple[str, ...]  # phases to look for, likeliest first


@dataclass(frozen=True, slots=True)
class Precedent:
    target: str
    doi: str | None  # None for a recipe from a group's own records
    url: str | None
    year: int | None
    temperature_c: float | None  # the hottest firing
    time_h: float | None
    atmosphere: str | None
    impurities: tuple[str, ...]
    source: str = ""  # the corpus or file; "starter" recipes are model-labelled, not published
    other_precursors: tuple[str, ...] = ()  # what it used, if that is not the route's set


@dataclass(frozen=True)
class Route:
    """One feasible set of precursors. The fields from `reaction` on are filled only when details are asked for."""

    reagents: Annotated[tuple[Reagent, ...], Field(exclude=True)]
    probability: float  # of the literature using this set; whatever the limits; never of the synthesis working
    share: float = 0.0  # among the sets that the limits allow; with no limits, the probability
    unseen: tuple[str, ...] = ()  # precursors the model was not trained on, scored from their composition alone
    reaction: Reaction | None = None  # None while an amount in the target, or a ratio of reagents, is unknown
    sheet: WeighingSheet | None = None
    temperature: FiringSummary | None = None  # with atmosphere and time
    suggested_excess: dict[str, float] | None = None  # by element, as a fraction; in the masses only if asked for
    energetics: Energetics | None = None
    precedents: tuple[Precedent, ...] = ()
    objections: tuple[Objection, ...] = ()  # the dangers first
    notes: tuple[str, ...] = ()  # why there is no reaction, or no masses
    history: tuple[str, ...] = ()  # what the group's `runs` say about it
    standing: Annotated[float, Field(exclude=True)] = 0.0  # by those runs: negative if it worked, positive if in doubt
    wish: Annotated[Wish, Field(exclude=True)] = field(default=NO_WISH, repr=False)  # of a run or a remedy
    firing: Annotated[Firing | None, Field(exclude=True)] = field(default=None, repr=False)  # if it may be carried out

    @classmethod
    def ranked(cls, reagents: tuple[Reagent, ...], probability: float, share: float, unseen: tuple[str, ...]) -> Self:
        """A route with no details, whose other fields are the defaults of the class. To set all would slow ranking."""
        route = object.__new__(cls)
        object.__setattr__(route, "reagents", reagents)
        object.__setattr__(route, "probability", probability)
        object.__setattr__(route, "share", share)
        if unseen:
            object.__setattr__(route, "unseen", unseen)
        return route

    @computed_field
    @property
    def precursors(self) -> tuple[str, ...]:
        """In alphabetical order, anhydrous, in their usual spelling."""
        return tuple(sorted([one.name for one in self.reagents]))

    @computed_field
    @property
    def grams(self) -> dict[str, float] | None:
        """By the exact form to weigh."""
        return self.sheet.grams if self.sheet else None

    @computed_field
    @property
    def procedure(self) -> tuple[Step, ...]:
        """Empty if no furnace procedure gives the target, or if there is a danger. It is worded when it is read."""
        if self.firing is None:
            return ()
        return render(self.firing, self.energetics.impurities if self.energetics else ())

    @computed_field
    @property
    def cautions(self) -> tuple[str, ...]:
        """The texts of the objections that are more than a note."""
        return tuple([objection.text for objection in self.objections if objection.severity != "note"])


@dataclass(frozen=True)
class TwoStep(Route):
    """The last step of a route through one or two intermediates. Energies chose it, so it has no probability."""

    probability: None = None  # type: ignore[assignment]
    share: None = None  # type: ignore[assignment]
    made_from: dict[str, Route] = field(default_factory=dict)  # by intermediate, each for the mass that this step takes


@dataclass(slots=True)
class Result:
    """Routes, best first, or else an error."""

    target: str  # as typed
    routes: tuple[Route, ...] = ()
    error: str | None = None
    reading: str | None = None  # the plain formula that `target` was read as
    unfamiliar: bool = False  # far from all training data, where the ranking is less often right
    notes: tuple[str, ...] = ()  # assumptions made about the target
    stability: Stability | None = None  # with details, and always for an implausible formula
    two_step: tuple[TwoStep, ...] = ()  # with details
    formula: Annotated[Formula | None, Field(exclude=True)] = field(default=None, repr=False)  # anhydrous, if plausible

    def to_json(self) -> str:
        return _adapter().dump_json(self).decode()


@cache
def _adapter() -> TypeAdapter[Result]:
    return TypeAdapter(Result)


def unseen_note(names: Iterable[str]) -> str:
    return f"Not in the training data, so scored from composition alone: {', '.join(names)}."
