"""Judges each gate: pass on the unfavourable bound, fail on the favourable observation, else unproven."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from releaserecord.assess import projection
from releaserecord.assess.comparison import difference, matching
from releaserecord.assess.costs import cost_of
from releaserecord.assess.rates import Evidence, Span, rate_of, scaled, span
from releaserecord.assess.results import GateResult, Judgement, Pair, Status
from releaserecord.bundle.counts import CROSS
from releaserecord.bundle.evaluation import Gate
from releaserecord.bundle.metrics import METRICS, Metric
from releaserecord.bundle.scalars import fold
from releaserecord.bundle.tally import Fraction, Tally
from releaserecord.problems import suggest
from releaserecord.stats.binomial import ALPHA, fewest

Where = dict[str, str]


def judge_gates(name: str, evidence: Evidence) -> Iterator[GateResult]:
    for gate in evidence.evaluation.gates:
        metric, (rule, limit) = METRICS[gate.metric], gate.limits[0]
        classes: Sequence[str | None] = evidence.evaluation.classes_of(gate) or [None]
        for where, key, tally in _subjects(evidence, gate):
            for of_class in classes:
                if isinstance(tally, str):
                    judged = Judgement("unproven", reason=tally)
                else:
                    judged = _Test(evidence, tally, key, metric, of_class, limit).judge(rule == "worsens_at_most")
                yield GateResult(
                    **vars(judged),
                    evaluation=name,
                    metric=metric.name,
                    where=where,
                    rule=rule,
                    limit=limit,
                    of_class=of_class,
                    why=gate.why,
                )


def _subjects(evidence: Evidence, gate: Gate) -> Iterator[tuple[Where, tuple[str, str] | None, Tally | str]]:
    """What a gate applies to: its `where`, its dimension and value, and its counts or why there are none."""
    evaluation = evidence.evaluation
    if (dimension := evaluation.dimension_of(gate) if gate.each or gate.where else None) is None:
        yield {}, None, evidence.whole
    elif gate.each:
        for value, counts in evaluation.slices[dimension].items():
            if counts.coverage.eligible or not counts.coverage.ineligible:
                yield {dimension: value}, (dimension, value), Tally(evaluation, counts)
    else:
        given = {fold(name): value for name, value in gate.where.items()}
        value = CROSS.join(given.get(fold(name), "") for name in dimension.split(CROSS))
        value = value if len(given) > 1 else next(iter(given.values()))
        absent = f"no request is in this slice; {suggest(value, evaluation.slices[dimension])}".replace("`", "")
        yield gate.where, (dimension, value), matching(evidence, dimension, value) or absent


@dataclass(frozen=True)
class _Test:
    evidence: Evidence
    tally: Tally
    slice: tuple[str, str] | None
    metric: Metric
    of_class: str | None
    limit: float
    all_rows: bool = False

    @property
    def basis(self) -> Tally:
        return self.tally if self.all_rows else self.evidence.basis(self.tally, self.metric)

    def worse(self, pair: Pair) -> float:
        return pair[self.metric.good == "low"]

    def better(self, pair: Pair) -> float:
        return pair[self.metric.good == "high"]

    def meets(self, value: float) -> bool:
        return value <= self.limit if self.metric.good == "low" else value >= self.limit

    def status(self, found: Span) -> Status:
        if not self.meets(self.better(found.range)):
            return "fail"
        return "pass" if self.meets(self.worse(found.bounds)) else "unproven"

    def judge(self, against_baseline: bool) -> Judgement:
        if self.metric.unit == "count":
            return self.count()
        evaluation = self.evidence.evaluation
        rate = self.evidence.rate(self.tally, self.metric, self.of_class) if self.metric.unit == "rate" else None
        samplings = [evaluation.dataset.sampling]
        samplings += (
            [evaluation.baseline.sampling]
            if against_baseline and evaluation.baseline and evaluation.baseline.sampling
            else []
        )
        projected = "enriched" in samplings and projection.depends_on_mix(evaluation, self.metric, self.of_class)
        if projected and (obstacle := self.obstacle_to_projection(against_baseline)):
            return Judgement("unproven", rate=rate, reason=obstacle)
        if rate is None or rate.value is not None:
            judged = self.measure(projected, against_baseline)
        else:
            judged = Judgement("unproven", range=rate.range, reason=rate.reason, labels_missing=self.missing() or None)
        if self.basis is not self.tally and self.known_errors_fail(projected, against_baseline):
            judged = replace(judged, status="fail", reason="the known errors, drawn or not, already miss the limit")
        return replace(judged, rate=rate)

    def measure(self, projected: bool, against_baseline: bool) -> Judgement:
        if self.metric.unit == "cost":
            return self.cost(projected)
        if against_baseline:
            return self.change()
        if projected:
            found = projection.project(self.basis, self.metric, ALPHA)
            return Judgement(self.status(found), self.worse(found.bounds), found.range, projected=True)
        return self.rate()

    def obstacle_to_projection(self, against_baseline: bool) -> str | None:
        evaluation = self.evidence.evaluation
        if evaluation.dataset.prevalence is None and not against_baseline:
            return "the set is enriched, and its real prevalence is not given"
        other_class = self.of_class not in (None, evaluation.positive_class)
        if against_baseline or self.slice or other_class or not projection.can_project(self.metric):
            return "the set is enriched, and this figure cannot be projected; test on a random sample of traffic"
        return None

    def known_errors_fail(self, projected: bool, against_baseline: bool) -> bool:
        defined = self.metric.unit == "cost" or rate_of(self.tally, self.metric, self.of_class).value is not None
        return defined and replace(self, all_rows=True).measure(projected, against_baseline).status == "fail"

    def missing(self) -> int:
        """How many unlabelled requests this figure depends on."""
        parts, metric = self.basis.parts(self.of_class), self.metric
        if metric.unit == "cost":
            return parts["a"] + parts["b"]
        open_parts = {*metric.ends[0][1], *metric.ends[1][1]} - {*metric.top, *metric.rest}
        return sum(parts[part] for part in open_parts)

    def rate(self) -> Judgement:
        known, least, most = self.basis.fractions(self.metric, self.of_class)
        found = span(least, most, ALPHA, self.metric)
        if self.metric.is_fact:
            return Judgement(self.status(Span(found.range, found.range)), found.range[0], found.range)
        judged = Judgement(self.status(found), self.worse(found.bounds), found.range)
        if judged.status != "unproven":
            return judged

        def passes(fraction: Fraction) -> bool:
            return self.meets(self.worse(span(fraction, fraction, ALPHA, self.metric).bounds))

        fresh = None
        if self.meets(value := scaled(self.metric, known.k, known.n)) and value != self.limit:
            fresh = fewest(lambda n: passes(Fraction(known.k, known.n, known.n / n)))
        labels_could_settle = passes(least if self.metric.good == "low" else most) or fresh is None
        return replace(judged, labels_missing=(labels_could_settle and self.missing()) or None, fresh_test=fresh)

    def count(self) -> Judgement:
        metric = METRICS[str(self.metric.rate)]
        rate = rate_of(self.tally, metric, self.of_class)
        _, least, most = self.tally.fractions(metric, self.of_class)
        status = self.status(Span((least.k, most.k), (least.k, most.k)))
        if rate.value is None:
            return Judgement("unproven", most.k, (least.k, most.k), rate, rate.reason)
        missing = most.k - least.k if status == "unproven" else None
        bound = span(least, most, ALPHA).bounds[1]
        return Judgement(status, most.k, (least.k, most.k), rate, rate_bound=bound, labels_missing=missing)

    def cost(self, projected: bool) -> Judgement:
        if not self.basis.counts.coverage.eligible:
            return Judgement("unproven", reason="no eligible requests")
        allowed, bound = cost_of(self.basis, projected)
        status = self.status(Span(allowed, (0.0, bound)))
        missing = self.missing() if status == "unproven" else 0
        return Judgement(status, bound, allowed, projected=projected or None, labels_missing=missing or None)

    def change(self) -> Judgement:
        """The range and bound are how much worse the candidate is, whichever way the metric points."""
        baseline = self.evidence.evaluation.baseline
        assert baseline is not None
        earlier = Evidence.of(self.evidence.evaluation, baseline)
        tally = matching(earlier, *self.slice) if self.slice else earlier.whole
        if tally is None or self.metric not in earlier.metrics:
            return Judgement("unproven", reason="the baseline lacks this figure")
        rate = earlier.rate(tally, self.metric, self.of_class)
        if rate.value is None:
            return Judgement("unproven", reason=f"the baseline has {rate.reason}", baseline=rate)
        sides = [self.basis, earlier.basis(tally, self.metric)]
        first, second = sides if self.metric.good == "low" else sides[::-1]
        found = difference(first, second, self.metric, self.of_class, ALPHA)
        if found.range[0] > self.limit + 1e-12:
            return Judgement("fail", found.bounds[1], found.range, baseline=rate)
        if baseline.paired and baseline.paired.unmatched:
            reason = "the two systems were not run on the same requests, so the easier set could explain the result"
            return Judgement("unproven", found.bounds[1], found.range, reason=reason, baseline=rate)
        if found.bounds[1] <= self.limit:
            return Judgement("pass", found.bounds[1], found.range, baseline=rate)
        return Judgement("unproven", found.bounds[1], found.range, baseline=rate, labels_missing=self.missing() or None)
