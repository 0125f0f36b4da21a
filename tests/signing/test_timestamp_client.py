"""Asking a made-up timestamp authority on loopback: what is accepted, and what a failure says."""

import base64
import hashlib
import ipaddress
import os
import socket
import ssl
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from asn1crypto import core, keys, tsp
from asn1crypto import x509 as asn1
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.serialization import Encoding
from pki import Holder, issue
from pyhanko.sign.timestamps import DummyTimeStamper

from releaserecord.problems import MachineFailure
from releaserecord.signing import timestamp_http
from releaserecord.signing.timestamp import Authority, read_token


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def grant():
    holder = issue("Time", stamps=True)
    certificate = asn1.Certificate.load(holder.certificate.public_bytes(Encoding.DER))
    stamper = DummyTimeStamper(certificate, keys.PrivateKeyInfo.load(holder.private(Encoding.DER)))
    return lambda query: stamper.request_tsa_response(query).dump()


@pytest.fixture
def closed():
    with socket.socket() as reserved:  # bound but not listening, so the port is ours and refuses
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


@contextmanager
def serving(answer, status=200, headers=(), tls=None, seen=None):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            query = tsp.TimeStampReq.load(self.rfile.read(int(self.headers["Content-Length"])))
            if seen is not None:
                seen.append(self)
            body = answer(query)
            with suppress(OSError):
                self.send_response(status)
                for header in headers:
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def stamp(url):
    return read_token(Authority(url, lambda stamp: None).stamp(b"signature"), b"signature")


def failure(url):
    with pytest.raises(MachineFailure, match="timestamp authority") as raised:
        stamp(url)
    assert "sesame" not in str(raised.value)
    return str(raised.value)


def test_granted_with_modifications_under_the_other_media_type(grant):
    def answer(query):
        reply = tsp.TimeStampResp.load(grant(query))
        reply["status"] = {"status": "granted_with_mods"}
        return reply.dump()

    with serving(answer, headers=[("Content-Type", "application/timestamp-response")]) as host:
        assert stamp(f"http://{host}/").chain


def test_a_proxy_is_used_unless_the_host_is_exempt(grant, closed, monkeypatch):
    seen = []
    with serving(grant, seen=seen) as proxy:
        monkeypatch.setenv("http_proxy", f"http://{proxy}")
        stamp(f"http://{closed}/tsa")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        assert "could not be reached" in failure(f"http://{closed}/tsa")
    assert [request.path for request in seen] == [f"http://{closed}/tsa"]


def test_https_goes_through_its_own_proxy(closed, monkeypatch):
    with serving(None) as proxy:  # it does not know CONNECT, and says so
        monkeypatch.setenv("https_proxy", f"http://me:sesame@{proxy}")
        assert "Tunnel connection failed: 501" in failure(f"https://{closed}/")


def test_a_private_ca_is_trusted_through_ssl_cert_file(grant, tmp_path, monkeypatch):
    holder, now = issue("Server"), datetime.now(UTC)
    name = holder.certificate.subject
    certificate = (
        x509.CertificateBuilder(name, name, holder.key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]), False)
        .sign(holder.key, hashes.SHA256())
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(Holder(holder.key, [certificate]).save(tmp_path / "server"))
    with serving(grant, tls=tls) as host:
        assert "SSL_CERT_FILE" in failure(f"https://me:sesame@{host}/")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "server.crt"))
        assert stamp(f"https://{host}/").chain


def test_a_password_is_sent_but_does_not_follow_a_redirect(grant):
    seen = []
    with (
        serving(grant, seen=seen) as moved,
        serving(lambda query: b"", 307, [("Location", f"http://{moved}/")], seen=seen) as host,
    ):
        stamp(f"http://me:ses%40me@{host}/")
    expected = "Basic " + base64.b64encode(b"me:ses@me").decode()
    assert [request.headers["Authorization"] for request in seen] == [expected, None]


REFUSAL = tsp.PKIStatusInfo({"status": "rejection", "status_string": ["Quota\x1b spent"], "fail_info": {"bad_alg"}})


@pytest.mark.parametrize(
    ("status", "body", "said"),
    [
        (401, b"", "HTTP status 401"),
        (200, b"<html>", "not a valid RFC 3161 reply"),
        (200, bytes(1_000_001), "over 1,000,000 bytes"),
        (200, core.Sequence(contents=REFUSAL.dump()).dump(), r"rejection; Quota\x1b spent; bad_alg"),
    ],
    ids=["status", "page", "size", "refusal"],
)
def test_a_failure_says_why(status, body, said):
    with serving(lambda query: body, status) as host:
        assert said in failure(f"http://me:sesame@{host}/")


def imprint(name, digest):
    return {"hash_algorithm": {"algorithm": name}, "hashed_message": digest}


@pytest.mark.parametrize(
    ("field", "value", "said"),
    [
        ("nonce", 7, "nonce"),
        ("message_imprint", imprint("sha256", bytes(32)), "something else"),
        ("message_imprint", imprint("sha384", hashlib.sha256(b"signature").digest()), "another hash"),
    ],
)
def test_an_answer_to_another_request(grant, field, value, said):
    def answer(query):
        query[field] = value
        return grant(query)

    with serving(answer) as host:
        assert said in failure(f"http://{host}/")


def test_an_authority_that_never_answers(monkeypatch):
    monkeypatch.setattr(timestamp_http, "_TIMEOUT_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert "did not answer within" in failure(f"http://127.0.0.1:{silent.getsockname()[1]}/")


def test_an_address_that_is_not_http(closed, tmp_path):
    for url in (closed, tmp_path.as_uri(), f"http://127.0.0.1:sesame/x@{closed}/", f"http://me:sesame@{closed}/a b"):
        assert "address that is not valid" in failure(url)
