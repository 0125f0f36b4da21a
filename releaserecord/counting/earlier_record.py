"""Takes a baseline from the record of an earlier release."""

from collections.abc import Iterator

from releaserecord.problems import Place, Problem, Refusal, dotted
from releaserecord.record.counted import Counted
from releaserecord.record.evaluation import Baseline, Evaluation
from releaserecord.record.terms import Terms
from releaserecord.text import fold


def evaluation_in(earlier: Counted, name: str, place: Place) -> Evaluation:
    """The evaluation with this name, or else the only one. Raises Refusal if there is neither."""
    if name in earlier.evaluations:
        return earlier.evaluations[name]
    if len(earlier.evaluations) == 1:
        return next(iter(earlier.evaluations.values()))
    raise Refusal(Problem("baseline-differs", f"{dotted(place)} has no evaluation `{name}`", place))


def as_baseline(earlier: Evaluation, name: str) -> Baseline:
    """Its results, with the policy and the sampling that they were got under."""
    return Baseline(
        name=name,
        abstention=earlier.abstention,
        cutoff=earlier.cutoff,
        sampling=earlier.dataset.sampling,
        counts=earlier.counts,
        slices=earlier.slices,
        risk_coverage=earlier.risk_coverage,
    )


def did_the_same_job(earlier: Evaluation, terms: Terms, eligibility: str, place: Place) -> Iterator[Problem]:
    """A rule for a new release: figures can be compared only where they count the same thing."""
    before = _job(earlier, earlier.dataset.eligibility)
    for aspect, now in _job(terms, eligibility).items():
        if before[aspect] != now:
            message = f"{dotted(place)} has another {aspect}: `{before[aspect]}`, not `{now}`"
            yield Problem("baseline-differs", message, place)


def _job(terms: Terms, eligibility: str) -> dict[str, object]:
    return {
        "kind": terms.kind,
        "k": terms.k,
        "positive class": terms.positive_class,
        "set of classes": ", ".join(sorted(terms.classes)),
        "eligibility": fold(eligibility).rstrip("."),
    }
