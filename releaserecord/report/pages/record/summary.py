"""Page 1 of the record, for a reader who has no statistics and no other page."""

from collections.abc import Iterator, Sequence

from releaserecord.report.charts.strips import LIMIT_KEYS, portions_bar
from releaserecord.report.layout.blocks import Block, Bullets, Group, Heading, Legend, Paragraph
from releaserecord.report.layout.document import Layout, Room
from releaserecord.report.layout.pieces import end_of_summary, masthead, more_note
from releaserecord.report.pages.record import sign_offs
from releaserecord.report.pages.record.gates import ALL_GATES, plain_gates_table
from releaserecord.report.pages.record.page import Findings, RecordPage
from releaserecord.report.words import summary as words
from releaserecord.report.words.prose import Text, bold, cap, cut, cut_names, line, named, styled

_FIRST_NOTE = 240
"""The first note of a list matters most, so it keeps this many characters however crowded the page is."""


def first_page(page: RecordPage, layout: Layout) -> list[Block]:
    """As much of the summary as the layout has room for."""
    room, findings = layout.room, Findings(page.assessment, page.summary)
    opening = [masthead(page.kind, page.record, layout), _about(findings, room)]
    rest = list(_what_the_test_showed(findings, room))
    rule_says_it_all = page.assessment.verdict == "pass" and not (page.record.roles or page.is_review)
    if not rule_says_it_all:
        rest.append(_next_step(findings, room))
    rest += [*_grounds(findings, room), _closing(page)]
    return [
        Group(opening, f"summary opening {room.style}"),
        *sign_offs.decided(page, layout),
        Group(rest, f"summary {room.style}"),
    ]


def findings_blocks(page: Findings, room: Room) -> list[Block]:
    """The part of page 1 that needs no signature."""
    blocks = [_about(page, room), *_what_the_test_showed(page, room), _next_step(page, room), *_grounds(page, room)]
    return [Group(blocks, "summary")]


def _about(page: Findings, room: Room) -> Block:
    """What the release is, and whose."""
    release = page.assessment.bundle.release
    details = [f"{name}: {value}" for name, value in release.details.items()]
    about = "; ".join([f"Owner: {_shortened(release.owner, room, 0.4)}", *details])
    return Paragraph(line(named(_shortened(release.purpose, room)), " ", styled("quiet", _shortened(about, room))))


def _what_the_test_showed(page: Findings, room: Room) -> Iterator[Block]:
    """The finding, and what a reader must not miss."""
    verdict = page.assessment.verdict
    longest = max(2 * room.characters, _FIRST_NOTE)
    if page.summary.passed_in_part:
        longest += _FIRST_NOTE  # the reason must not crowd out the other figure
    finding: list[Block] = [
        Heading(4, words.FOUND),
        Paragraph(page.summary.headline, "headline"),
        Paragraph(cut(page.summary.finding, longest)),
    ]
    yield Group(finding, f"finding {verdict}")
    for alert in page.summary.alerts[: room.notes]:
        yield Paragraph(cut(alert, max(room.characters, _FIRST_NOTE)), "alert")


def _next_step(page: Findings, room: Room) -> Block:
    step = cut(page.summary.next_step, _FIRST_NOTE + max(room.characters, _FIRST_NOTE))
    return Paragraph(line(bold(f"{words.NEXT}:"), " ", step))


def _grounds(page: Findings, room: Room) -> Iterator[Block]:
    """Everything that a decision rests on."""
    summary = page.summary
    yield from _tested(page, room)
    yield from _peoples_work(page, room)
    yield from _gates(page, room)
    over_limit = [cut_names(text, room.characters // 3) for text in summary.slices_over_limit]
    yield from _notes(words.OVER_LIMIT, over_limit, room.asides)
    yield from _notes(words.NOT_SHOWN, _all_shortened(summary.not_shown, room), room.notes)
    yield from _notes("History", _all_shortened(summary.history, room), room.asides)


def _shortened(text: str, room: Room, share: float = 1) -> str:
    return cut(text, int(share * room.characters))


def _all_shortened(notes: list[str], room: Room) -> list[str]:
    first = [cut(note, max(room.characters, _FIRST_NOTE)) for note in notes[:1]]
    return first + [_shortened(note, room) for note in notes[1:]]


def _tested(page: Findings, room: Room) -> Iterator[Block]:
    every = page.summary.tested
    tested = cap(every, room.evaluations)
    yield Heading(4, words.TESTED)
    for each in tested.shown:
        text = cut_names(each.paragraph, room.characters // 2)
        if len(every) > 1:
            yield Paragraph(line(bold(named(_shortened(each.name, room, 0.3)), ":"), " ", text))
        else:
            yield Paragraph(text)
        if each.comparison:
            yield Paragraph(cut_names(each.comparison, room.characters // 2))
    yield more_note(tested.more, "test is" if tested.more == 1 else "tests are", "the pages that follow")


def _peoples_work(page: Findings, room: Room) -> Iterator[Block]:
    work, tested = page.summary.peoples_work, page.summary.tested
    yield Heading(4, words.PEOPLES_WORK)
    yield Paragraph(" ".join(_all_shortened(work, room)))
    if len(tested) == 1:
        yield portions_bar(tested[0].portions)


def _gates(page: Findings, room: Room) -> Iterator[Block]:
    shown = [gate for gate in page.summary.gates[: room.gates] if not gate.is_minor]
    others = page.summary.gates[len(shown) :]
    yield Heading(4, words.REQUIREMENTS)
    yield Paragraph(cut(page.summary.whose_limits, max(room.characters, _FIRST_NOTE)))
    yield plain_gates_table(shown, room.characters // 2)
    if any(gate.plain.picture for gate in shown):
        yield Legend(LIMIT_KEYS, words.PICTURE_KEY)
    if others:
        unmet = sum(gate.status != "pass" for gate in others)
        how_many = f"{unmet:,}" if unmet else "none"
        yield Paragraph(bold(f"{len(others):,} more, {how_many} of them unmet; see “{ALL_GATES}”."))


def _notes(title: str, lines: Sequence[Text], most: int) -> Iterator[Block]:
    if not lines:
        return
    notes = cap(lines, most)
    items = list(notes.shown)
    if notes.more:
        items[-1] = line(items[-1], " ", bold(f"{notes.more:,} more, under “The release”."))
    yield Heading(4, title)
    yield Bullets(items)


def _closing(page: RecordPage) -> Block:
    if page.assessment.bundle.history:
        return Paragraph(end_of_summary("\u00a0"), "end")
    return Paragraph(line("No archive was consulted, so earlier attempts are not shown", end_of_summary(".")), "aside")
