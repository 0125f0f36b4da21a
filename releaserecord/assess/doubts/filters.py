"""A filter that sorts on the result. One rule serves a test's rows, its baseline's and a queue's log."""

from collections.abc import Iterator
from functools import partial

from releaserecord.assess.doubts.doubt import (
    Doubt,
    Portion,
    is_against_baseline,
    needs_labels,
    suffers_from_silence,
)
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.parts import Part
from releaserecord.record.counted.queue import LogSummary
from releaserecord.record.counted.reading import LeftOut, Reading
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.kinds import kind_of

_FEWEST = 10


def sorts(left_out: Portion, kept: Portion) -> bool:
    """Whether ten or more with some result are left out, as most of what is, and at over twice the kept share."""
    if left_out.k < _FEWEST or 2 * left_out.k <= left_out.n:
        return False
    return kept.k == 0 or left_out.k * kept.n > 2 * kept.k * left_out.n


def hidden_errors(evaluation: Evaluation) -> Iterator[Doubt]:
    """Wrong answers that `where` or `eligible` takes out of the test."""
    tally = Tally(evaluation, evaluation.counts)
    labelled = tally.counts.label_completion.labelled
    for key, left_out in _filters(evaluation.reading).items():
        found, kept = Portion(left_out.wrong, left_out.requests), Portion(tally.wrong, _rows(tally))
        # Rows with no result would otherwise dilute any number of errors. A few wrong answers to spam are let be.
        known = left_out.wrong + left_out.right
        if not sorts(found, kept) and 10 * left_out.wrong > labelled + known:
            found, kept = Portion(left_out.wrong, known), Portion(tally.wrong, labelled)
        if sorts(found, kept):
            yield Doubt(Reason.FILTER_HIDES_WRONG, needs_labels, key, found, kept)


def hidden_misses(evaluation: Evaluation) -> Iterator[Doubt]:
    """Misses that either filter takes out. Only real cases are compared, as true negatives would hide any number."""
    parts = Tally(evaluation, evaluation.counts).parts()
    kept = Portion(parts[Part.MISSED], parts[Part.MISSED] + parts[Part.CAUGHT])
    for key, left_out in _filters(evaluation.reading).items():
        found = Portion(left_out.missed, left_out.missed + left_out.caught)
        if sorts(found, kept):
            yield Doubt(Reason.FILTER_HIDES_MISSES, needs_labels, key, found, kept)


def hidden_unlabelled(evaluation: Evaluation) -> Iterator[Doubt]:
    """Answers with no label that `where` takes out, and that would otherwise count against the release.

    What is not eligible, such as spam, is often left unlabelled, so that raises no doubt.
    """
    left_out = _filters(evaluation.reading).get("where")
    if left_out is None:
        return
    found = Portion(left_out.unlabelled, left_out.requests)
    kept = Portion(evaluation.counts.label_completion.missing, _rows(Tally(evaluation, evaluation.counts)))
    if sorts(found, kept):
        yield Doubt(Reason.FILTER_HIDES_UNLABELLED, needs_labels, "where", found, kept)


def hidden_silence(evaluation: Evaluation) -> Iterator[Doubt]:
    """Errored requests that either filter takes out, and escalations that `where` does.

    A system is right to pass on what is not eligible, so those escalations raise no doubt.
    """
    counts = evaluation.counts
    concerns = partial(suffers_from_silence, evaluation)
    for key, left_out in _filters(evaluation.reading).items():
        found = Portion(left_out.errored, left_out.requests)
        kept = Portion(counts.coverage.errored, counts.coverage.eligible)
        if sorts(found, kept):
            yield Doubt(Reason.FILTER_HIDES_ERRORED, concerns, key, found, kept)
        found = Portion(left_out.errored + left_out.escalated, left_out.requests)
        kept = Portion(counts.escalated, counts.coverage.eligible)
        if key == "where" and sorts(found, kept):
            yield Doubt(Reason.FILTER_HIDES_ESCALATED, concerns, key, found, kept)


def weakened_baseline(evaluation: Evaluation) -> Iterator[Doubt]:
    """A baseline's filter flatters the release when it takes out the baseline's right answers."""
    baseline = evaluation.baseline
    if baseline is None:
        return
    if baseline.paired and not baseline.paired.unmatched:
        return  # it kept just the requests that this release was given
    tally = Tally(evaluation, baseline.counts)
    for key, left_out in _filters(baseline.reading).items():
        found, kept = Portion(left_out.right, left_out.requests), Portion(tally.right, _rows(tally))
        if sorts(found, kept):
            yield Doubt(Reason.FILTER_WEAKENS_BASELINE, is_against_baseline, key, found, kept)


def hidden_waits(log: LogSummary) -> Iterator[Doubt]:
    """A filter on a log's status or assignee does this. One that sets another team's requests aside does not."""
    found, kept = Portion(log.left_out_open, log.left_out), Portion(log.unresolved, log.requests)
    if sorts(found, kept):
        yield Doubt(Reason.LOG_HIDES_OPEN, found=found, beside=kept)
    found = Portion(log.left_out_late + log.left_out_open, log.left_out)
    # A kept request may be both late and open, so the two counts cannot be added.
    kept = Portion(max(log.matured - log.met, log.unresolved), log.requests)
    if sorts(found, kept):
        yield Doubt(Reason.LOG_HIDES_LATE, found=found, beside=kept)


def _filters(reading: Reading | None) -> dict[str, LeftOut]:
    """What each filter left out, by its key in the bundle."""
    if reading is None:
        return {}
    filters = {"where": reading.by_where, "eligible": reading.by_eligibility}
    return {key: left_out for key, left_out in filters.items() if left_out is not None}


def _rows(tally: Tally) -> int:
    """The kept requests; for a ranking, whose rows are hits, those."""
    if kind_of(tally.terms).has_hits:
        labels = tally.counts.label_completion
        return labels.labelled + labels.missing
    return tally.counts.coverage.eligible
