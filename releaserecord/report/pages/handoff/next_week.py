"""Next week: the staff needed and planned, and the work that they can expect."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.queue import DAYS, Load
from releaserecord.record.counted.slices import columns_of
from releaserecord.record.counted.tally import Tally
from releaserecord.record.documents.handoff import OpenRequest
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.figures.forecast import Forecast, PlannedHour
from releaserecord.report.assessed import ModelledQueue
from releaserecord.report.charts.week import forecast_figure
from releaserecord.report.layout.blocks import Block, Cell, Column, Fact, Facts, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.document import Layout
from releaserecord.report.layout.pieces import more_note, whole
from releaserecord.report.pages.handoff.page import HandoffPage
from releaserecord.report.words import digits
from releaserecord.report.words.prose import bold, cap, cut, stacked, where_text
from releaserecord.report.words.staffing import shrinkage_text, staff_lines, started_in_time

_SHORT = "#f8dcd8"


def staffing(page: HandoffPage, layout: Layout) -> Iterator[Block]:
    """A table by day and hour, how it was worked out, and the same week as a chart."""
    forecast, queue, log = page.handoff.forecast, page.queue, page.handoff.log
    if forecast is None or not isinstance(queue, ModelledQueue):
        return
    plan = queue.plan
    key = f"Reviewers needed / planned, in {plan.timezone} time. An hour that is short is shaded, and marked with “!”."
    columns = [Column("Hours", 16, names_row=True), *(Column(day.capitalize()) for day in DAYS)]
    method = (
        "Needed is the fewest who meet the wait target in that hour taken alone, by the Erlang C formula. "
        "The backlog is spread over the week's shifts, and work that can wait for a shift is counted in that shift. "
        f"{shrinkage_text(forecast)} A short hour also delays the next ones, which the table does not show."
    )
    yield whole(
        Heading(2, "Staff for next week"),
        Paragraph(key),
        Table(columns, list(_rows(forecast)), "dense rota"),
        Paragraph(method, "quiet"),
    )
    facts = [
        Fact("Planned", stacked(*staff_lines(plan))),
        Fact("Modelled in the record", f"{queue.within_target} of reviews start within the target, at its load"),
    ]
    if log and log.matured:
        facts.append(Fact("Measured in this log", started_in_time(log)))
    yield whole(Heading(3, "The week at a glance"), forecast_figure(forecast, plan.timezone), Facts(facts, "dense"))


def _rows(forecast: Forecast) -> Iterator[Row]:
    """Neighbouring hours that read the same on every day share a row."""

    def cells(hour_of_day: int) -> list[Cell]:
        return [_cell(hour) for hour in forecast.week[hour_of_day::24]]

    for same, group in groupby(range(24), cells):
        hours = list(group)
        yield row(f"{hours[0]:02}:00–{hours[-1] + 1:02}:00", *same)
    totals = [_total(forecast.week[start : start + 24]) for start in range(0, len(forecast.week), 24)]
    yield row("Staff-hours", *totals, style="chosen")


def _cell(hour: PlannedHour) -> Cell:
    if not hour.needed and not hour.planned:
        return Cell("–", "quiet")
    figures = f"{hour.needed:,} / {round(hour.planned, 1):,g}"
    if hour.shortfall:
        return Cell(bold(f"! {figures}"), "fail", _SHORT)
    return Cell(figures)


def _total(day: list[PlannedHour]) -> str:
    return f"{sum(hour.needed for hour in day):,} / {sum(hour.planned for hour in day):,.0f}"


_MOST_ROWS = 8
_MOST_REASONS = 5


@dataclass(frozen=True)
class _Work:
    """So many of a test's requests went to people."""

    name: str
    count: int
    eligible: int


def what_arrives(page: HandoffPage, layout: Layout) -> Iterator[Block]:
    """Why requests reach the queue, and from which slices."""
    causes, load = cap(_largest_first(_causes(page.assessment)), _MOST_ROWS), page.queue.plan.load
    columns = [
        Column("Why it reaches you", 60, names_row=True),
        Column("In the test"),
        Column("Per hour, in the record" if load else "Of requests"),
    ]
    rows = [row(work.name, f"{work.count:,}", _out_of(work, load)) for work in causes.shown]
    yield whole(
        Heading(2, "What arrives"),
        Table(columns, rows, "dense", frame=""),
        more_note(causes.more, "kinds are", "the record"),
    )
    if slices := _largest_first(_slices(page.assessment))[:_MOST_ROWS]:
        columns = [
            Column("Requests in the test", 60, names_row=True),
            Column("Passed on"),
            Column("Of requests"),
        ]
        rows = [row(cut(work.name, 160), f"{work.count:,}", f"{work.eligible:,}") for work in slices]
        yield whole(Heading(3, "Where the system most often gave no answer"), Table(columns, rows, "dense", frame=""))
    yield Paragraph(_commonest_reasons(page.open_requests))


def _out_of(work: _Work, load: Load | None) -> str:
    """The requests in an hour of real traffic. If that is not known, the size of the test."""
    if load is None:
        return f"{work.eligible:,}"
    return digits.amount(work.count / work.eligible * load.requests_per_hour)


def _largest_first(works: Iterator[_Work]) -> list[_Work]:
    return sorted((work for work in works if work.count), key=lambda work: -work.count)


def _causes(assessment: Assessment) -> Iterator[_Work]:
    for name, evaluation in assessment.bundle.feeding.items():
        prefix = f"{name}: " if len(assessment.evaluations) > 1 else ""
        for cause, count in _counts_by_cause(evaluation).items():
            yield _Work(prefix + cause, count, evaluation.counts.coverage.eligible)


def _counts_by_cause(evaluation: Evaluation) -> dict[str, int]:
    tally, errored = Tally(evaluation, evaluation.counts), evaluation.counts.coverage.errored
    counts = {"The system abstained": evaluation.counts.escalated - errored, "The system hit an error": errored}
    for name in evaluation.sent_to_people or []:
        counts[f"Sent on as {name}"] = tally.predicted[name] + tally.unlabelled[name]
    return counts


def _slices(assessment: Assessment) -> Iterator[_Work]:
    """Crossed dimensions would only repeat their parts."""
    for evaluation in assessment.bundle.feeding.values():
        for dimension in evaluation.dimensions:
            if len(columns_of(dimension)) == 1:
                for found in evaluation.slices_of(dimension):
                    yield _Work(where_text(found.where), found.counts.escalated, found.counts.coverage.eligible)


def _commonest_reasons(requests: list[OpenRequest]) -> str | None:
    reasons = Counter(request.reason for request in requests if request.reason)
    repeated = [f"{cut(reason, 100)} ({count:,})" for reason, count in reasons.most_common(_MOST_REASONS) if count > 1]
    if not repeated:
        return None
    return f"The commonest reasons among the open requests: {'; '.join(repeated)}."
