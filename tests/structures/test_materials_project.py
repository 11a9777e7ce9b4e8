"""The real mp-api client against a server on loopback."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest
from pymatgen.core import Lattice, Structure

from precursa.errors import InputError
from precursa.structures import materials_project
from precursa.structures.crystal import parse_cif
from precursa.structures.materials_project import fetch_cif, fetch_cifs

KEY = "k" * 32


def material(material_id, cation, *tasks):
    structure = Structure(Lattice.cubic(4), [cation, "Cl"], [[0, 0, 0], [0.5, 0.5, 0.5]])
    return {"material_id": material_id, "task_ids": list(tasks), "structure": structure.as_dict()}


# The service may answer with the alphabetic spelling of an id, as for mp-3 here, and gives tasks no prefix.
MATERIALS = {
    "mp-1": material("mp-1", "Cs"),
    "mp-2": material("mp-2", "Rb", "aaaaaaau", "mvc-21"),
    "mp-3": material("mp-aaaaaaad", "Tl"),
}
DEPRECATED = {"mp-5": material("mp-5", "Na", "aaaaaaay")}
SPELLINGS = {"mp-20": "aaaaaaau", "mp-24": "aaaaaaay"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path.endswith("heartbeat"):
            return self.reply(200, {"version": "0", "db_version": "2025.01.01", "access_controlled_batch_ids": []})
        query = dict(parse_qsl(urlsplit(self.path).query))
        self.server.queries.append(query)
        if self.headers["x-api-key"] != KEY:
            return self.reply(401, {"detail": f"bad key {self.headers['x-api-key']}"})
        if self.server.statuses and (status := self.server.statuses.pop(0)) != 200:
            return self.reply(status, {"detail": "busy"})
        ids, tasks = (set(query.get(name, "").split(",")) for name in ("material_ids", "task_ids"))
        tasks = {SPELLINGS.get(task, task) for task in tasks}
        materials = DEPRECATED if query["deprecated"].lower() == "true" else MATERIALS
        found = [each for name, each in materials.items() if name in ids or tasks & set(each["task_ids"])]
        data = [{field: each[field] for field in query["_fields"].split(",")} for each in found]
        return self.reply(200, {"data": data, "meta": {"total_doc": len(data)}})

    def reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.queries, server.statuses = [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("MP_API_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("MP_API_KEY", KEY)
        monkeypatch.setenv("PRECURSA_HOME", str(tmp_path / "home"))
        monkeypatch.setenv("PRECURSA_DATA", str(tmp_path))
        monkeypatch.delenv("PRECURSA_OFFLINE")
        monkeypatch.setattr(materials_project, "BACKOFF_S", 0)
        monkeypatch.setattr(materials_project, "CHUNK_IDS", 2)
        yield server
        server.shutdown()


def formulas(cifs):
    return {name: parse_cif(text).formula.text for name, text in cifs.items()}


def test_ids_are_fetched_in_chunks_merged_ones_resolved_and_missing_ones_reported(server, caplog):
    found = fetch_cifs(["mp-1", " MP-3", "mp-20", "mp-404", "../mp-1"])
    assert formulas(found) == {"mp-1": "CsCl", " MP-3": "TlCl", "mp-20": "RbCl"}
    assert "2 of 5 ids ('mp-404', '../mp-1')" in caplog.text
    asked = [query.get("material_ids") or query["task_ids"] for query in server.queries]
    assert all(1 <= len(ids.split(",")) <= 2 for ids in asked)


@pytest.fixture
def client_without_mvc(monkeypatch):
    """Whichever mp-api is installed treats mvc- ids as 0.47 does."""
    from mp_api.client.core import MPRestError, utils
    from mp_api.client.routes.materials import materials

    def validate_ids(ids, validate=utils.validate_ids):
        if not (kept := [name for name in ids if not name.startswith("mvc-")]):
            raise MPRestError("No valid IDs to query")
        return validate(kept)

    for module in (utils, materials):
        monkeypatch.setattr(module, "validate_ids", validate_ids)


def test_a_withdrawn_id_does_not_stop_the_others(server, client_without_mvc, caplog):
    assert formulas(fetch_cifs(["mp-1", "mp-3", "mp-20", "mvc-21"])) == {
        "mp-1": "CsCl",
        "mp-3": "TlCl",
        "mp-20": "RbCl",
    }
    assert "1 of 4 ids ('mvc-21'): the Materials Project has withdrawn" in caplog.text
    server.queries.clear()
    with pytest.raises(InputError, match=r"mvc-21: .* withdrawn"):
        fetch_cif("mvc-21")
    assert server.queries == []


def test_an_mvc_id_is_no_error_for_the_installed_client(server):
    assert list(fetch_cifs(["mvc-404", "mp-1"])) == ["mp-1"]


def test_a_deprecated_material_is_told_from_an_unknown_one(server, caplog):
    assert fetch_cifs(["mp-5", "mp-24", "mp-404"]) == {}
    assert "('mp-5', 'mp-24'): deprecated" in caplog.text
    assert "('mp-404'): unknown" in caplog.text
    with pytest.raises(InputError, match="mp-5: deprecated"):
        fetch_cif("mp-5")


def test_nothing_is_asked_for_no_ids_or_cached_ones(server):
    assert fetch_cifs([]) == fetch_cifs(["nonsense"]) == {}
    assert fetch_cif("mp-1") == fetch_cif("mp-1")
    assert len(server.queries) == 1


def test_server_errors_are_retried(server):
    server.statuses = [500, 503, 429]
    assert formulas(fetch_cifs(["mp-1"])) == {"mp-1": "CsCl"}


def test_a_failed_run_resumes(server):
    server.statuses = [200, *[503] * (materials_project.RETRIES + 1)]
    with pytest.raises(InputError, match="answered 503"):
        fetch_cifs(MATERIALS)
    server.queries.clear()
    assert len(fetch_cifs(MATERIALS)) == 3
    assert [query["material_ids"] for query in server.queries] == ["mp-3"]


@pytest.mark.parametrize(("key", "cause"), [("s3cret" + "x" * 26, "refused"), ("s3cret", "32"), ("", "is not set")])
def test_a_wrong_key_is_named_and_never_shown(server, monkeypatch, caplog, key, cause):
    monkeypatch.setenv("MP_API_KEY", key)
    caplog.set_level("DEBUG")
    with pytest.raises(InputError, match=cause) as raised:
        fetch_cif("mp-1")
    assert "s3cret" not in str(raised.value) + caplog.text
    assert raised.value.__cause__ is None


def test_the_local_collection_serves_without_a_network(server, monkeypatch, tmp_path):
    rows = [{"mp_id": "mp-7", "cif": "by id", "match": "id"}, {"mp_id": "mp-1", "cif": "guess", "match": "formula"}]
    (tmp_path / "structures.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, rows)).encode()))
    monkeypatch.setenv("PRECURSA_OFFLINE", "1")
    assert fetch_cifs(["mp-7", "mp-1"]) == {"mp-7": "by id"}
    assert server.queries == []
    (tmp_path / "structures.jsonl.gz").write_bytes(b"cut")
    with pytest.raises(InputError, match="damaged"):
        fetch_cif("mp-7")
