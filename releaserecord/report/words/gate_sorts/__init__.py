"""The words for each sort of gate: what it is called, its limit, and what it observed."""

from dataclasses import replace
from typing import TypeVar

from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.gate_sorts import (
    AucLimit,
    CostLimit,
    CountLimit,
    MacroLimit,
    MeanChange,
    MeanLimit,
    PercentileLimit,
    RateChange,
    RateGap,
    RateLimit,
    Sort,
)
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.metrics import Metric
from releaserecord.report.words.gate_sorts.measures import MeanChangeWording, MeanWording, PercentileWording
from releaserecord.report.words.gate_sorts.others import AucWording, CostWording, CountWording, MacroWording
from releaserecord.report.words.gate_sorts.rates import RateChangeWording, RateGapWording, RateLimitWording
from releaserecord.report.words.gate_sorts.wording import Wording, uncapitalised, with_scope
from releaserecord.report.words.prose import class_name, where_text

M = TypeVar("M", bound=Metric)


def wording_of(gate: Gate | GateResult, evaluation: Evaluation | None = None) -> Wording[Sort]:
    """Without its `evaluation`, a gate is worded with no unit."""

    def worded(metric: M) -> M:
        return evaluation.worded(metric, gate.of_class) if evaluation and isinstance(gate, GateResult) else metric

    match sort := gate.sort:
        case RateLimit():
            return RateLimitWording(replace(sort, metric=worded(sort.metric)), evaluation)
        case RateChange():
            return RateChangeWording(replace(sort, metric=worded(sort.metric)), evaluation)
        case RateGap():
            return RateGapWording(replace(sort, metric=worded(sort.metric)), evaluation)
        case MacroLimit():
            return MacroWording(sort, evaluation)
        case CountLimit():
            return CountWording(replace(sort, metric=worded(sort.metric)), evaluation)
        case CostLimit():
            return CostWording(sort, evaluation)
        case AucLimit():
            return AucWording(sort, evaluation)
        case MeanLimit():
            return MeanWording(sort, evaluation)
        case MeanChange():
            return MeanChangeWording(sort, evaluation)
        case PercentileLimit():
            return PercentileWording(sort, evaluation)


def gate_text(gate: Gate, evaluation: Evaluation | None = None) -> str:
    """As `error rate (each language) at most 4%`. Without its `evaluation`, a limit has no unit."""
    wording = wording_of(gate, evaluation)
    each = f"each {gate.each}" if gate.each and not isinstance(gate.sort, RateGap) else None
    title = with_scope(uncapitalised(wording.title()), *map(class_name, gate.classes), where_text(gate.where), each)
    return f"{title} {wording.limit()}"
