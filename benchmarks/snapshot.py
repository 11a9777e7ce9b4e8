"""Save the answers to a fixed list of questions, and show how two such files differ.

    python benchmarks/snapshot.py save before.jsonl      # PYTHONPATH may name the platform/ of another checkout
    python benchmarks/snapshot.py compare before.jsonl after.jsonl --show 5

Run it before and after a change to `knowledge/` or to a rule, and read what moved. It needs the public data.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TARGETS = 5000
OWN_SETS = 3000
RUNS = 250
FAILURES = 250
_ATMOSPHERES = (None, "air", "oxygen", "inert", "reducing", "sealed")
_SIGNS = ("melted", "unreacted", "unknown")

Question = tuple[str, str, dict[str, Any]]  # the call, its target and its other arguments


def published_sets() -> list[tuple[str, list[str]]]:
    """Mined recipes, which are mostly oxides, and as many from the sources that hold the other kinds of compound."""
    from precursa.corpus.load import load_corpus
    from precursa.corpus.sources.benchmarks import load_benchmark
    from precursa.corpus.sources.outside import CURATED

    def as_names(recipes: Any) -> list[tuple[str, list[str]]]:
        by_target = {each.target.text: sorted(one.name for one in each.precursors) for each in recipes}
        return sorted(by_target.items())

    mined = as_names(load_benchmark("ceder").train)
    curated = as_names(load_corpus(list(CURATED)).recipes)
    generator = random.Random(0)
    curated = generator.sample(curated, min(len(curated), TARGETS // 2))
    chosen = curated + generator.sample(mined, TARGETS - len(curated))
    generator.shuffle(chosen)
    return chosen


def questions() -> Iterator[Question]:
    from precursa.chemistry.reagents.identity import reagent
    from precursa.model.bundle import BUNDLED, Bundle

    generator, sets = random.Random(1), published_sets()
    sources = defaultdict(list)
    for one in Bundle.load(BUNDLED).vocabulary:
        sources[one.elements - set("CHNO")].append(one.name)

    for target, _ in sets:
        yield "predict", target, {"grams": 5}
    for place, (target, names) in enumerate(sets[:OWN_SETS]):
        if place % 2:  # other sources of the same elements, which no paper need have used
            names = [generator.choice(sources.get(reagent(name).elements - set("CHNO")) or [name]) for name in names]
        options = generator.choice([{}, {}, {}, {"excess": "auto"}, {"additives": {"NH4Cl": 0.03}}])
        yield "weigh", target, {"precursors": names, "grams": 5, **options}
    for place, (target, names) in enumerate(sets[-RUNS - FAILURES :]):
        firing = {"temperature_c": generator.randrange(500, 1400, 50), "atmosphere": generator.choice(_ATMOSPHERES)}
        found = generator.sample([*names, *_SIGNS, *other_oxides(names, sources)], 2)
        if place < RUNS:
            outcome = generator.choice([{"outcome": "pure"}, {"outcome": "impure", "found": found}])
            yield (
                "predict",
                target,
                {"runs": [{"target": target, "precursors": names, **firing, **outcome}], "grams": 5},
            )
        else:
            yield "troubleshoot", target, {"precursors": names, "found": found, **firing}


def other_oxides(names: list[str], sources: dict[frozenset[str], list[str]]) -> list[str]:
    """The elements of these reagents and their oxides, as a firing in the wrong gas would leave them."""
    from precursa.chemistry.reagents.identity import reagent

    alike = [other for name in names for other in sources.get(reagent(name).elements - set("CHNO"), ())]
    return [name for name in alike if reagent(name).elements.isdisjoint("CHN")]


def save(path: Path) -> None:
    from precursa import InputError, Predictor

    predictor = Predictor.load()
    with path.open("w") as file:
        for call, target, arguments in questions():
            try:
                given = getattr(predictor, call)(target, **arguments)
                answer = [json.loads(each.to_json()) for each in (given if isinstance(given, list) else [given])]
            except InputError as error:
                answer = [{"error": str(error)}]
            kind = "runs" if "runs" in arguments else call
            print(json.dumps({"kind": kind, "target": target, "asked": arguments, "answer": answer}), file=file)


def differences(before: Any, after: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Where two answers differ. A field that only the later one has is passed over."""
    if before == after:
        return
    if isinstance(before, dict) and isinstance(after, dict):
        if before.get("precursors") != after.get("precursors"):
            yield f"{path}.precursors", before.get("precursors"), after.get("precursors")
        elif before.get("error") != after.get("error"):
            yield f"{path}.error", before.get("error"), after.get("error")
        elif path.endswith(("excess", "grams", "moles", "released")):
            yield path, before, after
        else:
            for key in before:
                yield from differences(before[key], after.get(key), f"{path}.{key}")
    elif isinstance(before, list) and isinstance(after, list):
        if len(before) == len(after) and not isinstance(before[0], str):
            for place, pair in enumerate(zip(before, after, strict=True)):
                yield from differences(*pair, f"{path}[{place}]")
        else:
            was, now = [in_short(each) for each in before], [in_short(each) for each in after]
            gone, come = [each for each in was if each not in now], [each for each in now if each not in was]
            yield (path, gone, come) if gone or come else (f"{path} (order)", was, now)
    elif not (isinstance(before, float) and isinstance(after, float) and abs(before - after) <= 1e-6 * abs(before)):
        yield path, before, after


def in_short(entry: Any) -> Any:
    """A step, a route or a piece of advice, by the field that tells it from the others."""
    if isinstance(entry, dict):
        return entry.get("text") or entry.get("precursors") or entry.get("reason") or entry
    return entry


def compare(before: Path, after: Path, shown: int, only: str) -> None:
    by_field, changed, count = defaultdict(list), 0, 0
    with before.open() as earlier, after.open() as later:
        for lines in zip(earlier, later, strict=True):
            count += 1
            if lines[0] == lines[1]:
                continue
            was, now = map(json.loads, lines)
            found = {}
            for path, old, new in differences(was["answer"], now["answer"]):
                found.setdefault(was["kind"] + re.sub(r"\[\d+]", "", path), (was, path, old, new))
            changed += bool(found)
            for field, example in found.items():
                by_field[field].append(example)
    print(f"{changed} of {count} answers differ")
    for field, examples in sorted(by_field.items()):
        if re.search(only, field):
            print(f"{len(examples):6} {field}")
            for was, path, old, new in examples[:shown]:
                print(f"       {was['target']} {was['asked']} {path}\n         - {old!s:.400}\n         + {new!s:.400}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["save", "compare"])
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--show", type=int, default=0, help="examples of each field that differs")
    parser.add_argument("--only", default="", help="a pattern for the fields to list")
    arguments = parser.parse_args()
    if arguments.action == "save":
        save(*arguments.files)
    else:
        compare(*arguments.files, arguments.show, arguments.only)


if __name__ == "__main__":
    main()
