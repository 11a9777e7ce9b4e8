"""The one way in: the command line, the jobs, the service and the registered model all predict through this."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import compress, islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import expand_series
from precursa.errors import InputError
from precursa.home import citations_path, expanded
from precursa.model.bundle import BUNDLED, Bundle
from precursa.planning.details import fill_details
from precursa.planning.limits import read_limits
from precursa.planning.options import Keywords, Options, Trouble, WeighKeywords, WeighOptions, WorksheetKeywords
from precursa.planning.ranker import Ranker
from precursa.planning.results import Result, Route
from precursa.planning.run_files import with_runs_read
from precursa.planning.series import SeriesRoutes, by_options, deep, series_routes
from precursa.planning.stages import Stages
from precursa.planning.targets import with_phase

if TYPE_CHECKING:  # most questions need none of these, and a command should not wait for them
    from precursa.planning.advice.advisor import Advice
    from precursa.planning.precedents import Precedents
    from precursa.planning.sheets import SheetWithCautions
    from precursa.planning.worksheet import Worksheet

_CHUNK = 8192  # targets read and ranked at a time, which bounds the memory that a long list needs
_CHUNK_WITH_DETAILS = 1024  # so that what one stage finds out about a target is still cached for the next


class Predictor:
    """Ranks feasible sets of precursors for a target, and works out what to weigh and how to fire it."""

    def __init__(self, bundle: Bundle, *, device: str = "cpu", name: str = "unsaved") -> None:
        self.bundle = bundle
        self.name = name
        self.ranker = Ranker(bundle, device=device)
        self._stages = Stages(self.ranker, self._fill_details)

    @classmethod
    def load(cls, source: str | Path | None = None, *, device: str = "cpu") -> Self:
        """Load the bundled model, a bundle's folder, or a registered model such as `models:/precursa@champion`."""
        return cls(Bundle.load(model_folder(source)), device=device, name="bundled" if source is None else str(source))

    def predict(
        self,
        formula: str | None = None,
        top: int = 5,
        *,
        structure: object = None,
        phase: int | str | None = None,
        **options: Unpack[Keywords],
    ) -> Result:
        """At most `top` routes to `formula`, with all their details. Raises `InputError` if there is none.

        `structure` is the path of a CIF or a POSCAR file, or a pymatgen `Structure`, and alone is enough to name the
        target. Of several phases in a CIF, `phase` gives one's number from 1, name or formula. `options` are the
        fields of `Options`: `grams` is the mass of target, and `purity` and `excess` are fractions or texts like "5%".

        >>> route = Predictor.load().predict("BaTiO3", grams=5).routes[0]
        >>> route.precursors, round(route.grams["TiO2"], 3)
        (('BaCO3', 'TiO2'), 1.712)
        """
        chosen = Options.read({"top": top, **with_runs_read(options, formula)})
        [result] = self.answer([formula], chosen, details=True, structures=[with_phase(structure, phase)])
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
        **options: Unpack[Keywords],
    ) -> list[Result]:
        """One result for each formula, in order; a bad one has `.error` and no routes. A bad option raises.

        All but the ranking is filled only with `details`, or when `grams` asks for masses.
        `structures` has an entry or None for each formula. The other arguments are those of `predict`.

        >>> [len(result.routes) for result in Predictor.load().predict_many(["BaTiO3", "Ba(TiO3"], top=2)]
        [2, 0]
        """
        chosen = Options.read({"top": top, **with_runs_read(options)})
        return self.answer(formulas, chosen, details=details, structures=structures)

    def answer(
        self,
        formulas: Iterable[object],
        options: Options,
        *,
        details: bool = False,
        structures: Iterable[object] | None = None,
        series: SeriesRoutes | None = None,
    ) -> list[Result]:
        """`predict_many`, for callers that already hold validated options. `series` has the routes to keep to."""
        limits = read_limits(options)
        options.check_keys()
        results: list[Result] = []
        details = details or options.grams is not None
        for chunk in _chunks(formulas, structures, _CHUNK_WITH_DETAILS if details else _CHUNK):
            results += self._stages.answer(chunk, options, limits, details, series)
        return results

    def predict_series(self, series: str, top: int = 5, **options: Unpack[Keywords]) -> list[Result]:
        """One result, with all its details, for each listed value. `routes[n]` is the same route in every one of them.

        >>> [result.routes[0].precursors for result in Predictor.load().predict_series("Ba1-xSrxTiO3 (x = 0, 0.3)")]
        [('BaCO3', 'TiO2'), ('BaCO3', 'SrCO3', 'TiO2')]
        """
        return self.answer_series(expand_series(series), Options.read({"top": top, **with_runs_read(options)}))

    def answer_series(self, members: Sequence[str], options: Options, structure: object = None) -> list[Result]:
        """`predict_series`, for callers that already hold the members and validated options."""
        if len(members) == 1:
            return self.answer(members, options, details=True, structures=[structure])
        parts = [(run, its, [structure] * len(run)) for its, run in by_options(members, options)]
        ranked = [one for run, its, alike in parts for one in self.answer(run, deep(its), structures=alike)]
        routes = series_routes(ranked, options.top)
        answers = (self.answer(run, its, details=True, structures=alike, series=routes) for run, its, alike in parts)
        return [result for results in answers for result in results]

    def troubleshoot(
        self,
        formula: str,
        precursors: Sequence[str],
        found: str | Sequence[str] | Mapping[str, float | str] = (),
        *,
        temperature_c: float | None = None,
        time_h: float | None = None,
        atmosphere: str | None = None,
        top: int = 5,
        **options: Unpack[Keywords],
    ) -> "list[Advice]":
        """What to change after a firing of `precursors` gave the phases `found`, best first; nothing if it was pure.

        `excess` is what that firing had. Each piece of advice has a route for `grams` (5), with the change applied.

        >>> advice = Predictor.load().troubleshoot("Li7La3Zr2O12", ["LiOH", "La2O3", "ZrO2"], ["La2Zr2O7"])
        >>> advice[0].change, [line.reagent for line in advice[0].route.sheet.lines if line.excess]
        ('excess', ['LiOH'])
        """
        run = {"found": found, "temperature_c": temperature_c, "time_h": time_h, "atmosphere": atmosphere}
        asked = {"target": formula, "precursors": precursors, "top": top, **run, **with_runs_read(options, formula)}
        return self.advise(Trouble.read(asked))

    def advise(self, asked: Trouble) -> "list[Advice]":
        """`troubleshoot`, for callers that already hold a validated question."""
        return self._stages.advisor.troubleshoot(asked, self.answer)

    def worksheet(
        self,
        series: str,
        grams: float,
        *,
        precursors: Sequence[str] | None = None,
        route: int = 1,
        **options: Unpack[WorksheetKeywords],
    ) -> "Worksheet":
        """The masses for `grams` of a target, or of each member of a series: by `precursors`, or else by that route.

        >>> [one.form for one in Predictor.load().worksheet("Ba1-xSrxTiO3 (x = 0, 0.3)", 2).reagents]
        ['BaCO3', 'SrCO3', 'TiO2']
        """
        from precursa.planning.sheets import series_sheets
        from precursa.planning.worksheet import worksheet_of_results, worksheet_of_sheets

        if precursors is not None:
            return worksheet_of_sheets(
                series, series_sheets(series, precursors, WeighOptions.read({"grams": grams, **options}))
            )
        chosen = Options.read({"top": max(route, 1), "grams": grams, **with_runs_read(options)})
        return worksheet_of_results(self.answer_series(expand_series(series), chosen), route)

    @staticmethod
    def weigh(
        formula: str, precursors: Sequence[str], grams: float, **options: Unpack[WeighKeywords]
    ) -> "SheetWithCautions":
        """The masses, in grams, of `precursors` that make `grams` of `formula`. `options` are those of `predict`.

        >>> round(Predictor.weigh("LiCoO2", ["Li2CO3", "Co3O4"], 5, excess={"Li": "5%"}).grams["Li2CO3"], 3)
        1.982
        """
        from precursa.planning.sheets import weighing_sheet

        return weighing_sheet(formula, precursors, WeighOptions.read({"grams": grams, **options}))

    def describe(self) -> dict[str, Any]:
        """What this model is, as JSON-ready values."""
        return {
            "name": self.name,
            "fine_tuned": self.bundle.base is not None,
            "reagents": len(self.bundle.vocabulary),
            "retrieval": (self.bundle.base or self.bundle).library is not None,
            "precedents": self.precedents is not None,
            "config": asdict(self.bundle.config),
            "checksums": self.bundle.checksums,
            "metrics": self.bundle.metrics,
        }

    @cached_property
    def precedents(self) -> "Precedents | None":
        """From the bundle's own recipes, else from the public ones that `precursa fetch` saved; and from a group's."""
        base = self.bundle.base or self.bundle
        paths = [path for path in (self.bundle.recipes_path, base.recipes_path or citations_path()) if path]
        if not (paths := [path for path in dict.fromkeys(paths) if path.exists()]):
            return None
        from precursa.planning.precedents import Precedents

        return Precedents(*paths)

    def _fill_details(self, routes: Sequence[tuple[Formula, Route]], batches: Sequence[WeighOptions]) -> None:
        """Routes go together by the model of conditions that fires them: a group's, or its base's."""
        models = {target: self.ranker.conditions_for(target) for target in dict(routes)}
        for model in dict.fromkeys(models.values()):
            chosen = [models[target] is model for target, _ in routes]
            fill_details(list(compress(routes, chosen)), list(compress(batches, chosen)), model, self.precedents)


def model_folder(source: str | Path | None) -> Path:
    """The folder of the bundle that `source` names."""
    if source is None or (source == "bundled" and not Path(source).exists()):
        return BUNDLED
    if str(source).startswith("models:/"):
        from precursa.pipelines.registry import bundle_folder  # only a registered model needs MLflow

        return bundle_folder(str(source))
    return expanded(source)


def _chunks(
    formulas: Iterable[object], structures: Iterable[object] | None, size: int
) -> Iterator[list[tuple[object, object]]]:
    if isinstance(formulas, str):
        raise InputError("predict_many takes a list of formulas; for one formula use predict")
    if structures is not None:
        formulas, structures = list(formulas), list(structures)
        if len(formulas) != len(structures):
            raise InputError(f"{len(formulas)} formulas but {len(structures)} structures; give None for a missing one")
    pairs = zip(formulas, repeat(None) if structures is None else structures, strict=False)
    while chunk := list(islice(pairs, size)):
        yield chunk
