"""The one way in: the command line, the jobs, the service and the registered model all predict through this."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import islice, repeat
from pathlib import Path
from typing import Any, Self

import numpy as np

from precursa.corpus.store import citations_path
from precursa.errors import InputError
from precursa.home import expanded
from precursa.model.bundle import BUNDLED, Bundle
from precursa.planning.details import Draft, fill_details
from precursa.planning.limits import read_limits, why_no_route
from precursa.planning.options import Options, WeighOptions
from precursa.planning.precedents import Precedents
from precursa.planning.ranker import Limits, RankedSet, Ranker
from precursa.planning.results import Result, Route
from precursa.planning.sheets import OwnSheet, check_weighing, weighing_sheet
from precursa.planning.targets import Target, read_target, typed_text

_CHUNK = 1024  # targets read and ranked at a time, which bounds the memory that a long list needs
STRUCTURE_UNUSED = "This model does not use crystal structure: the routes come from the composition alone."
_AMONG_ALLOWED = "Probabilities are shares among the sets that the stock and the other limits allow."


class Predictor:
    """Ranks feasible sets of precursors for a target, and works out what to weigh and how to fire it."""

    def __init__(self, bundle: Bundle, *, device: str = "cpu", name: str = "unsaved") -> None:
        self.bundle = bundle
        self.name = name
        self.ranker = Ranker(bundle, device=device)
        self._seen = {reagent.name for reagent, papers in bundle.vocabulary.items() if papers}

    @classmethod
    def load(cls, source: str | Path | None = None, *, device: str = "cpu") -> Self:
        """Load the bundled model, a bundle's folder, or a registered model such as `models:/precursa@champion`."""
        return cls(Bundle.load(model_folder(source)), device=device, name="bundled" if source is None else str(source))

    def predict(self, formula: str | None = None, top: int = 5, *, structure: object = None, **options: Any) -> Result:
        """Routes for one target, with all their details. `options` are the fields of `Options`.

        `structure` is a CIF path or a pymatgen `Structure`, and alone is enough to name the target.
        Raises `InputError` on bad input, and when no set is feasible.
        """
        [result] = self.predict_many([formula], top, details=True, structures=[structure], **options)
        if result.error is not None:
            raise InputError(result.error)
        return result

    def predict_many(
        self,
        formulas: Iterable[object],
        top: int = 5,
        *,
        details: bool = False,
        structures: Iterable[object] | None = None,
        **options: Any,
    ) -> list[Result]:
        """One result for each formula, in order; a bad one has `.error` and no routes. A bad option raises.

        Reactions, temperatures, precedents and cautions are filled with `details`, or when `grams` asks for masses.
        """
        return self.answer(formulas, Options.read({"top": top, **options}), details=details, structures=structures)

    def answer(
        self,
        formulas: Iterable[object],
        options: Options,
        *,
        details: bool = False,
        structures: Iterable[object] | None = None,
    ) -> list[Result]:
        """`predict_many`, for callers that already hold validated options."""
        limits = read_limits(options)
        check_weighing(options)
        results: list[Result] = []
        for chunk in _chunks(formulas, structures):
            results += self._answer_chunk(chunk, options, limits, details or options.grams is not None)
        return results

    @staticmethod
    def weigh(formula: str, precursors: Sequence[str], grams: float, **options: Any) -> OwnSheet:
        """Masses for a set that the user picks, given `stock`, `purity`, `excess` and `ratio`."""
        return weighing_sheet(formula, precursors, WeighOptions.read({"grams": grams, **options}))

    def describe(self) -> dict[str, Any]:
        """What this model is, as JSON-ready values."""
        return {
            "name": self.name,
            "reagents": len(self.bundle.vocabulary),
            "retrieval": self.bundle.library is not None,
            "precedents": self.precedents is not None,
            "config": asdict(self.bundle.config),
            "checksums": self.bundle.checksums,
            "metrics": self.bundle.metrics,
        }

    @cached_property
    def precedents(self) -> Precedents | None:
        """From the bundle's own recipes, else from the public ones that `precursa fetch` saved."""
        path = self.bundle.recipes_path or citations_path()
        return Precedents(path) if path.exists() else None

    def _answer_chunk(
        self, chunk: list[tuple[object, object]], options: Options, limits: Limits | None, details: bool
    ) -> list[Result]:
        results = [Result(typed_text(formula)) for formula, _ in chunk]
        readable: list[tuple[Result, Target, np.ndarray | None]] = []
        for result, (_, structure) in zip(results, chunk, strict=True):
            try:
                target = read_target(result.target, structure)
                readable.append((result, target, self._embed(target)))
            except InputError as error:
                result.error = str(error)
        if not readable:
            return results

        formulas = [target.formula for _, target, _ in readable]
        vectors = [vector for _, _, vector in readable]
        ranked = self.ranker.rank(formulas, top=options.top, limits=limits, structures=vectors)
        unfamiliar = self.bundle.familiarity.unfamiliar(formulas)
        drafts = []
        for (result, target, vector), sets, is_unfamiliar in zip(readable, ranked, unfamiliar, strict=True):
            result.reading, result.notes, result.unfamiliar = target.reading, target.notes, is_unfamiliar
            if target.crystal:
                result.target = result.target.strip() or target.reading
                result.notes += (STRUCTURE_UNUSED,) if vector is None else ()
            if not sets:
                result.error = why_no_route(self.ranker, target.formula, limits)
                continue
            result.routes = tuple(map(self._route, sets))
            if details:
                result.notes += (_AMONG_ALLOWED,) if limits else ()
                drafts += [
                    Draft(route, target.formula, tuple(sorted(each.reagents, key=str)))
                    for route, each in zip(result.routes, sets, strict=True)
                ]
        if drafts:
            fill_details(drafts, options, self.bundle.conditions, self.precedents)
        return results

    def _embed(self, target: Target) -> np.ndarray | None:
        encoder = self.bundle.config.structure_encoder
        if target.crystal is None or encoder is None:
            return None

        from precursa.structures.encoders import check_weights, embed  # pymatgen takes seconds to import

        check_weights(self.bundle.checksums, encoder)
        vector: np.ndarray = embed([target.crystal], encoder)[0]
        return vector

    def _route(self, ranked: RankedSet) -> Route:
        names = tuple(sorted([reagent.name for reagent in ranked.reagents]))
        return Route(names, ranked.probability, tuple([name for name in names if name not in self._seen]))


def model_folder(source: str | Path | None) -> Path:
    """The folder of the bundle that `source` names."""
    if source is None:
        return BUNDLED
    if str(source).startswith("models:/"):
        from precursa.pipelines.registry import bundle_folder  # only a registered model needs MLflow

        return bundle_folder(str(source))
    return expanded(source)


def _chunks(formulas: Iterable[object], structures: Iterable[object] | None) -> Iterator[list[tuple[object, object]]]:
    if isinstance(formulas, str):
        raise InputError("predict_many takes a list of formulas; for one formula use predict")
    if structures is not None:
        formulas, structures = list(formulas), list(structures)
        if len(formulas) != len(structures):
            raise InputError(f"{len(formulas)} formulas but {len(structures)} structures; give None for a missing one")
    pairs = zip(formulas, repeat(None) if structures is None else structures, strict=False)
    while chunk := list(islice(pairs, _CHUNK)):
        yield chunk
