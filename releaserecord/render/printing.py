"""HTML to PDF/A-3u through WeasyPrint, with nothing fetched and no warning ignored."""

import contextlib
import io
import logging
import re
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from releaserecord.problems import MachineFailure
from releaserecord.text import code_point

Box = tuple[int, tuple[int, int, int, int]]
log = logging.getLogger("releaserecord")
_PANGO = {
    "darwin": "brew install pango",
    "debian": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "alpine": "apk add pango font-dejavu",
    "arch": "sudo pacman -S pango",
}
_FONTS = (("\u2e80", "\ud7ff", "fonts-noto-cjk"), ("\U0001f000", "\U0001faff", "fonts-noto-color-emoji"))


def _without_pango() -> MachineFailure:
    import platform

    systems = [sys.platform]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += f"{release.get('ID')} {release.get('ID_LIKE')}".split()
    command = next((_PANGO[name] for name in systems if name in _PANGO), "your system's package for Pango")
    return MachineFailure(f"writing a PDF needs Pango and HarfBuzz, which are missing. Install them with: {command}")


def load_weasyprint() -> Any:
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            import weasyprint  # without Pango, it prints its own advice before it fails
    except OSError:
        raise _without_pango() from None
    return weasyprint


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


@contextlib.contextmanager
def _strictly() -> Iterator[set[str]]:
    """Collects the characters that no font has. Any other warning means that the page is not what was meant."""
    logger, handler, lacking = logging.getLogger("weasyprint"), _Warnings(), set[str]()
    logger.addHandler(handler)
    try:
        yield lacking
    finally:
        logger.removeHandler(handler)
    for message in handler.messages:
        if found := re.match(r"\.notdef glyph .*\(U\+([0-9A-F]+)\)$", message, re.S):
            lacking.add(chr(int(found[1], 16)))
        elif "harfbuzz-subset" in message.lower():
            raise _without_pango()
        else:
            raise MachineFailure(f"the PDF could not be laid out: {message}")


class Printed:
    """A laid-out document. Characters that no installed font has are shown as their code points."""

    def __init__(self, html: str, lacking: set[str]) -> None:
        weasyprint = load_weasyprint()

        class NoFetching(weasyprint.URLFetcher):  # type: ignore[misc, name-defined]
            def fetch(self, url: str, headers: object = None) -> None:
                raise ValueError(f"a document fetches nothing: {url}")

        html = html.translate({ord(character): code_point(character) for character in lacking})
        with _strictly():
            self.document = weasyprint.HTML(string=html, url_fetcher=NoFetching()).render(pdf_variant="pdf/a-3u")

    def page_of(self, anchor: str) -> int:
        return next(index for index, page in enumerate(self.document.pages) if anchor in page.anchors)

    def box(self, anchor: str) -> Box:
        page = self.document.pages[index := self.page_of(anchor)]
        left, top, right, bottom = page.anchors[anchor]
        x1, y1, x2, y2 = (round(0.75 * pixels) for pixels in (left, page.height - bottom, right, page.height - top))
        return index, (x1, y1, x2, y2)

    def write(self, attachments: Mapping[str, bytes]) -> tuple[bytes, set[str]]:
        """The PDF, and the characters that it lacks a font for."""
        attach = load_weasyprint().Attachment
        attached = [attach(string=data, name=name, relationship="Data") for name, data in attachments.items()]
        with _strictly() as lacking:
            pdf = self.document.write_pdf(pdf_variant="pdf/a-3u", attachments=attached)
        return pdf, lacking


def report_lacking(characters: set[str]) -> None:
    packages = {next((name for low, high, name in _FONTS if low <= c <= high), "fonts-noto-core") for c in characters}
    log.warning(
        "No installed font has %s, so the PDF shows code points. Install %s to print such text.",
        ", ".join(map(code_point, sorted(characters)[:5])) + " and others" * (len(characters) > 5),
        " and ".join(sorted(packages)),
    )
