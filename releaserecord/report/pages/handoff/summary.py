"""The top of the handoff, which must fit on page 1."""

from collections.abc import Iterator

from releaserecord.record.documents.handoff import HandoffClearance
from releaserecord.record.figures.forecast import Forecast
from releaserecord.report.layout.blocks import Banner, Block, Fact, Facts, Group, Paragraph, Tile, Tiles
from releaserecord.report.layout.document import Layout, Room
from releaserecord.report.layout.pieces import end_of_summary, masthead, status_text
from releaserecord.report.pages.handoff.page import HandoffPage
from releaserecord.report.words import digits
from releaserecord.report.words.clearance import clearance_text
from releaserecord.report.words.prose import Text, bold, cut, joined, line, sentence
from releaserecord.report.words.reasons import reason_text
from releaserecord.report.words.rota import advice_text, against_record_text, outcome_text, week_text
from releaserecord.report.words.staffing import (
    basis_text,
    change_text,
    left_out_of_log,
    stale_text,
    started_in_time,
    target_text,
    work_text,
)


def first_page(page: HandoffPage, layout: Layout) -> list[Block]:
    """Whether the release is cleared, the state of the queue, and what to expect."""
    blocks = [
        masthead(page.kind, page.handoff, layout),
        _clearance(page.handoff.clearance, layout.room),
        Paragraph(_stale(page), "alert"),
        Tiles(list(_tiles(page, layout.room))),
        Facts(list(_facts(page, layout.room)), "dense"),
    ]
    return [Group(blocks)]


def _clearance(clearance: HandoffClearance, room: Room) -> Block:
    reason = clearance_text(clearance.details) if clearance.details else clearance.reason or ""
    reason = reason.replace("`", "")
    if clearance.is_of_a_review:
        source = f"These figures are from a review ({cut(reason, room.characters)})."
        return Paragraph(f"{source} Only the release's own record says whether that is cleared.", "alert")
    if clearance.cleared:
        readers = "For the people who review what this system passes on."
        return Paragraph(f"{readers} The release was cleared when this was issued ({reason}).")
    warning = (
        f"This release is not cleared: {cut(reason, room.characters)}. "
        "Use this document to plan; it is no permission to deploy."
    )
    return Banner("fail", "✗ Not cleared", warning)


def _stale(page: HandoffPage) -> Text | None:
    words = stale_text(page.handoff)
    return line(bold("Stale log. "), words) if words else None


def _tiles(page: HandoffPage, room: Room) -> Iterator[Tile]:
    plan, log = page.queue.plan, page.handoff.log
    yield Tile("Queue owner", cut(plan.owner, room.characters // 3), style="words")
    yield Tile("Wait target", target_text(plan.wait_target), "until review starts", "words")
    if log is None:
        yield Tile("Unresolved", f"{page.queue.result.unresolved:,}", "when the record was built")
        return
    offset = log.as_of.isoformat()[-len("+00:00") :].replace("+00:00", "")
    late = sum((request.time_to_target or 0) < 0 for request in log.open)
    yield Tile("Open", f"{log.unresolved:,}", f"as of {log.as_of:%Y-%m-%d %H:%M} UTC{offset}")
    yield Tile("Late", f"{late:,}", "and not started")
    if log.actions_logged:
        yield Tile("Check first", f"{len(page.to_check_first):,}", "actions that may have been carried out")
    else:
        yield Tile("Actions", "Not in this log", "any may have happened", "words")


def _facts(page: HandoffPage, room: Room) -> Iterator[Fact]:
    queue, log, forecast = page.queue, page.handoff.log, page.handoff.forecast
    if log and log.left_out:
        yield Fact("Not listed", cut(left_out_of_log(log.left_out, log.left_out_open, log.where), room.characters))
    if page.stuck:
        after = digits.duration(page.stuck_after)
        yield Fact("Stuck in review", f"{len(page.stuck):,} started over {after} ago, and not resolved.")
    if forecast:
        yield from _next_week(forecast, queue.plan.wait_target.share)
    else:
        yield Fact("Staff", "There is no plan for next week, as the record does not say how much you can take.")
        if log and log.matured:
            yield Fact("Measured in this log", started_in_time(log))
    if queue.result.reason:
        yield Fact("In the record", status_text(queue.result.status, sentence(reason_text(queue.result.reason))))
    yield Fact("If review is unavailable", line(cut(queue.plan.fallback, 2 * room.characters), end_of_summary()))


def _next_week(forecast: Forecast, target: float) -> Iterator[Fact]:
    change: Text | None = change_text(forecast)
    if change and forecast.comparison in ("higher", "lower"):
        change = bold(change)
    yield Fact("Arrivals", joined(" ", [change, basis_text(forecast)]))
    if advice := forecast.advice:
        yield Fact("Next week", f"{week_text(advice)}. Plan for {work_text(forecast)}")
        yield Fact("Staff", line(bold(advice_text(advice)), " ", outcome_text(advice, target)))
        yield Fact("Against the record", against_record_text(advice))
