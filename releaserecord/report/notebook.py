"""Page 1 as a notebook shows it."""

from collections.abc import Sequence
from html import escape

from releaserecord.record.documents.record import Source
from releaserecord.record.documents.sign_off import Clearance
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.standards import SystemStandards
from releaserecord.report.layout.blocks import Block, Heading, Paragraph
from releaserecord.report.layout.document import Document, Layout, Room
from releaserecord.report.pages.record.page import Findings
from releaserecord.report.pages.record.summary import findings_blocks
from releaserecord.report.words.clearance import clearance_text
from releaserecord.report.words.prose import cut
from releaserecord.report.words.summary import summarise

NOT_SIGNED = "This is the result of a check. It is not signed, and clears no release."

# No pages follow, so there is room for far more than a sheet of paper holds.
_ROOM = Room(gates=100, evaluations=50, notes=100, characters=2_000)
_FRAME_STYLE = "width: 100%; height: 48rem; border: 1px solid #d5dae1; background: #fff; resize: vertical"


def signed_text(record_id: str) -> str:
    """The standing of a record that has just been built."""
    return f"From the signed record {record_id}. Only `verify` says whether its release is cleared."


def verified_text(record_id: str, clearance: Clearance, not_checked: Sequence[str]) -> str:
    """The standing of a verified record, whose figures are shown as this version recomputes them."""
    result = "is cleared" if clearance.cleared else "is NOT CLEARED"
    text = (
        f"The record {record_id[:12]} is authentic, and its release {result}: {clearance_text(clearance).rstrip('.')}."
    )
    if not_checked:
        text += f" Not checked: {'; '.join(not_checked)}."
    return text


def notebook_page(
    assessment: Assessment, sources: Sequence[Source], standing: str, standards: SystemStandards | None = None
) -> str:
    """Page 1, under a sentence that says what it is good for.

    It is in a sandboxed frame, so that no style passes between it and the notebook.
    """
    release = assessment.bundle.release
    title = f"{cut(release.system, 200)} {cut(release.version, 60)}"
    findings = Findings(assessment, summarise(assessment, sources, standards))
    blocks: list[Block] = [Paragraph(standing, "alert"), Heading(1, title), *findings_blocks(findings, _ROOM)]
    document = Document(title, created="", footer="", first_page=lambda _: blocks, other_pages=lambda _: [])
    return _framed(document.render(Layout(sealed=b"")))


def _framed(page: str) -> str:
    return f'<iframe sandbox="" title="Page 1" style="{_FRAME_STYLE}" srcdoc="{escape(page)}"></iframe>'
