"""The real mp-api client against a server on loopback."""

import json
import shutil
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from emmet.core.mpid import AlphaID

from precursa.chemistry.formula import atoms_of
from precursa.chemistry.parser import parse_target
from precursa.cli.corpus import fetch
from precursa.energetics import fetching
from precursa.energetics.table import PhaseTable, fetched_path, table
from precursa.errors import InputError

KEY = "k" * 32


def material(formula, formation_ev, above_hull_ev=0.0, theoretical=False, volume=15.0, scale="GGA_GGA+U"):
    atoms = atoms_of(formula)
    energies = {"formation_energy_per_atom": formation_ev, "energy_above_hull": above_hull_ev, "thermo_type": scale}
    sizes = {"volume": volume and volume * atoms.total(), "nsites": atoms.total()}
    return {"composition": atoms, "theoretical": theoretical, **energies, **sizes}


MATERIALS = [
    *[material("Mg2", 0.1, 0.1)] * 1000,  # to fill the first page
    *(material(element, 0.0) for element in ("Mg", "O2", "Ti")),
    material("Mg4O4", -3.0, theoretical=True),
    material("MgO", -2.9, 0.1),
    material("TiO2", -3.5, volume=None),
    material("TiO", None),
    material("MgTiO3", -3.6, scale="R2SCAN"),
]
THERMO = [{**each, "material_id": f"mp-{number}"} for number, each in enumerate(MATERIALS, start=1)]
# A summary has the r2SCAN energy where there is one, and may spell the id in letters.
SUMMARIES = [
    {**each, "material_id": str(AlphaID(each["material_id"], padlen=8)), "formation_energy_per_atom": -9.0}
    for each in THERMO
]
THERMO += [
    {**material("MgO", -3.2, scale="GGA_GGA+U_R2SCAN"), "material_id": "mp-1004"},
    {**material("MgO2", -4.0), "material_id": "mp-9999"},  # deprecated, so it has no summary
]


@pytest.fixture
def service(local_server, monkeypatch):
    def answer(request):
        query = dict(parse_qsl(urlsplit(request.path).query))
        if request.path.endswith("heartbeat"):
            body = {"version": "0", "db_version": "2025.01.01", "access_controlled_batch_ids": []}
        elif request.headers["x-api-key"] != KEY:
            return 401, {}, b'{"detail": "bad key"}'
        else:
            documents = SUMMARIES
            if "/thermo" in request.path:
                documents = [each for each in THERMO if each["thermo_type"] in query["thermo_types"].split(",")]
            page = documents[int(query.get("_skip", 0)) :][: int(query["_limit"])]
            data = [{field: each[field] for field in query["_fields"].split(",")} for each in page]
            body = {"data": data, "meta": {"total_doc": len(documents)}}
        return 200, {}, json.dumps(body).encode()

    monkeypatch.setenv("MP_API_ENDPOINT", local_server(answer).url)
    monkeypatch.setenv("MP_API_KEY", KEY)


def test_fetched_energies_of_one_scale_replace_the_shipped_ones(service, monkeypatch, capsys, caplog):
    monkeypatch.setattr(fetching, "LEAST_SHARE", 0)
    fetch(energies=True)
    assert "5 phases" in capsys.readouterr().out
    fetched = table.__wrapped__()
    assert "mixes" not in caplog.text
    magnesia = fetched.find(parse_target("MgO").amounts)
    assert (magnesia.formation_ev, magnesia.known, fetched.lacks(["Ti", "Ba"])) == (-3.0, True, ["Ba"])
    rows = [fetched.find(atoms_of("TiO2")).row]
    assert -3.5 < fetched.gibbs(rows, ["O", "Ti"], fetched.fractions(rows, ["O", "Ti"]))(1000)[0] < -2.5


@pytest.mark.parametrize(
    ("key", "cause"), [(KEY, "gave only 1,006"), ("x" * 32, "refused MP_API_KEY"), ("", "MP_API_KEY is not set")]
)
def test_a_failed_fetch_changes_nothing(service, monkeypatch, key, cause):
    monkeypatch.setenv("MP_API_KEY", key)
    with pytest.raises(InputError, match=cause):
        fetch(energies=True)
    assert not fetched_path().exists()


def test_a_damaged_table_is_named(tmp_path):
    (tmp_path / "phases.npz").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(InputError, match=r"phases\.npz is not a table of energies"):
        PhaseTable.read(tmp_path / "phases.npz")


def test_a_table_of_format_1_opens_whole():
    """Never write this fixture again: it stands for what users have fetched."""
    stored = PhaseTable.read(Path(__file__).with_name("format_1.npz"))
    spinel, elements = stored.find(atoms_of("Mg2TiO4")), ["O", "Mg", "Ti"]
    assert (spinel.formation_ev, spinel.above_hull_ev, stored.lacks(["Ti", "Ba"])) == (-3.25, 0.04, ["Ba"])
    at_1000_k = stored.gibbs([spinel.row], elements, stored.fractions([spinel.row], elements))(1000)
    assert [*at_1000_k, stored.gas_ev("CO2", 1000)] == pytest.approx([-2.7107, -4.1031], abs=1e-4)


def test_a_table_of_mixed_scales_is_still_used_and_says_so(empty_home, caplog):
    fetched_path().parent.mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("format_1.npz"), fetched_path())
    assert table.__wrapped__().find(atoms_of("Mg2TiO4")).formation_ev == -3.25
    assert "mixes GGA and r2SCAN energies: run precursa fetch --energies again" in caplog.text
