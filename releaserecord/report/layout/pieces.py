"""The pieces that several sections, or both documents, are built from."""

from base64 import b64encode
from collections.abc import Sequence

from releaserecord.record.documents.content import Content
from releaserecord.record.figures.assessment import Status
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.metrics import RateMetric
from releaserecord.report.layout.blocks import Block, Group, Masthead, Paragraph, SignatureBox
from releaserecord.report.layout.document import END_OF_SUMMARY, ISSUER, Layout, signature_anchor
from releaserecord.report.words import digits
from releaserecord.report.words.prose import Span, Text, code, cut, line, named, small, styled

MOST_ROWS = 25
"""A longer table keeps its weakest rows."""
_MARKS: dict[Status, str] = {"pass": "✓", "fail": "✗", "unproven": "?"}
_LONG_TITLE = 44
_FEW_ROWS = 8


def whole(*blocks: Block) -> Group:
    """Blocks that stay together on one page."""
    return Group(blocks, "whole")


def frame_for(rows: Sequence[object]) -> str:
    """The frame of a table that stays on one page if it is short."""
    return "scroll whole" if len(rows) <= _FEW_ROWS else "scroll"


def figure_text(shown: digits.Shown) -> Text:
    """A figure, with its counts in small type."""
    if shown.counts:
        return line(shown.lead, " ", small(shown.counts))
    return shown.lead


def rate_text(rate: Rate, metric: RateMetric | None) -> Text:
    """A rate for a table, with its counts in small type."""
    return figure_text(digits.shown(rate, metric))


def status_word(status: Status) -> str:
    """As `✓ Pass`."""
    return f"{_MARKS[status]} {status.capitalize()}"


def status_text(status: Status, explanation: str) -> Text:
    """A status in its colour, and then its explanation."""
    return line(styled(f"status {status}", f"{status_word(status)}."), f" {explanation}")


def more_note(more: int, what: str, place: str = "the record's JSON") -> Paragraph:
    """Says where the rows are that a table left out, if any."""
    return Paragraph(f"{more:,} more {what} in {place}." if more else None, "quiet")


def masthead(kind: str, content: Content, layout: Layout) -> Masthead:
    """The kind of document, its issuer, and the release as its title."""
    system, version, most = content.subject.system, content.subject.version, layout.room.characters
    return Masthead(
        kind=kind,
        issued=line(f"Issued {content.issued_at[:10]} by ", named(content.issuer.name)),
        system=cut(system, most // 2),
        version=cut(version, most // 4),
        style="long" if len(system + version) > _LONG_TITLE else "",
    )


def end_of_summary(text: str = "") -> Span:
    """Marks the last thing that must be on page 1."""
    return Span((text,), "span", {"id": END_OF_SUMMARY})


def sealed_json(content: Content, layout: Layout) -> Text:
    """The name of the JSON inside the document. On a screen it is the link that holds it, which `verify` reads."""
    name = f"{content.name}.json"
    if layout.sealed is None:
        return code(name)
    address = "data:application/json;base64," + b64encode(layout.sealed).decode()
    return Span((name,), "a", {"id": "sealed-json", "href": address, "download": name})


def signatures(content: Content, layout: Layout) -> Block:
    """In a PDF, the box for the issuer's signature. On a screen, who issued it and when."""
    if layout.on_screen:
        time = content.issued_at.replace("T", " ").replace("Z", " UTC")
        return Paragraph(line("Issued by ", named(content.issuer.name), f", {time}."))
    return SignatureBox("Issuer's signature", signature_anchor(ISSUER))
