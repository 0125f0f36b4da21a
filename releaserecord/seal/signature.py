"""A signature that has been checked against its bytes. Whether its signer is trusted is decided in `trust`."""

import asyncio
import hashlib
from collections.abc import Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, TypeVar

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding

from releaserecord.problems import NotAuthentic
from releaserecord.text import printable

T = TypeVar("T")
Chain = tuple[x509.Certificate, ...]
"""The signer's certificate, then any that lead towards its CA."""


@dataclass(frozen=True)
class Timestamp:
    time: datetime
    chain: Chain


@dataclass(frozen=True)
class Signature:
    chain: Chain
    timestamp: Timestamp | None


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def der(certificate: x509.Certificate) -> bytes:
    return certificate.public_bytes(Encoding.DER)


def name_of(certificate: x509.Certificate) -> str:
    names = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    return printable(str(names[0].value) if names else certificate.subject.rfc4514_string())


def identity(certificate: x509.Certificate) -> dict[str, str]:
    return {"name": name_of(certificate), "certificate_sha256": sha256(der(certificate))}


def spell_time(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def finish(job: Coroutine[Any, Any, T]) -> T:
    """pyHanko is asynchronous. A thread of its own lets callers that already run an event loop, as notebooks do."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, job).result()


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """Parsers of damaged PDF, ASN.1 and JSON raise almost anything, and any failure to read a seal is a failure."""
    try:
        yield
    except (NotAuthentic, MemoryError):
        raise
    except Exception as error:
        raise NotAuthentic(f"{what} is damaged, cut short, or not one of ours") from error
