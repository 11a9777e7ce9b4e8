import csv
import io
import json
import re

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from precursa import Predictor
from precursa.serving.api import create_app


def results_of(client, **request):
    response = client.post("/v1/predict", json=request)
    assert response.status_code == 200, response.text
    return response.json()["results"]


@pytest.fixture
def no_work(served, monkeypatch):
    calls = []
    monkeypatch.setattr(served.current.predictor, "answer", lambda *args, **_: calls.append(args))
    yield
    assert not calls


def test_predict_answers_as_the_predictor_does(client, served):
    answer = client.post("/v1/predict", json={"targets": ["BaTiO3", "BaTi03", ""], "top": 3}).json()
    assert answer["model"] == "bundled"
    good, typo, blank = answer["results"]
    assert good == json.loads(served.current.predictor.predict_many(["BaTiO3"], top=3)[0].to_json())
    assert good["routes"][0]["precursors"] == ["BaCO3", "TiO2"]
    assert good["routes"][0]["temperature"] is None
    assert (typo["target"], typo["routes"], blank["routes"]) == ("BaTi03", [], [])
    assert "BaTiO3" in typo["error"]
    assert blank["error"]


def test_a_long_list_keeps_its_order(client):
    targets = [f"Ba{1 - n / 1000:.3f}Sr{n / 1000}TiO3" if n % 7 else f"bad {n}" for n in range(1, 300)]
    results = results_of(client, targets=targets, top=1)
    assert [result["target"] for result in results] == targets
    assert [bool(result["error"]) for result in results] == [target.startswith("bad") for target in targets]


def test_no_targets_give_no_results(client):
    assert results_of(client, targets=[]) == []


def test_a_bare_curl_works(client):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert client.post("/v1/predict", content='{"targets": ["BaTiO3"]}', headers=form).json()["results"][0]["routes"]


def test_masses_follow_the_shelf(client):
    stock = [{"form": "BaCO3", "purity": 0.99}, "TiO2"]
    [route] = results_of(client, targets=["BaTiO3"], stock=stock, grams=10)[0]["routes"]
    assert route["grams"] == pytest.approx({"BaCO3": 8.4624 / 0.99, "TiO2": 3.4249}, abs=1e-3)
    assert route["reaction"]["released"] == {"CO2": 1}
    assert route["temperature"]["atmosphere"]


def test_a_series_is_expanded_only_on_request(client):
    series = "La1-xSrxMnO3 (x=0.1, 0.2)"
    assert len(results_of(client, targets=[series])) == 1
    results = results_of(client, targets=[series, "La1-xSrxMnO3 (x="], series=True)
    assert [result["reading"] for result in results] == ["La0.9Sr0.1MnO3", "La0.8Sr0.2MnO3", None]


def test_a_cif_names_its_target_and_must_agree_with_one(client, cif):
    [alone] = results_of(client, cif=cif)
    assert alone["reading"] == "SrTiO3"
    assert alone["routes"]
    agrees, contradicts = results_of(client, cif=cif, targets=["SrTiO3", "LiCoO2"])
    assert agrees["routes"]
    assert "SrTiO3" in contradicts["error"]


def test_a_phase_is_chosen_from_several(client, cif):
    both = cif + cif.replace("Sr", "Ba")
    assert "1: SrTiO3" in client.post("/v1/predict", json={"cif": both}).json()["error"]
    assert [results_of(client, cif=both, phase=one)[0]["target"] for one in (2, "SrTiO3")] == ["BaTiO3", "SrTiO3"]


def test_a_path_is_never_opened(client, cif, tmp_path):
    path = tmp_path / "perovskite.cif"
    path.write_text(cif)
    assert client.post("/v1/predict", json={"cif": str(path)}).status_code == 422
    table = client.post("/v1/screen", files={"file": ("list.csv", f"name,cif\nfirst,{path}\n")}).text
    assert "not a path" in table
    assert "SrTiO3" not in table


