"""The release, and in full whatever page 1 left out or cut short."""

from collections.abc import Iterator, Sequence

from releaserecord.report.layout.blocks import Block, Bullets, Fact, Facts, Group, Heading, Paragraph
from releaserecord.report.layout.document import Layout
from releaserecord.report.layout.pieces import more_note
from releaserecord.report.pages.record.gates import ALL_GATES, gates_table
from releaserecord.report.pages.record.page import RecordPage
from releaserecord.report.pages.record.summary import OTHER_POINTS, OTHER_POINTS_ANCHOR, left_for_page_two
from releaserecord.report.words.gate_sorts.wording import is_range
from releaserecord.report.words.gates import GateRow
from releaserecord.report.words.prose import Text, cap

_MOST_GATES = 40
_RANGES = "A range runs from the best to the worst that missing results allow. Page 1 gives one figure from within it."


def release(page: RecordPage, layout: Layout) -> Iterator[Block]:
    """What was released, and every gate in full."""
    released, summary, room = page.assessment.bundle.release, page.summary, layout.room
    facts = [
        Fact("System", released.system),
        Fact("Version", released.version),
        Fact("Purpose", released.purpose),
        Fact("Owner", released.owner),
        *(Fact(name, value) for name, value in released.details.items()),
        Fact("Rollback", released.rollback),
        Fact("Keep this record until", str(released.retain_until or "")),
    ]
    blocks: list[Block] = [
        Heading(2, "The release", "release"),
        Facts(facts),
        *_listed(OTHER_POINTS, left_for_page_two(summary, room), OTHER_POINTS_ANCHOR),
        *_gates(summary.gates),
        *_listed("Doubts about the evidence", summary.doubts),
    ]
    yield Group(blocks)


def _listed(title: str, lines: Sequence[Text], anchor: str | None = None) -> Iterator[Block]:
    if lines:
        yield Heading(3, title, anchor)
        yield Bullets(lines)


def _gates(gates: list[GateRow]) -> Iterator[Block]:
    listed = cap(gates, _MOST_GATES)
    yield Heading(3, ALL_GATES)
    if any(row.result and is_range(row.result) for row in listed.shown):
        yield Paragraph(_RANGES, "quiet lead-in")
    yield gates_table(listed.shown)
    yield more_note(listed.more, "requirements, none worse than these, are")
