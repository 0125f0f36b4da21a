"""The slices whose own rate, or leading mean, misses a limit that the whole test has. They change no verdict."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.assess.figures.rates import plain_rate
from releaserecord.record.counted.gate_sorts import MeanLimit, RateLimit
from releaserecord.record.counted.slices import Where, by_column, find_dimension
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.evaluation import Block, Rate
from releaserecord.record.metrics import RateMetric
from releaserecord.record.metrics.overall import COVERAGE, LABEL_COMPLETION
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.caveats import Point, weighed
from releaserecord.report.words.digits import plural
from releaserecord.report.words.evaluation import search_for_errors, search_for_escalations
from releaserecord.report.words.lead import Figure, Lead, of_rate
from releaserecord.report.words.prose import Text, bold, line, named, slice_name

_FEWEST = 30
"""A smaller slice is named only when chance cannot explain its rate, as one case moves it by over three points."""


@dataclass(frozen=True)
class _Miss:
    """One slice's figure, beside the gate on the whole test whose limit it misses."""

    assessed: AssessedEvaluation
    where: Where
    figure: Figure
    lead: Lead
    limit: float
    whole: float | None
    """The figure of the whole test. None where that was measured in another way."""
    is_judges: bool
    """Whether the rate is a judge's own, where people's checks correct that of the whole test."""
    stands_out: bool
    """Whether the search of the slices found it, so that a later page calls it more than chance."""

    @property
    def margin(self) -> float:
        """How far even the kindest reading is beyond the limit. Negative when chance could explain the miss."""
        return self._beyond(self.limit)

    @property
    def only_repeats_the_whole(self) -> bool:
        """Whether the whole test misses the limit too, and chance could explain that this slice is worse still."""
        if self.whole is None or self.stands_out:
            return False
        beyond_the_whole = self._beyond(self.whole)
        return beyond_the_whole < self.margin and beyond_the_whole <= 0

    def _beyond(self, mark: float) -> float:
        lead = self.lead
        least, most = self.figure.interval or self.figure.range or lead.possible
        beyond = mark - most if lead.better == "higher" else least - mark
        return beyond / (lead.possible.high - lead.possible.low)

    @property
    def may_be_chance(self) -> bool:
        return self.margin <= 0 and not self.stands_out


def slice_points(evaluations: list[AssessedEvaluation]) -> list[Point]:
    """A sentence for each, the surest first, and then one for all that are too small to judge.

    A lack of labels comes after the others, as it is no fault of the system.
    """
    misses = [miss for assessed in evaluations for miss in _misses(assessed) if not miss.only_repeats_the_whole]
    misses.sort(key=lambda miss: (miss.lead.name == LABEL_COMPLETION.name, -miss.margin))
    is_one_of_several = len(evaluations) > 1
    sure = [_sentence(miss, is_one_of_several) for miss in misses if not miss.may_be_chance]
    unsure = [_sentence(miss, is_one_of_several) for miss in misses if miss.may_be_chance and miss.figure.n >= _FEWEST]
    points = weighed(sure, 75, then=55) + weighed(unsure, 40)
    if tiny := len(misses) - len(points):
        results = plural(tiny, "result misses", "results miss")
        words = f"{results} a limit for a kind of request with under {_FEWEST} cases, too few to judge."
        points.append(Point(words, 10))
    return points


def _misses(assessed: AssessedEvaluation) -> Iterator[_Miss]:
    for gate in assessed.gates:
        metric = gate.definition
        if isinstance(gate.sort, MeanLimit) and assessed.lead.is_limited_by(gate) and not gate.where:
            yield from _means_that_miss(assessed, gate)
        if not isinstance(metric, RateMetric) or not _slices_have_its_rate(gate, assessed):
            continue
        own_limits = _with_own_limits(assessed, gate)
        search = search_for_escalations(assessed) if metric.name == COVERAGE.name else search_for_errors(assessed)
        for where, rate in [*_slice_rates(assessed, gate), *_pair_rates(assessed, metric)]:
            whole = gate.rate.value if gate.rate and not _is_judges(gate, rate) else None
            if _does_worse(gate, rate.value, whole) and where not in own_limits:
                yield _Miss(
                    assessed,
                    where,
                    rate,
                    of_rate(metric),
                    gate.limit,
                    whole,
                    _is_judges(gate, rate),
                    search.has_found(where),
                )


