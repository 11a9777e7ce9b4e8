"""The table that `precursa models` prints."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import mlflow
from mlflow import MlflowClient
from mlflow.entities.model_registry import ModelVersion
from mlflow.exceptions import MlflowException

from precursa.model.bundle import BUNDLED, MANIFEST
from precursa.pipelines import registry
from precursa.pipelines.tracking import connected, store_exists

HEADINGS = ("Version", "Aliases", "Registered", "Base", "Sources", "Held out: top-1 / top-5")


def model_rows() -> Iterator[tuple[str, ...]]:
    """The newest version first, and the bundled model last."""
    roles = registry.roles() if store_exists() else {}

    def aliases(number: str) -> str:
        return ", ".join(sorted(alias for alias, its in roles.items() if its == number))

    if store_exists():
        with connected() as client:
            versions = client.search_model_versions(f"name = '{registry.MODEL}'")
            for version in sorted(versions, key=lambda each: -int(each.version)):
                when = datetime.fromtimestamp(version.creation_timestamp / 1000).strftime("%Y-%m-%d %H:%M")
                yield str(version.version), aliases(str(version.version)), when, *_stored(client, version)
    manifest = mlflow.artifacts.load_dict((BUNDLED / MANIFEST).as_uri())
    yield registry.BUNDLED, aliases(registry.BUNDLED), "", "", *_described(manifest)


def _stored(client: MlflowClient, version: ModelVersion) -> tuple[str, ...]:
    try:
        manifest = mlflow.artifacts.load_dict(f"{registry.bundle_uri(client, version)}/{MANIFEST}")
        return client.get_run(version.run_id).data.params.get("base", "none"), *_described(manifest)
    except (MlflowException, OSError, KeyError, ValueError):
        return "", "its files cannot be read", ""


def _described(manifest: dict[str, Any]) -> tuple[str, str]:
    """Scores are comparable only where the rows have the same name."""
    metrics = manifest["metrics"]
    named = [key.removesuffix("/rows") for key in metrics if key.endswith("/rows")]
    lines = [(metrics[f"{name}/top1"], metrics[f"{name}/top5"], metrics[f"{name}/rows"], name) for name in named]
    if not lines and "top1" in metrics:
        lines = [(metrics["top1"], metrics["top5"], metrics["test_rows"], "its own test part")]
    scores = (
        f"{top1:.1%} / {top5:.1%} on {rows:,.0f} row{'s' * (rows != 1)}, {name}" for top1, top5, rows, name in lines
    )
    return "\n".join(manifest["checksums"]), "\n".join(scores)
