"""Time energetics and procedures, troubleshooting and fine-tuning through each interface, at two sizes.

    python benchmarks/features.py
    python benchmarks/features.py --without-ray     # leaves out `precursa train`

Python and HTTP (in this process) are warm and in CPU time. A command is cold, and counts the CPU time of all that it
waits for; `precursa train` is in wall time, as Ray's processes are not its children.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from fastapi.testclient import TestClient
from workload import make_targets

from precursa import Predictor
from precursa.corpus.load import load_corpus
from precursa.model.config import tuning_config
from precursa.serving.api import create_app
from precursa.serving.served import ServedModel
from precursa.training.finetune import fine_tune

GARNET, FROM, FOUND = "Li7La3Zr2O12", ["LiOH", "La2O3", "ZrO2"], "La2Zr2O7"
Jobs = dict[str, Callable[[], object]]


def command(*words: object) -> Callable[[], object]:
    line = [sys.executable, "-c", "from precursa.cli.main import main; main()", *map(str, words)]
    return lambda: subprocess.run(line, check=True, stdout=subprocess.DEVNULL)


class Features:
    def __init__(self, client: TestClient, folder: Path, with_ray: bool) -> None:
        self.predictor, self.client, self.folder, self.with_ray = Predictor.load(), client, folder, with_ray
        self.random = random.Random(0)

    def post(self, endpoint: str, **asked: object) -> Callable[[], object]:
        return lambda: self.client.post(f"/v1/{endpoint}", json=asked).raise_for_status()

    def details(self, size: int) -> Jobs:
        """A series of new members for each interface, with every field read."""

        def series() -> str:
            levels = ", ".join(f"{level / 10_000}" for level in self.random.sample(range(100, 999), size))
            return f"Li7-xLa3Zr2-xTaxO12 (x = {levels})"

        targets = [
            f"Li{7 - x:.4f}La3Zr{2 - x:.4f}Ta{x:.4f}O12" for x in (self.random.uniform(0.1, 1) for _ in range(size))
        ]
        return {
            "Python": lambda: [each.to_json() for each in self.predictor.predict_series(series(), grams=5)],
            "Command": command("predict", series(), "--grams", 5, "--procedures"),
            "HTTP": self.post("predict", targets=targets, details=True, grams=5),
        }

    def troubleshooting(self, size: int) -> Jobs:
        """Beside a group's runs, a tenth of which failed to make the same target."""
        rows = self.recipes(size)
        for row in rows[::10]:
            row |= {"target": GARNET, "precursors": "; ".join(FROM), "outcome": "failed"}
        path, sources = self.saved(rows), [word for one in FROM for word in ("--from", one)]
        return {
            "Python": lambda: self.predictor.troubleshoot(GARNET, FROM, [FOUND], temperature_c=1150, runs=path),
            "Command": command(
                "troubleshoot", GARNET, *sources, "--found", FOUND, "--temperature", 1150, "--runs", path
            ),
            "HTTP": self.post(
                "troubleshoot", target=GARNET, precursors=FROM, found=[FOUND], temperature_c=1150, runs=rows
            ),
        }

    def fine_tuning(self, size: int) -> Jobs:
        path, base = self.saved(self.recipes(size)), self.predictor.bundle
        jobs: Jobs = {"Python": lambda: fine_tune(base, load_corpus([str(path)]).recipes, tuning_config(base.config))}
        return jobs | ({"Command, wall time": command("train", "--recipes", path)} if self.with_ray else {})

    def recipes(self, count: int) -> list[dict[str, object]]:
        results = self.predictor.predict_many(make_targets(count, self.random.randrange(2**31)), top=2)
        return [
            {"target": result.target, "precursors": "; ".join(self.random.choice(result.routes).precursors)}
            | {"temperature_c": self.random.randrange(700, 1300, 10), "outcome": "pure"}
            for result in results
            if result.routes
        ]

    def saved(self, rows: list[dict[str, object]]) -> Path:
        path = self.folder / f"runs-{self.random.randrange(2**31)}.csv"
        with path.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return path


def seconds(job: Callable[[], object], wall: bool) -> float:
    def clock() -> float:
        return time.perf_counter() if wall else time.process_time() + sum(os.times()[2:4])

    start = clock()
    job()
    return clock() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--without-ray", action="store_true")
    with_ray = not parser.parse_args().without_ray
    app = create_app(ServedModel(None))
    with tempfile.TemporaryDirectory() as folder, TestClient(app, base_url="http://127.0.0.1") as client:
        os.environ["PRECURSA_HOME"] = folder  # so that no model is registered for good
        os.environ.pop("MLFLOW_TRACKING_URI", None)
        features = Features(client, Path(folder), with_ray)
        for jobs in (features.details(2), features.troubleshooting(10)):
            jobs["Python"](), jobs["HTTP"]()
        for what, jobs_of, size in (
            ("Energetics and procedures, {} members", features.details, 5),
            ("Troubleshooting, {} runs", features.troubleshooting, 100),
            ("Fine-tuning, {} recipes", features.fine_tuning, 200),
        ):
            for count in (size, 10 * size):
                timings = [f"{name} {seconds(job, 'wall' in name):.3f} s" for name, job in jobs_of(count).items()]
                print(f"{what.format(count):<42}{', '.join(timings)}", flush=True)


if __name__ == "__main__":
    main()
