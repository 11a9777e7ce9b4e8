"""Made-up records in the shapes of the two text-mined corpora."""

import gzip
import hashlib
import json
import lzma
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from typer.testing import CliRunner

from precursa.chemistry.parser import parse_target
from precursa.cli.corpus import app
from precursa.corpus import crossref, load
from precursa.corpus.load import load_corpus
from precursa.corpus.sources import mined
from precursa.corpus.sources.firings import Step, firing_fields
from precursa.corpus.sources.materials import expand
from precursa.corpus.store import read_recipes
from precursa.downloads import DataFile
from precursa.errors import InputError
from precursa.home import citations_path


def material(formula, elements=None, **more):
    elements = elements or {name: amount or "1" for name, amount in re.findall(r"([A-Z][a-z]?)([\d.]*)", formula)}
    composition = [{"formula": formula, "amount": "1", "elements": elements}]
    names = {"material_string": formula, "material_formula": formula}
    return {**names, "composition": composition, "additives": [], "amounts_vars": {}, "elements_vars": {}, **more}


def series(values):
    variable = {"x": {"values": values, "min_value": None, "max_value": None}}
    return material("Sr1-xLaxTiO3", {"Sr": "1-x", "La": "x", "Ti": "1", "O": "3 - del_O"}, amounts_vars=variable)


def quantity(*values, units="°C"):
    return [{"values": list(values), "min": None, "max": None, "units": units}]


def kononova_record(doi, target, precursors):
    conditions = {"heating_temperature": quantity(1300.0), "heating_time": [], "heating_atmosphere": ["air"]}
    operations = [{"token": "sintered", "type": "HeatingOperation", "conditions": conditions}]
    reaction = {"element_substitution": {}}
    precursors = [material(each) for each in precursors.split()]
    return {"doi": doi, "target": target, "precursors": precursors, "operations": operations, "reaction": reaction}


def lee_record(doi, target, precursors, impurities=(), steps=1):
    step = {
        "act_id": 7,
        "act_token": "calcined",
        "act_type": "Heating",
        "env_ids": [[], []],
        "env_toks": ["Ar", ""],
        "ref_act": False,
        "subject": "the mixed powder",
        "subsent": [7, 15],
        "temp_values": quantity(900.0, 1200130014001500.0),
        "time_values": quantity(90.0, units="min"),
    }
    return {
        "target": [target],
        "precursors": [material(each) for each in precursors.split()],
        "target_reaction": [],
        "impurity_reaction": [],
        "conditions_forDOI": [step] * steps,
        "DOI": doi,
        "impurity_phase": [material(each) for each in impurities],
    }


KONONOVA = lzma.compress(
    json.dumps(
        {
            "reactions": [
                kononova_record("10.1016/j.made.up.2010.1", material("BaTiO3", mp_id="mp-5020"), "BaCO3 TiO2 H2O"),
                kononova_record("10.5555/series", series([0, 0.1, 0.1, 0.2, 2]), "SrCO3 La2O3 TiO2"),
                {"doi": "10.5555/empty"},
            ]
        }
    ).encode()
)
LEE = gzip.compress(
    json.dumps(
        [
            lee_record("10.1016/J.MADE.UP.2021.1", material("BaTiO3"), "TiO2 BaCO3"),
            lee_record(
                "10.1016/j.made.up.2022.1", material("BiFeO3", material_formula=None), "Bi2O3 Fe2O3", ["Bi2Fe4O9"]
            ),
        ]
    ).encode()
)


@pytest.fixture
def files(tmp_path, empty_home):
    (tmp_path / "kononova.json.xz").write_bytes(KONONOVA)
    (tmp_path / "lee.json.gz").write_bytes(LEE)
    return [str(tmp_path / "kononova.json.xz"), str(tmp_path / "lee.json.gz")]


def test_a_lee_mention_leaves_the_dwell_and_an_unknown_phase_is_not_named(tmp_path, empty_home):
    record = lee_record("10.5555/a", material("BiFeO3"), "Bi2O3 Fe2O3", ["Bi2Fe4O9"])
    [step] = record["conditions_forDOI"]
    mention = step | {"act_token": "calcination", "ref_act": True, "time_values": quantity(5.0, units="min")}
    record["conditions_forDOI"].append(mention)
    record["impurity_phase"] += [{"material_formula": "unknown"}, {"material_string": "Unknown phase"}]
    (tmp_path / "lee.json.gz").write_bytes(gzip.compress(json.dumps([record]).encode()))
    [recipe] = load_corpus([str(tmp_path / "lee.json.gz")]).recipes
    assert (recipe.temperature_c, recipe.time_h, recipe.impurities) == (900, 1.5, ("Bi2Fe4O9",))


