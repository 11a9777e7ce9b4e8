"""What every request passes before its body is read: access, capacity and size. Afterwards it is counted."""

import time
from collections.abc import Collection

from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from precursa.errors import InputError
from precursa.serving.access import TOKEN_VARIABLE, holds_token, is_loopback
from precursa.serving.metrics import Metrics

MAX_REQUESTS_IN_PROGRESS = 256
MAX_BODY_BYTES = 8_000_000

# These hold no data, and a browser must get the page before its user can enter a token.
_PUBLIC = frozenset({"/", "/docs", "/openapi.json", "/healthz"})
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_SAFETY_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-cache"),
]


class Overloaded(Exception):
    """More is waiting than can be answered in reasonable time."""


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"error": message}, status, headers)


def overloaded() -> Response:
    return refusal(503, "the service is at capacity; try again shortly", {"Retry-After": "1"})


REFUSED = (InputError, Overloaded, ClientDisconnect, HTTPException, RequestValidationError)


async def refuse(_: Request, error: Exception) -> Response:
    """The answer to any of `REFUSED`."""
    match error:
        case Overloaded():
            return overloaded()
        case ClientDisconnect():
            return refusal(499, "the client went away")
        case HTTPException():
            return refusal(error.status_code, error.detail, dict(error.headers or {}))
        case RequestValidationError():
            return refusal(422, "send the table as a multipart file named 'file', and any options as text")
    return refusal(422, str(error))


class Gate:
    def __init__(self, app: ASGIApp, *, token: str | None, metrics: Metrics, paths: Collection[str]) -> None:
        self._app = app
        self._token = token
        self._metrics = metrics
        self._paths = paths
        self._in_progress = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        path = scope["path"].removeprefix(scope.get("root_path", ""))
        is_work = scope["method"] == "POST"
        status = 500

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_SAFETY_HEADERS]
            await send(message)

        headers = Headers(scope=scope)
        answer = (_foreign(headers) if is_work else None) or self._denial(path, headers) or self._app
        if is_work and answer is self._app and self._in_progress >= MAX_REQUESTS_IN_PROGRESS:
            answer = overloaded()
        admitted = is_work and answer is self._app
        self._in_progress += admitted
        try:
            await answer(scope, _limited(receive, int(headers.get("content-length", 0))), send_with_headers)
        finally:
            self._in_progress -= admitted
            # A label for each path that anyone asks for would grow without bound.
            self._metrics.record(path if path in self._paths else "other", status, time.perf_counter() - started)

    def _denial(self, path: str, headers: Headers) -> Response | None:
        if path in _PUBLIC or path.startswith("/static/"):
            return None
        if self._token is not None:
            if holds_token(headers.get("authorization", ""), self._token):
                return None
            return refusal(401, "this service needs its bearer token", {"WWW-Authenticate": "Bearer"})
        # Another web site can point its own name at 127.0.0.1 and read a group's recipes through a visitor's browser.
        host = headers.get("host", "localhost").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        if is_loopback(name):
            return None
        return refusal(403, f"without {TOKEN_VARIABLE} this service answers only as localhost or 127.0.0.1")


def _foreign(headers: Headers) -> Response | None:
    """Any page that a user visits can make the browser post here, though it cannot read the answer."""
    # A browser's own word holds behind a proxy that rewrites Host. It gives it only to HTTPS and to localhost.
    if site := headers.get("sec-fetch-site"):
        own = site in ("same-origin", "none")
    else:
        origin = headers.get("origin")
        own = origin is None or origin.lower().partition("://")[2] == headers.get("host", "").lower()
    return None if own else refusal(403, "this service takes no requests from the pages of another site")


def _limited(receive: Receive, declared_bytes: int) -> Receive:
    """A chunked body declares no size, so what arrives is counted too."""
    received_bytes = 0

    async def limited() -> Message:
        nonlocal received_bytes
        if declared_bytes <= MAX_BODY_BYTES:
            message = await receive()
            received_bytes += len(message.get("body", b""))
            if received_bytes <= MAX_BODY_BYTES:
                return message
        raise HTTPException(413, f"a request may be at most {MAX_BODY_BYTES // 10**6} MB")

    return limited
