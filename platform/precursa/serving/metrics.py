"""What one replica tells Prometheus."""

import uuid

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

LATENCY_BUCKETS_S = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        # Behind a proxy any replica may answer a scrape. The label keeps their counters apart.
        self._replica = uuid.uuid4().hex[:8]
        self._registry = registry = CollectorRegistry()
        self._requests = Counter(
            "precursa_requests", "Requests answered", ["replica", "path", "status"], registry=registry
        )
        self._latency = Histogram(
            "precursa_request_seconds",
            "Time to answer",
            ["replica", "path"],
            buckets=LATENCY_BUCKETS_S,
            registry=registry,
        )
        self._model = Gauge("precursa_model_info", "The model in service", ["replica", "version"], registry=registry)
        self._stale = Gauge(
            "precursa_model_update_failed", "1 while an update cannot be loaded", ["replica"], registry=registry
        )

    def record(self, path: str, status: int, seconds: float) -> None:
        self._requests.labels(self._replica, path, status).inc()
        self._latency.labels(self._replica, path).observe(seconds)

    def exposition(self, version: str, update_failed: bool) -> bytes:
        self._model.clear()
        self._model.labels(self._replica, version).set(1)
        self._stale.labels(self._replica).set(update_failed)
        return generate_latest(self._registry)
