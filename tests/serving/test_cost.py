"""What a request may cost, and the workers that answer the heavy ones."""

import asyncio
import json
import shutil

import httpx
import psutil
import pytest
from fastapi.testclient import TestClient

from precursa import Predictor
from precursa.errors import InputError
from precursa.planning.options import Options
from precursa.serving import handover
from precursa.serving.api import create_app
from precursa.serving.cost import cost_of_routes
from precursa.serving.endpoints import routes
from precursa.serving.served import ServedModel

TITANATE = {"target": "BaTiO3", "precursors": ["BaO2", "TiO2"]}
SERIES = f"La1-xSrxMnO3 (x={','.join(f'0.{n:02}' for n in range(1, 91))})"
BOTTLES = ["La2O3", "SrCO3", *(f"MnO2, lot A{n}" for n in range(9000))]
WITH_RUNS = {"targets": ["BaTiO3"], "grams": 1, "runs": [TITANATE | {"temperature_c": 1000}] * 600}
SLOW = {"targets": ["BaTiO3"] * 4000, "grams": 1}

TOO_COSTLY = [
    ("predict", {"targets": ["BaTiO3"] * 2000, "top": 50, "grams": 1}, "at most 400 targets"),
    ("predict", {"targets": ["BaTiO3"] * 10_000, "details": True}, "at most 4,000 targets"),
    ("predict", {"targets": ["BaTiO3"] * 10_000, "top": 50}, "lower `top`"),
    ("predict", {"targets": [SERIES] * 20, "series": True, "top": 20, "grams": 1}, "`grams`"),
    ("predict", {"targets": ["La1-xSrxMnO3 (x=0.1, 0.2)"] * 4000, "series": True}, "fewer series"),
    ("predict", {"targets": ["BaTiO3"] * 500, "runs": [TITANATE] * 1000}, "`runs`"),
    ("predict", {"targets": ["BaTiO3"] * 2000, "stock": BOTTLES}, "`stock`"),
    ("predict", {"targets": ["BaTiO3"] * 2000, "failed": [["BaO", "TiO2"]] * 5000}, "`failed`"),
    ("predict", {"targets": ["BaTiO3"] * 99, "grams": 1, "purity": dict.fromkeys(BOTTLES, 0.99)}, "`purity`"),
    ("predict", {"targets": ["Ba0Ti03" * 60] * 2000}, "over 100 characters"),
    ("predict", {"targets": ["BaTiO3"], "exclude": "Cl " * 1_000_000}, "name fewer reagents"),
    ("weigh", {"target": "BaTiO3", "grams": 1, "precursors": "TiO2 + " * 1_000_000}, "name fewer reagents"),
    ("worksheet", {"target": SERIES, "grams": 1, "precursors": BOTTLES[:3], "stock": BOTTLES}, "`stock`"),
    ("worksheet.xlsx", {"target": SERIES, "grams": 1, "runs": [TITANATE | {"target": "LaMnO3"}] * 5000}, "`runs`"),
]


def workers():
    running = [child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in running if "precursa.serving.worker" in child.cmdline()]


@pytest.mark.parametrize(("path", "asked", "remedy"), TOO_COSTLY, ids=[f"{p} {r}" for p, _, r in TOO_COSTLY])
def test_a_costly_request_is_refused_with_what_to_reduce(client, path, asked, remedy):
    response = client.post(f"/v1/{path}", json=asked)
    assert response.status_code == 422
    assert remedy in response.json()["error"]
    assert "stopped" not in response.json()["error"]


def test_a_costly_upload_is_refused_with_what_to_reduce(client):
    files, options = {"file": ("list.txt", "BaTiO3\n" * 2000)}, {"options": '{"top": 50, "grams": 1}'}
    assert "at most 1,515 targets" in client.post("/v1/screen", files=files, data=options).json()["error"]
    files = {"file": ("runs.csv", "target,precursors\n" + "BaTiO3,BaCO3;TiO2\n" * 60_000)}
    assert "over 50,000 rows" in client.post("/v1/runs", files=files).json()["error"]


@pytest.mark.parametrize(
    ("most", "top", "details", "as_json"),
    [(4000, 5, True, True), (6666, 50, False, True), (400, 50, True, True), (7500, 50, False, False)],
)
def test_the_documented_numbers_of_targets_are_the_limits(most, top, details, as_json):
    cost_of_routes(["BaTiO3"] * most, Options(top=top), details=details, as_json=as_json).check()
    with pytest.raises(InputError, match=f"at most {most:,} targets"):
        cost_of_routes(["BaTiO3"] * (most + 1), Options(top=top), details=details, as_json=as_json).check()


