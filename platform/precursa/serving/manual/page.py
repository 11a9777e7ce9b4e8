"""`/docs`: the OpenAPI description as a plain page, which loads nothing from other hosts."""

import asyncio
import json
import re
from collections.abc import Callable
from functools import cache
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import HTMLResponse, Response
from jinja2 import Environment, PackageLoader
from markupsafe import Markup, escape
from starlette.types import ASGIApp

from precursa.serving.endpoints.common import REFUSALS
from precursa.serving.manual.description import complete, types_within
from precursa.serving.manual.samples import SAMPLES, answers, shown

_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<", "maxItems": "at most"}


def add_manual(app: FastAPI, sampled: Callable[[], ASGIApp]) -> None:
    """`sampled` makes the application that gives the sample answers. It is called on the first visit."""
    generate, answered, lock = app.openapi, dict[str, str](), asyncio.Lock()
    app.openapi = cache(lambda: complete(generate()))  # type: ignore[method-assign]

    @app.get("/docs", include_in_schema=False)
    async def manual(request: Request) -> Response:
        async with lock:
            if not answered:
                replies = await answers(await asyncio.to_thread(sampled))
                answered.update({path: shown(reply) for path, reply in replies.items()})
        address = str(request.base_url).rstrip("/")
        return HTMLResponse(await asyncio.to_thread(lambda: _render(app.openapi(), address, answered)))


def _render(description: dict[str, Any], address: str, answered: dict[str, str]) -> str:
    templates = Environment(loader=PackageLoader("precursa.serving"), autoescape=True)
    templates.filters |= {"kind": _kind, "prose": _prose, "json": json.dumps}
    bodies = [each.get("requestBody") for path in description["paths"].values() for each in path.values()]
    return templates.get_template("manual.html").render(
        api=description,
        sent=types_within(bodies, description["components"]["schemas"]),
        commands={path: sample.command(address + path) for path, sample in SAMPLES.items()},
        answers=answered,
        refusals=REFUSALS,
    )


def _kind(schema: dict[str, Any]) -> Markup:
    """A schema's type in words, with links to the named ones."""
    if "$ref" in schema:
        return Markup('<a href="#{0}">{0}</a>').format(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return Markup(" or ").join(map(_kind, schema["anyOf"]))
    if "enum" in schema or "const" in schema:
        return Markup(", ").join(
            Markup("<code>{}</code>").format(one) for one in schema.get("enum") or [schema["const"]]
        )
    if "contentMediaType" in schema:
        return Markup("file")
    if "items" in schema:
        kind = "list of " + _kind(schema["items"])
    elif isinstance(schema.get("additionalProperties"), dict):
        kind = "map of " + _kind(schema["additionalProperties"])
    else:
        kind = escape(schema.get("type", "any"))
    bounds = ", ".join(f"{sign} {schema[name]:,.10g}" for name, sign in _BOUNDS.items() if name in schema)
    return kind + f" ({bounds})" if bounds else kind


def _prose(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
