"""Train the default preset on the retro benchmark and rank with it on a GPU, beside one core of the same machine."""

import time
from dataclasses import replace

import torch
from workload import make_targets

from precursa import Predictor
from precursa.corpus.sources.benchmarks import load_benchmark
from precursa.model.config import PRESETS
from precursa.training.fit import finish, prepare
from precursa.training.loop import train


def main() -> None:
    torch.set_num_threads(1)
    split, config = load_benchmark("retro"), PRESETS["default"]
    prepared = prepare(split.train, split.validation, config)
    print(torch.cuda.get_device_name())
    train(prepared.arrays, replace(config, epochs=1), device="cuda")
    for device, epochs in (("cpu", 1), ("cuda", config.epochs)):
        start = time.perf_counter()
        weights = train(prepared.arrays, replace(config, epochs=epochs), device=device)
        print(f"training on {device}: {(time.perf_counter() - start) / epochs:.2f} s an epoch")

    bundle, targets, first = finish(prepared, weights, conditions=False), make_targets(21_000, seed=0), {}
    for device in ("cpu", "cuda"):
        predictor = Predictor(bundle, device=device)
        predictor.predict_many(targets[:1000])
        start = time.perf_counter()
        results = predictor.predict_many(targets[1000:])
        print(f"predict_many on {device}: {len(results) / (time.perf_counter() - start):,.0f} targets/s")
        first[device] = [[route.precursors for route in result.routes] for result in results]
    same = sum(a == b for a, b in zip(first["cpu"], first["cuda"], strict=True))
    print(f"the same five sets in the same order for {same:,} of {len(results):,} targets")


if __name__ == "__main__":
    main()
