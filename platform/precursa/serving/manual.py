"""`/docs`: the OpenAPI description as a plain page, which loads nothing from other hosts."""

import json
import re
from typing import Any

from jinja2 import Environment, PackageLoader
from markupsafe import Markup, escape

_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<", "maxItems": "at most"}


def render_manual(description: dict[str, Any]) -> str:
    templates = Environment(loader=PackageLoader("precursa.serving"), autoescape=True)
    templates.filters |= {"kind": _kind, "prose": _prose, "json": json.dumps}
    return templates.get_template("manual.html").render(api=description)


def _kind(schema: dict[str, Any]) -> Markup:
    """A schema's type in words, with links to the named ones."""
    if "$ref" in schema:
        return Markup('<a href="#{0}">{0}</a>').format(schema["$ref"].rpartition("/")[2])
    if "anyOf" in schema:
        return Markup(" or ").join(map(_kind, schema["anyOf"]))
    if "items" in schema:
        kind = "list of " + _kind(schema["items"])
    elif isinstance(schema.get("additionalProperties"), dict):
        kind = "map of " + _kind(schema["additionalProperties"])
    else:
        kind = escape(schema.get("type", "any"))
    bounds = ", ".join(f"{sign} {schema[name]:,.0f}" for name, sign in _BOUNDS.items() if name in schema)
    return kind + f" ({bounds})" if bounds else kind


def _prose(text: str) -> Markup:
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
