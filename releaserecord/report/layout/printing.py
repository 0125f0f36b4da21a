"""HTML to PDF/A-3u through WeasyPrint, with nothing fetched and no warning ignored."""

import contextlib
import functools
import io
import logging
import platform
import re
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from releaserecord.problems import MachineFailure
from releaserecord.text import code_point

log = logging.getLogger("releaserecord")
_PANGO = {
    "darwin": "brew install pango",
    "debian": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "alpine": "apk add pango font-dejavu",
    "arch": "sudo pacman -S pango",
}
_POINTS_PER_PIXEL = 0.75
_MOST_NAMED = 5


class Box(NamedTuple):
    """A place in a PDF."""

    page: int
    """From 0."""
    rectangle: tuple[int, int, int, int]
    """Left, bottom, right and top, in points from the page's lower left corner."""


def _without_pango() -> MachineFailure:
    systems = [sys.platform]
    with contextlib.suppress(OSError):
        release = platform.freedesktop_os_release()
        systems += f"{release.get('ID')} {release.get('ID_LIKE')}".split()
    command = next((_PANGO[name] for name in systems if name in _PANGO), "your system's package for Pango")
    return MachineFailure(f"writing a PDF needs Pango and HarfBuzz, which are missing. Install them with: {command}")


def load_weasyprint() -> Any:
    """Imports WeasyPrint, which is slow. Raises `MachineFailure` if its system libraries, or all fonts, are missing."""
    try:
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            import weasyprint  # without Pango, it prints its own advice before it fails
    except OSError:
        raise _without_pango() from None
    _require_a_font()
    return weasyprint


@contextlib.contextmanager
def loading_weasyprint() -> Iterator[None]:
    """Imports WeasyPrint while the block runs, which saves time if the block mostly waits for native code.

    The import hides all that is printed meanwhile, so the block must neither warn nor prompt. If the import fails,
    nothing is raised here: it fails again when a document is laid out.
    """
    with ThreadPoolExecutor(1) as pool:
        pool.submit(load_weasyprint)
        yield


@functools.cache
def _require_a_font() -> None:
    """With none, Pango would kill the process."""
    from weasyprint.text.ffi import ffi, fontconfig

    settings = ffi.gc(fontconfig.FcInitLoadConfigAndFonts(), fontconfig.FcConfigDestroy)
    fonts = fontconfig.FcConfigGetFonts(settings, fontconfig.FcSetSystem)
    if fonts == ffi.NULL or fonts.nfont == 0:
        raise MachineFailure(
            "writing a PDF needs a font, and this machine has none. "
            "Install one, such as Debian's fonts-inter or Alpine's font-dejavu"
        )


class _Warnings(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


@contextlib.contextmanager
def _strictly() -> Iterator[set[str]]:
    """Collects the characters that no font has. Any other warning means that the page is not what was meant."""
    logger, handler = logging.getLogger("weasyprint"), _Warnings()
    lacking: set[str] = set()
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
        """Where the element with this anchor is. A page measures down from its top, and a PDF up from its foot."""
        index = self.page_of(anchor)
        page = self.document.pages[index]
        left, top, right, bottom = page.anchors[anchor]
        return Box(index, (_points(left), _points(page.height - bottom), _points(right), _points(page.height - top)))

    def write(self, attachments: Mapping[str, bytes]) -> tuple[bytes, set[str]]:
        """The PDF, and the characters that it lacks a font for."""
        attach = load_weasyprint().Attachment
        attached = [attach(string=data, name=name, relationship="Data") for name, data in attachments.items()]
        with _strictly() as lacking:
            pdf = self.document.write_pdf(pdf_variant="pdf/a-3u", attachments=attached, finisher=_list_attachments_once)
        return pdf, lacking


def _list_attachments_once(_: object, pdf: Any) -> None:
    """WeasyPrint puts each one twice into the catalogue's list of associated files."""
    if "AF" in pdf.catalog:
        pdf.catalog["AF"][:] = dict.fromkeys(pdf.catalog["AF"])


def _points(pixels: float) -> int:
    return round(_POINTS_PER_PIXEL * pixels)


def report_lacking(characters: set[str]) -> None:
    """Warns that no font has these characters, and names the packages that would."""
    named = ", ".join(map(code_point, sorted(characters)[:_MOST_NAMED]))
    if len(characters) > _MOST_NAMED:
        named += " and others"
    packages = " and ".join(sorted(set(map(_font_package, characters))))
    log.warning(
        "No installed font has %s, so the PDF shows code points. Install %s to print such text.", named, packages
    )


def _font_package(character: str) -> str:
    if "\u2e80" <= character <= "\ud7ff":
        return "fonts-noto-cjk"
    if "\U0001f000" <= character <= "\U0001faff":
        return "fonts-noto-color-emoji"
    return "fonts-noto-core"
