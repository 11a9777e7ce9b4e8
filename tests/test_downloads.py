import hashlib

import pytest

from precursa.downloads import DataFile
from precursa.errors import InputError

CONTENT = b"recipes" * 1000


def data_file(server):
    return DataFile("sets/one.bin", f"{server.url}/one.bin", f"sha256:{hashlib.sha256(CONTENT).hexdigest()}")


def test_a_file_is_downloaded_once(local_server, empty_home):
    server = local_server(lambda request: (200, {}, CONTENT))
    assert data_file(server).fetch() == data_file(server).fetch() == empty_home / "data/sets/one.bin"
    assert data_file(server).fetch().read_bytes() == CONTENT
    assert len(server.requests) == 1


def test_the_data_folder_comes_first_and_is_verified(local_server, tmp_path, monkeypatch):
    server = local_server(lambda request: (200, {}, CONTENT))
    (tmp_path / "sets").mkdir()
    (tmp_path / "sets/one.bin").write_bytes(CONTENT)
    monkeypatch.setenv("PRECURSA_DATA", str(tmp_path))
    assert data_file(server).fetch() == tmp_path / "sets/one.bin"
    (tmp_path / "sets/one.bin").write_bytes(CONTENT[:-1])
    with pytest.raises(InputError, match=r"one\.bin is damaged"):
        data_file(server).fetch()
    assert not server.requests


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((200, {}, b"<html>Sign in</html>"), "failed its checksum"),
        ((404, {}, b""), "could not download"),
        ((200, {"Content-Length": len(CONTENT)}, CONTENT[:100]), "could not download"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_what_to_put_where(local_server, empty_home, answer, cause):
    file = data_file(local_server(lambda request: answer))
    with pytest.raises(InputError, match=cause) as raised:
        file.fetch()
    assert file.url in str(raised.value)
    assert str(empty_home / "data/sets/one.bin") in str(raised.value)
    assert not [path for path in empty_home.rglob("*") if path.is_file()]


def test_offline_asks_no_server(local_server, monkeypatch):
    server = local_server(lambda request: (200, {}, CONTENT))
    monkeypatch.setenv("PRECURSA_OFFLINE", "1")
    with pytest.raises(InputError, match="PRECURSA_DATA"):
        data_file(server).fetch()
    assert not server.requests
