"""What Serve's proxy would do for replicas that share a port: count their load, and even it out."""

import time
from typing import Any

from ray.serve.config import AutoscalingContext
from ray.serve.metrics import Counter
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_METRIC = "requests_in_progress"
_SHED_EVERY_S = 0.25


class Load:
    """Wraps a replica's application."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self.has_company = False  # whether another replica is running
        self._total = Counter("precursa_requests", "Requests answered")  # a scrape of /metrics reaches one replica
        self._in_progress = self._answered = 0
        self._request_s = 0.0  # the integral of `_in_progress` since `_measured_at`
        self._changed_at = self._measured_at = self._shed_at = time.monotonic()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_and_close(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"connection", b"close")]
            await send(message)

        shed = self._should_shed()
        self._count(1)
        try:
            await self._app(scope, receive, send_and_close if shed else send)
        finally:
            self._count(-1)
            self._answered += 1

    def measure(self) -> dict[str, float]:
        """The mean since the last call. A sample would mostly fall between two calls to the model."""
        if self._answered:
            self._total.inc(self._answered)
        self._count(0)
        mean = self._request_s / max(self._changed_at - self._measured_at, 1e-3)
        self._answered, self._request_s, self._measured_at = 0, 0.0, self._changed_at
        return {_METRIC: mean}

    def _count(self, change: int) -> None:
        now = time.monotonic()
        self._request_s += self._in_progress * (now - self._changed_at)
        self._in_progress += change
        self._changed_at = now

    def _should_shed(self) -> bool:
        """The system shares out only new connections, so a busy replica ends one now and then if it has company."""
        if not (self.has_company and self._in_progress) or self._changed_at - self._shed_at < _SHED_EVERY_S:
            return False
        self._shed_at = self._changed_at
        return True


def policy(context: AutoscalingContext) -> tuple[float, dict[str, Any]]:
    """Serve's own rule, on the requests that the replicas count. Serve adds the config's bounds and delays."""
    loads = (context.aggregated_metrics or {}).get(_METRIC)
    if not loads:
        return context.target_num_replicas, {}
    return sum(loads.values()) / context.config.get_target_ongoing_requests(), {}
