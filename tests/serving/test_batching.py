"""Sharing the model between clients. It is held at a gate, so that nothing here depends on timing."""

import asyncio
import threading
from contextlib import asynccontextmanager
from types import SimpleNamespace

import httpx
import pytest

from precursa.planning.results import Result
from precursa.serving import api, batching, gate, threads
from precursa.serving.served import Loaded


class HeldPredictor:
    name = "held"

    def __init__(self):
        self.calls = []
        self.gate = threading.Event()

    def answer(self, targets, options, **_):
        self.calls.append(list(targets))
        assert self.gate.wait(60)
        if "crash" in targets:
            raise ZeroDivisionError
        return [Result(target, reading=f"top {options.top}") for target in targets]


@asynccontextmanager
async def held_service():
    predictor = HeldPredictor()
    app = api.create_app(SimpleNamespace(current=Loaded(predictor, None)))
    async with httpx.AsyncClient(transport=httpx.ASGITransport(app), base_url="http://127.0.0.1") as client:

        async def send(targets, **options):
            request = asyncio.create_task(client.post("/v1/predict", json={"targets": targets, **options}))
            for _ in range(20):  # enough turns of the loop for it to reach the queue
                await asyncio.sleep(0)
            return request

        try:
            yield predictor, send, client
        finally:
            predictor.gate.set()


def answered(response, field="target"):
    return [result[field] for result in response.json()["results"]]


def test_waiting_requests_with_the_same_options_share_a_call():
    async def scenario():
        async with held_service() as (predictor, send, _):
            requests = [await send(["a"]), await send(["b"]), await send(["c"], top=2), await send(["d", "e"], top=5)]
            predictor.gate.set()
            responses = await asyncio.gather(*requests)
        assert predictor.calls == [["a"], ["b", "d", "e"], ["c"]]
        assert [answered(response) for response in responses] == [["a"], ["b"], ["c"], ["d", "e"]]
        assert answered(responses[2], "reading") == ["top 2"]

    asyncio.run(scenario())


def test_a_target_that_crashes_the_model_fails_alone():
    async def scenario():
        async with held_service() as (predictor, send, _):
            requests = [await send(["first"]), await send(["crash", "beside it"]), await send(["another client"])]
            predictor.gate.set()
            _, unlucky, other = await asyncio.gather(*requests)
        assert predictor.calls[1] == ["crash", "beside it", "another client"]
        assert [bool(error) for error in answered(unlucky, "error")] == [True, False]
        assert answered(other, "error") == [None]

    asyncio.run(scenario())


def test_a_short_request_waits_for_one_slice_however_many_long_ones_are_ahead():
    async def scenario():
        async with held_service() as (predictor, send, _):
            requests = [await send([name] * 2000) for name in "abc"] + [await send(["short"])]
            predictor.gate.set()
            responses = await asyncio.gather(*requests)
        assert predictor.calls[1] == ["short"]
        assert [call[0] for call in predictor.calls[2:5]] == ["b", "c", "a"]
        assert len(predictor.calls[0]) == batching.SHORT_WORK
        assert max(map(len, predictor.calls[1:])) == batching.BUSY_SLICE_WORK
        assert answered(responses[1]) == ["b"] * 2000

    asyncio.run(scenario())


def test_costly_options_make_small_slices():
    async def scenario():
        async with held_service() as (predictor, send, _):
            predictor.gate.set()
            response = await (await send(["a"] * 40, top=50, details=True, failed=[["CaO", "TiO2"]] * 500))
        assert answered(response) == ["a"] * 40
        assert max(map(len, predictor.calls)) == 1

    asyncio.run(scenario())


def test_a_client_that_gives_up_harms_no_other():
    async def scenario():
        async with held_service() as (predictor, send, _):
            first, gone, last = [await send([name]) for name in "abc"]
            gone.cancel()
            predictor.gate.set()
            assert [answered(await request) for request in (first, last)] == [["a"], ["c"]]

    asyncio.run(scenario())


@pytest.mark.parametrize(("size", "capacity"), [(1, gate.MAX_REQUESTS_IN_PROGRESS), (9000, 17)])
def test_overload_is_refused_while_the_model_is_still_busy(size, capacity):
    async def scenario():
        async with held_service() as (predictor, send, client):
            admitted = [await send(["a"] * size) for _ in range(capacity)]
            refused = await (await send(["b"] * size))
            assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
            assert (await client.get("/healthz")).status_code == 200
            if size > 1:  # a backlog of long requests does not shut out short ones
                admitted.append(await send(["short"]))
            assert not any(request.done() for request in admitted)
            predictor.gate.set()
            assert {response.status_code for response in await asyncio.gather(*admitted)} == {200}
            assert (await (await send(["b"] * size))).status_code == 200

    asyncio.run(scenario())


def test_health_fails_while_the_model_is_stuck_and_recovers(monkeypatch):
    async def scenario():
        async with held_service() as (predictor, send, client):
            held = await send(["a"])
            while not predictor.calls:
                await asyncio.sleep(0.01)
            assert (await client.get("/healthz")).status_code == 200
            monkeypatch.setattr(threads, "STUCK_S", 0)
            for refused in (await client.get("/healthz"), await (await send(["b"]))):
                assert (refused.status_code, "stuck" in refused.json()["error"]) == (503, True)
            predictor.gate.set()
            assert answered(await held) == ["a"]
            assert (await client.get("/healthz")).status_code == 200

    asyncio.run(scenario())


def test_a_long_request_is_stopped_when_it_has_used_its_time(monkeypatch):
    async def scenario():
        async with held_service() as (predictor, send, _):
            monkeypatch.setattr(batching, "MAX_SPENT_S", 0)
            predictor.gate.set()
            response = await (await send(["a"] * 5000))
        assert (response.status_code, "send fewer targets" in response.json()["error"]) == (422, True)
        assert sum(map(len, predictor.calls)) < 5000

    asyncio.run(scenario())
