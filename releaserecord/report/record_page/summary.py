"""Page 1 of the record."""

from collections.abc import Iterator

from releaserecord.record.metrics import RateMetric
from releaserecord.record.metrics.overall import COVERAGE
from releaserecord.report import evaluation, labels
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.blocks import Banner, Block, Bullets, Group, Heading, Navigation, Paragraph, Tile, Tiles
from releaserecord.report.charts.strips import portions_bar
from releaserecord.report.layout import Layout, Room
from releaserecord.report.limits import target_text
from releaserecord.report.mapping import decided_text
from releaserecord.report.pieces import end_of_summary, masthead, more_note, status_word
from releaserecord.report.prose import (
    Text,
    bold,
    cap,
    cut,
    cut_names,
    joined,
    line,
    link,
    named,
    sentences,
    stacked,
    styled,
)
from releaserecord.report.record_page.gates import gates_table
from releaserecord.report.record_page.page import Findings, RecordPage, evaluation_anchor
from releaserecord.report.summary import NOT_SHOWN

_FIRST_NOTE = 240
"""The first note of a list matters most, so it keeps this many characters however crowded the page is."""


def first_page(page: RecordPage, layout: Layout) -> list[Block]:
    """As much of the summary as the layout has room for."""
    room = layout.room
    blocks = [
        masthead(page.kind, page.record, layout),
        *findings_blocks(Findings(page.assessment, page.evaluations, page.summary), room),
        _closing(page, layout),
    ]
    if layout.on_screen:
        blocks.append(_navigation(page))
    return [Group(blocks, room.style)]


