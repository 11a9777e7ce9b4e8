import json
from urllib.parse import parse_qs, urlsplit

import pytest

from precursa.corpus import crossref
from precursa.corpus.years import known_years, year_in_doi
from precursa.errors import InputError

DOIS = [f"10.5555/paper.{number:03}" for number in range(120)]


def asked(request):
    return [part.removeprefix("doi:") for part in parse_qs(urlsplit(request.path).query)["filter"][0].split(",")]


def years_of(request):
    items = [{"DOI": doi.upper(), "issued": {"date-parts": [[2011, 5]]}} for doi in asked(request) if "lost" not in doi]
    headers = {"x-rate-limit-limit": 5, "x-rate-limit-interval": "2s"}
    return 200, headers, json.dumps({"message": {"items": items}}).encode()


@pytest.fixture
def pauses(monkeypatch):
    slept = []
    monkeypatch.setattr("time.sleep", slept.append)
    return slept


@pytest.fixture
def serve(local_server, monkeypatch, pauses):
    def start(answer):
        server = local_server(answer)
        monkeypatch.setattr(crossref, "API_URL", f"{server.url}/works")
        return server

    return start


def test_dois_are_asked_in_batches_at_the_stated_rate_and_only_once(serve, pauses, monkeypatch):
    monkeypatch.setenv("CROSSREF_MAILTO", "lab@example.org")
    server = serve(years_of)
    for _ in range(2):
        crossref.look_up_years([*DOIS, "10.5555/lost"])
    assert [len(asked(request)) for request in server.requests] == [50, 50, 21]
    assert pauses == [0.4] * 3
    assert "mailto:lab@example.org" in server.requests[0].headers["User-Agent"]
    assert crossref.cached_years() == dict.fromkeys(DOIS, 2011) | {"10.5555/lost": None}


def test_retry_after_is_honoured(serve, pauses):
    server = serve(lambda request: (429, {"Retry-After": 7}, b"") if len(server.requests) == 1 else years_of(request))
    crossref.look_up_years(DOIS[:1])
    assert pauses[0] == 7
    assert crossref.cached_years() == {DOIS[0]: 2011}


@pytest.mark.parametrize("failure", [(503, {}, b""), (200, {}, b"<html>")])
def test_an_interrupted_lookup_resumes(serve, failure):
    broken = serve(lambda request: years_of(request) if len(broken.requests) == 1 else failure)
    with pytest.raises(InputError, match="70 papers left"):
        crossref.look_up_years(DOIS)
    mended = serve(years_of)
    crossref.look_up_years(DOIS)
    assert [doi for request in mended.requests for doi in asked(request)] == DOIS[50:]


def test_one_refused_doi_does_not_lose_its_batch(serve):
    serve(lambda request: (400, {}, b"") if DOIS[3] in asked(request) else years_of(request))
    crossref.look_up_years(DOIS[:8])
    assert crossref.cached_years() == dict.fromkeys(DOIS[:8], 2011) | {DOIS[3]: None}


def test_the_cache_beats_the_table_which_beats_the_pattern(serve, tmp_path, monkeypatch):
    first, second, third, fourth = (f"10.1016/j.made.up.2009.01.00{number}" for number in range(4))
    server = serve(years_of)
    crossref.look_up_years([first])
    table = f"doi,year,source\n{first},2010,a\n{second},2010,a\n{third},2009,doi_pattern\n{fourth},,unknown\n"
    (tmp_path / "doi_years.csv").write_text(table)
    monkeypatch.setenv("PRECURSA_DATA", str(tmp_path))
    assert known_years([first, second, third, fourth, "10.5555/none"]) == {
        first: (2011, "Crossref"),
        second: (2010, "doi_years.csv"),
        third: (2009, "DOI pattern"),
        fourth: (2009, "DOI pattern"),
    }
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("doi", "year"),
    [
        ("10.1016/j.example.2014.01.005", 2014),
        ("10.1016/s0000-0000(98)00001-x", 1998),
        ("10.1016/s0000-0000(03)00001-x", 2003),
        ("10.1007/s00000-015-0001-5", 2015),
        ("10.1002/exam.201600001", 2016),
        ("10.1039/c8xx00001a", 2018),
        ("10.1039/d1xx00001a", 2021),
        ("10.1021/acs.example.0c00001", 2020),
        ("10.1149/1.2013000", None),
        ("10.1016/j.example.9999.01.005", None),
    ],
)
def test_year_in_doi(doi, year):
    assert year_in_doi(doi) == year
