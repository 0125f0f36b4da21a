"""What page 1 and the terminal say: why this verdict, and what the evidence does not show."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from releaserecord.assess.results import Assessment, EvaluationResult, Rate
from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.history import History
from releaserecord.bundle.metrics import METRICS
from releaserecord.render import digits
from releaserecord.render.digits import plural
from releaserecord.render.gates import GateRow, gate_rows, gate_text, limit_text, target_text
from releaserecord.render.tables import error_metric


@dataclass(frozen=True)
class Summary:
    why: str
    alerts: list[str]
    gates: list[GateRow]
    caveats: list[str]
    history: list[str]


def summarise(assessment: Assessment, evidence: list[dict[str, Any]]) -> Summary:
    """Only `evidence` shows that a file was read: a bundle can claim a `reading`, but not a digest."""
    read = {(item["role"], item.get("evaluation")): item["format"] for item in evidence}
    rows, history = gate_rows(assessment), assessment.bundle.history
    notes: dict[str, list[str]] = defaultdict(list)
    for name, evaluation in assessment.bundle.evaluations.items():
        for note in _caveats(evaluation, assessment.evaluations[name], name, read):
            notes[note].append(name)
    everywhere = len(assessment.evaluations)
    caveats = [note if len(names) == everywhere else f"{', '.join(names)}: {note}" for note, names in notes.items()]
    caveats += _queue_caveats(assessment, ("queue log", None) in read)
    return Summary(
        _why(assessment, rows), list(_alerts(assessment)), rows, caveats, history_lines(history) if history else []
    )


def _why(assessment: Assessment, rows: list[GateRow]) -> str:
    unmet = [row for row in rows if row.status != "pass"]
    if not unmet:
        if assessment.verdict != "pass":
            return (
                "The gates hold, but this version met the same test set under another threshold, so it is no fair test."
            )
        gates = (
            "The one gate holds"
            if len(rows) == 1
            else "Both gates hold"
            if len(rows) == 2
            else f"All {len(rows):,} gates hold"
        )
        return f"{gates} with 95% confidence, with any missing label counted against the release."
    first, others = unmet[0], len(unmet) - 1
    more = f"; {plural(others, 'other gate is', 'other gates are')} also unmet" if others else ""
    if first.is_queue and assessment.queue:
        return (
            f"The review queue {'cannot cope' if first.status == 'fail' else 'is not shown to cope'}: "
            f"{assessment.queue.reason}{more}."
        )
    against = f" against the baseline's {first.baseline}" if first.baseline else ""
    found = f"{first.title}, meaning {first.meaning}, is {first.observed}{against}"
    if first.status == "fail":
        return f"{found}, but must be {first.limit}{more}."
    return f"{found}; this test cannot show that it is {first.limit}{more}."


def _alerts(assessment: Assessment) -> Iterator[str]:
    bundle, queue = assessment.bundle, assessment.queue
    for name, result in assessment.evaluations.items():
        if (before := result.baseline) and before.answers_less:
            of = f" in {name}" * (len(assessment.evaluations) > 1)
            yield (
                f"Accuracy{of} rose from {digits.shown(before.metrics['accuracy'])} "
                f"to {digits.shown(result.rate('accuracy'))}, "
                "but fewer requests were answered correctly: "
                f"it got {result.counts['right']:,} of {result.counts['eligible']:,} requests "
                f"right, where {before.name} got {before.counts['right']:,} of {before.counts['eligible']:,}."
            )
    if bundle.queue and queue and queue.route == "unresolved":
        eligible = sum(rate.n for rate in queue.sent.values())
        yield (
            f"Nobody reviews what the system passes on: {queue.unresolved:,} of {eligible:,} requests go unresolved. "
            f"What the user gets: {bundle.queue.fallback}"
        )
    elif bundle.queue and queue and queue.status != "pass":
        yield f"When review cannot keep up, this is what the user gets: {bundle.queue.fallback}"
    if bundle.history and bundle.history.swept:
        yield (
            f"The test set of {', '.join(bundle.history.swept)} was swept: "
            "this version was run on it before under another "
            "threshold or cutoff. Only a fresh held-out set can give a pass."
        )


def _caveats(
    evaluation: Evaluation, result: EvaluationResult, name: str, read: dict[tuple[str, str | None], str]
) -> Iterator[str]:
    dataset, reading, counts = evaluation.dataset, evaluation.reading, result.counts
    if ("rows", name) not in read:
        yield "The counts were typed in, not counted from rows; repeats were not checked."
    elif reading and not reading.ids_checked:
        yield "The rows have no ids, so repeats were not checked."
    if reading and reading.left_out:
        errors = plural(reading.left_out_wrong, "known error")
        yield (f"{plural(reading.left_out, 'row was', 'rows were')} left out, with {errors}; {_only(reading.where)}.")
    if reading and reading.blank_rows and not reading.ids_checked:
        skipped = plural(reading.blank_rows, "empty row was", "empty rows were")
        yield f"{skipped} skipped; with no ids, they could have been requests with no answer and no label."
    if counts["ineligible"]:
        errors = (
            f"with {plural(reading.ineligible_wrong, 'known error')}" if reading else "with an unknown number of errors"
        )
        yield (
            f"{plural(counts['ineligible'], 'ineligible request is', 'ineligible requests are')} "
            f"in no figure, {errors}."
        )
    if dataset.sampling == "curated":
        yield "The test set is curated, not drawn from real traffic, which may behave differently."
    elif dataset.sampling == "enriched" and dataset.prevalence is None:
        yield "The test set is enriched with positives, which flatters precision and every figure over all requests."
    elif dataset.prevalence is not None:
        yield (
            "The test set is enriched; "
            f"figures for real traffic are projections to {digits.share(dataset.prevalence)} positives."
        )
    if evaluation.counts and (sample := evaluation.counts.sample):
        drawn = f"The declared sample of {plural(sample.coverage.eligible, 'request')}"
        yield {
            "requests": f"{drawn} gives the error rates, which hold only if it was drawn at random.",
            "answers": f"{drawn} does not stand for the escalations, so it gives only risk and accuracy.",
            "nothing": f"{drawn} is too uneven across predictions or slices to be random, so it is not used.",
        }[result.sample_stands_for or "nothing"]
    elif counts["unlabelled"]:
        uneven = " They are not spread evenly, and may be the hard cases." * bool(result.label_gaps)
        unit = "hit" if evaluation.kind == "ranking" else "answer"
        yield (
            f"{plural(counts['unlabelled'], f'{unit} has', f'{unit}s have')} no label; "
            f"a range runs from all right to all wrong.{uneven}"
        )
    tuned = "threshold" if evaluation.policy.threshold is not None else "cutoff" if evaluation.cutoff else None
    if tuned and ("development", name) not in read:
        yield f"The set on which the {tuned} was chosen was not checked for overlap with the test set."
    if evaluation.counts and (groups := evaluation.counts.groups):
        yield (
            f"The requests are repeats or turns in {plural(groups.count, 'group')}; a rare, long, "
            "bad one may not have been drawn."
        )
    if reading and reading.weighted:
        yield "Rows stand for many requests each; their counts were made elsewhere."
    if evaluation.baseline and ("baseline", name) not in read:
        yield "The baseline's counts were typed in."
    elif evaluation.baseline and not evaluation.baseline.paired:
        yield "No shared ids show that the baseline was run on the same requests."
    if evaluation.baseline and read.get(("baseline", name), "record") != "record":
        for setting, value, own in (
            ("threshold", evaluation.policy.threshold, evaluation.baseline.abstention),
            ("cutoff", evaluation.cutoff and evaluation.cutoff.at_least, evaluation.baseline.cutoff),
        ):
            if value is not None and own is None:
                yield f"The baseline is judged at this release's {setting} of {value}; it may run at another."
    if evaluation.baseline and (paired := evaluation.baseline.paired) and paired.unmatched:
        yield (
            f"{plural(paired.unmatched, 'request was', 'requests were')} "
            "given to only one of this release and the baseline."
        )
    if evaluation.no_slices:
        yield f"There are no slices: {evaluation.no_slices}"


def _only(where: dict[str, list[str]]) -> str:
    kept = "; ".join(f"{column} is {' or '.join(values)}" for column, values in where.items())
    return f"only those where {kept} count"


def left_out_of_log(rows: int, still_open: int, where: dict[str, list[str]]) -> str:
    return f"A filter left out {plural(rows, 'request')} of the queue's log, {still_open:,} still open; {_only(where)}."


def _queue_caveats(assessment: Assessment, log_read_here: bool) -> Iterator[str]:
    if queue := assessment.bundle.review_queue:
        if queue.observed is None:
            yield "The queue's waits are modelled from its stated capacity, not observed."
        elif not log_read_here:
            yield "The queue's observed waits were typed in, not read from a log."
        if (seen := queue.observed) and seen.left_out:
            yield left_out_of_log(seen.left_out, seen.left_out_open, seen.layout.where)
        model = assessment.queue.model if assessment.queue else None
        if model and model.backlog_hours and 3600 * model.backlog_hours > queue.wait_target.within:
            clearing = digits.duration(3600 * model.backlog_hours)
            yield f"Modelled waits leave out the requests already waiting, which would take {clearing} to clear."
        if others := [name for name in assessment.evaluations if name not in assessment.bundle.feeding]:
            yield f"The queue's load leaves out {', '.join(others)}."


def history_lines(history: History) -> list[str]:
    if history.attempts:
        attempts = plural(history.attempts, "earlier attempt")
        lines = [
            (
                f"This version had {attempts}: {history.not_passed:,} did not pass, "
                f"and {plural(history.rejections, 'was', 'were')} rejected."
            )
        ]
    elif history.records:
        lines = [f"The archive has {plural(history.records, 'record')} of this system, and none of this version."]
    else:
        lines = ["The archive has no earlier record of this system."]
    for name, uses in history.uses.items():
        of = f" of {name}" * (len(history.uses) > 1)
        lines += [f"The held-out set{of} was used by {plural(uses, 'earlier record')}."] * bool(uses)
    for earlier in history.loosened:
        gate = earlier.gate
        change = (
            "was dropped"
            if earlier.now is None
            else f"was loosened to {limit_text(gate.metric, gate.limits[0][0], earlier.now)}"
        )
        lines.append(f"Since an earlier record, the gate on {gate_text(gate)} in {earlier.evaluation} {change}.")
    if history.wait_target:
        lines.append(
            f"Since an earlier record, the wait target of {target_text(history.wait_target)} was loosened or dropped."
        )
    return lines


def baseline_text(evaluation: Evaluation, result: EvaluationResult) -> str | None:
    if (before := result.baseline) is None:
        return None
    metric = METRICS[error_metric(evaluation)]
    coverage, errors = (digits.shown(before.metrics[name]) for name in ("coverage", metric.name))
    return f"The baseline, {before.name}, has coverage {coverage} and {metric.title.lower()} {errors}."


def least_covered(result: EvaluationResult) -> tuple[str, Rate] | None:
    slices = [
        (rate.value, -rate.n, f"{dimension}: {value}", rate)
        for dimension, blocks in result.slices.items()
        for value, block in blocks.items()
        if (rate := block.metrics["coverage"]).value is not None
    ]
    return min(slices, key=lambda item: item[:3])[2:] if slices and result.counts["escalated"] else None
