"""What a gate, or the queue, comes to with the rows that a filter left out."""

from collections.abc import Iterator

from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.evaluation import Evaluation, Results
from releaserecord.record.figures.assessment import Assessment, GateResult, QueueResult
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.kinds import kind_of, leading_mean
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural, spelled
from releaserecord.report.words.gate_sorts import wording_of
from releaserecord.report.words.plain_gates import counting_all
from releaserecord.report.words.prose import cut, sentence, sentences, where_text
from releaserecord.report.words.reasons import gate_reason, reason_text
from releaserecord.report.words.staffing import within_text

_LONGEST_REASON = 200
_WAYS_ON = {
    Reason.LEFT_OUT_DECIDES: (
        "The result is worse with {rows}. Let them count. If they are no part of the release, say why in {key}, "
        "which page 1 then prints."
    ),
    Reason.ONLY_BAD_LEFT_OUT: (
        "The result is worse with {rows}. Over 90% of the results that one filter leaves out are {bad}, which no "
        "`out_of_scope` can excuse. Let them count."
    ),
}
REASONS = frozenset(_WAYS_ON)


def other_figure(gate: GateResult, evaluation: Evaluation) -> str | None:
    """For a gate's note, beside its own figure."""
    other = gate.with_left_out
    if other is None:
        return None
    unfiltered = evaluation.unfiltered()
    observed = wording_of(other, unfiltered).observed(other)
    figure = f"{observed.figure}, bound {observed.bound}" if observed.worst else str(observed.figure)
    if other.where != gate.where:
        figure = f"{figure} where {where_text(other.where)}"
    return sentences(f"With the rows left out it is {figure}.", sentence(gate_reason(other, unfiltered)))


def other_queue_figure(result: QueueResult, bundle: Counted) -> str | None:
    """The same for the queue, in words that serve page 1 too."""
    other, plan = result.with_left_out, bundle.review_queue
    if other is None or plan is None:
        return None
    target, log = plan.wait_target, other.observed
    if log and Reason.LOG_MISSES_TARGET in other.obstacles:
        in_time = spelled(digits.fraction(log.met, log.matured, target.share))
        return f"With what was left out, {in_time} of the log's reviews started {within_text(target)}."
    if other.obstacles == [Reason.BACKLOG]:
        return f"With what was left out, {other.unresolved:,} requests are still waiting, too many to clear in a week."
    if other.share_within_target is None:
        return "With what was left out, there is too much work to forecast."
    share = digits.modelled(other.share_within_target, target.share)
    because = reason_text(other.reason)
    return f"With what was left out, {share} of reviews would start {within_text(target)}: {because}."


def ways_on(gate: GateResult, evaluation: Evaluation) -> Iterator[str]:
    """The cause and the way on, if a filter stands in this gate's way."""
    filters = {"rows": evaluation} | _baseline_of(gate, evaluation)
    rows = " and ".join(text for key, results in filters.items() for text in _rows(results, key))
    keys = " and ".join(f"`{key}.out_of_scope`" for key, results in filters.items() if any(_rows(results, key)))
    mean = leading_mean(evaluation) if kind_of(evaluation).is_graded else None
    bad = f"poor on `{mean.name}`" if mean else "wrong"
    for reason in REASONS.intersection(gate.obstacles):
        yield _WAYS_ON[reason].format(rows=rows, key=keys, bad=f"{bad}, errored or failed")


def ways_on_for_queue(result: QueueResult, bundle: Counted) -> Iterator[str]:
    filtered = {name: evaluation for name, evaluation in bundle.feeding.items() if evaluation.with_left_out}
    rows = [f"{text} of {name}" for name, evaluation in filtered.items() for text in _rows(evaluation, "rows")]
    keys = ["`rows.out_of_scope`"] if rows else []
    log = result.observed
    if log and log.with_left_out:
        rows.append(f"the {plural(log.left_out, 'request')} that `queue.log.where` left out")
        keys.append("`queue.log.out_of_scope`")
    for reason in REASONS.intersection(result.obstacles):
        yield _WAYS_ON[reason].format(
            rows=" and ".join(rows), key=" or ".join(keys), bad="wrong, errored, open or late"
        )


def _baseline_of(gate: GateResult, evaluation: Evaluation) -> dict[str, Results]:
    if evaluation.baseline and gate.is_against_baseline:
        return {"baseline": evaluation.baseline}
    return {}


def _rows(results: Results, key: str) -> Iterator[str]:
    reading = results.reading
    if reading is None:
        return
    whose = "the baseline's " if key == "baseline" else ""
    for name, left_out in (("where", reading.by_where), ("eligible", reading.by_eligibility)):
        if left_out and left_out.requests:
            yield f"the {plural(left_out.requests, 'row')} that {whose}`{name}` left out"


def queue_finding(finding: str, result: QueueResult, bundle: Counted) -> str:
    """A queue that did not pass gives the other figure itself. For one that did, `rests_on_scope` does."""
    if result.status == "pass":
        return finding
    return sentences(finding, other_queue_figure(result, bundle))


def rests_on_scope(assessment: Assessment) -> str:
    """For page 1: why cases were left out, and the other figure. Empty unless something passed only without them."""
    bundle = assessment.bundle
    reasons: list[str | None] = []
    figures = []
    for gate in assessment.gates:
        if gate.status == "pass" and gate.with_left_out:
            evaluation = bundle.evaluations[gate.evaluation]
            reasons += map(_reason, [evaluation, *_baseline_of(gate, evaluation).values()])
            scope = gate.evaluation if len(bundle.evaluations) > 1 else None
            figures.append(counting_all(gate.with_left_out, evaluation, scope))
    queue = assessment.queue
    if queue and queue.status == "pass" and queue.with_left_out:
        reasons += map(_reason, bundle.feeding.values())
        reasons.append(queue.observed.out_of_scope if queue.observed else None)
        figures.append(other_queue_figure(queue, bundle) or "")
    if not figures:
        return ""
    distinct = [reason for reason in dict.fromkeys(reasons) if reason]
    given = " ".join(f"“{cut(reason, _LONGEST_REASON // len(distinct))}”" for reason in distinct)
    others = ""
    if len(figures) > 1:
        others = f"{plural(len(figures) - 1, 'other requirement')} would not be met either."
    return sentences(f"Some cases were left out, for this reason: {given}", figures[0], others)


def _reason(results: Results) -> str | None:
    return results.reading.out_of_scope if results.reading else None
