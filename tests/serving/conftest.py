import shutil
import socket
import threading
from contextlib import ExitStack
from urllib.parse import urlencode

import pytest
import uvicorn
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from precursa.serving.api import create_app
from precursa.serving.served import ServedModel

NO_BACKGROUND_TRAFFIC = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
# Headless browsers have no print dialog, so the tests note what was on the sheets, and what was copied.
RECORDERS = """
window.print = () => {
  dispatchEvent(new Event("beforeprint"));
  const sheets = [...document.querySelectorAll(".sheet")].map((sheet) => sheet.textContent);
  dispatchEvent(new Event("afterprint"));
  window.onPaper?.(sheets);
  return sheets;
};
if (navigator.clipboard) navigator.clipboard.writeText = async (text) => (window.copied = text);
"""


@pytest.fixture(scope="session")
def served():
    return ServedModel(None)


@pytest.fixture
def client(served):
    with TestClient(create_app(served), base_url="http://127.0.0.1") as client:
        yield client


@pytest.fixture
def listening():
    """Serves an app on a loopback port until the test ends, and gives its address."""

    def start(app):
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_config=None, access_log=False))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="module", params=["chromium", pytest.param("firefox", marks=pytest.mark.manual)])
def browser(request, tmp_path_factory):
    """The system's own browser. Playwright drives a stock Firefox over WebDriver BiDi."""
    path = shutil.which(request.param) or pytest.skip(f"{request.param} is not on PATH")
    how = {"args": NO_BACKGROUND_TRAFFIC} if request.param == "chromium" else {"channel": "moz-firefox"}
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        downloads = tmp_path_factory.mktemp("downloads")
        browser = getattr(playwright, request.param).launch(executable_path=path, downloads_path=downloads, **how)
        browser.downloads = downloads
        yield browser


@pytest.fixture
def visit(browser, served, listening):
    """Opens the page at a link. A script error, a breach of the page's policy or a foreign request fails the test."""
    context = browser.new_context(viewport={"width": 1280, "height": 1400})
    context.add_init_script(RECORDERS)
    own, faults = listening(create_app(served)), []

    def open_page(url=None, *, app=None, **link):
        address = listening(app) if app else own
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: address in request.url or faults.append(request.url))
        page.goto(url or f"{address}/#{urlencode(link)}")
        return page

    yield open_page
    context.close()
    assert not faults


@pytest.fixture(scope="session")
def cif():
    """Cubic SrTiO3."""
    cell = "".join(f"_cell_length_{axis} 3.905\n" for axis in "abc")
    cell += "".join(f"_cell_angle_{angle} 90\n" for angle in ("alpha", "beta", "gamma"))
    columns = "".join(f"_atom_site_{name}\n" for name in ("label", "type_symbol", "fract_x", "fract_y", "fract_z"))
    sites = "Sr1 Sr 0 0 0\nTi1 Ti 0.5 0.5 0.5\nO1 O 0.5 0.5 0\nO2 O 0.5 0 0.5\nO3 O 0 0.5 0.5\n"
    symmetry = "_symmetry_space_group_name_H-M 'P 1'\nloop_\n_symmetry_equiv_pos_as_xyz\n'x,y,z'\n"
    return f"data_perovskite\n{cell}{symmetry}loop_\n{columns}{sites}"
