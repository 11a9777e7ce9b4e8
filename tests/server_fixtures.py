import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


@pytest.fixture
def empty_home(tmp_path, monkeypatch):
    """No state, no public data and no network."""
    monkeypatch.setenv("PRECURSA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PRECURSA_OFFLINE", "1")
    monkeypatch.delenv("PRECURSA_DATA", raising=False)
    return tmp_path / "home"


@pytest.fixture
def local_server(empty_home, monkeypatch):
    """Start a loopback server from `answer(request) -> (status, headers, body)`. It has `.url` and `.requests`."""
    monkeypatch.delenv("PRECURSA_OFFLINE")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def start(answer):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                server.requests.append(self)
                status, headers, body = answer(self)
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *args):
                pass

        server = HTTPServer(("127.0.0.1", 0), Handler)
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
