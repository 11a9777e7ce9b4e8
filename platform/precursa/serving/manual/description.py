"""The OpenAPI description, with a meaning for each field of an answer."""

import json
import tomllib
from pathlib import Path
from typing import Any


def meanings() -> dict[str, dict[str, str]]:
    """By type and field. They are kept apart because the types are plain dataclasses, which hold no descriptions."""
    return tomllib.loads(Path(__file__).with_name("meanings.toml").read_text(encoding="utf-8"))


def complete(description: dict[str, Any]) -> dict[str, Any]:
    schemas, known = description["components"]["schemas"], meanings()
    # Fields that are never sent leave their types behind.
    used = types_within(description["paths"], schemas)
    description["components"]["schemas"] = {name: schema for name, schema in schemas.items() if name in used}
    for name, schema in schemas.items():
        own = known.get(name, {})
        for field, meaning in (known.get(own.get("like", ""), {}) | own).items():
            if field in schema["properties"]:
                schema["properties"][field]["description"] = meaning
    return description


def types_within(part: object, schemas: dict[str, Any]) -> set[str]:
    """The names of the types that this part of the description refers to, at any depth."""
    text = json.dumps(part)
    found = {name for name in schemas if f'/schemas/{name}"' in text}
    others = {name: schema for name, schema in schemas.items() if name not in found}
    return found | types_within([schemas[name] for name in found], others) if found else found
