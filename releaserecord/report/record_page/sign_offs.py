"""Who must sign, and where their signatures go."""

from collections.abc import Iterator

from releaserecord.report.blocks import Block, Group, Heading, Paragraph
from releaserecord.report.layout import Layout
from releaserecord.report.pieces import signatures
from releaserecord.report.prose import Text, bold, joined, line
from releaserecord.report.record_page.page import RecordPage


def in_print(page: RecordPage, layout: Layout) -> Iterator[Block]:
    """The section as the PDF has it, with a box for each signature."""
    if not layout.on_screen:
        yield _sign_offs(page, layout, "A role whose box is empty has not signed.")


def on_screen(page: RecordPage, layout: Layout) -> Iterator[Block]:
    """The section as the HTML has it."""
    if layout.on_screen:
        yield _sign_offs(page, layout, "A role that is not shown below has not signed.")


def _sign_offs(page: RecordPage, layout: Layout, how_to_tell: str) -> Block:
    said, verdict = [_who_must_sign(page.record.roles)], page.assessment.verdict
    if verdict != "pass":
        said.append(
            f"As the verdict is {verdict}, a role can only reject the release or accept the risk, with a reason."
        )
    lead = Paragraph(joined(" ", [*said, how_to_tell]), "lead-in")
    return Group([Heading(2, "Sign-offs", "sign-offs"), lead, signatures(page.record, layout)])


def _who_must_sign(roles: list[str]) -> Text:
    if not roles:
        return "The bundle names no role that must sign. The organisation's trust file may name some."
    return line(
        "The release is cleared only when each of these roles has signed: ",
        bold(", ".join(roles)),
        ". The organisation's trust file may name more.",
    )
