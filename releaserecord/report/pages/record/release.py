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
from releaserecord.report.words.prose import Text, cap, cut

_MOST_GATES = 40
_RANGES = "A range runs from the best to the worst that missing results allow. Page 1 gives one figure from within it."


def release(page: RecordPage, layout: Layout) -> Iterator[Block]:
    """What was released, and every gate in full."""
    released, summary, room = page.assessment.bundle.release, page.summary, layout.room
    facts = [
        _if_cut("System", released.system, room.characters // 2),
        _if_cut("Version", released.version, room.characters // 4),
        _if_cut("Purpose", released.purpose, room.characters),
        _if_cut("Owner", released.owner, room.characters // 2),
        *(Fact(name, value) for name, value in released.details.items()),
        Fact("Rollback", released.rollback),
        Fact("Keep this record until", str(released.retain_until or "")),
    ]
    blocks: list[Block] = [
        Heading(2, "The release", "release"),
        *([Facts(facts, "dense")] if any(fact.value for fact in facts) else []),
        *_listed(OTHER_POINTS, left_for_page_two(summary, room), OTHER_POINTS_ANCHOR),
        *_gates(summary.gates, has_coverage=any(one.figures.counts.escalated for one in page.evaluations)),
        *_listed("Doubts about the evidence", summary.doubts),
    ]
    yield Group(blocks)


def _if_cut(name: str, value: str, most: int) -> Fact:
    """Empty if the head of page 1, which has room for `most` characters of it, gives it whole."""
    return Fact(name, None if cut(value, most) == value else value)


def _listed(title: str, lines: Sequence[Text], anchor: str | None = None) -> Iterator[Block]:
    if lines:
        yield Heading(3, title, anchor)
        yield Bullets(lines)


def _gates(gates: list[GateRow], has_coverage: bool) -> Iterator[Block]:
    listed = cap(gates, _MOST_GATES)
    yield Heading(3, ALL_GATES)
    if any(row.result and is_range(row.result) for row in listed.shown):
        yield Paragraph(_RANGES, "quiet lead-in")
    yield gates_table(listed.shown, has_coverage)
    yield more_note(listed.more, "requirements, none worse than these, are")
