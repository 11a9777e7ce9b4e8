"""Generated requests, valid and not, against the service's own description. They go to the app in this process."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from precursa.serving.api import create_app

CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]


@pytest.mark.parametrize("examples", [15, pytest.param(120, marks=pytest.mark.manual)])
def test_no_request_is_a_server_error(served, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # for the caches that it leaves
    description = schemathesis.openapi.from_asgi("/openapi.json", create_app(served, "secret"))
    statuses = set()
    for found in description.get_all_operations():
        operation = found.ok()
        for mode in list(schemathesis.GenerationMode) if operation.method == "post" else ["positive"]:

            @given(operation.as_strategy(generation_mode=schemathesis.GenerationMode(mode)))
            @settings(max_examples=examples, suppress_health_check=list(HealthCheck))
            def call(case):
                statuses.add(
                    case.call_and_validate(headers={"Authorization": "Bearer secret"}, checks=CHECKS).status_code
                )

            call()
    assert {200, 422} <= statuses <= {200, 400, 422}
