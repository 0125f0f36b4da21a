"""For the rules that read an evaluation's counts, whether they were typed or counted."""

from collections.abc import Iterator

from releaserecord.bundle.keys.evaluation import Baseline, Evaluation
from releaserecord.problems import Place
from releaserecord.record.counted import evaluation as stored

AnyEvaluation = Evaluation | stored.Evaluation
AnyResults = Evaluation | Baseline | stored.Results


def results_of(evaluation: AnyEvaluation, place: Place) -> Iterator[tuple[AnyResults, Place]]:
    """This release's results and then the baseline's, each with its place."""
    yield evaluation, place
    if evaluation.baseline:
        yield evaluation.baseline, (*place, "baseline")


def leaves_unanswered(evaluation: AnyEvaluation) -> bool:
    """Whether the system may abstain, or is known to have failed to answer."""
    if evaluation.abstention != "never":
        return True
    counts = evaluation.counts
    return counts is not None and counts.coverage.answered < counts.coverage.eligible
