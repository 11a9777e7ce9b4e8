"""What a command received from Ray must outlast its session, whatever another job then does with the object store."""

import subprocess
import sys
import time

import numpy as np
import pytest
import ray

pytestmark = pytest.mark.ray

# It takes results by every way that the pipelines do, disconnects, and checks them when it is told to.
FIRST_DRIVER = """
import hashlib, pickle, sys
import numpy as np, pandas as pd, pyarrow as pa, ray
from ray.util.queue import Queue
from precursa.corpus.load import load_split
from precursa.model.config import PRESETS
from precursa.pipelines import embed, workers
from precursa.pipelines.cluster import ray_session
from precursa.structures.cell import Cell
from precursa.structures.encoders import ENCODERS, Encoder
from precursa.training.fit import prepare

def tables():
    numbers = np.arange(60_000.0)
    arrays = [numbers, np.asfortranarray(numbers.reshape(200, 300)), numbers[::2], np.zeros((0, 3)), numbers > 9]
    return {"numpy": arrays, "pandas": pd.DataFrame({"x": numbers}), "arrow": pa.table({"x": numbers})}

def digests():
    return {name: hashlib.sha256(pickle.dumps(value)).hexdigest() for name, value in results.items()}

config = PRESETS["tiny"].updated({"epochs": 1})
prepared = prepare(load_split(["starter"]).train, [], config)
load = lambda device: lambda cells: (np.arange(40_000, dtype=np.float32) for cell in cells)
ENCODERS["wide"] = Encoder(40_000, frozenset(), lambda: "1", load)
with ray_session():
    results = ray.get(ray.remote(tables).remote())
    assert all(map(np.array_equal, results["numpy"], tables()["numpy"]))
    assert results["pandas"].equals(tables()["pandas"]) and results["arrow"].equals(tables()["arrow"])
    queue = Queue(actor_options={"num_cpus": 0})
    queue.put(np.arange(60_000.0))
    results["queue"] = queue.get()
    results["vectors"] = list(embed._encode_on_ray("wide", 0, [Cell([8], [[0, 0, 0]], np.eye(3).tolist())] * 2))
    results["weights"] = workers.train_network(prepared.arrays, config, workers.scaling_for(1, 0), sys.argv[1], print)
    before = digests()
print("disconnected", flush=True)
sys.stdin.readline()
print("changed:", [name for name, digest in digests().items() if digest != before[name]])
"""


def test_results_outlast_a_second_driver_that_fills_the_object_store(cluster, tmp_path):
    def fill_object_store():
        return len([ray.put(np.full(2**17, 255, np.uint8)) for _ in range(500)])  # small, to land in every gap

    command = [sys.executable, "-c", FIRST_DRIVER, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as first:
        assert "disconnected\n" in first.stdout
        for _ in range(3):  # Ray frees the first driver's objects a moment after it has left
            time.sleep(1)
            for node in ray.nodes():
                ray.get(ray.remote(label_selector={"ray.io/node-id": node["NodeID"]})(fill_object_store).remote())
        output, _ = first.communicate("\n")
    assert output.splitlines()[-1] == "changed: []"