def _means_that_miss(assessed: AssessedEvaluation, gate: GateResult) -> Iterator[_Miss]:
    lead, own_limits = assessed.lead, _with_own_limits(assessed, gate)
    whole = None if gate.by_people else assessed.figures.measures[lead.name].mean
    for dimension in assessed.evaluation.dimensions:
        for found in assessed.evaluation.slices_of(dimension):
            figures = assessed.figures.slices[dimension][found.value].measures[lead.name]
            if _does_worse(gate, figures.mean, whole) and found.where not in own_limits:
                stands_out = search_for_errors(assessed).has_found(found.where)
                yield _Miss(assessed, found.where, figures, lead, gate.limit, whole, False, stands_out)


def _does_worse(gate: GateResult, of_slice: float | None, whole: float | None) -> bool:
    """Than the limit, and than the whole test. `whole` is None where it was measured in another way."""
    marks = [mark for mark in (gate.limit, whole) if mark is not None]
    return of_slice is not None and not any(gate.definition.meets(of_slice, mark) for mark in marks)


def _is_judges(gate: GateResult, rate: Rate) -> bool:
    return bool(gate.rate and gate.rate.corrected) and not rate.corrected


def _slices_have_its_rate(gate: GateResult, assessed: AssessedEvaluation) -> bool:
    """Slices have rates only for the positive class, and none that is projected to real traffic."""
    return isinstance(gate.sort, RateLimit) and assessed.is_overall(gate)


def _with_own_limits(assessed: AssessedEvaluation, gate: GateResult) -> list[Where]:
    """A slice with a gate of its own is judged there, against the limit that was meant for it."""

    def limited(one: GateResult) -> tuple[object, ...]:
        return one.metric, one.check, one.measure, one.percentile, one.rule, one.of_class

    return [by_column(other.where) for other in assessed.gates if limited(other) == limited(gate)]


def _slice_rates(assessed: AssessedEvaluation, gate: GateResult) -> Iterator[tuple[Where, Rate]]:
    for dimension in assessed.evaluation.dimensions:
        for found in assessed.evaluation.slices_of(dimension):
            if rate := _rate_in(assessed.figures.slices[dimension][found.value], gate):
                yield found.where, rate


def _rate_in(block: Block, gate: GateResult) -> Rate | None:
    if gate.check is not None:
        return block.checks.get(gate.check)
    return block.metrics.get(gate.definition.name)


def _pair_rates(assessed: AssessedEvaluation, metric: RateMetric) -> Iterator[tuple[Where, Rate]]:
    """The pairs of values in which the search found that errors cluster."""
    if not metric.is_over_answers:
        return
    for found in assessed.figures.weak_slices:
        if found.where and find_dimension(found.where, assessed.evaluation.dimensions) is None:
            k = found.k if metric.better == "lower" else found.n - found.k
            yield found.where, plain_rate(k, found.n, effect=metric.effect(assessed.tally))


def _sentence(miss: _Miss, is_one_of_several: bool) -> Text:
    lead = line("In “", named(miss.assessed.name), "”, where ") if is_one_of_several else "Where "
    found = miss.lead.clause(miss.lead.result(miss.figure, miss.limit))
    if miss.is_judges:
        found += " by the model's labels"
    limit = "limit" if miss.lead.better == "lower" else "minimum"
    chance = " This may be chance." if miss.may_be_chance else ""
    unit = miss.lead.unit
    against = f", {found}; the {unit.after(unit.exact(miss.limit))} {limit} applies only overall.{chance}"
    return line(lead, bold(slice_name(miss.where, miss.assessed.evaluation.slices)), against)
