"""The figures of docs/energetics.md. Run `python benchmarks/energetics.py` with PRECURSA_DATA set.

usual_impurities.csv was written by a language model and not checked. The weights of the impurity ranking were chosen on
it, so its figure is not a held-out one.
"""

import csv
import gc
import json
import os
import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from pymatgen.analysis.phase_diagram import PDEntry, PhaseDiagram
from pymatgen.core import Composition
from workload import make_targets

from precursa import InputError, Predictor
from precursa.chemistry.formula import Formula
from precursa.chemistry.parser import parse_target
from precursa.corpus.load import load_corpus
from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.energetics.plausibility import why_implausible
from precursa.energetics.reach import beyond_a_furnace
from precursa.energetics.stability import stability
from precursa.energetics.table import table

HERE = Path(__file__).parent
OUTSIDE = Path(os.environ["PRECURSA_DATA"]) / "outside"


def rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def read(texts: Iterable[str]) -> list[Formula]:
    formulas = []
    for text in sorted(set(texts)):
        with suppress(InputError):
            formulas.append(parse_target(text).anhydrous())
    return formulas


def keys(texts: Iterable[str]) -> set[str]:
    return {formula.key for formula in read(texts)}


def share(name: str, hits: Sequence[object]) -> None:
    count = sum(map(bool, hits))
    print(f"  {name}: {count:,} of {len(hits):,} ({count / len(hits):.1%})")


def is_salt(formula: Formula) -> bool:
    return "O" not in formula.amounts and not formula.amounts.keys().isdisjoint("F Cl Br I S Se Te N".split())


def plausibility() -> None:
    print("Called implausible")
    names = ("ternary_oxides", "ternary_oxides_not_solid_state", "thermoelectrics")
    real = {name: read(row["target"] for row in rows(OUTSIDE / f"{name}.csv")) for name in names}
    for name in ("retro", "ceder"):
        real[f"{name} test targets"] = list({row.target.anhydrous() for row in load_benchmark(name).test})
    for name, formulas in real.items():
        share(name, list(map(why_implausible, formulas)))

    generator = random.Random(0)
    oxides = [one for one in real["ternary_oxides"] if "O" in one.amounts]
    errors: dict[str, Callable[[float], float]] = {
        "oxygen's last digit typed twice": lambda oxygen: 10 * oxygen + oxygen % 10,
        "oxygen doubled": lambda oxygen: 2 * oxygen,
        "oxygen up by a third": lambda oxygen: round(oxygen * 4 / 3 + 0.49),
        "a third of the oxygen": lambda oxygen: max(oxygen // 3, 1),
    }
    for name, mistype in errors.items():
        pairs = [
            (one, Formula.of(one.amounts | {"O": mistype(one.amounts["O"])})) for one in generator.sample(oxides, 300)
        ]
        reasons = [(one, why_implausible(typed)) for one, typed in pairs if typed.amounts != one.amounts]
        share(name, [reason for _, reason in reasons])
        guesses = [(one, reason.partition("Did you mean ")[2].rstrip("?")) for one, reason in reasons if reason]
        share("  with the original among the guesses", [one.key in keys(text.split(" or ")) for one, text in guesses])

    textbook = read(one.target.text for one in load_corpus(["textbook"]).recipes)
    for name, formulas in (("oxide", oxides), ("halide, chalcogenide or nitride", filter(is_salt, textbook))):
        whole = [one for one in formulas if all(amount in range(1, 10) for amount in one.amounts.values())]
        chosen = [(one, generator.choice(list(one.amounts))) for one in generator.sample(whole, min(300, len(whole)))]
        typed = [Formula.of(one.amounts | {each: 11 * one.amounts[each]}) for one, each in chosen]
        share(f"any one count typed twice, {name}", list(map(why_implausible, typed)))

    print("Status of the retro test targets:", Counter(stability(one).status for one in real["retro test targets"]))
    print("Called beyond a furnace")
    syntheses = rows(OUTSIDE / "ternary_oxides.csv")
    for name, pressed in (("made at 1 bar", False), ("made under pressure", True)):
        made = read(row["target"] for row in syntheses if (float(row["pressure_gpa"] or 0) > 0.001) == pressed)
        share(name, list(map(beyond_a_furnace, made)))


def impurities(predictor: Predictor) -> None:
    print("A usual impurity is among the five of the first route")
    checked = map(json.loads, (HERE.parent / "tests/energetics/impurities.jsonl").read_text().splitlines())
    for name, usual in (
        (
            "usual_impurities.csv",
            {row["target"]: row["impurities"].split() for row in rows(HERE / "usual_impurities.csv")},
        ),
        ("impurities.jsonl", {case["target"]: case["impurities"] for case in checked}),
    ):
        results = predictor.predict_many(usual, 1, details=True)
        found = {one.target: one.routes[0].energetics.impurities if one.routes else () for one in results}
        missed = [target for target in usual if not keys(found[target]) & keys(usual[target])]
        print(f"  {name}: {len(usual) - len(missed)} of {len(usual)}; missed {', '.join(missed)}")
    [route] = predictor.predict("YBa2Cu3O7", 1).routes
    runs = [row for row in rows(OUTSIDE / "ybco_runs.csv") if float(row["target_fraction"]) < 1]
    listed = keys(route.energetics.impurities)
    share("impure YBCO firings that show one of them", [listed & keys(row["phases"].split(";")) for row in runs])


def intermediates(predictor: Predictor) -> None:
    print("Chen et al.'s pair")
    pairs = {row["target"]: keys(row["predicted"].split(";")) for row in rows(OUTSIDE / "astral.csv")}
    results = predictor.predict_many(pairs, details=True)
    for name, top in (("is first", 1), ("is among the first three", 3)):
        share(name, [pairs[one.target] in [keys(step.precursors) for step in one.two_step[:top]] for one in results])


def seconds_each(work: Callable[[Formula], object], formulas: Sequence[Formula]) -> float:
    gc.collect()
    started = time.process_time()
    for formula in formulas:
        work(formula)
    return (time.process_time() - started) / len(formulas)


def speed() -> None:
    """Each chemical system comes once, so nothing is cached. pymatgen is handed its entries ready made."""
    doped = read(make_targets(2000))
    formulas = random.Random(0).sample(list({frozenset(one.amounts): one for one in doped}.values()), 60)
    entries = {}
    for one in formulas:
        phases = map(table().phase, table().rows_within(one.amounts).tolist())
        entries[one] = [PDEntry(Composition(p.amounts), p.formation_ev * sum(p.amounts.values())) for p in phases]
    ours = seconds_each(stability, formulas)
    theirs = seconds_each(lambda one: PhaseDiagram(entries[one]).get_decomposition(Composition(one.amounts)), formulas)
    print(f"Stability takes {1e3 * ours:.2f} ms, and pymatgen {1e3 * theirs:.1f} ms: {theirs / ours:.0f} times as long")
    print(f"The check for implausible formulas takes {1e6 * seconds_each(why_implausible, doped):.1f} us")


if __name__ == "__main__":
    speed()
    plausibility()
    bundled = Predictor.load()
    impurities(bundled)
    intermediates(bundled)
