"""Each gate's result in words: what was observed, its bound, and what would settle it."""

from dataclasses import dataclass, replace

from releaserecord.assess.doubts import doubts_of
from releaserecord.assess.doubts.doubt import Doubt
from releaserecord.assess.queue.doubts import doubts_of_queue
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate_sorts import MeanLimit
from releaserecord.record.counted.slices import Where, find_dimension, find_slice, value_in
from releaserecord.record.figures.assessment import BEST_TO_WORST, Assessment, GateResult, Status
from releaserecord.record.figures.evaluation import Block, EvaluationFigures
from releaserecord.record.figures.reasons import OF_THE_FIGURE
from releaserecord.record.metrics.overall import COVERAGE
from releaserecord.report.assessed import (
    AssessedEvaluation,
    AssessedQueue,
    ModelledQueue,
    assessed_evaluations,
    assessed_queue,
)
from releaserecord.report.words import digits, left_out
from releaserecord.report.words.advice import advice_on
from releaserecord.report.words.classes import Listed, weakest_first
from releaserecord.report.words.digits import Shown
from releaserecord.report.words.doubts import explanation, unused_sample_text
from releaserecord.report.words.gate_sorts import wording_of
from releaserecord.report.words.gate_sorts.wording import is_range, shown_for, with_scope
from releaserecord.report.words.labels import own_figure_text
from releaserecord.report.words.plain_gates import PlainGate, plain_gate, plain_queue
from releaserecord.report.words.prose import cap, class_name, sentence, sentences, where_text
from releaserecord.report.words.reasons import gate_reason, reason_text
from releaserecord.report.words.staffing import measured_text, staffing_text, within_text

_MOST_NAMED = 3


@dataclass(frozen=True, kw_only=True)
class GateRow:
    """One row of the table of gates. The review queue has one too."""

    status: Status
    title: str
    meaning: str
    observed: Shown
    bound: str
    limit: str
    note: str
    plain: PlainGate
    """The same gate, as page 1 gives it."""
    doubts: list[str]
    """The sentences that explain each doubt about the evidence that stands in its way."""
    coverage: Shown | None = None
    why: str | None = None
    """The bundle's reason for the limit."""
    result: GateResult | None = None
    """None for the queue."""
    is_minor: bool = False
    """Whether a summary leaves it out: it is one of many classes, it passed, and a weaker one is listed."""


def gate_rows(assessment: Assessment) -> list[GateRow]:
    """The worst results first, with the queue among them, and the minor ones last."""
    rows = []
    for assessed in assessed_evaluations(assessment):
        scope = assessed.name if len(assessment.evaluations) > 1 else None
        doubts = doubts_of(assessment.bundle, assessed.name)
        rows += [_gate_row(listed, assessed, scope, doubts) for listed in weakest_first(assessed.gates)]
    if queue := assessed_queue(assessment):
        rows.append(_queue_row(queue, assessment.bundle))
    return sorted(rows, key=lambda row: (-BEST_TO_WORST.index(row.status), row.is_minor))


def doubts_told(rows: list[GateRow]) -> list[str]:
    """Each doubt once, with the gates that it holds back."""
    held_back: dict[str, list[str]] = {}
    for row in rows:
        for doubt in row.doubts:
            held_back.setdefault(doubt, []).append(row.title)
    told = []
    for doubt, titles in held_back.items():
        listed = cap(titles, _MOST_NAMED)
        more = f"; and {listed.more:,} more" if listed.more else ""
        told.append(f"{doubt} It holds back: {'; '.join(listed.shown)}{more}.")
    return told


