"""No test here can listen beyond loopback: whatever would open a port is replaced by a failure."""

import pytest
from fastapi.testclient import TestClient

from precursa.errors import InputError
from precursa.serving import deployment
from precursa.serving.access import check_binding, token_from_environment
from precursa.serving.api import create_app

BEYOND_LOOPBACK = ["0.0.0.0", "::", "", "192.0.2.1", "lab.example", "localhost.example"]


@pytest.fixture(autouse=True)
def nothing_listens(monkeypatch):
    monkeypatch.delenv("PRECURSA_TOKEN", raising=False)
    for name in ("_listen", "ray_session"):
        monkeypatch.setattr(deployment, name, lambda *_, **__: pytest.fail("it would have listened"))


@pytest.mark.parametrize("host", BEYOND_LOOPBACK)
def test_the_command_needs_a_token_beyond_loopback(host):
    with pytest.raises(InputError, match="PRECURSA_TOKEN"), deployment.running(None, host, 8000):
        pass
    check_binding(host, "secret")


@pytest.mark.filterwarnings("ignore:coroutine 'Planner.__del__'")  # Serve awaits it; here nothing does
@pytest.mark.parametrize("has_proxy", [True, False])
@pytest.mark.parametrize("host", ["0.0.0.0", None])
def test_a_replica_needs_a_token_if_the_serve_config_goes_beyond_loopback(monkeypatch, host, has_proxy):
    details = {"http_options": {"host": host, "port": 8000}, "proxy_location": "EveryNode" if has_proxy else "Disabled"}
    monkeypatch.setattr(deployment, "serve_details", lambda: details)
    with pytest.raises(InputError, match="PRECURSA_TOKEN"):
        deployment.Planner(None, None)


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "localhost"])
def test_loopback_needs_none(host):
    check_binding(host, None)


def test_a_blank_token_is_none_and_one_that_cannot_be_sent_is_refused(monkeypatch):
    monkeypatch.setenv("PRECURSA_TOKEN", " \n")
    assert token_from_environment() is None
    monkeypatch.setenv("PRECURSA_TOKEN", "two words")
    with pytest.raises(InputError, match="ASCII"):
        token_from_environment()


def test_a_token_guards_everything_but_the_pages_and_health(served):
    client = TestClient(create_app(served, "secret"))
    guarded = [(method, path) for path, each in client.get("/openapi.json").json()["paths"].items() for method in each]
    guarded.remove(("get", "/healthz"))
    for method, path in [*guarded, ("get", "/metrics")]:
        for offered in (b"", b"Bearer", b"Bearer secre", b"Basic secret", b"Bearer s\xe9cret"):
            assert client.request(method, path, headers={b"Authorization": offered}).status_code == 401
        assert client.request(method, path, headers={"Authorization": "Bearer secret"}).status_code in (200, 422)
    for path in ("/", "/static/page.js", "/docs", "/healthz"):
        assert client.get(path).status_code == 200


def test_without_a_token_it_answers_only_to_a_loopback_name(client):
    for host, status in {"localhost:8000": 200, "[::1]:8000": 200, "127.0.0.1": 200, "lab.example:8000": 403}.items():
        assert client.get("/v1/model", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://localhost:8000"}, 200),
        ({"Origin": "https://lab.example", "Sec-Fetch-Site": "same-origin"}, 200),
        ({"Origin": "https://elsewhere.example"}, 403),
        ({"Origin": "http://localhost:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "https://elsewhere.example", "Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_a_page_of_another_origin_cannot_post(client, headers, status):
    answer = client.post("/v1/predict", json={"targets": ["BaTiO3"]}, headers={"Host": "localhost:8000", **headers})
    assert answer.status_code == status