def test_runs_cost_only_the_targets_that_they_bear_on():
    options = Options.read({"runs": [TITANATE] * 1000})
    cost_of_routes(["LiCoO2"] * 9990 + ["BaTiO3"] * 10, options, details=True, as_json=False).check()
    with pytest.raises(InputError, match="`runs`"):
        cost_of_routes(["Ba0.9Sr0.1TiO3"] * 1000, options, details=False).check()


def test_an_encoded_structure_costs_each_of_its_targets():
    with pytest.raises(InputError, match="smaller cell"):
        cost_of_routes(["SrTiO3"] * 100, Options(), details=False, encoded_sites=500).check()


def test_an_answer_that_outgrows_its_estimate_is_stopped(client, monkeypatch):
    monkeypatch.setattr(routes, "_MAX_ANSWER_BYTES", 10_000)
    assert "stopped at an answer" in client.post("/v1/predict", json={"targets": ["BaTiO3"] * 100}).json()["error"]


def test_a_worker_answers_as_the_predictor_does_and_leaves_the_model_free(client, served, monkeypatch):
    [expected] = served.current.predictor.predict_many(["BaTiO3"], grams=1, runs=WITH_RUNS["runs"])
    monkeypatch.setattr(served.current.predictor, "answer", lambda *_, **__: pytest.fail("the replica did the work"))
    response = client.post("/v1/predict", json=WITH_RUNS)
    assert response.json() == {"model": "bundled", "results": [json.loads(expected.to_json())]}
    assert response.headers["content-type"] == "application/json"
    assert "default-src 'none'" in response.headers["content-security-policy"]


def test_a_worker_has_the_model_in_service_though_its_folder_has_gone(tiny_bundle, tmp_path):
    folder = shutil.copytree(tiny_bundle, tmp_path / "model")
    client = TestClient(create_app(ServedModel(str(folder))), base_url="http://127.0.0.1")
    shutil.rmtree(folder)
    answer = client.post("/v1/predict", content='{"targets": ["BaTiO3"]}'.ljust(500_000)).json()
    [expected] = Predictor.load(tiny_bundle).predict_many(["BaTiO3"])
    assert answer["model"] == str(folder)
    probabilities = [route["probability"] for route in answer["results"][0]["routes"]]
    assert probabilities == pytest.approx([route.probability for route in expected.routes], rel=1e-4)


@pytest.mark.parametrize(
    ("limit", "value", "cause"), [("MAX_SPENT_S", 0, "s of work"), ("MAX_EXTRA_MEMORY_MB", -10_000, "of memory")]
)
def test_a_worker_is_stopped_at_its_limits_and_replaced(client, monkeypatch, limit, value, cause):
    with monkeypatch.context() as patch:
        patch.setattr(handover, limit, value)
        response = client.post("/v1/predict", json=SLOW)
    assert (response.status_code, cause in response.json()["error"]) == (422, True)
    assert client.post("/v1/predict", json=WITH_RUNS).status_code == 200


def test_a_worker_ends_when_its_client_leaves(served, listening):
    with httpx.Client(base_url=listening(create_app(served)), trust_env=False, timeout=120) as client:
        client.post("/v1/predict", json=WITH_RUNS).raise_for_status()
        before = workers()
        with pytest.raises(httpx.ReadTimeout):
            client.post("/v1/predict", json=SLOW, timeout=1)
        ended, _ = psutil.wait_procs(before, timeout=10)
    assert len(ended) == 1


def test_with_every_worker_busy_heavy_requests_are_refused_and_light_ones_answered(served, monkeypatch):
    async def scenario():
        release = asyncio.Event()

        async def held(*_):
            await release.wait()
            return handover.Reply(200, {}, b"")

        monkeypatch.setattr(handover, "_answer", held)
        monkeypatch.setattr(handover, "MAX_WAIT_S", 0.1)
        transport = httpx.ASGITransport(create_app(served))
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            heavy = [asyncio.create_task(client.post("/v1/predict", json=SLOW)) for _ in range(4)]
            assert (await next(asyncio.as_completed(heavy))).status_code == 503
            assert (await client.post("/v1/predict", json={"targets": ["BaTiO3"]})).json()["results"][0]["routes"]
            assert (await client.get("/healthz")).status_code == 200
            release.set()
            assert sorted(each.status_code for each in await asyncio.gather(*heavy)) == [200, 200, 200, 503]

    asyncio.run(scenario())
