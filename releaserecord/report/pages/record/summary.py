"""Page 1 of the record, for a reader who has no statistics and no other page."""

from collections.abc import Iterator

from releaserecord.report.caveats import Point
from releaserecord.report.layout.blocks import Block, Bullets, Group, Heading, Paragraph
from releaserecord.report.layout.document import Layout, Room
from releaserecord.report.layout.pieces import end_of_summary, masthead, more_note
from releaserecord.report.pages.record import sign_offs
from releaserecord.report.pages.record.gates import ALL_GATES, plain_gates_table
from releaserecord.report.pages.record.page import Findings, RecordPage
from releaserecord.report.words import summary as words
from releaserecord.report.words.digits import plural
from releaserecord.report.words.key_figures import LargeFigure
from releaserecord.report.words.points import for_page_one
from releaserecord.report.words.prose import (
    Text,
    bold,
    cap,
    cut,
    cut_name,
    cut_names,
    joined,
    line,
    link,
    named,
    sentences,
    styled,
)

OTHER_POINTS, OTHER_POINTS_ANCHOR = "What else could change your mind", "other-points"
_ESSENTIAL = 240
"""What a reader must not miss keeps this many characters, however crowded the page is."""


def first_page(page: RecordPage, layout: Layout) -> list[Block]:
    """As much of the summary as the layout has room for."""
    room, findings = layout.room, Findings(page.assessment, page.summary)
    opening = [masthead(page.kind, page.record, layout), _about(findings, room)]
    shown = for_page_one(page.summary.points, room.notes)
    rest = [
        *_findings(findings, room),
        *_points(shown, room),
        _more_points(len(page.summary.points), len(shown), layout),
        Paragraph(end_of_summary("\u00a0"), "end"),
    ]
    return [
        Group(opening, f"summary opening {room.style}"),
        *sign_offs.decided(page, layout),
        Group(rest, f"summary {room.style}"),
    ]


def findings_blocks(page: Findings, room: Room) -> list[Block]:
    """The part of page 1 that needs no signature, with every point, as no page follows."""
    return [Group([_about(page, room), *_findings(page, room), *_points(page.summary.points, room)], "summary")]


def left_for_page_two(summary: words.Summary, room: Room) -> list[Text]:
    """In full, the points that page 1 leaves out, and then whatever it cuts short."""
    shown = for_page_one(summary.points, room.notes)
    left = [point.text for point in summary.points if point not in shown]
    left += [point.text for point in shown if _point(point.text, room) != point.text]
    if _next_step(summary, room) != summary.next_step:
        left.append(summary.next_step)
    return left


def _about(page: Findings, room: Room) -> Block:
    """What the release is, and whose."""
    release, most = page.assessment.bundle.release, room.characters
    details = [f"{name}: {value}" for name, value in release.details.items()]
    about = "; ".join([f"Owner: {cut(release.owner, most // 2)}", *details])
    return Paragraph(line(named(cut(release.purpose, most)), " ", styled("quiet", cut(about, most))))


def _findings(page: Findings, room: Room) -> Iterator[Block]:
    yield from _what_the_test_showed(page, room)
    yield from _large_figures(page.summary, room)
    yield from _requirements(page.summary, room)


def _what_the_test_showed(page: Findings, room: Room) -> Iterator[Block]:
    summary = page.summary
    why = cut(summary.why, 2 * max(room.characters, _ESSENTIAL))  # a reason must not crowd out its other figure
    tests = cap([cut_names(test.in_brief, room.characters // 3) for test in summary.tested], room.evaluations + 1)
    tested = line(joined("; ", tests.shown), f"; and {tests.more:,} more." if tests.more else ".")
    standing = "unproven" if summary.passed_in_part else page.assessment.verdict
    yield Heading(4, words.FOUND)
    yield Paragraph(line(bold(styled(standing, f"{summary.headline}.")), " ", why), "finding")
    if gravest := _gravest(summary.points):
        yield Paragraph(_warning(_point(gravest.text, room)))
    yield Paragraph(line("Tested on ", tested), "quiet")
    yield Paragraph(line(bold("Next:"), " ", _next_step(summary, room)))


def _next_step(summary: words.Summary, room: Room) -> str:
    return cut(summary.next_step, _ESSENTIAL + max(room.characters, _ESSENTIAL))


def _large_figures(summary: words.Summary, room: Room) -> Iterator[Block]:
    tests = cap(list(summary.large_figures.items()), room.evaluations)
    for name, figures in tests.shown:
        if len(summary.tested) > 1:
            yield Paragraph(bold(named(cut_name(name, room.characters // 2, summary.large_figures))), "of-figures")
        yield Group([_large_figure(each, room) for each in figures], "large-figures")
    yield more_note(tests.more, "test is" if tests.more == 1 else "tests are", "the pages that follow")
    yield Paragraph(cut(summary.who_takes_the_work, _ESSENTIAL + room.characters))


def _large_figure(large: LargeFigure, room: Room) -> Block:
    details = [Paragraph(cut(detail, max(room.characters, _ESSENTIAL) // 2)) for detail in large.details]
    return Group([Paragraph(large.label, "label"), Paragraph(large.figure, "large"), *details])


def _requirements(summary: words.Summary, room: Room) -> Iterator[Block]:
    shown = [gate for gate in summary.gates[: room.gates] if not gate.is_minor]
    others = summary.gates[len(shown) :]
    yield Heading(4, words.REQUIREMENTS)
    yield plain_gates_table(shown, room.characters // 2)
    if others:
        unmet = sum(gate.status != "pass" for gate in others)
        how_many = f"{unmet:,} of them unmet" if unmet else "all met"
        yield Paragraph(bold(f"{len(others):,} more, {how_many}; see “{ALL_GATES}”."))
    whose = cut(summary.whose_limits, max(room.characters, _ESSENTIAL))
    yield Paragraph(sentences(words.could_be_text(shown), whose), "aside")


def _points(points: list[Point], room: Room) -> Iterator[Block]:
    gravest = _gravest(points)
    points = [point for point in points if point is not gravest]
    if gravest and not points:
        return
    yield Heading(4, words.POINTS)
    if points:
        texts = [(_point(point.text, room), point.is_grave) for point in points]
        yield Bullets([_warning(text) if is_grave else text for text, is_grave in texts])
    else:
        yield Paragraph("Nothing of weight, beyond the results above.")


def _gravest(points: list[Point]) -> Point | None:
    """It stands under the headline, and so is left out of the list."""
    return next((point for point in points if point.is_grave), None)


def _warning(text: Text) -> Text:
    return bold(styled("fail", text))


def _more_points(in_all: int, shown: int, layout: Layout) -> Block:
    if in_all == shown:
        return Paragraph(None)
    more = f"{in_all - shown:,} more" if shown else plural(in_all, "minor point")
    if layout.is_trial:  # the link would lead to a page that a trial leaves out
        return Paragraph(more, "aside")
    return Paragraph(link(OTHER_POINTS_ANCHOR, more, "to-page"), "aside")


def _point(text: Text, room: Room) -> Text:
    if isinstance(text, str):
        return cut(text, max(room.characters, _ESSENTIAL))
    return cut_names(text, room.characters // 3)
