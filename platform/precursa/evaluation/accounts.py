"""What `train` tells of its rows: where each went, which it left out, and the scores on those held out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from precursa.corpus.recipe import FAILED, IMPURE, Recipe
from precursa.corpus.splits import Split
from precursa.evaluation.comparison import Contender, Scores, aligned, rows_name
from precursa.model.bundle import INPUTS, Bundle

MODEL, COMMONEST = "this model", "commonest"
_SETBACKS = {FAILED: "the run failed", IMPURE: "the product was impure"}
_NAMED = 100


def rows_by_source(split: Split) -> Iterator[str]:
    parts = {"train": split.train, "validate": split.validation, "test": split.test, "did not work": split.setbacks}
    counts = [Counter(recipe.source for recipe in part) for part in parts.values()]
    sources = dict.fromkeys(source for each in counts for source in each)
    return aligned([["Rows", *parts], *([f"  {name}", *(f"{each[name]:,}" for each in counts)] for name in sources)])


def held_out_scores(split: Split, models: Mapping[str, Contender]) -> tuple[list[Scores], dict[str, float]]:
    """A line for each part and source, and the same as metrics named for their rows."""
    lines, metrics = [], {}
    for part, recipes in (("validation", split.validation), ("test", split.test)):
        for source in dict.fromkeys(recipe.source for recipe in recipes):
            scores = Scores.of(f"{source}, {part}", (recipe for recipe in recipes if recipe.source == source), models)
            lines.append(scores)
            name = rows_name(scores.label, scores.recipes)
            metrics[f"{name}/rows"] = float(len(scores.recipes))
            for model in models:
                prefix = "" if model == MODEL else f"{model.split()[0]}_"
                metrics |= {f"{name}/{prefix}top{top}": scores.share(model, top) for top in (1, 5)}
    return lines, metrics


def pooled(scores: Sequence[Scores]) -> dict[str, float]:
    """`headline`'s figures over all sources, and the same prefixed `validation_`."""
    metrics: dict[str, float] = {}
    for part, prefix in (("test", ""), ("validation", "validation_")):
        its = [each for each in scores if each.label.endswith(part)]
        if rows := sum(len(each.recipes) for each in its):
            metrics[f"{part}_rows"] = rows
            for model, name in ((MODEL, "top"), (COMMONEST, "commonest_top")):
                for top in (1, 5):
                    hits = sum(int((each.places[model] <= top).sum()) for each in its)
                    metrics[f"{prefix}{name}{top}"] = hits / rows
    return metrics


def left_out(bundle: Bundle, unused: Sequence[Recipe]) -> dict[str, list[Recipe]]:
    """By reason, the rows that the bundle holds and could not learn, and those that were `unused`."""
    can_learn = INPUTS[bundle.config.design].can_learn
    reasons = defaultdict(list)
    for recipe in bundle.all_recipes():
        if not recipe.worked:
            reasons[_SETBACKS.get(recipe.outcome or "", "the outcome is unclear")].append(recipe)
        elif not all(one in bundle.vocabulary for one in recipe.precursors):
            if not can_learn(recipe, bundle.vocabulary):
                reasons["a reagent is an error of text mining, or too rare"].append(recipe)
        elif not can_learn(recipe, bundle.vocabulary):
            reasons["the set is not a feasible one for the target"].append(recipe)
    return {**reasons, **({"they are held out for the scores (--final learns them)": list(unused)} if unused else {})}


def named_rows(what: str, reasons: Mapping[str, Sequence[Recipe]], most: int | None = _NAMED) -> Iterator[str]:
    """A user's rows by number and target. Mined ones are only counted."""
    for reason, recipes in reasons.items():
        for source in dict.fromkeys(recipe.source for recipe in recipes):
            its = [recipe for recipe in recipes if recipe.source == source]
            names = [f"row {each.row} ({each.target.text})" if each.row else each.target.text for each in its[:most]]
            listed = ": " + ", ".join(names + ["..."] * (len(names) < len(its))) if its[0].own else ""
            yield f"{what} {len(its):,} of {source}, as {reason}{listed}"
