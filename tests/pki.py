"""Made-up certificate authorities, and a timestamp authority on loopback."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

from asn1crypto import keys, tsp
from asn1crypto import x509 as asn1
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from pyhanko.sign.timestamps import DummyTimeStamper

from releaserecord import clock
from releaserecord.signing import algorithms
from releaserecord.signing.dsse import Signer
from releaserecord.signing.keys.key import Key
from releaserecord.signing.trust import Trust


@dataclass
class Holder:
    key: object
    chain: list

    def save(self, path):
        pems = [certificate.public_bytes(Encoding.PEM) for certificate in self.chain]
        path.with_suffix(".crt").write_bytes(pems[0])
        path.with_suffix(".pem").write_bytes(self.private(Encoding.PEM) + b"".join(pems))
        return path.with_suffix(".pem")

    @property
    def certificate(self):
        return self.chain[0]

    @property
    def signer(self):
        return Signer(Key(tuple(self.chain), partial(algorithms.sign, self.key, self.certificate)), datetime.now(UTC))

    def private(self, encoding):
        return self.key.private_bytes(encoding, PrivateFormat.PKCS8, NoEncryption())


def issue(name, by=None, ca=False, use_rsa=False, days=(-1, 3650), stamps=False):
    key = rsa.generate_private_key(65537, 2048) if use_rsa or stamps else ec.generate_private_key(ec.SECP256R1())
    subject, now = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)]), datetime.now(UTC)
    builder = (
        x509.CertificateBuilder(by.chain[0].subject if by else subject, subject, key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now + timedelta(days[0]))
        .not_valid_after(now + timedelta(days[1]))
        .add_extension(x509.BasicConstraints(ca, None), critical=True)
        .add_extension(x509.KeyUsage(True, True, False, False, False, ca, ca, False, False), critical=True)
    )
    if stamps:
        builder = builder.add_extension(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.TIME_STAMPING]), critical=True)
    return Holder(key, [builder.sign(by.key if by else key, hashes.SHA256()), *(by.chain if by else [])])


def trust_in(issuer, withdrawn=(), authority=None, **approvers):
    """What a trust file that lists these holders' certificates says."""
    return Trust(
        issuers=(issuer.certificate,),
        approvers={role: (holder.certificate,) for role, holder in approvers.items()},
        timestamp_authorities=(authority.certificate,) if authority else (),
        withdrawn=frozenset(withdrawn),
    )


@contextmanager
def authority(holder, fault=None):
    stamper = DummyTimeStamper(
        asn1.Certificate.load(holder.chain[0].public_bytes(Encoding.DER)),
        keys.PrivateKeyInfo.load(holder.private(Encoding.DER)),
        override_md="sha1" if fault == "sha1" else None,
    )

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = tsp.TimeStampReq.load(self.rfile.read(int(self.headers["Content-Length"])))
            stamper.fixed_dt = clock.now() - timedelta(hours=5 if fault == "clock" else 0)
            if fault == "imprint":
                request["message_imprint"]["hashed_message"] = bytes(32)
            body = stamper.request_tsa_response(request).dump()
            body = {"garbage": b"nonsense", "signature": body[:-1] + bytes([body[-1] ^ 1])}.get(fault, body)
            self.send_response(500 if fault == "error" else 200)
            self.send_header("Content-Type", "application/timestamp-reply")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
