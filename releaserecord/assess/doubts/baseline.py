"""A comparison must be fair: each system at its own settings, on the same requests or on random ones."""

from collections.abc import Iterator

from releaserecord.assess.doubts.doubt import Doubt, is_against_baseline
from releaserecord.record.counted.evaluation import Baseline, Evaluation
from releaserecord.record.figures.reasons import Reason


def unfair_comparison(evaluation: Evaluation) -> Iterator[Doubt]:
    """Each of these could explain a release that looks no worse than its baseline."""
    baseline = evaluation.baseline
    if baseline is None:
        return
    if baseline.paired and baseline.paired.unmatched:
        yield Doubt(Reason.OTHER_REQUESTS, is_against_baseline)
    if baseline.shared_ids == 0:
        yield Doubt(Reason.NO_SHARED_IDS, is_against_baseline)
    if baseline.same_test is False and {baseline.sampling, evaluation.dataset.sampling} != {"random"}:
        yield Doubt(Reason.OTHER_TEST, is_against_baseline)
    yield from _borrowed_settings(evaluation, baseline)


def _borrowed_settings(evaluation: Evaluation, baseline: Baseline) -> Iterator[Doubt]:
    """Two systems' scores need not be on one scale. Only rows can be counted at another system's setting."""
    is_from_rows = baseline.reading is not None or baseline.paired is not None
    if not is_from_rows:
        return
    if evaluation.policy.threshold is not None and baseline.abstention is None:
        yield Doubt(Reason.BORROWED_THRESHOLD, is_against_baseline)
    if evaluation.cutoff is not None and baseline.cutoff is None:
        yield Doubt(Reason.BORROWED_CUTOFF, is_against_baseline)
