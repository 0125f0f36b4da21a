"""The open requests."""

from collections.abc import Iterator, Sequence

from releaserecord.record.documents.handoff import ActionState, OpenRequest, TodaysLog
from releaserecord.report.layout.blocks import Banner, Block, Column, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.document import Layout
from releaserecord.report.layout.pieces import more_note
from releaserecord.report.pages.handoff.page import HandoffPage
from releaserecord.report.words.digits import duration
from releaserecord.report.words.prose import Text, bold, cap, cut, line, named, stacked, styled

_MOST_PRINTED = 40
_MOST_PRINTED_TO_CHECK = 100
_STATES: dict[ActionState | None, Text] = {
    "attempted": styled("tag fail", "! ATTEMPTED: may already have happened"),
    "unknown": styled("tag fail", "? UNKNOWN: may already have happened"),
    "proposed": styled("quiet", "Proposed only: "),
    None: "",
}


def check_first(page: HandoffPage, layout: Layout) -> Iterator[Block]:
    """The HTML lists them all. Where the PDF cannot, it says so above its list, which nobody may take for the whole."""
    log, requests = page.handoff.log, page.to_check_first
    if not log or not requests:
        return
    listed = requests if layout.on_screen else requests[:_MOST_PRINTED_TO_CHECK]
    yield Heading(2, "Check first: actions that may already have happened")
    if len(listed) < len(requests):
        warning = (
            f"This PDF lists {len(listed):,} of the {len(requests):,} actions that may already have happened: "
            "attempted ones first, and oldest first. Work from handoff.html, which lists them all."
        )
        yield Banner("fail", f"! {len(requests) - len(listed):,} more", warning)
    yield Paragraph(
        "The agent attempted these, or the log does not say. Find out what happened before you repeat any of them.",
        "lead-in",
    )
    yield _table(listed, page, log, layout, "risky")


def stuck_in_review(page: HandoffPage, layout: Layout) -> Iterator[Block]:
    """Those that are to be checked first are marked in that list instead."""
    log = page.handoff.log
    stuck = [request for request in page.stuck if not request.may_have_happened]
    if not log or not stuck:
        return
    listed = cap(stuck, len(stuck) if layout.on_screen else _MOST_PRINTED)
    yield Heading(2, "Stuck in review")
    yield Paragraph("These were started long ago and are not resolved. Ask whether anyone still has them.", "lead-in")
    yield _table(listed.shown, page, log, layout, "dense")
    yield more_note(listed.more, "stuck requests are", "handoff.html")


def other_requests(page: HandoffPage, layout: Layout) -> Iterator[Block]:
    """The HTML lists them all, and the PDF the oldest."""
    log = page.handoff.log
    if log is None:
        yield Paragraph("No log was given, so open requests are not listed.", "quiet")
        return
    others = [request for request in log.open if not request.may_have_happened]
    others = [request for request in others if not request.is_stuck(page.stuck_after)]
    if not others:
        return
    listed = cap(others, len(others) if layout.on_screen else _MOST_PRINTED)
    yield Heading(
        2, "Other open requests, oldest first" if len(others) < len(log.open) else "Open requests, oldest first"
    )
    yield _table(listed.shown, page, log, layout, "dense")
    what = "recent requests, none with an attempted action, are" if log.actions_logged else "recent requests are"
    yield more_note(listed.more, what, "handoff.html")


def _table(requests: Sequence[OpenRequest], page: HandoffPage, log: TodaysLog, layout: Layout, style: str) -> Table:
    reason = "Reason" if any(request.reason for request in requests) else ""
    columns = [
        Column("Request", names_row=True),
        Column("Age", 10, label="Age"),
        Column("Time to target", 16, label="To target"),
    ]
    if log.actions_logged:
        columns += [Column(reason, 19), Column("Action", 41)]
    else:
        columns.append(Column(reason, 51))
    rows = [_row(request, log, layout, page.stuck_after) for request in requests]
    return Table(columns, rows, f"cards text {style}", frame="")


def _row(request: OpenRequest, log: TodaysLog, layout: Layout, stuck_after: float) -> Row:
    reason, action = request.reason, request.action
    if not layout.on_screen:
        reason, action = cut(reason, 300), cut(action, 600)
    name: Text = named(request.id)
    if request.assignee:
        name = stacked(name, styled("quiet", "with ", named(cut(request.assignee, 80))))
    cells: list[Text] = [name, duration(request.age), _time_to_target(request, stuck_after), reason]
    if log.actions_logged:
        cells.append(line(_STATES[request.state], action))
    return row(*cells)


def _time_to_target(request: OpenRequest, stuck_after: float) -> Text:
    if request.abandoned:
        return "the user left"
    if request.is_stuck(stuck_after):
        return bold(f"stuck {duration(request.in_review or 0)}")
    if request.time_to_target is None:
        return "in review"
    if request.time_to_target < 0:
        return bold(f"{duration(-request.time_to_target)} late")
    return f"{duration(request.time_to_target)} left"
