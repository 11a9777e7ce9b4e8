import asyncio
import json
import shutil
import subprocess

import httpx
import pytest
from bs4 import BeautifulSoup
from fastapi.testclient import TestClient

from precursa.serving.api import create_app
from precursa.serving.manual.description import meanings
from precursa.serving.manual.samples import answers
from precursa.serving.served import ServedModel


def test_every_field_has_a_meaning_and_every_meaning_a_field(client):
    description = client.get("/openapi.json").json()
    schemas = description["components"]["schemas"]
    bodies = {
        path: body["schema"]
        for path, operations in description["paths"].items()
        for body in operations.get("post", {}).get("requestBody", {}).get("content", {}).values()
    }
    fields = {
        f"{name}.{field}": each.get("description")
        for name, schema in (schemas | bodies).items()
        for field, each in schema.get("properties", {}).items()
    }
    assert [name for name, meaning in fields.items() if not meaning] == []
    assert {f"{name}.{field}" for name, own in meanings().items() for field in own if field != "like"} <= fields.keys()


def test_every_endpoint_has_a_sample_that_succeeds(served):
    app = create_app(served)
    statuses = {path: answer.status_code for path, answer in asyncio.run(answers(app)).items()}
    assert statuses == dict.fromkeys(app.openapi()["paths"], 200)


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not on PATH")
def test_the_commands_run_as_shown_on_any_port_and_give_the_answers_shown(served, listening, tmp_path):
    address = listening(create_app(served))
    page = BeautifulSoup(httpx.get(f"{address}/docs", timeout=60, trust_env=False).text, "html.parser")
    given = {}
    for command in page.select(".request"):
        assert f"curl {address}/" in command.text
        done = subprocess.run(["sh", "-c", command.text], cwd=tmp_path, env={}, capture_output=True, check=True)
        given[command.parent["id"]] = done.stdout.decode()
        assert not done.stdout.startswith(b'{"error"')
    for path in ("/v1/stock", "/v1/runs", "/healthz"):
        assert json.loads(page.find(id=path).select_one(".answer").text) == json.loads(given[path])
    assert (tmp_path / "path.svg").read_text().startswith("<svg")
    required = [flag.parent.code.text for flag in page.find(id="/v1/weigh").select(".flag")]
    assert required == ["target", "precursors", "grams"]


def test_the_manual_needs_no_token_so_shows_nothing_of_a_groups_model(tiny_bundle):
    page = TestClient(create_app(ServedModel(str(tiny_bundle)), "secret")).get("/docs").text
    assert "&#34;model&#34;: &#34;bundled&#34;" in page
    assert str(tiny_bundle) not in page