def findings_blocks(page: Findings, room: Room) -> list[Block]:
    """The part of page 1 that needs no signature."""
    return [
        *_verdict(page, room),
        *_evaluations(page, room),
        *_gates(page, room),
        *_notes(NOT_SHOWN, page.summary.not_shown, room.notes, room),
        *_notes("History", page.summary.history, room.notes // 2, room),
    ]


def _shortened(text: str, room: Room, share: float = 1) -> str:
    return cut(text, int(share * room.characters))


def _verdict(page: Findings, room: Room) -> Iterator[Block]:
    release, verdict = page.assessment.bundle.release, page.assessment.verdict
    owner = styled("quiet", "Owner: ", named(_shortened(release.owner, room, 0.4)))
    details = "; ".join(f"{name}: {value}" for name, value in release.details.items())
    if details:
        owner = line(owner, styled("quiet", " · ", named(_shortened(details, room))))
    yield Paragraph(stacked(_shortened(release.purpose, room), owner))
    yield Banner(verdict, status_word(verdict), _shortened(page.summary.why, room, 1.5))
    for alert in page.summary.alerts[: room.notes]:
        yield Paragraph(_shortened(alert, room, 1.5), "alert")


def _evaluations(page: Findings, room: Room) -> Iterator[Block]:
    evaluations, queue_tiles = cap(page.evaluations, room.evaluations), _queue_tiles(page, room)
    for assessed in evaluations.shown:
        yield Heading(4, _evaluation_title(page, assessed, room))
        yield portions_bar(evaluation.portions(assessed))
        yield Tiles([*_rate_tiles(assessed), *queue_tiles])
        yield from _remarks(assessed, room)
        queue_tiles = [Tile() for _ in queue_tiles]  # the queue is shown once, and later rows line up with the first
    what = "evaluation is" if evaluations.more == 1 else "evaluations are"
    yield more_note(evaluations.more, what, "the pages that follow")
    for assessed in page.evaluations[room.evaluations :][: room.notes]:
        origin = joined(" ", [labels.split_text(assessed), labels.labels_text(assessed)])
        yield Paragraph(cut_names(line(named(assessed.name), ": ", origin), room.characters // 2), "quiet")


def _evaluation_title(page: Findings, assessed: AssessedEvaluation, room: Room) -> Text:
    title = f"What happened to {evaluation.size_text(assessed)}"
    if assessed.evaluation.k:
        title = f"The top {assessed.evaluation.k:,} places for {evaluation.size_text(assessed)}"
    if len(page.evaluations) > 1:
        return line(named(_shortened(assessed.name, room, 0.3)), f": {title}")
    return title


def _rate_tiles(assessed: AssessedEvaluation) -> list[Tile]:
    def tile(metric: RateMetric, counted: str) -> Tile:
        shown, rate = assessed.shown(metric), assessed.figures.rate(metric)
        if rate.value is None or rate.corrected:
            return Tile(metric.title, shown.lead, shown.counts)
        return Tile(metric.title, shown.lead, f"{shown.counts} {counted}")

    main, nouns = assessed.main_rate, assessed.nouns
    return [tile(COVERAGE, "answered"), tile(main, nouns.right if main.better == "higher" else nouns.wrong)]


def _queue_tiles(page: Findings, room: Room) -> list[Tile]:
    bundle, result = page.assessment.bundle, page.assessment.queue
    if bundle.queue is None or result is None:
        return []
    target, when = "None: no review", "in this test"
    if plan := bundle.review_queue:
        target = target_text(plan.wait_target)
        when = f"on {plan.observed.as_of.date()}" if plan.observed else "waiting for review"
    return [
        Tile("Queue owner", _shortened(bundle.queue.owner, room, 0.3), style="words"),
        Tile("Wait target", target, style="words"),
        Tile("Unresolved", f"{result.unresolved:,}", when),
    ]


def _remarks(assessed: AssessedEvaluation, room: Room) -> Iterator[Block]:
    for remark in (
        labels.split_text(assessed),
        joined(" ", [labels.labels_text(assessed), labels.opinions_text(assessed)]),
        decided_text(assessed),
        evaluation.least_covered_text(assessed),
        evaluation.cluster_text(evaluation.search_for_errors(assessed), most=1),
        evaluation.baseline_text(assessed),
    ):
        if remark:
            yield Paragraph(cut_names(remark, room.characters // 2))


def _gates(page: Findings, room: Room) -> Iterator[Block]:
    shown, others = page.summary.gates[: room.gates], page.summary.gates[room.gates :]
    yield Heading(4, "Gates")
    yield gates_table(shown, room.characters // 2)
    if others:
        unmet = sum(gate.status != "pass" for gate in others)
        how_many = f"{unmet:,}" if unmet else "none"
        yield Paragraph(f"{len(others):,} more, {how_many} of them unmet; see “All gates”.", "quiet")


def _notes(title: str, lines: list[str], most: int, room: Room) -> Iterator[Block]:
    if not lines:
        return
    notes = cap(lines, most)
    items: list[Text] = [cut(notes.shown[0], max(room.characters, _FIRST_NOTE))]
    items += [_shortened(note, room) for note in notes.shown[1:]]
    if notes.more:
        items.append(bold(f"{notes.more:,} more, under “The release”."))
    yield Heading(4, title)
    yield Bullets(items)


def _closing(page: RecordPage, layout: Layout) -> Block:
    bundle = page.assessment.bundle
    archive = None if bundle.history else "No archive was consulted, so earlier attempts are not shown."
    roles = "The bundle names no role that must sign off."
    if bundle.sign_off:
        roles = f"To be cleared, it needs sign-off for {_shortened(', '.join(bundle.sign_off), layout.room, 0.5)}."
    words = sentences(archive, roles, "This page does not change when people sign: approvals and rejections are under ")
    end = end_of_summary("\u00a0")
    if layout.is_trial:
        # The link's page number is not known yet, so a trial keeps a line to spare.
        return Paragraph(stacked(words + "Sign-offs.", end), "quiet closing")
    return Paragraph(line(words, link("sign-offs", "Sign-offs", "to-page"), ". ", end), "quiet closing")


def _navigation(page: RecordPage) -> Block:
    links = [link("release", "The release")]
    for number, assessed in enumerate(page.evaluations, start=1):
        links.append(link(evaluation_anchor(number), cut(assessed.name, 60)))
    if page.assessment.queue:
        links.append(link("queue", "Review queue"))
    links += [link("evidence", "Evidence"), link("methods", "Methods"), link("sign-offs", "Sign-offs")]
    return Navigation(links)
