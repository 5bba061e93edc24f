"""Fetching a table from a loopback server, and the first lesson's published figures."""

import hashlib
import http.server
import socket
import threading
import time

import pandas as pd
import pytest
from bundled import CONFIG
from runs import Folder

from earnkeep import InputError
from earnkeep.pipeline import files
from earnkeep.reading.download import download

BODY = b"a,y\n1,2\n"


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        body = b"" if self.path == "/empty" else self.server.body
        self.server.asked = self.path
        self.send_response(404 if self.path == "/gone" else 200)
        self.send_header("Content-Type", "text/html" if self.path == "/page" else "text/csv")
        self.send_header("Content-Length", len(body) + (self.path in ("/short", "/slow")))
        self.end_headers()
        self.wfile.write(body)
        time.sleep(self.path == "/slow")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.requests = BODY, 0
        server.address = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_file_with_the_right_checksum_comes_back(server):
    assert download(server.address, "t.csv", hashlib.sha256(BODY).hexdigest().upper(), 5) == BODY
    assert download(f"{server.address}/page", "t.csv", hashlib.sha256(BODY).hexdigest(), 5) == BODY


def test_an_address_may_hold_any_letters(server):
    assert download(f"{server.address}/größe a%20b.csv?q=é", "t.csv", None, 5) == BODY
    assert server.asked == "/gr%C3%B6%C3%9Fe%20a%20b.csv?q=%C3%A9"


@pytest.mark.parametrize(
    ("path", "sha256", "cause"),
    [
        ("/gone", None, "Not Found"),
        ("/page", None, "a web page"),
        ("/empty", None, "empty"),
        ("/short", None, "closed early"),
        ("/slow", None, "timed out"),
        ("/", "0" * 64, "checksum"),
    ],
)
def test_a_failure_says_where_to_put_the_file(server, path, sha256, cause):
    with pytest.raises(InputError, match=f"{cause}.*Save that file as data/t.csv"):
        download(server.address + path, "data/t.csv", sha256, 0.3)


def advertising(path, url):
    folder, entry = Folder.new(path), CONFIG["datasets"]["advertising"] | {"url": url}
    folder.configure(lambda config: config.update(datasets={"advertising": entry}))
    return folder


def test_offline_the_default_run_succeeds_and_a_requested_one_explains(tmp_path, server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # bound but not listening, so it refuses
        folder = advertising(tmp_path, f"http://127.0.0.1:{closed.getsockname()[1]}/a.csv")
        assert "--config 'run=[advertising]'" in folder.run("-j2")
        output = folder.run("-j2", "--config", "run=[advertising]", succeeds=False)
    assert "Save that file as data/advertising.csv" in output
    assert "Traceback" not in output
    assert not list(tmp_path.glob("data/*"))


def test_the_workflow_gives_every_published_figure(tmp_path, server, shared_data):
    server.body = shared_data("advertising.csv").read_bytes()
    folder = advertising(tmp_path, server.address)
    studies = [f"only_{study}" for study in ("ladder", "junk", "noise_bar", "subsets")]
    folder.run("-j1", "results/advertising/splits.csv", "--config", "run=[advertising]")
    folder.run("-j2", "--forceall", *studies, "--config", "figures={themes: [dark]}")
    assert folder.planned(*studies, "--config", "figures={themes: [dark]}") == {}
    assert "test_predictions.csv" not in folder.run("-n")
    assert (server.requests, (tmp_path / "data/advertising.csv").read_bytes()) == (1, server.body)
    assert (tmp_path / "figures/advertising/junk_aic_dark.svg").exists()

    results, digits = tmp_path / "results/advertising", {"r2": 5, "adj_r2": 5, "aic": 2}
    assert pd.read_csv(results / "ladder.csv").round(digits)[[*digits]].to_numpy().tolist() == [
        [0.61188, 0.60991, 476.52],
        [0.89719, 0.89615, 212.82],
        [0.89721, 0.89564, 214.79],
    ]
    junk = pd.read_csv(results / "junk.csv").round(digits).loc[[0, 1, 5, 10, 15], [*digits]]
    assert junk.to_numpy().tolist() == [
        [0.89721, 0.89564, 214.79],
        [0.89759, 0.89549, 216.05],
        [0.89966, 0.89546, 219.94],
        [0.90215, 0.89531, 224.90],
        [0.90491, 0.89545, 229.13],
    ]
    assert files.read(results / "work/junk.facts.json")["r2_rises"] == 15
    newspaper = pd.read_csv(results / "noise_bar.csv", index_col="column").round(6).loc["newspaper"]
    assert newspaper[:6].tolist() == [0.000016, 0.000258, 0.000520, 0.005101, 0.000522, 0.854]
    assert files.read(results / "subsets.csv").round(1)[["columns", "aic"]].to_numpy().tolist() == [
        ["TV + radio", 212.8],
        ["TV + radio + newspaper", 214.8],
        ["TV + newspaper", 460.2],
        ["TV", 476.5],
        ["radio", 585.1],
        ["radio + newspaper", 586.9],
        ["newspaper", 655.1],
        ["", 663.8],
    ]
    winners = files.read(results / "work/subsets.facts.json")
    assert winners["best_by_aic"] == winners["best_by_adj_r2"] == "TV + radio"
    assert winners["best_by_r2"] == "TV + radio + newspaper"
