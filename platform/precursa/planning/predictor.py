"""The one way in: the command line, the jobs, the service and the registered model all predict through this."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from precursa.chemistry.parser import expand_series
from precursa.errors import InputError
from precursa.home import expanded
from precursa.model.bundle import BUNDLED, Bundle
from precursa.planning.limits import read_limits
from precursa.planning.options import Keywords, Options, Trouble, WeighKeywords, WeighOptions, WorksheetKeywords
from precursa.planning.ranker import Ranker
from precursa.planning.results import Result
from precursa.planning.run_files import with_runs_read
from precursa.planning.series import SeriesRoutes, by_options, deep, series_routes
from precursa.planning.stages import Stages
from precursa.planning.targets import with_phase

if TYPE_CHECKING:  # most questions need none of these, and a command should not wait for them
    from precursa.planning.precedents import Precedents
    from precursa.planning.sheets import SheetWithCautions
    from precursa.planning.troubleshoot import Advice
    from precursa.planning.worksheet import Worksheet

_CHUNK = 8192  # targets read and ranked at a time, which bounds the memory that a long list needs
_CHUNK_WITH_DETAILS = 1024  # so that what one stage finds out about a target is still cached for the next


class Predictor:
    """Ranks feasible sets of precursors for a target, and works out what to weigh and how to fire it."""

    def __init__(self, bundle: Bundle, *, device: str = "cpu", name: str = "unsaved") -> None:
        self.bundle = bundle
        self.name = name
        self.ranker = Ranker(bundle, device=device)
        self._stages = Stages(self.ranker)

    @classmethod
    def load(cls, source: str | Path | None = None, *, device: str = "cpu") -> Self:
        """Load a model.

        Args:
            source: a bundle's folder, or a registered model such as `models:/precursa@champion`; None for the bundled.
            device: where the network runs: "cpu" or "cuda".
        """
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
        """The best routes to one target, with all their details.

        Args:
            formula: the target, as a chemist writes it.
            top: the most routes to return, up to 50.
            structure: the path of a CIF or a POSCAR file, or a pymatgen `Structure`. Alone, it names the target.
            phase: of several in a CIF, one's number from 1, its name or its formula.
            **options: the fields of `Options`. `grams` is the mass of target in g. `purity`, `excess` and `additives`
                are fractions, or texts such as "5%".

        Raises:
            InputError: if the target or an option cannot be read, or no route is feasible.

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
        """One result for each formula, in order. A bad one has `.error` and no routes.

        Args:
            formulas: the targets.
            top: the most routes for each, up to 50.
            details: fill in all beyond the ranking. `grams` implies it.
            structures: a structure or None for each formula.
            **options: as for `predict`.

        Raises:
            InputError: if an option cannot be read.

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

        Args:
            series: a formula with a variable and its values, such as "Ba1-xSrxTiO3 (x = 0, 0.3)".
            top: the most routes for each member.
            **options: as for `predict`. `grams` is for each member.

        >>> [result.routes[0].precursors for result in Predictor.load().predict_series("Ba1-xSrxTiO3 (x = 0, 0.3)")]
        [('BaCO3', 'TiO2'), ('BaCO3', 'SrCO3', 'TiO2')]
        """
        return self.answer_series(expand_series(series), Options.read({"top": top, **with_runs_read(options)}))

    def answer_series(self, members: Sequence[str], options: Options, structure: object = None) -> list[Result]:
        """`predict_series`, for callers that already hold the members and validated options."""
        if len(members) == 1:
            return self.answer(members, options, details=True, structures=[structure])
        groups = by_options(members, options)
        ranked = []
        for group_options, group in groups:
            ranked += self.answer(group, deep(group_options), structures=[structure] * len(group))
        routes = series_routes(ranked, options.top)
        results = []
        for group_options, group in groups:
            results += self.answer(
                group, group_options, details=True, structures=[structure] * len(group), series=routes
            )
        return results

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
        """What to change after a firing, best first; nothing if it was pure. Each has a route with the change applied.

        Args:
            formula: the target that was aimed at.
            precursors: the reagents, in the forms that were weighed.
            found: the phases of the product, with any shares by weight: "La2Zr2O7 15%".
            temperature_c: of the hottest stage, in °C. This and the next two are taken to be the usual ones if None.
            time_h: the hours at that temperature.
            atmosphere: air, oxygen, inert, reducing, sealed, or a gas.
            top: the most pieces of advice.
            **options: as for `predict`, but `excess` is what that firing had. `grams` is 5 g unless given.

        >>> advice = Predictor.load().troubleshoot("Li7La3Zr2O12", ["LiOH", "La2O3", "ZrO2"], ["La2Zr2O7"])
        >>> advice[0].change, [line.reagent for line in advice[0].route.sheet.lines if line.excess]
        ('excess', ['LiOH'])
        """
        run = {"found": found, "temperature_c": temperature_c, "time_h": time_h, "atmosphere": atmosphere}
        asked = {"target": formula, "precursors": precursors, "top": top, **run, **with_runs_read(options, formula)}
        return self.advise(Trouble.read(asked))

    def advise(self, asked: Trouble) -> "list[Advice]":
        """`troubleshoot`, for callers that already hold a validated question."""
        from precursa.planning.troubleshoot import troubleshoot

        return troubleshoot(asked, self._stages)

    def worksheet(
        self,
        series: str,
        grams: float,
        *,
        precursors: Sequence[str] | None = None,
        route: int = 1,
        **options: Unpack[WorksheetKeywords],
    ) -> "Worksheet":
        """The masses for a target, or for each member of a series, in one table.

        Args:
            series: a formula, or one with a variable and its values.
            grams: the mass of each member to make, in g.
            precursors: a set of your own. If None, a suggested route is used.
            route: the rank of that route, from 1.
            **options: as for `predict`.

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
        """The masses, objections and procedure for a set of your own.

        Args:
            formula: the target, with all its amounts given.
            precursors: the reagents, each as its bottle is labelled. One with a share, as "BaF2 3 wt%", is an additive.
            grams: the mass of target to make, in g.
            **options: `stock`, `purity`, `excess`, `auto_excess`, `ratio` and `additives`, as for `predict`.

        Raises:
            InputError: if no amounts of these reagents give the target.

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

    @property
    def precedents(self) -> "Precedents | None":
        """The recipes that routes cite: the bundle's own, else the public ones that `precursa fetch` saved."""
        return self._stages.evidence.precedents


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
