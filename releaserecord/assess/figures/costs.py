"""What the mistakes and escalations cost: as released, under simple alternatives, and along the curve."""

from itertools import pairwise
from typing import NamedTuple

from releaserecord.assess.figures import projection
from releaserecord.assess.figures.prices import Prices, declared_mistakes, possible_mistakes, prices
from releaserecord.assess.figures.rates import sums_of_parts
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.counts import Point
from releaserecord.record.counted.evaluation import Costs, Evaluation
from releaserecord.record.counted.parts import POSITIVE, UNLABELLED, Part, Parts
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import BreakEven, Constant, Cost
from releaserecord.record.figures.interval import Interval
from releaserecord.record.metrics.overall import COST_PER_REQUEST, COVERAGE
from releaserecord.record.metrics.rate import grouped
from releaserecord.stats.binomial import ALPHA, cost_upper


class MeanCost(NamedTuple):
    range: Interval
    bound: float
    """The upper one."""


def assess_costs(system: SystemResults, constants: dict[str, Constant]) -> Cost | None:
    """An evaluation's costs, beside those of its constant answers and of escalating everything.

    None for a regression suite, whose known cases say nothing of what a request costs, and for graded answers.
    """
    evaluation = system.evaluation
    if evaluation.costs is None or evaluation.is_regression or evaluation.kind not in COST_PER_REQUEST.kinds:
        return None
    tally = system.basis(system.whole, COST_PER_REQUEST)
    if not tally.counts.coverage.eligible:
        tally = system.whole
    projected = evaluation.dataset.prevalence is not None
    mean = mean_cost(evaluation, tally, projected)

    alternatives = {name: _always(constant.predicts, evaluation, tally) for name, constant in constants.items()}
    curve = []
    escalation = evaluation.costs.escalation
    if escalation is not None:
        alternatives["escalate_all"] = Interval(escalation, escalation)
        curve = _along_curve(system)
    return Cost(
        per_request=mean.range,
        bound=mean.bound,
        baselines=alternatives,
        projected=projected,
        curve=curve,
        break_even=_break_evens(evaluation.risk_coverage),
    )


def mean_cost(evaluation: Evaluation, tally: Tally, projected: bool, alpha: float = ALPHA) -> MeanCost:
    """The mean cost of a tally's requests; if `projected`, of real traffic."""
    if projected:
        return _in_traffic(evaluation, tally, alpha)
    return _in_test(evaluation, tally, alpha)


def _declared(evaluation: Evaluation) -> Costs:
    """With none declared, nothing costs anything."""
    return evaluation.costs or Costs(unit="")


def _levels(evaluation: Evaluation) -> list[float]:
    """The distinct declared costs above zero, rising. The bound rests on the share of requests that reach each."""
    costs = _declared(evaluation)
    declared = [*declared_mistakes(evaluation, costs).values(), costs.escalation]
    return sorted({cost for cost in declared if cost})


def _costing_at_least(level: float, price: Prices) -> Parts:
    return Parts(part for part in Part if price[part] >= level)


def _in_test(evaluation: Evaluation, tally: Tally, alpha: float = ALPHA) -> MeanCost:
    price = prices(evaluation, _declared(evaluation))
    # A ranking's parts count places, and an escalated query has k of them too.
    places = evaluation.k or 1
    sizes = tally.parts().copy()
    sizes[Part.ESCALATED_UNKNOWN] *= places
    n = tally.counts.coverage.eligible * places
    requests = COVERAGE.fractions(tally).most

    known = sum(price[part] * sizes[part] for part in Part if part not in UNLABELLED)
    dearest = sum(price[part] * sizes[part] for part in Part)
    reaching = []
    for level in _levels(evaluation):
        parts = _costing_at_least(level, price)
        sums = sums_of_parts(tally, parts, Parts(Part), like=requests)
        share = grouped(tally, sum(sizes[part] for part in parts), n, places * requests.effect, sums)
        reaching.append((level, *share.above))
    return MeanCost(Interval(known / n, dearest / n), cost_upper(reaching, alpha))


def _in_traffic(evaluation: Evaluation, tally: Tally, alpha: float) -> MeanCost:
    price, levels = prices(evaluation, _declared(evaluation)), _levels(evaluation)
    low = high = bound = 0.0
    for below, level in pairwise([0.0, *levels]):
        share = projection.share(evaluation, tally, _costing_at_least(level, price), alpha / 2 / len(levels))
        low += (level - below) * share.range.low
        high += (level - below) * share.range.high
        bound += (level - below) * share.bounds.high
    return MeanCost(Interval(low, high), bound)


def _always(answer: str, evaluation: Evaluation, tally: Tally) -> Interval:
    """What giving one class to every request would cost."""
    price = prices(evaluation, _declared(evaluation))
    positives = tally.total(POSITIVE)
    others = tally.known - positives
    unknown = tally.counts.coverage.eligible - tally.known
    if answer == evaluation.positive_class:
        on_positive, on_other, mistaken = 0.0, price[Part.FALSE_ALARM], others
    else:
        on_positive, on_other, mistaken = price[Part.MISSED], price[Part.OTHER_WRONG], others - tally.support[answer]

    prevalence = evaluation.dataset.prevalence
    if prevalence is None:
        n = tally.counts.coverage.eligible
        known = positives * on_positive + mistaken * on_other
        return Interval(known / n, (known + unknown * max(on_positive, on_other)) / n)
    size = max(1, others + unknown)
    return Interval(
        prevalence * on_positive + (1 - prevalence) * on_other * mistaken / size,
        prevalence * on_positive + (1 - prevalence) * on_other * (mistaken + unknown) / size,
    )


def _along_curve(system: SystemResults) -> list[Interval]:
    evaluation = system.evaluation
    price = prices(evaluation, _declared(evaluation))
    costs = []
    for point in evaluation.risk_coverage:
        if point.answered == evaluation.counts.coverage.answered:
            costs.append(_in_test(evaluation, system.whole).range)  # the full counts say which mistakes were made
        else:
            costs.append(_at_point(point, evaluation, price))
    return costs


def _at_point(point: Point, evaluation: Evaluation, price: Prices) -> Interval:
    eligible = evaluation.counts.coverage.eligible
    known = (eligible - point.answered) * price[Part.ESCALATED_UNKNOWN]
    unsorted = point.wrong
    if point.fp is not None and point.fn is not None:
        confused = point.wrong - point.fp - point.fn
        known += point.fp * price[Part.FALSE_ALARM] + point.fn * price[Part.MISSED] + confused * price[Part.OTHER_WRONG]
        unsorted = 0
    mistakes = [price[part] for part in possible_mistakes(evaluation)]
    cheapest = unsorted * min(mistakes)
    dearest = (unsorted + (point.unlabelled or 0)) * max(mistakes)
    return Interval((known + cheapest) / eligible, (known + dearest) / eligible)


def _break_evens(points: list[Point]) -> list[BreakEven]:
    """One for each named point and the next broader one."""
    named = [index for index, point in enumerate(points) if point.name]
    named.sort(key=lambda index: points[index].answered)
    found = []
    for cautious, broad in pairwise(named):
        more_answers = points[broad].answered - points[cautious].answered
        more_wrong = points[broad].wrong - points[cautious].wrong
        ratio = more_answers / more_wrong if more_wrong else None
        found.append(BreakEven(cautious=cautious, broad=broad, ratio=ratio))
    return found
