"""The EEGMAT download, against a server on loopback."""

import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from eegleak import InputError
from eegleak.sources import download, people_sheet
from made import DATA, needs_data
from running import snakemake, subjects


@pytest.fixture
def server(monkeypatch):
    """Answers with each of `replies` in turn, the last one for good."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            reply = self.server.replies[min(len(self.server.asked), len(self.server.replies)) - 1]
            self.send_response(404 if reply is None else 200)
            self.end_headers()
            self.wfile.write(reply or b"")

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda _: None)
    Path("sums").write_text(f"{hashlib.sha256(b'whole').hexdigest()} a.edf\n")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.asked, running.url = [], f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def fetch(url):
    download.run(url, Path("a.edf"), Path("sums"))


def test_a_damaged_download_is_tried_again(server):
    server.replies = [b"who", b"whole"]
    fetch(server.url)
    assert Path("a.edf").read_bytes() == b"whole"


@pytest.mark.parametrize(("reply", "cause"), [(b"who", "damaged"), (None, "refused")])
def test_a_failed_download_leaves_no_file(server, reply, cause):
    server.replies = [reply]
    with pytest.raises(InputError, match=f"a.edf.*{cause}.*dataset.path"):
        fetch(server.url)
    assert not Path("a.edf").exists()


def test_offline_the_error_offers_a_local_copy(server):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"cannot be reached.*dataset.path"):
            fetch(f"http://127.0.0.1:{silent.getsockname()[1]}")


@needs_data
def test_the_workflow_downloads_once(server):
    names = ["SHA256SUMS.txt", "Subject03_2.edf", "subject-info.csv"]
    server.replies = [(DATA / "eegmat" / name).read_bytes() for name in names]
    config = {"dataset": {"kind": "eegmat", "url": server.url, "covariates": ["age"]}}
    snakemake(config, "downloads/eegmat/Subject03_2.edf")
    run = snakemake(config, "downloads/eegmat/Subject03_2.edf", "results/t/work/people.json")
    assert '"age": "21"' in (run.results / "work/people.json").read_text()
    assert server.asked == [f"/{name}" for name in names]


@needs_data
def test_a_damaged_or_missing_local_file_is_named():
    for name in ("SHA256SUMS.txt", "Subject00_2.edf"):
        content = (DATA / "eegmat" / name).read_bytes()
        Path(name).write_bytes(content[:-2] + b"xx" if name.endswith("edf") else content)
    with pytest.raises(InputError, match=r"(?s)00_1.edf: there is no such.*00_2.edf is damaged"):
        subjects({"kind": "eegmat", "path": "."}, keep={"subjects": ["Subject00"]})


def test_covariates_come_from_the_sheet_of_people():
    Path("people.csv").write_text("Subject,Age,Gender\nSubject00,21,F\nSubject01,,M\n")
    (entry,) = people_sheet.run(Path("people.csv"), ["age", "gender"], [("Subject01", "r")])
    assert entry.values == {"age": None, "gender": "M"}
    with pytest.raises(InputError, match=r"dataset.covariates.*Did you mean 'Gender'"):
        people_sheet.run(Path("people.csv"), ["gendre"], [])