def test_both_corpora_merge(files):
    corpus = load_corpus(files)
    titanate, first, second, ferrite = corpus.recipes
    assert titanate.dois == ("10.1016/j.made.up.2010.1", "10.1016/j.made.up.2021.1")
    assert (titanate.year, titanate.mp_id, titanate.sintering_c, titanate.atmosphere) == (2010, "mp-5020", 1300, "air")
    assert [first.target.text, second.target.text] == ["Sr0.9La0.1TiO3", "Sr0.8La0.2TiO3"]
    assert (ferrite.impurities, ferrite.temperature_c, ferrite.time_h) == (("Bi2Fe4O9",), 900, 1.5)
    assert (ferrite.atmosphere, ferrite.year, ferrite.mp_id) == ("inert", 2022, None)
    assert corpus.report.tallies[0].dropped == {
        "a precursor brings an element that the target lacks": 1,
        "a negative amount": 1,
        "malformed record": 1,
    }
    assert corpus.report.year_origins == {"DOI pattern": 2, "undated": 2}
    assert list(corpus.checksums) == ["kononova", "lee"]


@pytest.mark.parametrize(
    ("target", "precursors", "typed"),
    [
        (series([]), "SrCO3 La2O3 TiO2", "Sr1-xLaxTiO3"),
        (material("CaWO4", additives=["Dy"]), "CaCO3 WO3 Dy2O3", "CaWO4:Dy"),
        (material("CaWO4", additives=["xEu3+", "Li2CO3"]), "CaCO3 WO3 Eu2O3 Li2CO3", "CaWO4:Eu,Li"),
        (material("CaWO4", additives=["0.05Dy3+", "Tb0.01"]), "CaCO3 WO3 Dy2O3 Tb4O7", "CaWO4Dy0.05Tb0.01"),
        (material("YBa2Cu3Oy", {"Y": "1", "Ba": "2", "Cu": "3", "O": "1 - del_O"}), "Y2O3 BaCO3 CuO", "YBa2Cu3Oy"),
        (material("ZnO1-δ", {"Zn": "1", "O": "1 - del_O"}), "ZnCO3", "ZnO"),
    ],
)
def test_an_unknown_amount_is_encoded_as_when_typed(target, precursors, typed):
    ((formula, _),) = expand(target, [material(each) for each in precursors.split()])
    assert (formula.key, formula.unknown) == (parse_target(typed).key, parse_target(typed).unknown)


def test_each_member_of_a_family_gets_its_own_precursors():
    family = material("MTiO3", elements_vars={"M": ["Ba", "Sr"]})
    for precursors in ("MCO3 TiO2", "BaCO3 SrCO3 TiO2"):
        members = expand(family, [material(each) for each in precursors.split()])
        assert [(formula.text, {each.name for each in reagents}) for formula, reagents in members] == [
            ("BaTiO3", {"BaCO3", "TiO2"}),
            ("SrTiO3", {"SrCO3", "TiO2"}),
        ]


@pytest.mark.parametrize("amount", ["9**9**9", "len('ab')", "1/0", "1-"])
def test_an_amount_is_only_ever_arithmetic(amount):
    assert expand(material("ZnO", {"Zn": amount, "O": "1"}), [material("Zn")])[0].reason == "target cannot be read"


def test_firing_steps():
    span = [{"values": [], "min_value": 1300.0, "max_value": 1400.0, "units": "C"}]
    steps = [
        Step("heated", quantity(120), [], "air"),
        Step("pre-sintered", quantity(1173.15, units="K"), [], "air"),
        Step("sintered", span, quantity(2, units="days"), "hydrogen nitrogen"),
        Step("annealed", quantity(600), [], "oxygen"),
    ]
    expected = {
        "temperature_c": 1350,
        "calcination_c": 900,
        "sintering_c": 1350,
        "time_h": 48,
        "atmosphere": "reducing",
    }
    assert firing_fields(steps) == expected


def test_a_source_is_curated_once_by_jobs_at_once_and_again_if_damaged(files, empty_home, monkeypatch):
    calls, curate = [], load.curate
    monkeypatch.setattr(load, "curate", lambda *args: calls.append(args) or curate(*args))
    with ThreadPoolExecutor(4) as pool:
        corpora = list(pool.map(load_corpus, [files[:1]] * 4))
    assert len(calls) == 1
    next(empty_home.rglob("recipes.parquet")).write_bytes(b"PAR1")
    assert corpora == [load_corpus(files[:1])] * 4
    assert len(calls) == 2


