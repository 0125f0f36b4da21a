"""Writes the signing page, or serves it to this computer."""

from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from releaserecord.problems import MachineFailure
from releaserecord.record.documents.sign_off import LONGEST_COMMENT, LONGEST_NAME
from releaserecord.report.signing_page import signing_page
from releaserecord.workflows.steps.writing import write_file


def write_signing_page(path: Path) -> None:
    """Raises `Refusal` if the file exists, or cannot be written."""
    write_file(path, _page())


def local_server(port: int) -> ThreadingHTTPServer:
    """Listens on this port, or on any free one for 0. Raises `MachineFailure` if it cannot."""
    try:
        return ThreadingHTTPServer(("127.0.0.1", port), _OnlyThePage)
    except OSError as error:
        raise MachineFailure(f"cannot serve on port {port}: {error.strerror}; give another with --port") from None


def _page() -> bytes:
    return signing_page(LONGEST_NAME, LONGEST_COMMENT)


class _OnlyThePage(BaseHTTPRequestHandler):
    """Answers every address with the page, and so serves no file."""

    def do_GET(self) -> None:
        page = _page()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page)))
        self.send_header("Content-Security-Policy", "frame-ancestors 'none'")
        self.end_headers()
        self.wfile.write(page)

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not worth a line each."""
