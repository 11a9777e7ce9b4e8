"""Send costly requests to `precursa serve` on loopback, and time one target beside each:

    python benchmarks/heavy_requests.py

The CPU time is that of all the service's processes. That of the first heavy request includes the start of a worker.
"""

import time
from concurrent.futures import ThreadPoolExecutor

import httpx
from http_load import service, service_cpu_s
from workload import make_targets

TITANATE = {"target": "BaTiO3", "precursors": ["BaCO3", "TiO2"]}


def requests() -> dict[str, tuple[str, dict[str, object]]]:
    targets = make_targets(10_000)
    worked = [TITANATE | {"temperature_c": 900 + n % 400} for n in range(10_000)]
    failed = [run | {"found": "Ba2TiO4 (20%)"} for run in worked]
    bottles = ["BaCO3", *(f"TiO2, lot A{n}" for n in range(9999))]
    return {
        "10,000 targets": ("predict", {"targets": targets}),
        "2,000 targets, top 50, grams": ("predict", {"targets": targets[:2000], "top": 50, "grams": 1}),
        "400 targets, top 50, grams": ("predict", {"targets": targets[:400], "top": 50, "grams": 1}),
        "10,000 runs that worked": ("predict", {"targets": ["BaTiO3"], "runs": worked, "details": True}),
        "advice after 10,000 failures": ("troubleshoot", TITANATE | {"found": "Ba2TiO4", "runs": failed}),
        "10,000 bottles": ("weigh", TITANATE | {"grams": 1, "stock": bottles}),
        "32 long misprints": ("predict", {"targets": [f"{'Ba0Ti03' * 60}{n}" for n in range(32)]}),
    }


def main() -> None:
    print(f"{'':<32}{'status':>7}{'CPU s':>8}{'answer MB':>11}{'longest wait of one target, ms':>33}")
    with (
        service(None) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}/v1/", timeout=600, trust_env=False) as client,
        ThreadPoolExecutor(1) as sender,
    ):
        for name, (path, body) in requests().items():
            cpu_before_s = service_cpu_s()
            heavy = sender.submit(client.post, path, json=body)
            longest_s = 0.0
            while not heavy.done():
                started = time.perf_counter()
                client.post("predict", json={"targets": ["LiCoO2"]}).raise_for_status()
                longest_s = max(longest_s, time.perf_counter() - started)
                time.sleep(0.1)
            cpu_s, response = service_cpu_s() - cpu_before_s, heavy.result()
            size_mb = len(response.content) / 10**6
            print(f"{name:<32}{response.status_code:>7}{cpu_s:>8.1f}{size_mb:>11.1f}{1000 * longest_s:>33.0f}")


if __name__ == "__main__":
    main()
