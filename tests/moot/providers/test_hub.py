"""Downloads, through the real hub client, from a loopback hub."""

import json
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from moot.providers import hub
from moot.providers.base import ProviderError

REPOSITORIES = {
    "acme/tiny": {"config.json": b"{}", "model.safetensors": b"w" * 5000, "model.bin": b"old"},
    "acme/gguf": {"model.gguf": b"w"},
}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0].removeprefix("/api/models")[1:]
        repository, _, name = path.partition("/resolve/main/")
        if not (files := REPOSITORIES.get(repository)):
            return self.send_error(404)
        listing = {"id": repository, "siblings": [{"rfilename": file} for file in files]}
        body = files[name] if name else json.dumps(listing).encode()
        self.send_response(200)
        self.send_header("Content-Length", len(body))
        self.send_header("ETag", sha1(body).hexdigest())
        self.send_header("X-Repo-Commit", "0" * 40)
        self.end_headers()
        return self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def loopback_hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield
        server.shutdown()


def test_a_download_takes_only_what_it_needs_and_reports_its_progress():
    assert hub.locate("acme/tiny") is None
    progress = []
    folder = hub.download("acme/tiny", lambda *sizes: progress.append(sizes))

    assert sorted(path.name for path in folder.iterdir()) == ["config.json", "model.safetensors"]
    assert progress[-1] == (5002, 5002)
    assert hub.locate("acme/tiny") == hub.locate(str(folder)) == folder


@pytest.mark.parametrize(
    ("model_id", "message"),
    [
        ("acme/missing", "may be misspelt"),
        ("acme/gguf", "For GGUF, use Ollama"),
        ("/no/such/folder", "neither a folder"),
    ],
)
def test_a_model_that_cannot_be_had_is_explained(model_id, message):
    with pytest.raises(ProviderError, match=message):
        hub.download(model_id)
