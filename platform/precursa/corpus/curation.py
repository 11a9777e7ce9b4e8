"""From what a source reports to distinct, self-consistent recipes, with every loss counted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

from precursa.chemistry.elements import GAS_FORMING
from precursa.chemistry.parser import parse_target
from precursa.chemistry.reactions.feasibility import needed
from precursa.chemistry.reagents.identity import Reagent, reagent
from precursa.corpus.recipe import Recipe, is_curated, ordered
from precursa.errors import InputError

MAX_PRECURSORS = 10
# Lone O, N and H are how the text miners spell the gases; they share their keys with O2, N2 and H2.
_GASES_AND_SOLVENTS = "O2 N2 H2 Ar He CO CO2 NH3 NH4OH H2O CH3OH C2H5OH C3H7OH CH3COCH3"

UNREADABLE_TARGET = "target cannot be read"
UNREADABLE_PRECURSOR = "a precursor cannot be read"
MALFORMED = "malformed record"


class Dropped(NamedTuple):
    reason: str  # from a short list, to count by
    detail: str = ""


class Record(NamedTuple):
    """One row or record of a source. A series gives several entries."""

    number: int
    entries: list[Recipe | Dropped]
    remarks: tuple[str, ...] = ()  # cells that were ignored
    sheet: str = ""  # in a workbook that has several


@dataclass(slots=True)
class Tally:
    """What became of one source. Each entry is either kept or dropped."""

    source: str
    records: int = 0
    kept: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)  # row by row, for a user's own file

    @property
    def entries(self) -> int:
        return self.kept + sum(self.dropped.values())


@dataclass(frozen=True, slots=True)
class Report:
    tallies: list[Tally] = field(default_factory=list)
    merged: int = 0  # mined entries that repeat the recipe of another paper or source
    year_origins: dict[str, int] = field(default_factory=dict)  # recipes, by where their year came from
    unsure_dois: frozenset[str] = frozenset()  # papers whose year is missing, or guessed from the DOI


@dataclass(frozen=True, slots=True)
class Corpus:
    recipes: list[Recipe]  # with the runs that did not work
    checksums: dict[str, str] = field(default_factory=dict)
    report: Report = field(default_factory=Report)


def read_entry(target: str, precursors: Iterable[str], source: str, **fields: Any) -> Recipe | Dropped:
    try:
        formula = parse_target(target)
    except InputError:
        return Dropped(UNREADABLE_TARGET)
    try:
        return Recipe(formula, ordered(map(reagent, precursors)), source=source, **fields)
    except InputError:
        return Dropped(UNREADABLE_PRECURSOR)


def curate(records: Iterable[Record], source: str) -> tuple[list[Recipe], Tally]:
    """The usable recipes of one source: a mined one once for each paper that reports it, and every run of a group."""
    tally = Tally(source)
    kept: dict[object, Recipe] = {}
    dropped: Counter[str] = Counter()
    for record in records:
        tally.records += 1
        problems = list(record.remarks)
        for entry in record.entries:
            outcome = entry if isinstance(entry, Dropped) else vet(entry)
            if isinstance(outcome, Dropped):
                dropped[outcome.reason] += 1
                problems.append(f"skipped, {outcome.reason}" + (f": {outcome.detail}" if outcome.detail else ""))
            elif kept.setdefault(len(kept) if outcome.curated else (outcome.key, outcome.doi), outcome) is not outcome:
                dropped["repeated within a paper"] += 1
        if is_curated(source):
            sheet = f"sheet {record.sheet!r} " if record.sheet else ""
            tally.problems += [f"{sheet}row {record.number}: {problem}" for problem in problems]
    tally.kept, tally.dropped = len(kept), dict(dropped.most_common())
    return list(kept.values()), tally


def vet(recipe: Recipe) -> Recipe | Dropped:
    """The recipe without its gases and solvents, if its precursors hold the elements of its target."""
    solids = tuple(precursor for precursor in recipe.precursors if precursor not in _gases_and_solvents())
    if not solids:
        return Dropped("no solid precursor")
    if len(solids) > MAX_PRECURSORS:
        return Dropped(f"more than {MAX_PRECURSORS} precursors")
    wanted = recipe.target.amounts.keys()
    supplied = {element for precursor in solids for element in precursor.amounts}
    if foreign := supplied - wanted - GAS_FORMING:
        return Dropped("a precursor brings an element that the target lacks", ", ".join(sorted(foreign)))
    if missing := needed(recipe.target) - supplied:
        return Dropped("no precursor supplies an element of the target", ", ".join(sorted(missing)))
    if any(precursor.amounts.keys() == wanted and precursor.key == recipe.target.key for precursor in solids):
        return Dropped("the target is its own precursor")
    return recipe if len(solids) == len(recipe.precursors) else replace(recipe, precursors=solids)


def merge(recipes: Iterable[Recipe], years: Mapping[str, int]) -> list[Recipe]:
    """One mined row for each (target, set): that of its earliest paper, with the DOIs of them all.

    A group's runs are never merged: each has conditions and an outcome of its own.
    """

    def year(recipe: Recipe) -> int | None:
        return years.get(recipe.doi or "", recipe.year)

    reports: defaultdict[object, list[Recipe]] = defaultdict(list)
    for row, recipe in enumerate(recipes):
        reports[row if recipe.curated else recipe.key].append(recipe)
    merged = []
    for same in reports.values():
        # Of two sources for one paper, the one that has its conditions.
        same.sort(key=lambda each: (year(each) or 9999, each.doi is None, each.doi or "", each.temperature_c is None))
        first = same[0]
        merged.append(
            replace(
                first,
                year=year(first),
                dois=tuple(dict.fromkeys(doi for each in same for doi in (each.doi, *each.dois) if doi)),
                mp_id=next((each.mp_id for each in same if each.mp_id), None),
                impurities=next((each.impurities for each in same if each.impurities and each.doi == first.doi), ()),
            )
        )
    return merged


@cache
def _gases_and_solvents() -> frozenset[Reagent]:
    """Not on import, as it would build the grammar for every command."""
    return frozenset(map(reagent, _GASES_AND_SOLVENTS.split()))
