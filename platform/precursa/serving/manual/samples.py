"""A request for each endpoint, as a command to paste, and what the service really answers to it."""

import json
import shlex
from dataclasses import dataclass, field
from typing import Any

import httpx
from starlette.types import ASGIApp

_LONGEST_LIST, _LONGEST_TEXT = 4, 1200


@dataclass(frozen=True, slots=True)
class Sample:
    body: dict[str, Any] | None = None
    file: tuple[str, str] | None = None  # its name and text
    fields: dict[str, str] = field(default_factory=dict)

    def command(self, url: str) -> str:
        words = ["curl", url]
        if self.body:
            words += ["-d", json.dumps(self.body)]
        if self.file:
            words += ["-F", f"file=@{self.file[0]}"]
        for name, value in self.fields.items():
            words += ["-F", f"{name}={value}"]
        if url.endswith((".xlsx", ".svg")):
            words.append("-O")
        if not self.file:
            return shlex.join(words)
        name, text = self.file
        return f"cat > {name} <<END\n{text}END\n{shlex.join(words)}"


_SET = {"target": "BaTiO3", "precursors": ["BaCO3", "TiO2"]}
_SERIES = {"target": "Ba1-xSrxTiO3 (x=0, 0.2)", "grams": 2}
_FIRING = {"action": "fire", "text": "Fire.", "temperature_c": 1100, "hours": 4, "ramp_c_min": 5}
_GARNET = {"target": "Li7La3Zr2O12", "precursors": ["LiOH", "La2O3", "ZrO2"]}
SAMPLES = {
    "/v1/predict": Sample({"targets": ["BaTiO3"], "top": 1, "grams": 5}),
    "/v1/screen": Sample(file=("targets.csv", "formula\nBaTiO3\nLiCoO2\n"), fields={"options": '{"top": 1}'}),
    "/v1/weigh": Sample({"target": "LiCoO2", "precursors": ["Li2CO3", "Co3O4"], "grams": 5, "excess": {"Li": "5%"}}),
    "/v1/worksheet": Sample(_SERIES),
    "/v1/worksheet.xlsx": Sample(_SERIES),
    "/v1/stock": Sample(file=("shelf.csv", "reagent,purity,lot\nbarium carbonate,99.5,A12\niron oxide,,\n")),
    "/v1/troubleshoot": Sample(_GARNET | {"found": ["La2Zr2O7"], "temperature_c": 1150, "top": 1}),
    "/v1/runs": Sample(file=("runs.csv", "target,precursors,temperature_c,found\nBaTiO3,BaCO3; TiO2,900,Ba2TiO4\n")),
    "/v1/runs.csv": Sample({"runs": [_SET | {"temperature_c": 1100, "outcome": "pure"}]}),
    "/v1/furnace.svg": Sample({"procedure": [_FIRING, {"action": "cool", "text": "Cool.", "ramp_c_min": 5}]}),
    "/v1/path.svg": Sample(_GARNET | {"temperature_c": 1100}),
    "/v1/energy.svg": Sample(_SET | {"temperature_c": 1100}),
    "/v1/model": Sample(),
    "/healthz": Sample(),
}


async def answers(app: ASGIApp) -> dict[str, httpx.Response]:
    """From the application itself, with no socket."""
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://localhost") as client:
        return {
            path: await client.request(
                "POST" if sample.body or sample.file else "GET",
                path,
                json=sample.body,
                data=sample.fields,
                files=sample.file and {"file": sample.file},
            )
            for path, sample in SAMPLES.items()
        }


def shown(answer: httpx.Response) -> str:
    kind = answer.headers["content-type"]
    if kind == "application/json":
        return json.dumps(_abridged(answer.json()), indent=2, ensure_ascii=False).replace('"…"', "…")
    if kind.startswith(("text/", "image/svg")):
        return answer.text[:_LONGEST_TEXT] + "…" * (len(answer.text) > _LONGEST_TEXT)
    return f"A workbook of {len(answer.content):,} bytes"


def _abridged(value: object) -> object:
    if isinstance(value, list):
        return [*map(_abridged, value[:_LONGEST_LIST]), *["…"] * (len(value) > _LONGEST_LIST)]
    if isinstance(value, dict):
        return {name: _abridged(each) for name, each in value.items()}
    return float(f"{value:.6g}") if isinstance(value, float) else value
