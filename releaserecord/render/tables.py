"""Chooses and orders the rows of the documents' tables. Long ones keep their weakest rows."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from releaserecord.assess.rates import Evidence
from releaserecord.assess.results import Assessment, Block, EvaluationResult, Pair, Plotted, Rate
from releaserecord.bundle.counts import CROSS, Point
from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.queue import MAY_HAVE_HAPPENED

T = TypeVar("T")
ROWS, MATRIX_CLASSES, CONFUSIONS, CURVE_ROWS, OLDEST = 25, 8, 5, 7, 40


@dataclass(frozen=True)
class Capped(Generic[T]):
    rows: list[T]
    more: int


def cap(rows: list[T], most: int = ROWS) -> Capped[T]:
    return Capped(rows[:most], max(0, len(rows) - most))


def error_metric(evaluation: Evaluation) -> str:
    return "precision_at_k" if evaluation.kind == "ranking" else "selective_risk"


def division(evaluation: Evaluation, counts: dict[str, int]) -> list[tuple[str, str, int, float, float]]:
    """How the eligible requests divide: (style, name, count, share, share before it)."""
    parts = [(key, key, counts[key]) for key in ("right", "wrong", "unlabelled", "escalated")]
    if evaluation.k:
        empty = evaluation.k * counts["eligible"] - counts["labelled"] - counts["unlabelled"]
        names = ("relevant", "not relevant", "unjudged", "places unfilled")
        parts = [
            (key, name, empty if key == "escalated" else n) for (key, _, n), name in zip(parts, names, strict=True)
        ]
    total = sum(n for _, _, n in parts)
    return [(*part, part[2] / total, sum(n for _, _, n in parts[:i]) / total) for i, part in enumerate(parts)]


def slices(evaluation: Evaluation, blocks: dict[str, Block]) -> Capped[tuple[str, Block]]:
    def weakness(item: tuple[str, Block]) -> tuple[float, float]:
        allowed = item[1].metrics[error_metric(evaluation)].range
        errors = 1.0 if allowed is None else 1 - allowed[0] if evaluation.k else allowed[1]
        return -errors, item[1].metrics["coverage"].value or 0.0

    return cap(sorted(blocks.items(), key=weakness))


def classes(evaluation: Evaluation, result: EvaluationResult) -> Capped[tuple[str, dict[str, Rate], Rate]]:
    """The positive class, then the weakest. Each comes with the coverage of its own requests."""
    tally = Evidence.of(evaluation).whole

    def weakness(name: str) -> tuple[bool, float]:
        f1 = result.classes[name]["f1"].value
        return name != evaluation.positive_class, 2.0 if f1 is None else f1

    def covered(name: str) -> Rate:
        k, n = tally.actual[name], tally.support[name]
        return Rate(k, n, k / n, (k / n, k / n), None) if n else Rate(0, 0, None, None, None, "no requests")

    return cap([(name, result.classes[name], covered(name)) for name in sorted(result.classes, key=weakness)])


@dataclass(frozen=True)
class Matrix:
    shown: list[str]
    hidden: int
    rows: list[tuple[str, list[tuple[int, float]], int]]
    """Each true class, its cells with their share of the row, and its support."""
    confusions: list[tuple[str, str, int, int]]


def matrix(evaluation: Evaluation, result: EvaluationResult) -> Matrix:
    tally = Evidence.of(evaluation).whole
    weakest = {name for name, _, _ in classes(evaluation, result).rows[:MATRIX_CLASSES]}
    shown = [name for name in evaluation.classes if name in weakest]
    hidden, rows = len(evaluation.classes) - len(shown), []
    for actual in shown:
        cells = [tally.cells.get((actual, predicted), 0) for predicted in shown]
        cells += [tally.actual[actual] - sum(cells)] * bool(hidden) + [tally.support[actual] - tally.actual[actual]]
        rows.append((actual, [(n, n / max(1, tally.support[actual])) for n in cells], tally.support[actual]))
    wrong = sorted(
        (-n, actual, predicted) for (actual, predicted), n in tally.cells.items() if n and actual != predicted
    )
    return Matrix(shown, hidden, rows, [(a, p, -n, tally.support[a]) for n, a, p in wrong[:CONFUSIONS]])


def curve(evaluation: Evaluation, result: EvaluationResult) -> list[tuple[Point, Plotted, Pair | None, bool]]:
    """A few evenly spaced points with the named and the operating ones: (point, figures, cost, is operating)."""
    step, rows = max(1, round(len(result.curve) / CURVE_ROWS)), []
    for index, plotted in enumerate(result.curve):
        point = evaluation.risk_coverage[plotted.point]
        operating = point.answered == result.counts["answered"]
        if operating or point.name or (len(result.curve) - 1 - index) % step == 0:
            rows.append((point, plotted, result.cost.curve[plotted.point] if result.cost.curve else None, operating))
    return [row for index, row in enumerate(rows) if index < ROWS or row[3]]


def kinds_of_work(assessment: Assessment) -> Capped[tuple[str, int, float]]:
    """Why work reaches the queue: (kind, count in the test, expected per hour of traffic)."""
    queue, rows = assessment.bundle.review_queue, []
    assert queue is not None
    for name, evaluation in assessment.bundle.feeding.items():
        tally, prefix = (
            Evidence.of(evaluation).whole,
            f"{name}: " * (len(assessment.evaluations) > 1),
        )
        coverage = tally.counts.coverage
        kinds = {
            "The system abstained": tally.counts.escalated - coverage.errored,
            "The system hit an error": coverage.errored,
        }
        kinds |= {f"Sent on as {c}": tally.predicted[c] + tally.unlabelled[c] for c in evaluation.sent_to_people or ()}
        rows += [
            (prefix + kind, n, n / coverage.eligible * queue.load.requests_per_hour) for kind, n in kinds.items() if n
        ]
    return cap(sorted(rows, key=lambda row: -row[1]), 8)


def sources_of_work(assessment: Assessment) -> Capped[tuple[str, int, int]]:
    """The slices that escalate most: (slice, escalated, eligible)."""
    rows = [
        (f"{dimension}: {value}", block.counts["escalated"], block.counts["eligible"])
        for name in assessment.bundle.feeding
        for dimension, blocks in assessment.evaluations[name].slices.items()
        for value, block in blocks.items()
        if block.counts["escalated"] and CROSS not in dimension
    ]
    return cap(sorted(rows, key=lambda row: -row[1]), 8)


@dataclass(frozen=True)
class OpenRequests:
    risky: list[dict[str, Any]]
    """Attempted actions, then those whose state is unknown. These are never left out."""
    rest: Capped[dict[str, Any]]
    overdue: int
    reasons: list[tuple[str, int]]


def open_requests(requests: list[dict[str, Any]], list_all: bool) -> OpenRequests:
    risky = [request for state in MAY_HAVE_HAPPENED for request in requests if request["state"] == state]
    rest = [request for request in requests if request["state"] not in MAY_HAVE_HAPPENED]
    overdue = sum((request["time_to_target"] or 0) < 0 for request in requests)
    reasons = Counter(request["reason"] for request in requests if request["reason"]).most_common(5)
    return OpenRequests(
        risky, cap(rest, len(rest) if list_all else OLDEST), overdue, [item for item in reasons if item[1] > 1]
    )
