"""Time the service on loopback, beside predict_many on one core:

    python benchmarks/http_load.py                                          # `precursa serve`
    python benchmarks/http_load.py --config serve_configs/production.yaml   # `serve run`, with a registry of its own

No target is sent twice. The client is bare sockets, since it shares the machine's cores with the service.
"""

import argparse
import asyncio
import json
import os
import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import psutil
import yaml

CLIENTS = 32
BATCH = 1000
TARGETS = 20_000


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def configured_service(model: str | None, path: Path) -> Iterator[int]:
    """The config as it is, but for its address, on a private Ray. The model is its champion."""
    from precursa.pipelines import registry
    from precursa.pipelines.cluster import exported, ray_session
    from precursa.planning.predictor import model_folder

    bundle, port, config = model_folder(model), free_port(), yaml.safe_load(path.read_text())
    config["http_options"] = {"host": "127.0.0.1", "port": port}
    alone = {"RAY_ADDRESS": "local", "PRECURSA_TOKEN": "", "OMP_NUM_THREADS": "1", "MLFLOW_TRACKING_URI": ""}
    with tempfile.TemporaryDirectory() as home, exported(PRECURSA_HOME=home, **alone), ray_session():
        import ray

        registry.register(bundle)
        copy, log = Path(home, path.name), Path(home, "serve.log")
        copy.write_text(yaml.safe_dump(config))
        command = [Path(sys.executable).with_name("serve"), "run", copy]
        joining = os.environ | {"RAY_ADDRESS": ray.get_runtime_context().gcs_address}
        with log.open("w") as output, subprocess.Popen(command, env=joining, stdout=output, stderr=output) as server:
            try:
                deadline = time.monotonic() + 180
                while not answers(port):
                    if server.poll() is not None or time.monotonic() > deadline:
                        raise SystemExit(f"the service did not start:\n{log.read_text()}")
                    time.sleep(0.5)
                yield port
            finally:
                server.send_signal(signal.SIGINT)


def answers(port: int) -> bool:
    with suppress(OSError), build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/healthz", timeout=5):
        return True
    return False


def service_cpu_s() -> float:
    """Of every process of the service, Ray's own among them."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2])
    return total


@contextmanager
def service(model: str | None) -> Iterator[int]:
    port = free_port()
    command = [Path(sys.executable).with_name("precursa"), "serve", "--port", str(port)]
    command += ["--model", model] if model else []
    alone = os.environ | {"RAY_ADDRESS": "local", "PRECURSA_TOKEN": "", "OMP_NUM_THREADS": "1"}
    with subprocess.Popen(command, env=alone, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any(line.startswith("Serving on") for line in server.stdout):
                raise SystemExit("the service did not start")
            yield port
        finally:
            server.terminate()


async def client(port: int, requests: Iterator[Sequence[str]]) -> list[float]:
    """Send one request after another on one connection, and return the seconds that each took."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    latencies = []
    for targets in requests:
        start = time.perf_counter()
        body = json.dumps({"targets": targets}).encode()
        writer.write(
            b"POST /v1/predict HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body)
        )
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        answer = json.loads(await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0])))
        latencies.append(time.perf_counter() - start)
        if [result["target"] for result in answer.get("results", [])] != list(targets):
            raise SystemExit(f"a request failed: {answer!s:.200}")
        if b"connection: close" in head:
            writer.close()
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.close()
    return latencies


async def load(port: int, targets: Sequence[str], size: int, clients: int) -> tuple[float, list[float]]:
    """Targets a second, and the seconds that each request took."""
    requests = (targets[start : start + size] for start in range(0, len(targets), size))
    start = time.perf_counter()
    async with asyncio.timeout(300):
        latencies = await asyncio.gather(*(client(port, requests) for _ in range(clients)))
    return len(targets) / (time.perf_counter() - start), [each for some in latencies for each in some]


async def beside_a_long_request(port: int, long: Sequence[str], short: Sequence[str]) -> list[float]:
    running = asyncio.create_task(client(port, iter([long])))
    latencies = await client(port, ([target] for target in short if not running.done()))
    await running
    return latencies


def measure(
    targets: Sequence[str], model: str | None = None, config: Path | None = None, clients: int = CLIENTS
) -> dict[str, float]:
    """Start a service, spend `targets` on it, and stop it."""
    share = len(targets) // 20
    warm_up, lone, beside = targets[: share // 2], targets[share // 2 : 3 * share // 4], targets[3 * share // 4 : share]
    singles, batches, long = targets[share : 8 * share], targets[8 * share : 16 * share], targets[16 * share :]
    with configured_service(model, config) if config else service(model) as port:
        asyncio.run(load(port, warm_up, BATCH, 1))
        batch_rate, _ = asyncio.run(load(port, batches, BATCH, 1))  # first: short requests make it use smaller slices
        _, alone = asyncio.run(load(port, lone, 1, 1))
        cpu_s = service_cpu_s()
        single_rate, latencies = asyncio.run(load(port, singles, 1, clients))
        cpu_s = service_cpu_s() - cpu_s
        waits = asyncio.run(beside_a_long_request(port, long[:10_000], beside))
    return {
        "one client, median ms": 1000 * statistics.median(alone),
        f"{clients} clients, requests/s": single_rate,
        f"{clients} clients, requests/s of the service's CPU": len(singles) / cpu_s,
        f"{clients} clients, median ms": 1000 * statistics.median(latencies),
        f"{clients} clients, p99 ms": 1000 * statistics.quantiles(latencies, n=100)[-1],
        f"{BATCH:,} targets a request, targets/s": batch_rate,
        "one target beside a long request, median ms": 1000 * statistics.median(waits),
    }


def main() -> None:
    import torch
    from workload import make_targets

    from precursa import Predictor

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", help="a bundle's folder or a models:/ URI; the bundled model by default")
    parser.add_argument("--config", type=Path, help="a Serve config to run in place of `precursa serve`")
    parser.add_argument("--clients", type=int, default=CLIENTS, help="how many send single targets at once")
    arguments = parser.parse_args()
    model = arguments.model
    targets = make_targets(TARGETS + 5100)
    torch.set_num_threads(1)
    predictor = Predictor.load(model)
    predictor.predict_many(targets[-100:])
    start = time.process_time()
    predictor.predict_many(targets[TARGETS:-100])
    baseline = 5000 / (time.process_time() - start)
    print(f"{'predict_many on one core, targets/s':<46}{baseline:>9,.1f}", flush=True)
    for name, value in measure(targets[:TARGETS], model, arguments.config, arguments.clients).items():
        print(f"{name:<46}{value:>9,.1f}" + (f"   {value / baseline:.0%} of predict_many" if "/s" in name else ""))


if __name__ == "__main__":
    main()
