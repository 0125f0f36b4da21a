"""From what was typed, and what was found in its files, to the counted bundle."""

from dataclasses import dataclass, field

from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.evaluation import Baseline, Development, Evaluation
from releaserecord.bundle.keys.queue import ReviewQueue
from releaserecord.record.counted import evaluation as stored
from releaserecord.record.counted.bundle import Artifact, Counted, Release
from releaserecord.record.counted.queue import NoReview, Observed, StaffedQueue, UnmeasuredQueue


@dataclass
class FoundInFiles:
    """What was counted for one evaluation. Where it is None, what was typed stands."""

    results: stored.Results | None = None
    baseline: stored.Baseline | None = None
    development: stored.Development | None = None
    has_lists: bool | None = None


@dataclass
class Found:
    """What was found in the files that a bundle names."""

    artifacts: list[Artifact] = field(default_factory=list)
    """All of them, in the bundle's order, whether hashed or typed."""
    evaluations: dict[str, FoundInFiles] = field(default_factory=dict)
    observed: Observed | None = None


def to_counted(bundle: Bundle, found: Found) -> Counted:
    """The counted bundle of a bundle that `check_bundle` accepts. It has yet to pass `check_counted`."""
    evaluations = {
        name: _evaluation(evaluation, found.evaluations.get(name, FoundInFiles()))
        for name, evaluation in bundle.evaluations.items()
    }
    return bundle.stored_as(
        Counted,
        release=bundle.release.stored_as(Release, artifacts=found.artifacts),
        evaluations=evaluations,
        queue=_queue(bundle, found.observed),
    )


def _evaluation(typed: Evaluation, found: FoundInFiles) -> stored.Evaluation:
    results = found.results or typed.stored_as(stored.Results)
    return typed.stored_as(
        stored.Evaluation,
        **dict(results),
        has_lists=found.has_lists or typed.has_lists,
        baseline=found.baseline or _unfiltered(typed.baseline),
        development=found.development or _unfiltered(typed.development),
    )


def _unfiltered(typed: Baseline | Development | None) -> Baseline | Development | None:
    """Beside typed counts a `where` has filtered nothing, and no file can show whether its values are private."""
    return typed.but(where=None) if typed else None


def _queue(bundle: Bundle, observed: Observed | None) -> StaffedQueue | UnmeasuredQueue | NoReview | None:
    if bundle.queue is None:
        return None
    if isinstance(bundle.queue, ReviewQueue):
        plan = bundle.queue.plan() if bundle.queue.staff else bundle.queue.stored_as(UnmeasuredQueue)
        return plan.but(observed=observed or bundle.queue.observed)
    return bundle.queue.stored_as(NoReview)
