"""Time every interface, on small and large inputs, beside its baseline in the same run.

    python benchmarks/speed.py                          # every section
    python benchmarks/speed.py predict_many screen --model DIR --screen-rows 100000

Each timing uses targets that no earlier one in the run has seen. Run it on an idle machine.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"  # read when numpy, torch and FAISS are imported

import psutil
from workload import matminer_rate, stream_targets

from precursa import InputError, Predictor
from precursa.chemistry.parser import parse_target
from precursa.features.magpie import fractions, magpie

PRECURSA = str(Path(sys.executable).with_name("precursa"))


class Run:
    """The model, the targets and the baselines that the sections share."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments = arguments
        self.model_flag = ["--model", arguments.model] if arguments.model else []
        self.stream = stream_targets(arguments.seed)

    def targets(self, count: int) -> list[str]:
        return list(islice(self.stream, count))

    @cached_property
    def predictor(self) -> Predictor:
        predictor = Predictor.load(self.arguments.model)
        predictor.predict_many(self.targets(10), details=True)
        return predictor

    @cached_property
    def yardstick(self) -> float:
        rate = statistics.median(matminer_rate(self.targets(1000)) for _ in range(3))
        report("matminer's Magpie loop, the yardstick", f"{rate:,.0f}/s")
        return rate

    @cached_property
    def one_core_rate(self) -> float:
        return rate(self.predictor.predict_many, self.targets(self.arguments.targets))


def report(what: str, measured: str, comparison: str = "") -> None:
    print(f"{what:<58}{measured:>14}   {comparison}", flush=True)


def seconds(function: Callable[..., object], *arguments: object, **keywords: object) -> float:
    start = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - start


def rate(function: Callable[[list[str]], object], targets: list[str]) -> float:
    return len(targets) / seconds(function, targets)


def time_predict_many(run: Run) -> None:
    yardstick, predictor, large = run.yardstick, run.predictor, run.arguments.targets
    predictors = {"without retrieval": predictor}
    if predictor.bundle.library:
        predictors = {
            "with retrieval": predictor,
            "without retrieval": Predictor(replace(predictor.bundle, library=None)),
        }
    for name, each in predictors.items():
        for count in (100, large):
            shared = each is predictor and count == large
            speed = run.one_core_rate if shared else rate(each.predict_many, run.targets(count))
            report(f"predict_many, {count:,} targets, {name}", f"{speed:,.0f}/s", f"{speed / yardstick:.2f}x (goal 2x)")
    if not predictor.bundle.library:
        print("This model has no recipes to retrieve from: pass --model with a trained bundle to time retrieval.")


def time_magpie(run: Run) -> None:
    def from_strings(targets: list[str]) -> object:
        return magpie(fractions([parse_target(target) for target in targets]))

    yardstick = run.yardstick
    from_strings(run.targets(10))
    for count in (100, run.arguments.targets):
        speed = rate(from_strings, run.targets(count))
        report(f"Magpie from strings, {count:,} targets", f"{speed:,.0f}/s", f"{speed / yardstick:.1f}x (goal 50x)")


def time_predict(run: Run) -> None:
    predictor, times_ms = run.predictor, []
    for target in run.targets(300):
        with suppress(InputError):  # a few targets have no feasible route
            times_ms.append(1000 * seconds(predictor.predict, target, grams=5))
    what = "masses and precedents" if predictor.precedents else "masses; NO precedents to look up"
    tail = f"p99 {statistics.quantiles(times_ms, n=100)[-1]:.1f} ms"
    report(f"one warm predict, with {what}", f"{statistics.median(times_ms):.1f} ms", f"{tail} (goal 15 ms median)")


def time_cold(run: Run) -> None:
    def command(*words: str) -> float:
        return seconds(subprocess.run, words, check=True, capture_output=True)

    rounds = [
        (
            command(sys.executable, "-c", "import torch"),
            command(PRECURSA, "predict", target, *run.model_flag),
            command(PRECURSA, "--help"),
        )
        for target in [result.target for result in run.predictor.predict_many(run.targets(7)) if result.routes]
    ]
    torch_s, predict_s, help_s = map(statistics.median, zip(*rounds, strict=True))
    report("python -c 'import torch'", f"{torch_s:.2f} s")
    report("precursa predict, cold", f"{predict_s:.2f} s", f"{predict_s / torch_s:.2f}x (goal 1.5x)")
    report("precursa --help", f"{help_s:.2f} s", "(goal 0.3 s)")


def time_screen(run: Run) -> None:
    ideal = run.one_core_rate * len(psutil.Process().cpu_affinity())
    for rows in run.arguments.screen_rows:
        with tempfile.TemporaryDirectory() as folder:
            source, out = Path(folder, "targets.csv"), Path(folder, "routes.csv")
            with source.open("w") as file:
                file.write("id,formula\n")
                file.writelines(f"{number},{target}\n" for number, target in enumerate(islice(run.stream, rows)))
            elapsed_s, peak_bytes = watch([PRECURSA, "screen", str(source), str(out), *run.model_flag])
        speed = rows / elapsed_s
        comparison = f"{speed / ideal:.0%} of cores x predict_many (goal 80%), peak {peak_bytes / 1e9:.2f} GB (goal 4)"
        report(f"precursa screen, {rows:,} rows in {elapsed_s:.0f} s", f"{speed:,.0f}/s", comparison)


def watch(command: list[str]) -> tuple[float, int]:
    """Seconds taken, and the peak memory of the whole process tree, with shared pages counted once."""
    start, peak_bytes = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while True:
            with suppress(psutil.Error):  # a process ended while it was being measured
                tree = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(each.memory_full_info().pss for each in tree))
            with suppress(psutil.TimeoutExpired):
                # Reading a process's pages is slow enough to cost a long run some speed.
                status = process.wait(timeout=min(10, 0.5 + (time.perf_counter() - start) / 10))
                break
    if status:
        raise subprocess.CalledProcessError(status, command)
    return time.perf_counter() - start, peak_bytes


def time_http(run: Run) -> None:
    subprocess.run([sys.executable, Path(__file__).with_name("http_load.py"), *run.model_flag], check=True)


def time_scale(run: Run) -> None:
    subprocess.run([sys.executable, Path(__file__).with_name("scale.py")], check=True)


SECTIONS = {
    "predict_many": time_predict_many,
    "magpie": time_magpie,
    "predict": time_predict,
    "cold": time_cold,
    "screen": time_screen,
    "http": time_http,
    "scale": time_scale,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--model", help="a bundle's folder or a models:/ URI; default: the bundled model")
    parser.add_argument("--targets", type=int, default=20_000, help="the size of a large input in memory")
    parser.add_argument("--screen-rows", type=int, nargs="+", default=[1_000, 100_000, 1_000_000], metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"no section named {', '.join(unknown)}")
    run = Run(arguments)
    for name in arguments.sections or SECTIONS:
        SECTIONS[name](run)


if __name__ == "__main__":
    main()