@pytest.mark.parametrize("module", ["chemistry/parser/grammar.py", "corpus/sources/mined.py"])
def test_a_change_to_the_rules_in_any_subpackage_curates_again(files, empty_home, tmp_path, monkeypatch, module):
    rules = tmp_path / "package" / module
    rules.parent.mkdir(parents=True)
    monkeypatch.setattr(load, "_PACKAGE", tmp_path / "package")
    for text in ("old", "new", "new"):
        rules.write_text(text)
        load_corpus(files[:1])
    assert len(list(empty_home.rglob("recipes.parquet"))) == 2


def test_a_file_cut_short_is_refused(files, tmp_path):
    (tmp_path / "lee.json.gz").write_bytes(LEE[:-30])
    with pytest.raises(InputError, match="cut short"):
        load_corpus(files[1:])


@pytest.mark.parametrize("complete", [True, False])
def test_fetch_brings_what_it_can(local_server, monkeypatch, complete):
    works = {"message": {"items": [{"DOI": "10.5555/series", "issued": {"date-parts": [[2012]]}}]}}
    bodies = {"/kononova": KONONOVA} | ({"/lee": LEE, "/works": json.dumps(works).encode()} if complete else {})

    def answer(request):
        body = bodies.get(request.path.partition("?")[0])
        return (200, {"x-rate-limit-limit": 1000}, body) if body else (404, {}, b"")

    server = local_server(answer)
    monkeypatch.setattr(crossref, "API_URL", f"{server.url}/works")
    for name, content in {"kononova": KONONOVA, "lee": LEE}.items():
        file = DataFile(name, f"{server.url}/{name}", f"md5:{hashlib.md5(content).hexdigest()}")
        monkeypatch.setattr(mined, name.upper(), file)
        monkeypatch.setitem(load._MINED, name, (file, load._MINED[name][1]))
    monkeypatch.setattr(load, "LEE", mined.LEE)

    result = CliRunner().invoke(app, ["fetch"])
    assert result.exit_code == 0
    assert ("Going on without lee" in result.output) != complete
    assert [each.year for each in read_recipes(citations_path())] == (
        [2010, 2012, 2012, 2022] if complete else [2010, None, None]
    )
    server.requests.clear()
    assert list(load_corpus().checksums) == ["kononova", "lee"][: 1 + complete]
    assert not server.requests


@pytest.mark.manual
def test_a_file_the_size_of_lee_needs_under_a_gigabyte(tmp_path, empty_home):
    sources = {"Ca": "CaCO3", "Sr": "SrCO3", "Ba": "BaCO3", "La": "La2O3", "Ti": "TiO2", "Fe": "Fe2O3", "Nb": "Nb2O5"}
    draw, size = random.Random(0), 0
    with gzip.open(tmp_path / "lee.json.gz", "wt", compresslevel=1) as file:
        for number in range(80_806):
            host, dopant, third = draw.sample(sorted(sources), 3)
            elements = {host: "1-x", dopant: "x", third: f"{draw.uniform(0.5, 3):.3f}", "O": "3"}
            values = {"x": {"values": [0.05, 0.1, 0.2] if number % 3 == 0 else [0.3]}}
            target = material(f"{host}1-x{dopant}x{third}{elements[third]}O3", elements, amounts_vars=values)
            precursors = " ".join(sources[element] for element in (host, dopant, third))
            doi = f"10.1016/j.made.up.{2000 + number // 2 % 25}.{number // 2}"
            record = lee_record(doi, target, precursors, ["TiO2"] * (number % 5 == 0), steps=12 + (number % 4 == 0))
            size += file.write(("," if number else "[") + json.dumps(record))
        file.write("]")
    assert size >= 439_000_000
    script = (
        "import resource, sys; from precursa.cli.corpus import prepare; prepare([sys.argv[1]]); "
        "usage = resource.getrusage(resource.RUSAGE_SELF); print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)"
    )
    report = subprocess.check_output([sys.executable, "-c", script, tmp_path / "lee.json.gz"], text=True)
    *_, cpu_s, peak_kb = report.split()
    sys.stdout.write(
        f"{report}{size / 1e6:.0f} MB unpacked, {float(cpu_s):.0f} CPU-s, peak {int(peak_kb) / 1e3:.0f} MB\n"
    )
    assert "80,806  records read" in report
    assert int(peak_kb) < 1_000_000
