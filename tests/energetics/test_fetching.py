"""The real mp-api client against a server on loopback."""

import json
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from precursa.chemistry.formula import atoms_of
from precursa.chemistry.parser import parse_target
from precursa.cli.corpus import fetch
from precursa.energetics import fetching
from precursa.energetics.table import PhaseTable, fetched_path, table
from precursa.errors import InputError

KEY = "k" * 32


def summary(formula, formation_ev, above_hull_ev=0.0, theoretical=False, volume=15.0):
    atoms = atoms_of(formula)
    energies = {"formation_energy_per_atom": formation_ev, "energy_above_hull": above_hull_ev}
    sizes = {"volume": volume and volume * atoms.total(), "nsites": atoms.total()}
    return {"composition": atoms, "theoretical": theoretical, **energies, **sizes}


SUMMARIES = [
    *[summary("Mg2", 0.1, 0.1)] * 1000,  # to fill the first page
    *(summary(element, 0.0) for element in ("Mg", "O2", "Ti")),
    summary("Mg4O4", -3.0, theoretical=True),
    summary("MgO", -2.9, 0.1),
    summary("TiO2", -3.5, volume=None),
    summary("TiO", None),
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
            page = SUMMARIES[int(query.get("_skip", 0)) :][: int(query["_limit"])]
            body = {"data": page, "meta": {"total_doc": len(SUMMARIES)}}
        return 200, {}, json.dumps(body).encode()

    monkeypatch.setenv("MP_API_ENDPOINT", local_server(answer).url)
    monkeypatch.setenv("MP_API_KEY", KEY)


def test_fetched_energies_replace_the_shipped_ones(service, monkeypatch, capsys):
    monkeypatch.setattr(fetching, "LEAST_SHARE", 0)
    fetch(energies=True)
    assert "5 phases" in capsys.readouterr().out
    fetched = table.__wrapped__()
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
