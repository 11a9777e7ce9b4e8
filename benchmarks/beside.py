"""Runs this checkout and an earlier commit in turn, on one core, and counts the CPU time of each."""

import multiprocessing
import os
import resource
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import Any

CHECKOUT = Path(__file__).resolve().parents[1]
_COMMAND = "from precursa.cli.main import main; main()"


def unpack(commit: str, folder: Path) -> Path:
    archive = subprocess.check_output(["git", "-C", CHECKOUT, "archive", commit, "platform"])
    with tarfile.open(fileobj=BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder


def fetch_precedents(root: Path, home: Path) -> None:
    """Have the version at `root` save the public recipes, once, in `home`. Later versions read them too."""
    os.environ["PRECURSA_HOME"] = str(home)
    if not (home / "corpus" / "citations.parquet").exists():
        environment = os.environ | {"PYTHONPATH": str(root / "platform")}
        subprocess.run([sys.executable, "-c", _COMMAND, "fetch"], env=environment, stdout=sys.stderr, check=True)


def in_turn(
    roots: Sequence[Path], job: Callable[..., float], inputs: Sequence[Any], **keywords: Any
) -> list[list[float]]:
    """For each root, the seconds that `job` reports for each input but the first, which warms a new process up."""
    seconds: list[list[float]] = [[] for _ in roots]
    with ExitStack() as stack:
        spawn = multiprocessing.get_context("spawn")
        workers = [stack.enter_context(ProcessPoolExecutor(1, spawn, _use, (root,))) for root in roots]
        for each in inputs:
            for worker, timings in zip(workers, seconds, strict=True):
                timings.append(worker.submit(job, each, **keywords).result())
    return [timings[1:] for timings in seconds]


def predict_many(targets: list[str], model: str | None, as_json: bool = False, **options: Any) -> float:
    """The steps of a procedure are written when they are first read, so with details they are all read."""
    predictor, start = _predictor(model), time.process_time()
    results = predictor.predict_many(targets, **options)
    for result in results if options.get("details") else ():
        if as_json:
            result.to_json()
        else:
            for route in (*result.routes, *getattr(result, "two_step", ())):
                for each in (route, *getattr(route, "made_from", {}).values()):
                    getattr(each, "procedure", None)
    return time.process_time() - start


def predict(target: str, model: str | None) -> float:
    from precursa import InputError

    predictor, start = _predictor(model), time.process_time()
    try:
        predictor.predict(target, grams=5)
    except InputError:
        return float("nan")  # a refusal is no measure of an answer
    return time.process_time() - start


def cold_command(target: str, model: str | None) -> float:
    def children_s() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, words = children_s(), ["predict", target, *(["--model", model] if model else [])]
    status = subprocess.run([sys.executable, "-c", _COMMAND, *words], capture_output=True, check=False).returncode
    return float("nan") if status else children_s() - start


def _use(root: Path) -> None:
    os.environ |= {"PYTHONPATH": str(root / "platform"), "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    sys.path.insert(0, str(root / "platform"))
    import precursa

    if not Path(precursa.__file__).is_relative_to(root):
        raise RuntimeError(f"precursa came from {precursa.__file__}, not from {root}")


@cache
def _predictor(model: str | None) -> Any:
    from precursa import Predictor

    return Predictor.load(model)
