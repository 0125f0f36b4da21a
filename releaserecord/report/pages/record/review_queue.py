"""The review queue: its plan, what its log measured, and what the model expects."""

from collections.abc import Iterator

from releaserecord.record.counted.queue import NoReview, Observed, Percentile, Percentiles, ReviewQueue
from releaserecord.record.figures.assessment import QueueResult
from releaserecord.report.assessed import AssessedQueue, ModelledQueue, assessed_queue
from releaserecord.report.charts.week import week_figure
from releaserecord.report.layout.blocks import Block, Fact, Facts, Heading, Paragraph
from releaserecord.report.layout.document import Layout
from releaserecord.report.layout.pieces import status_text, whole
from releaserecord.report.pages.record.mapping import named_columns, rows_kept
from releaserecord.report.pages.record.page import RecordPage
from releaserecord.report.words import digits
from releaserecord.report.words.digits import DOWN, UP, amount, duration, plural
from releaserecord.report.words.peoples_work import NO_QUEUE_FOR_MARKED, who_takes_the_rest
from releaserecord.report.words.prose import sentence, sentences, stacked
from releaserecord.report.words.reasons import reason_text
from releaserecord.report.words.staffing import hour_name, staff_lines, staffing_text, target_text, worst_hours

_METHODS = {"replay": "A replay of random arrivals against the staff", "erlang_c": "The Erlang C formula"}
_WAITS = "Wait: median; 90th percentile"
_IN_TIME = "Started within the target"
_OF_THE_TEST = "of the requests in the test"


def queue(page: RecordPage, layout: Layout) -> Iterator[Block]:
    plan, result = page.assessment.bundle.queue, page.assessment.queue
    if reviewed := assessed_queue(page.assessment):
        yield from _review_queue(page, reviewed)
    elif isinstance(plan, NoReview) and result:
        yield whole(
            Heading(2, "Requests that are passed on", "queue"), Facts(list(_no_review(page, plan, result)), "dense")
        )


def _no_review(page: RecordPage, plan: NoReview, result: QueueResult) -> Iterator[Fact]:
    yield Fact("Owner", plan.owner)
    yield Fact("Who takes them", who_takes_the_rest(plan))
    for name, sent in result.sent.items():
        unanswered = page.assessment.evaluations[name].counts.escalated
        yield Fact(_by(page, "Not answered", name), f"{digits.passed_on(unanswered, sent.n)} {_OF_THE_TEST}")
        if marked := sent.k - unanswered:
            share = f"{digits.passed_on(marked, sent.n)} {_OF_THE_TEST}."
            yield Fact(_by(page, "Sent to people", name), sentences(share, NO_QUEUE_FOR_MARKED))
    yield Fact("With no answer", plan.fallback)


def _by(page: RecordPage, title: str, evaluation: str) -> str:
    return f"{title} by {evaluation}" if page.has_several_evaluations else title


def _review_queue(page: RecordPage, reviewed: AssessedQueue) -> Iterator[Block]:
    plan, result = reviewed.plan, reviewed.result
    facts = [Fact("Owner", plan.owner), *_review_facts(reviewed)]
    for name, sent in result.sent.items():
        facts.append(Fact(_by(page, "Passed on", name), f"{digits.passed_on(sent.k, sent.n)} {_OF_THE_TEST}"))
    facts.append(Fact("Without review", plan.fallback))
    if any(source.role == "queue log" for source in page.record.evidence):
        facts += _how_the_log_was_read(plan)
    yield from (Heading(2, "Review queue", "queue"), Facts(facts, "dense"))
    if result.observed:
        yield _measured(result.observed)
    if isinstance(reviewed, ModelledQueue):
        yield _modelled(reviewed)
        if chart := week_figure(reviewed):
            yield whole(Heading(3, "Modelled: the week, hour by hour"), *chart)


def _review_facts(reviewed: AssessedQueue) -> Iterator[Fact]:
    plan, result = reviewed.plan, reviewed.result
    staffing = staffing_text(reviewed) if plan.staff else None
    yield Fact("Result", status_text(result.status, sentences(sentence(reason_text(result.reason)), staffing)))
    yield Fact("Wait target", f"{target_text(plan.wait_target)}, until review starts")
    if isinstance(reviewed, ModelledQueue):
        yield Fact("Staff", stacked(*staff_lines(reviewed.plan)))
        yield Fact("Source of these figures", reviewed.plan.capacity.measured_on)
    else:
        yield Fact("Staff", "People take these requests. Their number and their hours are not given.")
        yield Fact("Unresolved", f"{result.unresolved:,}")
    if plan.load:
        yield Fact("Traffic", f"{digits.exact(plan.load.requests_per_hour)} requests an hour, on average")