def _gate_row(listed: Listed, assessed: AssessedEvaluation, scope: str | None, doubts: list[Doubt]) -> GateRow:
    gate, evaluation = listed.result, assessed.evaluation
    wording = wording_of(gate, evaluation)
    observed, block = wording.observed(gate), _judged_block(assessed, gate.where)
    note = sentences(
        _widest_pair(gate),
        *_own_reasons(gate, evaluation, doubts),
        left_out.other_figure(gate, evaluation),
        own_figure_text(assessed) if gate.rate and gate.rate.corrected else None,
        advice_on(gate, assessed, is_one_of_several=scope is not None),
    )
    if gate.baseline:
        note = sentences(f"The current system has {shown_for(gate, gate.baseline)}.", note)
    return GateRow(
        status=gate.status,
        title=with_scope(wording.title(), scope, gate.of_class and class_name(gate.of_class), where_text(gate.where)),
        meaning=wording.meaning(),
        observed=observed.figure,
        bound=observed.bound,
        limit=wording.limit(),
        note=note,
        plain=plain_gate(gate, evaluation, scope, listed.weakest_of, _known_mean(gate, block)),
        doubts=_doubt_texts(gate, evaluation, scope, doubts),
        coverage=digits.shown(block.rate(COVERAGE), COVERAGE) if block else None,
        why=gate.why,
        result=gate,
        is_minor=listed.is_minor,
    )


def _own_reasons(gate: GateResult, evaluation: Evaluation, doubts: list[Doubt]) -> list[str]:
    """Those that neither its figures nor a doubt, which is told once for all gates, already give."""
    told = OF_THE_FIGURE | left_out.REASONS | {doubt.reason for doubt in doubts}
    own = [reason for reason in gate.obstacles if reason not in told]
    return [sentence(gate_reason(gate.but(reason=reason), evaluation)) for reason in own]


def _widest_pair(gate: GateResult) -> str | None:
    pair = gate.widest
    if pair is None:
        return None
    higher, lower = shown_for(gate, pair.higher_rate), shown_for(gate, pair.lower_rate)
    return f"The gap could be widest between {pair.higher}, at {higher}, and {pair.lower}, at {lower}."


def _doubt_texts(gate: GateResult, evaluation: Evaluation, scope: str | None, doubts: list[Doubt]) -> list[str]:
    texts = [explanation(reason, doubts) for reason in gate.obstacles]
    texts += left_out.ways_on(gate, evaluation)
    if gate.status == "unproven" and (gate.labels_missing or is_range(gate)):
        texts.append(unused_sample_text(evaluation) or "")
    return [f"In {scope}: {text}" if scope else text for text in texts if text]


def _judged_block(assessed: AssessedEvaluation, where: Where) -> Block | EvaluationFigures | None:
    """The figures of the requests that a gate judges. None when its slice does not exist."""
    if not where:
        return assessed.figures
    dimension = find_dimension(where, assessed.evaluation.dimensions) or ""
    found = find_slice(assessed.evaluation.slices, dimension, value_in(dimension, where))
    return assessed.figures.slices[found.dimension][found.value] if found else None


def _known_mean(gate: GateResult, block: Block | EvaluationFigures | None) -> float | None:
    measure = block.measures.get(gate.definition.name) if block and isinstance(gate.sort, MeanLimit) else None
    return measure.mean if measure else None


def _queue_row(queue: AssessedQueue, bundle: Counted) -> GateRow:
    status, target = queue.result.status, queue.plan.wait_target
    reasons = [sentence(reason_text(reason)) for reason in queue.result.obstacles]
    doubts = list(doubts_of_queue(bundle))
    explained = [explanation(reason, doubts) for reason in queue.result.obstacles]
    explained += left_out.ways_on_for_queue(queue.result, bundle)
    plain = plain_queue(queue)
    other = left_out.other_queue_figure(queue.result, bundle)
    observed, bound, staffing = Shown(plain.result), "", None
    if isinstance(queue, ModelledQueue):
        observed, bound = Shown(queue.within_target, "modelled"), f"≥ {queue.within_target_at_bound}"
        staffing = staffing_text(queue) if reasons else None
    return GateRow(
        status=status,
        title="Review queue",
        meaning=f"reviews started {within_text(target)}",
        observed=observed,
        bound=bound,
        limit=f"at least {digits.share(target.share)}",
        note=sentences(*reasons, other, measured_text(queue.plan), staffing),
        plain=replace(plain, finding=left_out.queue_finding(plain.finding, queue.result, bundle)),
        doubts=list(filter(None, explained)),
    )
