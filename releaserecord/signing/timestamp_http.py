"""Carries a timestamp request over HTTP. No failure quotes an address, which may hold a password."""

import base64
import ssl
import threading
import urllib.request
from concurrent.futures import Future
from http.client import HTTPException, InvalidURL
from urllib.error import HTTPError, URLError
from urllib.parse import unquote_to_bytes, urlsplit

from releaserecord.problems import MachineFailure

_TIMEOUT_SECONDS = 20
_LARGEST_REPLY = 1_000_000
_HEADERS = {
    "Content-Type": "application/timestamp-query",
    "Accept": "application/timestamp-reply, application/timestamp-response",
    "User-Agent": "releaserecord",
}


def post(url: str, query: bytes) -> bytes:
    """The body of the authority's reply, whatever type it claims. Raises `MachineFailure`, which says why."""
    reply: Future[bytes] = Future()

    def exchange() -> None:
        try:
            reply.set_result(_send(url, query))
        except Exception as error:  # raised again by `result`
            reply.set_exception(error)

    # A socket's timeout starts again with every byte, so only a thread can limit the whole exchange.
    threading.Thread(target=exchange, daemon=True).start()
    try:
        body = reply.result(_TIMEOUT_SECONDS)
    except (OSError, HTTPException, ValueError) as error:
        raise MachineFailure(f"the timestamp authority {_explain(error)}") from None
    if len(body) > _LARGEST_REPLY:
        raise MachineFailure(f"the timestamp authority sent over {_LARGEST_REPLY:,} bytes, which is no timestamp")
    return body


class _PostAgain(urllib.request.HTTPRedirectHandler):
    """Follows a redirect with the query, which urllib would drop, and without the password."""

    def __init__(self, query: bytes) -> None:
        self.query = query

    def redirect_request(
        self, req: object, fp: object, code: int, msg: str, headers: object, newurl: str
    ) -> urllib.request.Request:
        return _request_to(newurl, self.query)


def _send(url: str, query: bytes) -> bytes:
    opener = urllib.request.build_opener(_PostAgain(query))
    with opener.open(_request_to(url, query), timeout=_TIMEOUT_SECONDS) as response:
        return bytes(response.read(_LARGEST_REPLY + 1))


def _request_to(url: str, query: bytes) -> urllib.request.Request:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise InvalidURL
    credentials, _, host = parts.netloc.rpartition("@")
    request = urllib.request.Request(parts._replace(netloc=host).geturl(), query, _HEADERS)
    if credentials:
        user, _, password = credentials.partition(":")
        encoded = base64.b64encode(unquote_to_bytes(f"{user}:{password}")).decode()
        request.add_header("Authorization", f"Basic {encoded}")
    return request


def _explain(error: BaseException | str) -> str:
    if isinstance(error, HTTPError):
        return f"answered with HTTP status {error.code}"
    if isinstance(error, URLError):
        return _explain(error.reason)
    if isinstance(error, ssl.SSLCertVerificationError):
        return (
            f"has a TLS certificate that was not accepted ({error.verify_message}): "
            "if its CA is your own, name the CA's file in SSL_CERT_FILE"
        )
    if isinstance(error, ssl.SSLError):
        return f"could not be reached, because TLS failed ({error.reason})"
    if isinstance(error, TimeoutError):
        return f"did not answer within {_TIMEOUT_SECONDS} seconds"
    if isinstance(error, OSError):
        return f"could not be reached ({error.strerror or error}): check the address, http_proxy and https_proxy"
    if isinstance(error, InvalidURL | ValueError | str):
        return "or its proxy has an address that is not valid: write it as http://HOST/PATH or https://HOST/PATH"
    return "sent an answer that was cut short, or was not HTTP"
