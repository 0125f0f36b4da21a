"""Next week: the staff needed and planned, and the work that they can expect."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.queue import Load
from releaserecord.record.counted.slices import columns_of
from releaserecord.record.counted.tally import Tally
from releaserecord.record.documents.handoff import OpenRequest
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.figures.forecast import Advice, AdvisedShift
from releaserecord.report.assessed import ModelledQueue, assessed_evaluations
from releaserecord.report.charts.week import forecast_figure
from releaserecord.report.layout.blocks import Block, Cell, Column, Fact, Facts, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.document import Layout
from releaserecord.report.layout.pieces import more_note, whole
from releaserecord.report.pages.handoff.page import HandoffPage
from releaserecord.report.words import digits
from releaserecord.report.words.prose import bold, cap, cut, sentence, slice_name, stacked
from releaserecord.report.words.rota import day_names, hours_text, outcome_text, week_text
from releaserecord.report.words.staffing import shrinkage_text, staff_lines, started_in_time
from releaserecord.stats.week import DAY, HOUR

_SHORT = "#f8dcd8"


def staffing(page: HandoffPage, layout: Layout) -> Iterator[Block]:
    """A table by shift and day, how it was worked out, and the same week as a chart."""
    forecast, queue, log = page.handoff.forecast, page.queue, page.handoff.log
    if forecast is None or forecast.advice is None or not isinstance(queue, ModelledQueue):
        return
    plan, advice = queue.plan, forecast.advice
    key = (
        f"{week_text(advice)}. Reviewers advised / planned, under the day on which the shift starts. "
        "A shift that needs more is shaded, and marked with “!”."
    )
    columns = [Column("Shift", 16, names_row=True), *map(Column, day_names(advice))]
    method = (
        f"{outcome_text(advice, plan.wait_target.share)} The advice keeps everyone who is planned, and adds reviewers "
        "until the week as a whole meets the wait target and clears the backlog. "
        f"Its busiest hours can still have longer waits. {shrinkage_text(forecast)}"
    )
    yield whole(
        Heading(2, "Staff for next week"),
        Paragraph(key),
        Table(columns, list(_rows(advice)), "dense rota"),
        Paragraph(method, "quiet"),
    )
    facts = [
        Fact("Planned", stacked(*staff_lines(plan))),
        Fact("Modelled in the record", f"{queue.within_target} of reviews start within the target, at its load"),
    ]
    if log and log.matured:
        facts.append(Fact("Measured in this log", started_in_time(log)))
    yield whole(Heading(3, "The week at a glance"), forecast_figure(forecast, advice), Facts(facts, "dense"))


def _rows(advice: Advice) -> Iterator[Row]:
    """Shifts with the same hours share a row."""
    by_name: dict[str, dict[int, AdvisedShift]] = {}
    for shift in sorted(advice.shifts, key=lambda shift: (shift.start % DAY, shift.length)):
        name = hours_text(shift) + (" (new)" if shift.new else "")
        by_name.setdefault(name, {})[shift.start // DAY] = shift
    for name, by_day in by_name.items():
        yield row(name, *(_cell(by_day.get(day)) for day in range(7)))
    totals = [_total([shift for shift in advice.shifts if shift.start // DAY == day]) for day in range(7)]
    yield row("Staff-hours", *totals, style="chosen")


def _cell(shift: AdvisedShift | None) -> Cell:
    if shift is None:
        return Cell("–", "quiet")
    figures = f"{shift.advised:,} / {shift.planned:,}"
    if shift.added:
        return Cell(bold(f"! {figures}"), "fail", _SHORT)
    return Cell(figures)


def _total(day: list[AdvisedShift]) -> str:
    advised = sum(shift.advised * shift.length for shift in day) / HOUR
    planned = sum(shift.planned * shift.length for shift in day) / HOUR
    return f"{advised:,.0f} / {planned:,.0f}"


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
        Paragraph(" ".join(_leading_figures(page.assessment)) or None),
    )
    if slices := _largest_first(_slices(page.assessment))[:_MOST_ROWS]:
        columns = [
            Column("Requests in the test", 60, names_row=True),
            Column("Passed on"),
            Column("Of requests"),
        ]
        rows = [row(work.name, f"{work.count:,}", f"{work.eligible:,}") for work in slices]
        yield whole(Heading(3, "Where the system most often gave no answer"), Table(columns, rows, "dense", frame=""))
    yield Paragraph(_commonest_reasons(page.open_requests))


def _leading_figures(assessment: Assessment) -> Iterator[str]:
    """How good the system's own answers were, by the rate or the mean that leads each test."""
    for tested in assessed_evaluations(assessment):
        figure = tested.lead.shown_in(tested.figures)
        if tested.name in assessment.bundle.feeding and figure.is_defined:
            test = f"the test “{tested.name}”" if len(assessment.evaluations) > 1 else "the test"
            yield sentence(f"in {test}, {tested.lead.clause(figure)}")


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
                    name = str(slice_name(found.where, evaluation.slices))
                    yield _Work(name, found.counts.escalated, found.counts.coverage.eligible)


def _commonest_reasons(requests: list[OpenRequest]) -> str | None:
    reasons = Counter(request.reason for request in requests if request.reason)
    repeated = [f"{cut(reason, 100)} ({count:,})" for reason, count in reasons.most_common(_MOST_REASONS) if count > 1]
    if not repeated:
        return None
    return f"The commonest reasons among the open requests: {'; '.join(repeated)}."
