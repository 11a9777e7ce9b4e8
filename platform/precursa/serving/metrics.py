"""What one replica tells Prometheus."""

import uuid
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest

_BUCKETS_S = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)


class Metrics:
    def __init__(self) -> None:
        # Behind a proxy any replica may answer a scrape. The label keeps their counters apart.
        self._replica = uuid.uuid4().hex[:8]
        self._registry = CollectorRegistry()
        own: dict[str, Any] = {"namespace": "precursa", "registry": self._registry}
        self._requests = Counter("requests", "Requests answered", ["replica", "path", "status"], **own)
        self._latency = Histogram("request_seconds", "Time to answer", ["replica", "path"], buckets=_BUCKETS_S, **own)
        self._model = Gauge("model_info", "The model in service", ["replica", "version"], **own)
        self._stale = Gauge("model_update_failed", "1 while an update cannot be loaded", ["replica"], **own)

    def record(self, path: str, status: int, seconds: float) -> None:
        self._requests.labels(self._replica, path, status).inc()
        self._latency.labels(self._replica, path).observe(seconds)

    def exposition(self, version: str, update_failed: bool) -> bytes:
        self._model.clear()
        self._model.labels(self._replica, version).set(1)
        self._stale.labels(self._replica).set(update_failed)
        return generate_latest(self._registry)
