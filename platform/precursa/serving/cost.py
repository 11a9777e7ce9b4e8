"""What a request is expected to cost, worked out from its sizes alone, before any of the work is done."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from precursa.chemistry.parser import MAX_CHARACTERS
from precursa.errors import InputError
from precursa.planning.options import MAX_TOP, Options, WeighOptions
from precursa.planning.runs import Run
from precursa.planning.series import DEPTH

MAX_EXPECTED_S = 30
MAX_ANSWER_MB = 100
MAX_SPENT_S = 90  # targets differ a hundredfold, so the time that a request really takes is watched as well

# CPU seconds on one core with the bundled model, rounded. `benchmarks/heavy_requests.py` tries them.
_RANKING_S = 0.0002  # of a target, to the usual number of routes
_USUAL_TOP = 5
_DEEP_ROUTE_S = 0.00008  # more routes than that need wider searches
_TARGET_DETAILS_S = 0.0008
_ROUTE_DETAILS_S = 0.0003
_SHEET_S = 0.004  # a sheet for the user's own set shares no work with others
_CALL_S = 0.005  # whatever the number of targets; each series needs two calls of its own
_NAME_READ_S = 0.0002  # an entry of the stock or of another list, for each call
_NAME_USED_S = 0.0000005  # the same, for each route
_NAME_REREAD_S = 0.000015  # the same for a `purity` or a `ratio` with more names than stay in the cache of reagents
_CACHED_NAMES = 6000
_RELATED_RUN_S = 0.0001  # for each target with which the run shares two elements
_SITE_S = 0.01  # for a model that encodes structures
_LONG_FORMULA = 100  # characters; beyond them, the search for a misprint outweighs the ranking
_CHARACTER_S = 0.0001

_ROUTE_MB = 0.0003
_DETAILED_ROUTE_MB = 0.005

_SYMBOL = re.compile(r"[A-Z][a-z]?")
_COMMON_ELEMENTS = frozenset({"H", "C", "N", "O"})


@dataclass(frozen=True, slots=True)
class Cost:
    targets: int
    seconds_by_remedy: dict[str, float]  # each part under what the client can do to lessen it
    answer_mb: float
    slice_s: float  # the least for which it holds the model at a time

    @property
    def seconds(self) -> float:
        return sum(self.seconds_by_remedy.values())

    def check(self) -> None:
        """Refuse a request that costs too much, saying how many targets would fit and what else would help."""
        excess = max(self.seconds / MAX_EXPECTED_S, self.answer_mb / MAX_ANSWER_MB)
        if round(excess, 9) <= 1:
            return
        if self.answer_mb / MAX_ANSWER_MB == excess:
            cause = f"the answer would be about {self.answer_mb:,.0f} MB, and the limit is {MAX_ANSWER_MB} MB"
        else:
            cause = f"the request would take about {self.seconds:,.0f} s, and the limit is {MAX_EXPECTED_S} s"
        largest_s = max(self.seconds_by_remedy.values())
        remedies = [remedy for remedy, seconds in self.seconds_by_remedy.items() if seconds > largest_s / 3]
        fitting = int(round(self.targets / excess, 6))
        if fitting:
            remedies.insert(0, f"send at most {fitting:,} targets at a time")
        raise InputError(f"{cause}: {', or '.join(remedies)}. The command line has no such limit")


def overspent(what: str) -> InputError:
    """The refusal of a request that was expected to fit, and did not."""
    return InputError(
        f"the request was stopped at {what}: send fewer targets, rows, `runs` or `stock`, lower `top`, "
        "or leave out `grams` and `details`. The command line has no such limit"
    )


def cost_of_routes(
    targets: Sequence[str],
    options: Options,
    *,
    details: bool,
    series: Sequence[int] = (),
    encoded_sites: int = 0,
    as_json: bool = True,
) -> Cost:
    """`series` has the number of members of each series among the targets, and `encoded_sites` those of their cell."""
    details = details or options.grams is not None
    count, top = len(targets), options.top
    routes = count * top
    ranking_s = count * _RANKING_S if top <= _USUAL_TOP else routes * _DEEP_ROUTE_S
    if details:
        remedy = "lower `top`, or leave out `grams` and `details`"
        seconds = {remedy: ranking_s + count * _TARGET_DETAILS_S + routes * _ROUTE_DETAILS_S}
    else:
        seconds = {"lower `top`": ranking_s}
    if series:
        # Every member is ranked deeply twice: to find the routes that all share, and to keep to them.
        seconds["send fewer series"] = 2 * (len(series) * _CALL_S + sum(series) * DEPTH * _DEEP_ROUTE_S)
    for name, size in _list_sizes(options).items():
        is_reread = details and name in ("purity", "ratio") and size > _CACHED_NAMES
        per_route_s = _NAME_REREAD_S if is_reread else _NAME_USED_S
        seconds[f"shorten `{name}`"] = size * ((1 + 2 * len(series)) * _NAME_READ_S + routes * per_route_s)
    if options.runs:
        seconds["send only the `runs` that matter"] = _runs_s(targets, options.runs) * (2 if series else 1)
    if encoded_sites:
        seconds["give a smaller cell in `cif`"] = count * encoded_sites * _SITE_S
    lengths = [len(target) for target in targets if _LONG_FORMULA < len(target) <= MAX_CHARACTERS]
    misprints_s = (sum(lengths) - len(lengths) * _LONG_FORMULA) * _CHARACTER_S
    if lengths:
        seconds[f"leave out the targets of over {_LONG_FORMULA} characters"] = misprints_s
    # Long texts may all fall into one slice.
    slice_s = sum(seconds.values()) / max(count, 1) + misprints_s
    answer_mb = routes * (_DETAILED_ROUTE_MB if details else _ROUTE_MB) if as_json else 0.0
    return Cost(count, seconds, answer_mb, slice_s)


def cost_of_sheets(members: int, options: WeighOptions) -> Cost:
    """Of weighing each member of a series by the user's own set."""
    seconds = {"list fewer values": members * _SHEET_S}
    for name in ("stock", "purity", "ratio"):
        seconds[f"shorten `{name}`"] = members * len(getattr(options, name) or ()) * _NAME_READ_S
    return Cost(members, seconds, members * _DETAILED_ROUTE_MB, sum(seconds.values()))


def _list_sizes(options: Options) -> dict[str, int]:
    sizes = {
        "stock": len(options.stock or ()),
        "exclude": len(options.exclude),
        "failed": sum(map(len, options.failed)),
        "purity": len(options.purity),
        "ratio": len(options.ratio),
    }
    return {name: size for name, size in sizes.items() if size}


def _runs_s(targets: Sequence[str], runs: Sequence[Run]) -> float:
    """A run costs only the targets that it bears on, so a long list may come with a whole notebook."""
    runs_by_pair: Counter[tuple[str, ...]] = Counter()
    for run in runs:
        system = _system(run.target)
        runs_by_pair.update([*combinations(system, 1), *combinations(system, 2)])
    seconds = 0.0
    for system, count in Counter(map(_system, targets)).items():
        related = min(sum(runs_by_pair[pair] for pair in combinations(system, min(2, len(system)))), len(runs))
        if related:
            seconds += count * (MAX_TOP * _DEEP_ROUTE_S + related * _RELATED_RUN_S)
    return seconds


def _system(formula: str) -> tuple[str, ...]:
    """The elements that tell one chemistry from another. The text is not parsed, as a misprint is slow to refuse."""
    return tuple(sorted(set(_SYMBOL.findall(formula[:_LONG_FORMULA])) - _COMMON_ELEMENTS))
