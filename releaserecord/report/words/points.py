"""The things that could change an approver's mind, as one list: history, caveats, weak slices and limitations."""

from collections.abc import Iterator, Sequence

from releaserecord.record.documents.record import Source
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.metrics.of_a_class import RECALL
from releaserecord.record.metrics.overall import ACCURACY
from releaserecord.report.assessed import AssessedEvaluation, assessed_evaluations, assessed_queue
from releaserecord.report.caveats import NEVER_LEFT_OFF, EvaluationCaveat, Point, caveat_points, weighed
from releaserecord.report.words import digits, labels
from releaserecord.report.words.classes import weakest_class_text
from releaserecord.report.words.comparison import lead_within_chance, loss_beyond_chance
from releaserecord.report.words.history import history_points
from releaserecord.report.words.left_out import rests_on_scope
from releaserecord.report.words.mapping import decided_text
from releaserecord.report.words.over_limit import slice_points

_LEAST_ON_PAGE_ONE = 20
_NO_ARCHIVE = "No archive was consulted, so earlier attempts are not shown."


def points_of(assessment: Assessment, sources: Sequence[Source]) -> list[Point]:
    """Heaviest first."""
    bundle = assessment.bundle
    points = history_points(bundle.history, bundle.release) if bundle.history else [Point(_NO_ARCHIVE, 15, True)]
    if assessment.verdict != "pass" and (scope := rests_on_scope(assessment)):
        points.append(Point(scope, 115, is_kept=True))
    points += weighed(answers_less(assessment), NEVER_LEFT_OFF)
    points += weighed(fallback(assessment), 85)
    points += slice_points(assessed_evaluations(assessment, sources))
    points += weighed(bundle.release.limitations, 72, then=45)
    points += caveat_points(assessment, sources)
    for caveat in _OF_EACH_TEST:
        points += caveat.points(assessment, sources)
    return sorted(points, key=lambda point: -point.weight)


def for_page_one(points: list[Point], most: int) -> list[Point]:
    """All that must be kept, and the heaviest `most` of the others, in their order."""
    others = [point for point in points if not point.is_kept and point.weight >= _LEAST_ON_PAGE_ONE][:most]
    return [point for point in points if point.is_kept or point in others]


def answers_less(assessment: Assessment) -> Iterator[str]:
    """Accuracy can be raised by answering less."""
    for assessed in assessed_evaluations(assessment):
        before, now = assessed.figures.baseline, assessed.figures.counts
        if before and before.answers_less:
            where = f" in {assessed.name}" if len(assessment.evaluations) > 1 else ""
            old, new = (digits.shown(digits.as_found(block.rate(ACCURACY))) for block in (before, assessed.figures))
            yield (
                f"Accuracy{where} rose from {old.lead} to {new.lead}, "
                f"but fewer requests were answered correctly: it got {now.right:,} of {now.eligible:,} requests right, "
                f"where {before.name} got {before.counts.right:,} of {before.counts.eligible:,}."
            )


def fallback(assessment: Assessment) -> Iterator[str]:
    """What users get from a queue that is not shown to cope."""
    queue = assessed_queue(assessment)
    if queue and queue.result.status != "pass":
        yield f"When review cannot keep up, this is what the user gets: {queue.plan.fallback}"


def _weakest_class(assessed: AssessedEvaluation) -> str | None:
    """An overall figure can hide it, unless a requirement on each class already shows it."""
    is_shown = any(gate.of_class and gate.metric == RECALL.name for gate in assessed.gates)
    return weakest_class_text(assessed) if assessed.evaluation.no_positive_class and not is_shown else None


def _opinions(assessed: AssessedEvaluation) -> str:
    return str(labels.opinions_text(assessed) or "")


def _how_decided(assessed: AssessedEvaluation) -> str:
    return str(decided_text(assessed) or "")


# The terminal gives these beside each test's figures, and so not among the caveats.
_OF_EACH_TEST = [
    EvaluationCaveat(NEVER_LEFT_OFF, labels.judge_in_brief),
    EvaluationCaveat(92, loss_beyond_chance),
    EvaluationCaveat(73, _weakest_class),
    EvaluationCaveat(65, _opinions),
    EvaluationCaveat(45, lead_within_chance),
    EvaluationCaveat(10, _how_decided),
]
