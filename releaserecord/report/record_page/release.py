"""The release, and in full whatever page 1 left out or cut short."""

from collections.abc import Iterator

from releaserecord.report.blocks import Block, Bullets, Fact, Facts, Group, Heading
from releaserecord.report.gates import GateRow
from releaserecord.report.layout import Layout, Room
from releaserecord.report.pieces import more_note
from releaserecord.report.prose import cap
from releaserecord.report.record_page.gates import gates_table
from releaserecord.report.record_page.page import RecordPage
from releaserecord.report.summary import NOT_SHOWN

_MOST_GATES = 40


def release(page: RecordPage, layout: Layout) -> Iterator[Block]:
    """Starts page 2."""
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
        *_in_full("Points to note", summary.alerts, room.notes, room),
        *_in_full(NOT_SHOWN, summary.not_shown, room.notes, room),
        *_in_full("History", summary.history, room.notes // 2, room),
        *_gates(summary.gates, room),
    ]
    yield Group(blocks, "new-page")


def _in_full(title: str, lines: list[str], most: int, room: Room) -> Iterator[Block]:
    if len(lines) > most or any(len(line) > room.characters for line in lines):
        yield Heading(3, title)
        yield Bullets(lines)


def _is_cut(gate: GateRow, room: Room) -> bool:
    return len(gate.title) > room.characters // 2 or len(gate.note) > room.characters


def _gates(gates: list[GateRow], room: Room) -> Iterator[Block]:
    if len(gates) > room.gates or any(_is_cut(gate, room) for gate in gates):
        listed = cap(gates, _MOST_GATES)
        yield Heading(3, "All gates")
        yield gates_table(listed.shown, 2000, with_reasons=True)
        yield more_note(listed.more, "gates, none worse than these, are")
    elif any(gate.why for gate in gates):
        yield Heading(3, "Why these limits")
        yield Facts([Fact(f"{gate.title}, {gate.limit}", gate.why) for gate in gates], "half")
