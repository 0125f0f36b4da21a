"""Lays a document's blocks out, as HTML and as a PDF whose summary fits on its first page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from releaserecord.report.layout.blocks import Block, Group
from releaserecord.report.layout.printing import Box, Printed, report_lacking
from releaserecord.resources import shipped
from releaserecord.text import printable

END_OF_SUMMARY = "end-of-summary"
"""The anchor that must land on page 1."""


ISSUER = "issuer"
"""The name of the issuer's signature field."""


def signature_anchor(field: str) -> str:
    """The id of a field's box. A field's name holds a user's text, which an id must not."""
    return f"signature-{field.encode().hex()}"


@dataclass(frozen=True)
class Room:
    """How much page 1 shows. Whatever it leaves out or cuts short is given in full on the next pages."""

    gates: int
    evaluations: int
    notes: int
    """How many points are shown, beside those that page 1 must have."""
    characters: int
    style: str = ""


ROOMS = (
    Room(gates=10, evaluations=2, notes=4, characters=480),
    Room(gates=8, evaluations=2, notes=4, characters=320, style="tight"),
    Room(gates=6, evaluations=2, notes=4, characters=320, style="tighter"),
    Room(gates=4, evaluations=1, notes=3, characters=240, style="tighter"),
    Room(gates=3, evaluations=1, notes=2, characters=200, style="tighter"),
    Room(gates=2, evaluations=1, notes=1, characters=110, style="tighter"),
    Room(gates=1, evaluations=1, notes=1, characters=50, style="tighter"),
)


@dataclass(frozen=True)
class Layout:
    """What one rendering of a document is for."""

    room: Room = ROOMS[0]
    sealed: bytes | None = None
    """The JSON that the HTML page carries. None for the PDF, which has it as an attachment."""
    is_trial: bool = False
    """Whether page 1 alone is laid out, to see if it fits."""

    @property
    def on_screen(self) -> bool:
        return self.sealed is not None


@dataclass(frozen=True)
class Document:
    """Gives the same blocks as HTML and as a PDF."""

    title: str
    created: str
    footer: str
    """Goes into the style sheet, so it must hold none of a user's text."""
    first_page: Callable[[Layout], Sequence[Block]]
    other_pages: Callable[[Layout], Sequence[Block]]
    signing_terms: str = ""
    """For the signing page, which finds them in the head of a record's HTML."""

    def html(self, data: bytes) -> bytes:
        """Carries `data`, the sealed JSON. The page is left open at its end, where its seal and sign-offs are added."""
        return self.render(Layout(sealed=data)).encode()

    def pdf(self, attachments: Mapping[str, bytes], fields: list[str]) -> tuple[bytes, dict[str, Box]]:
        """The PDF, and where each field's box is. Raises `MachineFailure` if it cannot be laid out."""
        # Only writing the PDF shows which characters no font has. It is then laid out again with their code points.
        lacking: set[str] = set()
        while True:
            printed = self._printed(Layout(), lacking)
            pdf, found_lacking = printed.write(attachments)
            if found_lacking <= lacking:
                break
            lacking |= found_lacking
        if lacking:
            report_lacking(lacking)
        return pdf, {field: printed.box(signature_anchor(field)) for field in fields}

    def render(self, layout: Layout) -> str:
        """The HTML for one layout."""
        blocks = list(self.first_page(layout))
        if not layout.is_trial:
            blocks.append(Group(self.other_pages(layout)))
        template = _environment().get_template("document.html.j2")
        return template.render(
            title=self.title,
            created=self.created,
            footer=self.footer,
            signing_terms=self.signing_terms,
            on_screen=layout.on_screen,
            blocks=blocks,
        )

    def _printed(self, layout: Layout, lacking: set[str]) -> Printed:
        """The whole document, with the roomiest page 1 that fits."""
        printed = Printed(self.render(layout), lacking)
        if printed.page_of(END_OF_SUMMARY) == 0:
            return printed
        return Printed(self.render(replace(layout, room=self._tighter_room(lacking))), lacking)

    def _tighter_room(self, lacking: set[str]) -> Room:
        for room in ROOMS[1:-1]:
            trial = Printed(self.render(Layout(room, is_trial=True)), lacking)
            if trial.page_of(END_OF_SUMMARY) == 0:
                return room
        return ROOMS[-1]


def web_page(title: str, created: str, blocks: Sequence[Block], style_sheet: str) -> str:
    """An unsigned page for a screen, in the documents' style and with one more of the shipped style sheets."""
    template = _environment().get_template("document.html.j2")
    return template.render(title=title, created=created, on_screen=True, blocks=blocks, style_sheet=style_sheet)


@cache
def _environment() -> Environment:
    """Every value is made printable and then escaped, so users' text stays text."""
    return Environment(
        loader=FileSystemLoader(shipped("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _printable(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    return value
