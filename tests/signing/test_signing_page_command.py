"""`signing-page`, and what a record carries for the page. Neither needs a browser."""

import html
import json
import re
import signal
import subprocess
import sys
from http.client import HTTPConnection

from blank import Blank
from world import ANSWERS, E, edit, run, save

from releaserecord.workflows.signing_page import local_server


def test_the_page_is_written_once_and_is_always_the_same(tmp_path):
    first, second = tmp_path / "sign.html", tmp_path / "site/index.html"
    ran = run("signing-page", "--out", first)
    assert ran.code == 0 and "signing_page: [https://" in ran.out
    assert run("signing-page", "--out", second).code == 0
    assert first.read_bytes() == second.read_bytes()
    assert "default-src 'none'; script-src 'sha256-" in first.read_text()
    again = run("signing-page", "--out", first)
    assert again.code == 3 and "output-exists" in again.err


def test_wrong_usage_writes_nothing(tmp_path):
    assert run("signing-page").code == 2
    assert run("signing-page", "--out", tmp_path / "sign.html", "--port", 8000).code == 2
    assert run("signing-page", "--serve", "--port", 70000).code == 2
    assert not list(tmp_path.iterdir())


def test_a_port_that_is_taken_is_named():
    with local_server(0) as server:
        assert server.server_address[0] == "127.0.0.1"
        ran = run("signing-page", "--serve", "--port", server.server_port)
    assert ran.code == 1 and f"port {server.server_port}" in ran.err and "--port" in ran.err


def test_it_is_served_at_the_address_that_is_printed_until_it_is_stopped(tmp_path):
    words = ["-m", "releaserecord", "signing-page", "--out", tmp_path / "sign.html", "--serve", "--port", "0"]
    with subprocess.Popen([sys.executable, *words], stdout=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stdout if "signing_page: [http://localhost:" in line)
            connection = HTTPConnection("localhost", int(re.search(r":(\d+)]", line)[1]))
            connection.request("GET", "/")
            answer = connection.getresponse()
            assert answer.read() == (tmp_path / "sign.html").read_bytes()
            assert answer.getheader("Content-Security-Policy") == "frame-ancestors 'none'"
        finally:
            process.send_signal(signal.SIGTERM)
    assert process.returncode == 0


def terms_in(record):
    (terms,) = re.findall('<meta name="releaserecord-signing" content="(.*)">', (record / "record.html").read_text())
    return json.loads(html.unescape(terms))


def test_a_record_names_its_roles_and_open_decisions(blank_office):
    reject = {"reject": {"needs_reason": True}}
    assert terms_in(blank_office.folder / "waiting") == {
        "roles": ["product", "safety"],
        "decisions": {"approve": {"needs_reason": False}} | reject,
    }
    last_day = json.loads((blank_office.folder / "failed/record.json").read_text())["accept_risk"]
    accept = {"accept-risk": {"needs_reason": True, "last_day": last_day}}
    assert terms_in(blank_office.folder / "failed")["decisions"] == accept | reject


def test_a_risk_that_nobody_may_accept_is_not_offered(tmp_path, blank_office, monkeypatch):
    monkeypatch.setattr("releaserecord.report.documents.Document.pdf", Blank.pdf)
    trust = tmp_path / "trust.yaml"
    trust.write_text(f"issuers: [{blank_office.issuers}]\nsystems: {{assistant: {{accept_risk: forbidden}}}}\n")
    bundle = save(tmp_path, edit(ANSWERS, {E + "gates.0.at_most": "0.5%"}))
    run("build", bundle, "--key", blank_office.key("ci"), "--trust", trust, "--out", tmp_path / "record")
    assert list(terms_in(tmp_path / "record")["decisions"]) == ["reject"]
