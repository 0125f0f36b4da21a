"""What the mistakes and escalations cost: now, under simple alternatives, and along the curve."""

from itertools import pairwise

from releaserecord.assess import projection
from releaserecord.assess.rates import Evidence, effect_of
from releaserecord.assess.results import BreakEven, Constant, Cost, Pair
from releaserecord.bundle.counts import Point
from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.metrics import COULD_BE, ESCALATED, METRICS
from releaserecord.bundle.tally import Tally
from releaserecord.stats.binomial import ALPHA, cost_upper


def prices(evaluation: Evaluation) -> dict[str, float]:
    """The cost of a request in each part; an unlabelled one at the dearest that it could be."""
    costs, classes = evaluation.costs, len(evaluation.classes)
    price = dict.fromkeys(ESCALATED, costs.escalation or 0.0) | {"tp": 0.0, "ok": 0.0, "empty": 0.0}
    price["confused"] = (costs.wrong_answer or 0.0) * (evaluation.k or 1) if classes != 2 else 0.0
    price["fp"], price["fn"] = (costs.false_positive or 0.0, costs.false_negative or 0.0) if classes else (0.0, 0.0)
    return price | {part: max(price[option] for option in COULD_BE[part]) for part in ("a", "b")}


def cost_of(tally: Tally, projected: bool) -> tuple[Pair, float]:
    """The mean cost's range, and its upper bound."""
    evaluation, costs = tally.evaluation, tally.evaluation.costs
    price, places = prices(evaluation), evaluation.k or 1
    declared = ((costs.wrong_answer or 0.0) * places, costs.false_positive, costs.false_negative, costs.escalation)
    levels = sorted({cost for cost in declared if cost})
    if projected:
        low = high = bound = 0.0
        for below, cost in pairwise([0.0, *levels]):
            share = projection.share(tally, [part for part in price if price[part] >= cost], ALPHA / 2 / len(levels))
            low, high = low + (cost - below) * share.range[0], high + (cost - below) * share.range[1]
            bound += (cost - below) * share.bounds[1]
        return (low, high), bound
    # A ranking is priced by its k places, so that a query's mean over them is what the query costs.
    parts, n = tally.parts(), tally.counts.coverage.eligible * places
    parts["e"] *= places
    effect = places * effect_of(tally, "coverage")
    dearest = sum(price[part] * parts[part] for part in price)
    known = sum(price[part] * parts[part] for part in price if part not in ("a", "b"))
    reaching = [(cost, sum(parts[part] for part in price if price[part] >= cost) / effect) for cost in levels]
    return (known / n, dearest / n), cost_upper(reaching, n / effect)


def assess_costs(evidence: Evidence, constants: dict[str, Constant]) -> Cost:
    evaluation = evidence.evaluation
    tally = evidence.basis(evidence.whole, METRICS["cost_per_request"])
    tally = tally if tally.counts.coverage.eligible else evidence.whole
    projected = evaluation.dataset.prevalence is not None
    baselines = {policy: _always(tally, constant.predicts) for policy, constant in constants.items()}
    if (escalation := evaluation.costs.escalation) is not None:
        baselines["escalate_all"] = (escalation, escalation)
    points, eligible = evaluation.risk_coverage, evidence.whole.counts.coverage.eligible
    price = prices(evaluation)
    mistakes = [price[part] for part in _mistakes(evaluation)]
    answered, operating = evidence.whole.counts.coverage.answered, cost_of(evidence.whole, projected=False)[0]
    curve = [
        operating if point.answered == answered else _at_point(point, eligible, price, mistakes)
        for point in (points if escalation is not None else [])
    ]
    named = sorted((i for i, point in enumerate(points) if point.name), key=lambda i: points[i].answered)
    break_even = [BreakEven(a, b, _break_even(points[a], points[b])) for a, b in pairwise(named)]
    return Cost(*cost_of(tally, projected), baselines, projected, curve, break_even)


def _mistakes(evaluation: Evaluation) -> tuple[str, ...]:
    return {0: ("confused",), 2: ("fp", "fn")}.get(len(evaluation.classes), ("fp", "fn", "confused"))


def _always(tally: Tally, answer: str) -> Pair:
    evaluation, support = tally.evaluation, tally.support
    price, positive = prices(evaluation), str(evaluation.positive_class)
    unknown = tally.counts.coverage.eligible - tally.known
    on_positives, on_others = (0.0, price["fp"]) if answer == positive else (price["fn"], price["confused"])
    others = tally.known - support[positive]
    mistaken = others - (support[answer] if answer != positive else 0)
    if (prevalence := evaluation.dataset.prevalence) is not None:
        size = max(1, others + unknown)
        low, high = (
            prevalence * on_positives + (1 - prevalence) * on_others * k / size for k in (mistaken, mistaken + unknown)
        )
        return low, high
    known, n = support[positive] * on_positives + mistaken * on_others, tally.counts.coverage.eligible
    return known / n, (known + unknown * max(on_positives, on_others)) / n


def _at_point(point: Point, eligible: int, price: dict[str, float], mistakes: list[float]) -> Pair:
    known, unsorted = (eligible - point.answered) * price["e"], point.wrong
    if point.fp is not None and point.fn is not None:
        known += (
            point.fp * price["fp"] + point.fn * price["fn"] + (point.wrong - point.fp - point.fn) * price["confused"]
        )
        unsorted = 0
    dearest = (unsorted + (point.unlabelled or 0)) * max(mistakes)
    return (known + unsorted * min(mistakes)) / eligible, (known + dearest) / eligible


def _break_even(cautious: Point, broad: Point) -> float | None:
    extra = broad.wrong - cautious.wrong
    return (broad.answered - cautious.answered) / extra if extra else None
