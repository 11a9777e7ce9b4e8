"""Time every interface. Those of one core are timed in turn with an earlier commit, by CPU time.

    python benchmarks/speed.py                          # every section
    python benchmarks/speed.py predict_many shelf --against HEAD~1 --targets 5000
    python benchmarks/speed.py screen --model DIR --screen-rows 100000

No process is given a target twice. The real ones are those of the ceder benchmark. Run it on an idle machine.
"""

import argparse
import math
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path

import beside
import psutil
from workload import SHELF, stream_targets

PRECURSA = str(Path(sys.executable).with_name("precursa"))
_WARM_UP = 50
_TURNS = 4
_MOST_TARGETS = 20_000  # there are not many more real ones


class Run:
    """The two versions and the targets that the sections share."""

    def __init__(self, arguments: argparse.Namespace, folder: Path) -> None:
        self.arguments, self.folder = arguments, folder
        self.model_flag = ["--model", arguments.model] if arguments.model else []
        self.streams = {"generated": stream_targets(arguments.seed), "real": real_targets(arguments.seed)}

    def targets(self, kind: str, count: int) -> list[str]:
        return list(islice(self.streams[kind], count))

    @cached_property
    def roots(self) -> list[Path]:
        from precursa.home import home

        commit = self.arguments.against
        earlier = beside.unpack(commit, self.folder)
        beside.fetch_precedents(earlier, home() / "benchmarks" / commit)
        print(f"{'One core':<46}{'This checkout':>14}{commit:>14}{'As fast':>10}")
        return [beside.CHECKOUT, earlier]

    def compare_rates(self, what: str, count: int, **options: object) -> None:
        size = count // _TURNS
        for kind in self.streams:
            batches = [self.targets(kind, each) for each in (_WARM_UP, *[size] * _TURNS)]
            seconds = beside.in_turn(self.roots, beside.predict_many, batches, model=self.arguments.model, **options)
            now, then = (size * _TURNS / sum(each) for each in seconds)
            report(f"{what}, {size * _TURNS:,} {kind}", f"{now:,.0f}/s", f"{then:,.0f}/s", now / then)

    def compare_medians(self, what: str, job: Callable[..., float], count: int) -> None:
        for kind in self.streams:
            seconds = beside.in_turn(self.roots, job, self.targets(kind, count + 1), model=self.arguments.model)
            answered = [pair for pair in zip(*seconds, strict=True) if not math.isnan(sum(pair))]
            now, then = (1000 * statistics.median(each) for each in zip(*answered, strict=True))
            report(f"{what}, median of {len(answered)} {kind}", f"{now:,.1f} ms", f"{then:,.1f} ms", then / now)


def real_targets(seed: int) -> Iterator[str]:
    from precursa.corpus.sources.benchmarks import load_benchmark  # a worker must not import this checkout's package

    split = load_benchmark("ceder")
    texts = sorted({recipe.target.text for recipe in (*split.train, *split.validation, *split.test)})
    random.Random(seed).shuffle(texts)
    yield from cycle(texts)


def report(what: str, now: str, then: str, ratio: float) -> None:
    print(f"{what:<46}{now:>14}{then:>14}{ratio:>9.2f}x", flush=True)


def time_predict_many(run: Run) -> None:
    run.compare_rates("predict_many", run.arguments.targets)


def time_details(run: Run) -> None:
    run.compare_rates("With all details", run.arguments.targets // 5, details=True, grams=5)
    run.compare_rates("The same, as JSON", run.arguments.targets // 10, details=True, grams=5, as_json=True)


def time_shelf(run: Run) -> None:
    run.compare_rates(f"With a shelf of {len(SHELF)}", run.arguments.targets // 2, stock=SHELF)


def time_predict(run: Run) -> None:
    run.compare_medians("One warm predict", beside.predict, 300)


def time_cold(run: Run) -> None:
    run.compare_medians("A cold command", beside.cold_command, 9)


def time_screen(run: Run) -> None:
    batches = [run.targets("generated", count) for count in (_WARM_UP, run.arguments.targets)]
    [[one_core_s]] = beside.in_turn([beside.CHECKOUT], beside.predict_many, batches, model=run.arguments.model)
    ideal = run.arguments.targets / one_core_s * len(psutil.Process().cpu_affinity())
    for rows in run.arguments.screen_rows:
        with tempfile.TemporaryDirectory() as folder:
            source, out = Path(folder, "targets.csv"), Path(folder, "routes.csv")
            with source.open("w") as file:
                file.write("id,formula\n")
                file.writelines(
                    f"{number},{target}\n" for number, target in enumerate(islice(run.streams["generated"], rows))
                )
            elapsed_s, peak_bytes = watch([PRECURSA, "screen", str(source), str(out), *run.model_flag])
        speed = rows / elapsed_s
        comparison = f"{speed / ideal:.0%} of cores x predict_many, peak {peak_bytes / 1e9:.2f} GB"
        print(f"precursa screen, {rows:,} rows in {elapsed_s:.0f} s: {speed:,.0f}/s, {comparison}", flush=True)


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


def time_features(run: Run) -> None:
    subprocess.run([sys.executable, Path(__file__).with_name("features.py")], check=True)


def time_scale(run: Run) -> None:
    subprocess.run([sys.executable, Path(__file__).with_name("scale.py")], check=True)


SECTIONS = {
    "predict_many": time_predict_many,
    "details": time_details,
    "shelf": time_shelf,
    "predict": time_predict,
    "cold": time_cold,
    "features": time_features,
    "screen": time_screen,
    "http": time_http,
    "scale": time_scale,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--against", default="96658f5", metavar="COMMIT", help="default: release 0.1.0")
    parser.add_argument("--model", help="a bundle that both versions open; default: each one's bundled model")
    parser.add_argument("--targets", type=int, default=_MOST_TARGETS, help="the size of a large input in memory")
    parser.add_argument("--screen-rows", type=int, nargs="+", default=[1_000, 100_000, 1_000_000], metavar="N")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - SECTIONS.keys():
        parser.error(f"no section named {', '.join(unknown)}")
    if not 5 * _TURNS <= arguments.targets <= _MOST_TARGETS:
        parser.error(f"--targets must be from {5 * _TURNS} to {_MOST_TARGETS:,}")
    with tempfile.TemporaryDirectory() as folder:
        run = Run(arguments, Path(folder))
        for name in arguments.sections or SECTIONS:
            SECTIONS[name](run)


if __name__ == "__main__":
    main()
