"""The assessment: plain values, whose field names are the keys of its JSON."""

from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, Literal

from releaserecord.bundle.base import Model
from releaserecord.bundle.evaluation import Rule
from releaserecord.bundle.model import Bundle
from releaserecord.bundle.queue import Observed

Status = Literal["pass", "unproven", "fail"]
SampleFit = Literal["requests", "answers", "nothing"]
Pair = tuple[float, float]
PROSE = "reason"
"""The one key that holds words. They may be reworded without a new `methods` number, so `verify` skips them."""


def worst(*statuses: Status) -> Status:
    return max(statuses, key=("pass", "unproven", "fail").index)


def optional(key: str | None = None) -> Any:
    """A field that the JSON leaves out while it is None."""
    return field(default=None, metadata={"optional": True, "key": key})


def to_json(value: Any) -> Any:
    if isinstance(value, Model):
        return value.to_json()
    if is_dataclass(value):
        items = ((item, getattr(value, item.name)) for item in fields(value))
        return {
            item.metadata.get("key") or item.name: to_json(part)
            for item, part in items
            if part is not None or not item.metadata
        }
    if isinstance(value, dict):
        return {key: to_json(part) for key, part in value.items()}
    return [to_json(part) for part in value] if isinstance(value, list | tuple) else value


@dataclass(frozen=True)
class Rate:
    """`k` and `n` count known labels, `range` is what missing labels allow, and `interval` is 95% around that."""

    k: int
    n: int
    value: float | None
    range: Pair | None
    interval: Pair | None
    reason: str | None = optional()
    sampled: bool | None = optional()


@dataclass(frozen=True)
class Average:
    value: float | None
    reason: str | None = optional()
    without: list[str] | None = optional()


@dataclass(frozen=True)
class Projection:
    range: Pair
    interval: Pair


@dataclass(frozen=True)
class Block:
    counts: dict[str, int]
    metrics: dict[str, Rate]


@dataclass(frozen=True)
class BreakEven:
    """`cautious` is cheaper than `broad` when a wrong answer costs over `ratio` escalations."""

    cautious: int
    broad: int
    ratio: float | None


@dataclass(frozen=True)
class Cost:
    per_request: Pair
    bound: float
    baselines: dict[str, Pair]
    projected: bool
    curve: list[Pair]
    """The cost at each point of the bundle's `risk_coverage`, which `break_even` also indexes."""
    break_even: list[BreakEven]


@dataclass(frozen=True)
class Areas:
    aurc: float | None
    augrc: float | None
    reason: str | None = optional()


@dataclass(frozen=True)
class Plotted:
    point: int
    coverage: float
    risk: Rate


@dataclass(frozen=True)
class Finding:
    where: dict[str, str]
    k: int
    n: int
    rest_k: int
    rest_n: int
    p: float
    """Corrected for the number searched."""
    lowest_scores: bool | None = optional()


@dataclass(frozen=True)
class Constant:
    """What always giving one class would score."""

    predicts: str
    accuracy: Rate
    recall: Rate


@dataclass(frozen=True)
class Change:
    value: float
    interval: Pair


@dataclass(frozen=True)
class Moved:
    where: dict[str, str]
    before: dict[str, Rate]
    after: dict[str, Rate]


@dataclass(frozen=True)
class EqualCoverage:
    coverage: float
    risk: Pair
    baseline_risk: Pair


@dataclass(frozen=True)
class Comparison:
    name: str
    counts: dict[str, int]
    metrics: dict[str, Rate]
    changes: dict[str, Change]
    answers_less: bool
    """Accuracy rose while fewer requests were answered correctly."""
    moved: list[Moved]
    curve: list[Plotted]
    equal_coverage: EqualCoverage | None
    paired: dict[str, float] | None


@dataclass(frozen=True)
class EvaluationResult:
    counts: dict[str, int]
    metrics: dict[str, Rate | Average]
    classes: dict[str, dict[str, Rate]]
    constants: dict[str, Constant]
    projected: dict[str, Projection]
    cost: Cost
    areas: Areas
    curve: list[Plotted]
    weak_slices: list[Finding]
    coverage_gaps: list[Finding]
    label_gaps: list[Finding]
    searched: dict[str, int]
    slices: dict[str, dict[str, Block]]
    sample_stands_for: SampleFit | None = optional()
    baseline: Comparison | None = optional()

    def rate(self, name: str) -> Rate:
        rate = self.metrics[name]
        assert isinstance(rate, Rate)
        return rate


@dataclass(frozen=True)
class Judgement:
    status: Status
    bound: float | None = None
    range: Pair | None = None
    rate: Rate | None = None
    reason: str | None = optional()
    rate_bound: float | None = optional()
    """Beside a count: the bound of its rate."""
    baseline: Rate | None = optional()
    projected: bool | None = optional()
    labels_missing: int | None = optional()
    fresh_test: int | None = optional()
    """The denominator that a new test at the observed rate would need, in independent requests."""


@dataclass(frozen=True, kw_only=True)
class GateResult(Judgement):
    evaluation: str
    metric: str
    where: dict[str, str]
    rule: Rule
    limit: float
    of_class: str | None = optional("class")
    why: str | None = optional()


@dataclass(frozen=True)
class Hour:
    """One hour of the week, from Monday 00:00. `within` and `wait` are absent when nothing arrives or waits grow."""

    arrivals: float
    reviewers: float
    within: float | None
    wait: float | None


@dataclass(frozen=True)
class Staffing:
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
    worst_hours: list[int]
    week: list[Hour]


@dataclass(frozen=True)
class QueueResult:
    status: Status
    route: Literal["review", "unresolved"]
    sent: dict[str, Rate]
    unresolved: int
    escalations_per_hour: float | None = None
    share_within_target: float | None = None
    reviewers_needed: int | None = None
    model: Staffing | None = None
    observed: Observed | None = None
    reason: str | None = optional()


@dataclass(frozen=True)
class Assessment:
    format: int
    methods: int
    verdict: Status
    bundle: Bundle
    evaluations: dict[str, EvaluationResult]
    gates: list[GateResult]
    queue: QueueResult | None

    def to_json(self) -> dict[str, Any]:
        return dict(to_json(self))
