"""What work the review team can expect."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.slices import columns_of
from releaserecord.record.counted.tally import Tally
from releaserecord.record.documents.handoff import OpenRequest
from releaserecord.record.figures.assessment import Assessment
from releaserecord.report.layout.blocks import Block, Column, Heading, Paragraph, Table, row
from releaserecord.report.layout.document import Layout
from releaserecord.report.layout.pieces import more_note, whole
from releaserecord.report.pages.handoff.page import HandoffPage
from releaserecord.report.words import digits
from releaserecord.report.words.prose import cap, cut, where_text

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
    causes, traffic = cap(_largest_first(_causes(page.assessment)), _MOST_ROWS), page.queue.plan.load.requests_per_hour
    columns = [
        Column("Why it reaches you", 60, names_row=True),
        Column("In the test"),
        Column("Per hour, in the record"),
    ]
    rows = [
        row(work.name, f"{work.count:,}", digits.amount(work.count / work.eligible * traffic)) for work in causes.shown
    ]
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