def _how_the_log_was_read(plan: ReviewQueue) -> Iterator[Fact]:
    if plan.observed is None:
        return
    layout = plan.observed.layout
    if layout.columns:
        columns = {role: _one_name(column) for role, column in layout.columns.items()}
        yield Fact("The log's columns", named_columns(columns))
    yield Fact("The log's rows kept", rows_kept(layout.where))
    if layout.decimal:
        yield Fact("The log's decimal mark", f"A {layout.decimal}")


def _one_name(column: str | list[str]) -> str:
    """A time may be in two columns, its date and its time of day."""
    if isinstance(column, list):
        return " + ".join(column)
    return column


def _measured(log: Observed) -> Block:
    in_time = f"{log.met:,} of the {log.matured:,} old enough to tell"
    if log.matured >= digits.FEWEST_FOR_PERCENT:
        in_time += f" ({digits.percent(log.met / log.matured, log.matured, limit=log.target.share)})"
    facts = [
        Fact(_IN_TIME, in_time),
        Fact(_WAITS, _percentiles_text(log.wait)),
        Fact("Time to resolution: median; 90th percentile", _percentiles_text(log.resolution)),
    ]
    if log.handled and log.handling:
        mean = sum(log.handling) / len(log.handling)
        facts.append(Fact("Mean handling time", f"{duration(mean)}, over {plural(log.handled, 'request')}"))
    facts.append(Fact("Unresolved; abandoned", f"{log.unresolved:,}; {log.abandoned:,}"))
    facts.append(Fact("Why others are left out", log.out_of_scope))
    return whole(Heading(3, "Measured: the queue's own log"), Paragraph(_log_text(log)), Facts(facts, "half dense"))


def _log_text(log: Observed) -> str:
    words = f"{plural(log.requests, 'request')} from {log.since.date()} to {log.as_of.date()}"
    if log.left_out:
        words += f", with {log.left_out:,} more left out by a filter"
    words += ". Open and abandoned requests that were not started in time are misses."
    if log.no_start:
        requests = plural(log.no_start, "request was", "requests were")
        words += f" {requests} resolved with no start, and counted as started then."
    if log.skipped_rows:
        words += f" {plural(log.skipped_rows, 'title or empty row was', 'title or empty rows were')} skipped."
    return words


def _percentiles_text(percentiles: Percentiles) -> str:
    return "; ".join(map(_percentile_text, percentiles))


def _percentile_text(percentile: Percentile) -> str:
    if percentile.at_least:
        return f"at least {duration(percentile.seconds)}"
    return duration(percentile.seconds)


def _modelled(reviewed: ModelledQueue) -> Block:
    method = (
        f"{_METHODS[reviewed.model.method]}, with {duration(reviewed.model.handling_time)} of work per request "
        "on average. The queue is judged at the upper bound of the share passed on."
    )
    facts = Facts([*_load_facts(reviewed), *_strain_facts(reviewed)], "half dense")
    return whole(Heading(3, "Modelled: this release's load on this staff"), Paragraph(method), facts)


def _load_facts(reviewed: ModelledQueue) -> Iterator[Fact]:
    model = reviewed.model
    hourly, at_bound = amount(reviewed.escalations_per_hour), amount(model.escalations_at_bound, UP)
    yield Fact("Escalations per hour", f"{hourly}; at the bound, {at_bound}")
    yield Fact(_IN_TIME, f"{reviewed.within_target}; at the bound, {reviewed.within_target_at_bound}")
    if model.wait_median is not None and model.wait_p90 is not None:
        yield Fact(_WAITS, f"{duration(model.wait_median)}; {duration(model.wait_p90)}")
    if model.utilisation:
        yield Fact("Share of staffed time that the work takes", f"{model.utilisation:.0%}")


def _strain_facts(reviewed: ModelledQueue) -> Iterator[Fact]:
    model, unresolved = reviewed.model, reviewed.result.unresolved
    if model.backlog_growth_per_hour:
        yield Fact("The backlog grows by", f"{amount(model.backlog_growth_per_hour)} requests an hour")
    if unresolved:
        clearing = "for ever: there is no spare capacity"
        if model.backlog_hours is not None:
            clearing = duration(3600 * model.backlog_hours)
        yield Fact(f"Clearing the {unresolved:,} unresolved takes", clearing)
    if breaks_at := model.breaks_at_requests_per_hour:
        yield Fact("The target holds up to about", f"{amount(breaks_at, DOWN)} requests an hour")
    # A model supports no more than whole percents for one hour.
    hours = [
        f"{hour_name(hour)} ({digits.percent(model.week[hour].within or 0, n=1)})" for hour in worst_hours(reviewed)
    ]
    yield Fact("Worst hours, by share started in time", ", ".join(hours))