def test_weigh(client):
    request = {"target": "LiCoO2", "precursors": ["Li2CO3", "Co3O4"], "grams": 5, "excess": {"Li": "5%"}}
    expected = Predictor.weigh("LiCoO2", ["Li2CO3", "Co3O4"], 5, excess={"Li": 0.05}).grams
    assert client.post("/v1/weigh", json=request).json()["grams"] == expected
    auto = client.post("/v1/weigh", json=request | {"excess": "auto"}).json()["grams"]
    assert auto == Predictor.weigh("LiCoO2", ["Li2CO3", "Co3O4"], 5, excess="auto").grams
    nitrate = client.post("/v1/weigh", json=request | {"precursors": ["LiNO3", "Co3O4"]})
    assert "NO2" in " ".join(nitrate.json()["cautions"])
    refused = client.post("/v1/weigh", json=request | {"precursors": ["Li2CO3"]})
    assert refused.status_code == 422
    assert "Co" in refused.json()["error"]


def test_an_uploaded_list_comes_back_with_routes_and_no_live_cell(client):
    upload = 'Formula;note\nBaTiO3;=1+1\nYBCO;"@x"\n'
    response = client.post(
        "/v1/screen", files={"file": ("list.csv", upload)}, data={"options": '{"top": 2, "exclude": ["BaCO3"]}'}
    )
    good, bad = csv.DictReader(io.StringIO(response.content.decode("utf-8-sig")))
    assert "TiO2" in good["precursors_1"]
    assert "BaCO3" not in good["precursors_1"]
    assert "precursors_3" not in good
    assert (good["note"], bad["note"]) == ("'=1+1", "'@x")
    assert bad["error"]


def test_an_upload_names_its_formula_column(client):
    files = {"file": ("list.csv", "film,substrate\nLa2NiO4+δ,MgO\n")}
    assert "'film', 'substrate'" in client.post("/v1/screen", files=files).json()["error"]
    content = client.post("/v1/screen", files=files, data={"column": "film"}).content
    assert content.startswith(b"\xef\xbb\xbffilm,")
    assert b"La2O3" in content


