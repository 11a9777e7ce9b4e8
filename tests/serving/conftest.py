import socket
import threading
from contextlib import ExitStack

import pytest
import uvicorn
from fastapi.testclient import TestClient

from precursa.serving.api import create_app
from precursa.serving.served import ServedModel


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


@pytest.fixture(scope="session")
def cif():
    """Cubic SrTiO3."""
    cell = "".join(f"_cell_length_{axis} 3.905\n" for axis in "abc")
    cell += "".join(f"_cell_angle_{angle} 90\n" for angle in ("alpha", "beta", "gamma"))
    columns = "".join(f"_atom_site_{name}\n" for name in ("label", "type_symbol", "fract_x", "fract_y", "fract_z"))
    sites = "Sr1 Sr 0 0 0\nTi1 Ti 0.5 0.5 0.5\nO1 O 0.5 0.5 0\nO2 O 0.5 0 0.5\nO3 O 0 0.5 0.5\n"
    symmetry = "_symmetry_space_group_name_H-M 'P 1'\nloop_\n_symmetry_equiv_pos_as_xyz\n'x,y,z'\n"
    return f"data_perovskite\n{cell}{symmetry}loop_\n{columns}{sites}"
