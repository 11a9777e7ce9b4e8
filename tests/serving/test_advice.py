GARNET = {"target": "Li7La3Zr2O12", "precursors": ["LiOH", "La2O3", "ZrO2"]}


def test_advice_has_a_route_with_the_change_applied(client):
    asked = GARNET | {"found": [{"name": "La2Zr2O7", "fraction": 0.2}], "temperature_c": 1150, "grams": 2}
    advice = client.post("/v1/troubleshoot", json=asked).json()["advice"]
    assert advice[0]["change"] == "excess"
    assert [line["reagent"] for line in advice[0]["route"]["sheet"]["lines"] if line["excess"]] == ["LiOH"]
    assert any(each["route"].get("made_from") for each in advice)


def test_runs_go_from_a_file_into_a_request_and_back(client):
    content = b"precursors,temperature_c,outcome\nBaO2; TiO2,1000,pure\nBaCO3; ???,900,failed\n"
    read = client.post("/v1/runs", files={"file": ("ours.csv", content)}, data={"target": "BaTiO3"}).json()
    assert "row 3" in read["problems"][0]
    answer = client.post("/v1/predict", json={"targets": ["BaTiO3"], "details": True, "runs": read["runs"]}).json()
    first = answer["results"][0]["routes"][0]
    assert (first["precursors"], first["temperature"]["sintering_c"]["median"]) == (["BaO2", "TiO2"], 1000)
    written = client.post("/v1/runs.csv", json={"runs": read["runs"]}).content
    assert client.post("/v1/runs", files={"file": ("runs.csv", written)}).json()["runs"] == read["runs"]


def test_a_request_cannot_name_a_file(client, tmp_path):
    (path := tmp_path / "runs.csv").write_text("target,precursors\nBaTiO3,BaO2; TiO2\n")
    for endpoint, asked in (("predict", {"targets": ["BaTiO3"]}), ("troubleshoot", GARNET)):
        answer = client.post(f"/v1/{endpoint}", json=asked | {"runs": str(path)})
        assert (answer.status_code, "not the name of a file" in answer.json()["error"]) == (422, True)