def test_an_uploaded_shelf_reports_the_rows_it_skips(client):
    shelf = client.post("/v1/stock", files={"file": ("shelf.csv", "reagent,purity\nBaCO3,99%\nacetone,\n")}).json()
    assert shelf["stock"] == [{"form": "BaCO3", "purity": 0.99}]
    assert ["row 3" in why for why in shelf["skipped"]] == [True]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (json.dumps({"targets": ["BaTiO3"] * 10_001}), "10,000"),
        (json.dumps({"targets": ["La1-xSrxMnO3 (x=0.1, 0.2, 0.3, 0.4, 0.5)"] * 2001, "series": True}), "10,000"),
        ('{"targets": ["BaTiO3"], "top": 51}', "50"),
        ('{"targets": ["BaTiO3"], "top": 0}', "top"),
        ('{"targets": ["BaTiO3"], "grams": NaN}', "grams"),
        ('{"targets": ["BaTiO3"], "structure": "a.cif"}', "no option 'structure'"),
        ('{"targets": ["\\ud800"]}', "not JSON"),
        ('{"targets": "BaTiO3"}', "list"),
        ('["BaTiO3"]', "object"),
        ("{}", "needs targets"),
        ("[" * 100_000, "not JSON"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_request_is_refused_in_one_line_before_any_work(client, no_work, body, cause):
    response = client.post("/v1/predict", content=body)
    assert response.status_code == 422
    assert cause in response.json()["error"]
    assert "\n" not in response.json()["error"]


def test_a_bad_reagent_in_an_option_refuses_the_request(client):
    response = client.post("/v1/predict", json={"targets": ["BaTiO3"], "exclude": ["acetone"]})
    assert response.status_code == 422
    assert response.json()["error"].startswith("exclude:")


def test_too_long_a_list_is_refused_before_any_work(client, no_work):
    response = client.post("/v1/screen", files={"file": ("list.txt", "BaTiO3\n" * 10_001)})
    assert response.status_code == 422
    assert "10,000" in response.json()["error"]


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize("path", ["/v1/predict", "/v1/screen"])
def test_over_8_mb_is_refused(served, listening, no_work, path, chunked):
    start = b'--cut\r\nContent-Disposition: form-data; name="file"; filename="list.txt"\r\n\r\n'
    parts = [start, *[b" " * 1_000_000] * 8]
    response = httpx.post(
        listening(create_app(served)) + path,
        content=iter(parts) if chunked else b"".join(parts),
        headers={"Content-Type": "multipart/form-data; boundary=cut"},
        trust_env=False,
        timeout=60,
    )
    assert ("content-length" not in response.request.headers) == chunked
    assert (response.status_code, response.json()) == (413, {"error": "a request may be at most 8 MB"})


def test_8_mb_is_accepted(client):
    assert client.post("/v1/predict", content=b'{"targets": ["BaTiO3"]}'.ljust(8_000_000)).status_code == 200


def test_model_and_health(client, served):
    model = client.get("/v1/model").json()
    assert (model["name"], model["version"], model["last_error"]) == ("bundled", None, None)
    assert model["reagents"] == len(served.current.predictor.bundle.vocabulary)
    assert client.get("/healthz").json() == {"status": "ok"}


def test_metrics_count_requests_and_name_the_model(client):
    for body in ('{"targets": ["BaTiO3"]}', '{"targets": ["LiCoO2"]}', "broken"):
        client.post("/v1/predict", content=body)
    client.get("/anything/at/all")
    samples = {
        (sample.name, *(value for label, value in sorted(sample.labels.items()) if label != "replica")): sample.value
        for family in text_string_to_metric_families(client.get("/metrics").text)
        for sample in family.samples
    }
    assert samples["precursa_requests_total", "/v1/predict", "200"] == 2
    assert samples["precursa_requests_total", "/v1/predict", "422"] == 1
    assert samples["precursa_requests_total", "other", "404"] == 1
    assert samples["precursa_request_seconds_count", "/v1/predict"] == 3
    assert samples["precursa_request_seconds_sum", "/v1/predict"] > 0
    assert samples["precursa_model_info", "bundled"] == 1


@pytest.mark.parametrize("path", ["/", "/docs"])
def test_pages_load_only_what_this_service_holds(client, path):
    page = client.get(path)
    assert "default-src 'none'" in page.headers["content-security-policy"]
    links = [link for link in re.findall(r'(?:href|src)="([^"]*)"', page.text) if not link.startswith("#")]
    assert links
    for link in links:
        assert "//" not in link
        assert client.get(f"/{link}").status_code == 200


def test_lots_quantities_and_what_was_skipped_survive_the_shelf_box(client):
    table = 'Chemical,Lot,Amount,Impurity\nbarium carbonate,"A 1, B",2 kg,1%\nTiO2 (anatase),,,\niron oxide,,,\n'
    shelf = client.post("/v1/stock", files={"file": ("shelf.csv", table)}).json()
    assert shelf["stock"][0] == {"form": "BaCO3", "purity": 1, "lot": "A 1, B", "quantity_g": 2000}
    assert ("row 4" in shelf["skipped"][0], "Impurity" in shelf["notes"][0]) == (True, True)
    assert client.post("/v1/stock", data={"text": shelf["text"]}).json()["stock"] == shelf["stock"]
    [result] = results_of(client, targets=["BaTiO3"], stock=shelf["stock"], grams=1)
    assert result["routes"][0]["sheet"]["lines"][0]["lot"] == "A 1, B"


def test_a_series_and_its_worksheet_are_those_of_python(client, served):
    series, predictor = "Li7-xLa3Zr2-xTaxO12 (x = 0, 0.6, 2)", served.current.predictor
    results = results_of(client, targets=["ZnAl2O4", series, "BaTiO3"], series=True)[1:-1]
    assert [[tuple(route["precursors"]) for route in one["routes"]] for one in results] == [
        [route.precursors for route in one.routes] for one in predictor.predict_series(series)
    ]
    for choice in ({"route": 2}, {"precursors": ["LiOH", "La2O3", "ZrO2", "Ta2O5", "LiF 1 wt%"]}):
        request = {"target": series, "grams": 2, **choice}
        samples = client.post("/v1/worksheet", json=request).json()["samples"]
        expected = predictor.worksheet(series, 2, **choice).samples
        assert [tuple(sample["masses_g"]) for sample in samples] == [sample.masses_g for sample in expected]
        assert client.post("/v1/worksheet.xlsx", json=request).content.startswith(b"PK")
    assert client.post("/v1/worksheet.xlsx", json={"target": "Y2O3:Eu", "grams": 2}).status_code == 422


@pytest.mark.parametrize(("choice", "severity"), [({"precursors": ["KNO3", "P"]}, "danger"), ({}, "caution")])
def test_a_worksheet_has_the_objections_of_its_samples(client, choice, severity):
    worksheet = client.post("/v1/worksheet", json={"target": "KPO3", "grams": 2, **choice}).json()
    assert worksheet["objections"][0]["severity"] == severity
    assert worksheet["objections"][0]["text"] in worksheet["cautions"]
