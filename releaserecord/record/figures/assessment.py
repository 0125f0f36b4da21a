"""The assessment: the counted bundle, its figures, each gate's result, the queue's, and the verdict."""

from typing import Annotated, Literal, Self

from releaserecord.record.base import WITHOUT_DEFAULTS, Complete, optional
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.gate import definition_of
from releaserecord.record.counted.gate_sorts import Rule, Sort, sort_of
from releaserecord.record.counted.queue import Observed
from releaserecord.record.counted.slices import Where
from releaserecord.record.differences import SELECTION, WORDING
from releaserecord.record.figures.evaluation import Auc, Average, EvaluationFigures, Rate, Why
from releaserecord.record.figures.interval import Interval
from releaserecord.record.figures.reasons import OF_THE_FIGURE, Reason
from releaserecord.record.metrics import Metric

Status = Literal["pass", "unproven", "fail"]
BEST_TO_WORST: tuple[Status, ...] = ("pass", "unproven", "fail")


def worst(*statuses: Status) -> Status:
    return max(statuses, key=BEST_TO_WORST.index)


class Standing(Complete):
    """The status of a gate or of the queue, and all that keeps it from passing."""

    status: Status
    reason: Why = optional()
    """The first of `reasons`, unless the figures show that by themselves."""
    reasons: Annotated[list[Reason] | None, WORDING] = optional()
    """All that stands in the way. The first is the cause of the status."""

    @property
    def obstacles(self) -> list[Reason]:
        """`reasons`, also while a result is being made and has only a status, or only a `reason`."""
        if self.status == "pass":
            return []
        found = [reason for reason in (self.reason, *(self.reasons or ())) if reason]
        if found:
            return list(dict.fromkeys(found))
        return [Reason.MISSES_LIMIT if self.status == "fail" else Reason.BOUND_TOO_WIDE]

    def lowered(self, status: Status, reason: Reason) -> Self:
        """At best of this status, for one more reason. What already stood in the way is kept."""
        before = self.obstacles
        if worst(status, self.status) != self.status or before == [Reason.BOUND_TOO_WIDE]:
            return self.but(status=status).with_reasons([reason, *before])
        return self.with_reasons([*before, reason])

    def with_reasons(self, reasons: list[Reason]) -> Self:
        """With exactly these reasons, each told once."""
        reason = reasons[0] if reasons and reasons[0] not in OF_THE_FIGURE else None
        return self.but(reason=reason, reasons=list(dict.fromkeys(reasons)) or None)


class SlicePair(Complete):
    """Two slices, by their values. A gap is the rate in `higher` less that in `lower`."""

    higher: str
    lower: str
    higher_rate: Rate
    lower_rate: Rate


class Judgement(Standing):
    """How one figure stands against one limit."""

    bound: int | float | None = None
    """The one-sided 95% bound on the unfavourable side. For a fact, the unfavourable end of `range`."""
    range: Interval | None = None
    """What the missing labels allow. Against a baseline, this and `bound` are how much worse the release is."""
    rate: Rate | None = None
    auc: Auc | None = optional()
    average: Average | None = optional()
    """In place of `rate`, for a figure that is averaged over the classes."""
    rate_bound: float | None = optional()
    """Beside a count: the bound of its rate."""
    baseline: Rate | None = optional()
    projected: bool | None = optional()
    paired: bool | None = optional()
    """Against a baseline: true if `bound` compares request by request, and false if it is the melded bound."""
    labels_missing: int | None = optional()
    """How many missing labels could settle an unproven gate."""
    fresh_test: int | None = optional()
    """The denominator from which a new test at the observed rate has an 80% chance."""
    in_like_groups: bool | None = optional()
    """True if `fresh_test` is for groups like this test's. Otherwise it is for independent requests."""
    large_group: int | None = optional()
    """The size of the largest group, if the gate would pass were it of the usual size."""
    checks_needed: int | None = optional()
    """For a judge's labels: how many more answers of the whole test people should check."""
    by_people: bool | None = optional()
    """For a judged quality: true if the figure is from people's grades, and not the judge's."""
    widest: SlicePair | None = optional()
    """For a gap: the pair with the largest bound or, if the gate fails, a pair that fails it."""
    undefined_in: str | None = optional()
    """For a gap: the first slice that has no rate. For an average: the first class that has no known case."""


class GateResult(Judgement):
    """One gate, judged for one class in one slice. It has one of `metric`, `check` and `measure`."""

    evaluation: str
    metric: str | None = optional()
    check: str | None = optional()
    measure: str | None = optional()
    percentile: float | None = optional()
    where: Where
    each: str | None = optional()
    """For a gap: the dimension whose slices are compared."""
    rule: Rule
    limit: int | float
    """A gate with `improves_at_least` has the rule `worsens_at_most`, and a limit below 0."""
    of_class: str | None = optional("class")
    why: str | None = optional()
    with_left_out: "GateResult | None" = optional()
    """Its result with the rows that a filter left out, where that is worse. A pass then rests on `out_of_scope`."""

    @property
    def definition(self) -> Metric:
        return definition_of(self.metric, self.check, self.measure, self.percentile, self.rule == "at_least")

    @property
    def is_against_baseline(self) -> bool:
        return self.rule == "worsens_at_most"

    @property
    def sort(self) -> Sort:
        sort = sort_of(self.definition, self.rule, self.limit, self.each)
        assert sort is not None, "only a sound gate is judged"
        return sort


class Hour(Complete):
    """One hour of the week, from Monday 00:00. `within` and `wait` are absent when nothing arrives or waits grow."""

    arrivals: float
    reviewers: float
    within: float | None
    wait: float | None


class Staffing(Complete):
    """How the staff would cope with this release's escalations. Times are in seconds."""

    method: Literal["erlang_c", "replay"]
    reviewers: int
    handling_time: float
    escalations_at_bound: float
    share_at_bound: float
    wait_median: float | None
    wait_p90: float | None
    utilisation: float | None
    backlog_growth_per_hour: float | None
    backlog_hours: float | None
    breaks_at_requests_per_hour: float | None
    worst_hours: Annotated[list[int], SELECTION]
    """Indices in `week`."""
    week: list[Hour]


class QueueResult(Standing):
    route: Literal["review", "unresolved", "system"]
    sent: dict[str, Rate]
    """For each evaluation that feeds the queue: the share of its requests that it passes on."""
    unresolved: int
    """The requests that wait for review. With no review, those of the test that got no answer."""
    escalations_per_hour: float | None = None
    share_within_target: float | None = None
    reviewers_needed: int | None = None
    model: Staffing | None = None
    observed: Annotated[Observed, WITHOUT_DEFAULTS] | None = None
    with_left_out: "QueueResult | None" = optional()
    """As for a gate. It has no `model`."""


class Assessment(Complete):
    format: int
    methods: int
    verdict: Status
    bundle: Annotated[Counted, WITHOUT_DEFAULTS]
    evaluations: dict[str, EvaluationFigures]
    gates: list[GateResult]
    queue: QueueResult | None

    def __repr_args__(self) -> list[tuple[str, object]]:
        """Pydantic makes `repr` and `str` from these. Every figure would fill many screens."""
        release = self.bundle.release
        return [("system", release.system), ("version", release.version), ("verdict", self.verdict)]
