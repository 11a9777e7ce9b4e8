import re
from xml.etree import ElementTree

import pytest

SET = {"target": "BaTiO3", "precursors": ["BaCO3", "TiO2"], "temperature_c": 1100}


def drawn(client, name, asked):
    answer = client.post(f"/v1/{name}.svg", json=asked)
    assert answer.headers["content-type"] == "image/svg+xml", answer.text
    return ElementTree.fromstring(answer.text)


def test_the_furnace_programme_follows_the_ramps_and_leaves_out_drying(client):
    def step(action, temperature_c=None, hours=None, ramp_c_min=None):
        return {"action": action, "text": "", "temperature_c": temperature_c, "hours": hours, "ramp_c_min": ramp_c_min}

    steps = [step("dry", 900, 4), step("fire", 625, 2, 5), step("regrind"), step("fire", 1225, 4, 5)]
    svg = drawn(client, "furnace", {"procedure": [*steps, step("cool", ramp_c_min=5)]})
    assert svg.get("aria-label") == "Furnace programme: 625 °C, 2 h, then 1225 °C, 4 h"
    lines = [line.get("points").split() for line in svg.findall("{*}polyline[@stroke-width]")]
    across = sorted({float(point.split(",")[0]) for line in lines for point in line})
    hours = [16 * (x - across[0]) / (across[-1] - across[0]) for x in across]
    assert hours == pytest.approx([0, 2, 4, 8, 12, 16], abs=0.01)


def test_the_energy_plot_marks_the_routes_own_driving_force(client):
    asked = {"targets": ["BaTiO3"], "details": True, "stock": SET["precursors"]}
    [route] = client.post("/v1/predict", json=asked).json()["results"][0]["routes"]
    svg = drawn(client, "energy", SET | {"temperature_c": route["temperature"]["sintering_c"]["median"]})
    assert f"as fired: −{-route['energetics']['driving_force_ev']:.2f}" in "".join(svg.itertext())


def test_the_path_passes_the_phases_that_the_target_competes_with(client):
    label = drawn(client, "path", SET).get("aria-label")
    assert re.fullmatch(r".*: reagents, then .*Ba₂TiO₄.*, then target: −0\.[23]\d", label)


@pytest.mark.parametrize(
    ("name", "asked", "cause"),
    [
        ("path", {"target": "AmO2", "precursors": ["Am2O3"], "temperature_c": 900}, "energies lacks"),
        ("path", {"target": "ZnO", "precursors": ["ZnCO3"]}, "temperature_c"),
        ("energy", SET | {"precursors": ["BaCO3"]}, "Ti"),
        ("furnace", {"procedure": []}, "no furnace programme"),
        ("furnace", {"procedure": [{"action": "fire", "text": "", "temperature_c": 9, "ramp_c_min": 0}]}, "ramp"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_its_cause(client, name, asked, cause):
    answer = client.post(f"/v1/{name}.svg", json=asked)
    assert (answer.status_code, cause in answer.json()["error"]) == (422, True)
