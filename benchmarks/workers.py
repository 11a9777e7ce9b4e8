"""Time steps of training on one and on two CPU workers of one core each:  python benchmarks/workers.py

A worker's CPU time is what a step would take on idle cores, so that column holds on a busy machine too.
"""

import tempfile
import time

import numpy as np
import torch
from torch import distributed, multiprocessing

from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.model.config import PRESETS, Config
from precursa.pipelines.process_group import keep_to_loopback
from precursa.training.fit import prepare
from precursa.training.loop import Trainer, TrainingArrays

STEPS = {"default": 40, "paper": 2}
ROWS = 5000


def work(rank: int, workers: int, preset: str, arrays: TrainingArrays, config: Config, folder: str) -> None:
    torch.set_num_threads(1)
    keep_to_loopback()
    distributed.init_process_group("gloo", f"file://{folder}/store", rank=rank, world_size=workers)
    trainer, steps = Trainer(arrays, config, torch.device("cpu"), workers), STEPS[preset]
    trainer.step(torch.arange(8))
    for growth in range(1, workers + 1):
        batch = config.batch_size * growth
        drawn = np.random.default_rng(0).integers(len(arrays.train["labels"]), size=(steps, batch))
        cpu_s, wall_s = time.process_time(), time.perf_counter()
        for rows in drawn:
            trainer.step(torch.as_tensor(rows[rank::workers]))
        cpu_s, wall_s = time.process_time() - cpu_s, time.perf_counter() - wall_s
        if rank == 0:
            rates = f"{drawn.size / cpu_s:,.0f} rows a CPU-second of one worker, {drawn.size / wall_s:,.0f} rows/s"
            print(f"{preset} ({trainer.gradient.nbytes / 1e6:.1f} MB), {workers} x {batch // workers} rows: {rates}")
    distributed.destroy_process_group()


def main() -> None:
    train = load_benchmark("retro").train[:ROWS]
    for preset in STEPS:
        arrays = prepare(train, [], PRESETS[preset]).arrays
        for workers in (1, 2):
            with tempfile.TemporaryDirectory() as folder:
                multiprocessing.spawn(work, (workers, preset, arrays, PRESETS[preset], folder), workers)


if __name__ == "__main__":
    main()
