"""Counts development rows at each threshold or cutoff that a certificate tries, on the path that a check takes."""

from dataclasses import replace
from functools import partial

from releaserecord.assess.certificate import Search, certify_gates
from releaserecord.assess.usable_gates import Unusable, why_unusable
from releaserecord.bundle.keys import evaluation as typed
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.columns import lacks
from releaserecord.counting.rows.count.reading import reading_of
from releaserecord.counting.rows.count.results import count_for_gates
from releaserecord.counting.rows.interpret.judges import with_judges
from releaserecord.counting.rows.interpret.requests import Requests, interpret, totals
from releaserecord.counting.rows.interpret.slicing import slice_columns, slice_requests
from releaserecord.counting.rows.load.file import RowsFile, load_rows
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.counting.rows.steps import read_requests
from releaserecord.problems import Problem, Refusal
from releaserecord.record.counted.counts import Counts, Coverage, LabelCompletion
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.outcome import is_on_the_curve
from releaserecord.record.metrics import CostMetric, Guard
from releaserecord.report.words.certificate import Certified, unusable_text
from releaserecord.stats.curve import Scores

_NOTHING = Counts(coverage=Coverage(eligible=0, answered=0), label_completion=LabelCompletion(labelled=0, unlabelled=0))


def certify_on(
    development: Requests, name: str, given: typed.Evaluation, is_cutoff: bool, is_reviewed: bool
) -> Certified:
    """`development` was read for its outcomes, and any audit. Raises Refusal."""
    evaluation = given.stored_as(
        Evaluation, counts=_NOTHING, slices={}, risk_coverage=[], with_left_out=None, baseline=None, development=None
    )
    evaluation = with_judges(evaluation, development.loaded.run)
    gates = [one for gate in evaluation.gates for one in evaluation.by_class(gate)]
    not_used = [(gate, why) for gate in gates if (why := why_unusable(gate, evaluation, is_cutoff))]
    asked = evaluation.but(gates=[gate for gate in gates if gate not in [unused for unused, _ in not_used]])
    _require_gates(name, asked, not_used, is_cutoff)

    engine, files = development.engine, development.loaded.files
    instructions = _instructions(development, asked)
    requests = read_requests(engine, files, instructions)
    count_at = partial(_count_at, load_rows(engine, files, instructions), asked, is_cutoff)
    search = Search(name, count_at, _scores(requests, is_cutoff), asked, is_cutoff)
    certificate = certify_gates(search, is_reviewed, _rarer_class(requests) if is_cutoff else None)
    return Certified(name, asked, is_cutoff, not_used, is_reviewed, certificate)


def _require_gates(name: str, asked: Evaluation, not_used: list[tuple[Gate, Unusable]], is_cutoff: bool) -> None:
    """A floor on coverage alone would certify answering everything."""
    place, noun = ("evaluations", name, "gates"), "cutoff" if is_cutoff else "threshold"
    if all(gate.definition.guards is Guard.SILENCE for gate in asked.gates):
        left_out = "; ".join(unusable_text(gate, why, noun) for gate, why in not_used)
        message = f"`{name}` has no gate on errors that a {noun} can be certified against. Left out: {left_out}"
        fix = "add a limit on the whole test, such as on `recall` or `selective_risk`, or use `--risk` or `--cheapest`"
        if asked.quality:
            fix = f"add a limit on `{asked.quality}` for the whole test"
        raise Refusal(Problem("no-error-gate", message, place, fix))
    judges_cost = any(isinstance(gate.definition, CostMetric) for gate in asked.gates)
    if judges_cost and not is_cutoff and asked.costs and asked.costs.escalation is None:
        raise Refusal(Problem("missing-costs", "a threshold escalates requests, and `costs` has no `escalation`"))


def _instructions(development: Requests, asked: Evaluation) -> Instructions:
    """They need only the columns that the usable gates do. Slices serve only to test a draw."""
    read = development.instructions
    checks, measures = {gate.check for gate in asked.gates}, {gate.measure for gate in asked.gates}
    instructions = replace(
        read,
        checks={name: one for name, one in asked.checks.items() if name in read.checks or name in checks},
        measures={name: one for name, one in asked.measures.items() if name in read.measures or name in measures},
        gates=tuple(asked.gates),
    )
    if development.has("audit") or (asked.dataset.label_sample and development.has("sampled")):
        return instructions
    return replace(instructions, rows=read.rows.but(slices=[])).without_roles("sampled")


def _scores(requests: Requests, is_cutoff: bool) -> Scores:
    role, direction = ("positive_score", 1) if is_cutoff else ("score", requests.terms.policy.direction)
    if not requests.has(role):
        fix = f"name it in `rows.columns.{role}`"
        if requests.kind.has_classes:
            fix += "; to choose a cutoff, write `cutoff: {at_least: TODO}`"
        raise Refusal(lacks(requests.loaded, role, fix))
    scores = requests.scores(role, direction, is_on_the_curve)
    if scores is None:
        raise refusal("bad-number", requests.loaded.path, f"there are no answers, or some have no finite {role}")
    return scores


def _rarer_class(requests: Requests) -> list[bool]:
    """For each outcome: whether it has the label that fewer requests have."""
    eligible = [(outcome.label, n) for outcome, n in totals(requests) if outcome.scope == "eligible"]
    rarer = min(requests.terms.classes, key=lambda name: sum(n for label, n in eligible if label == name))
    return [outcome.label == rarer for outcome in requests.outcomes]


def _count_at(file: RowsFile, asked: Evaluation, is_cutoff: bool, value: float | None) -> Evaluation:
    if is_cutoff and asked.cutoff:
        asked = asked.but(cutoff=asked.cutoff.but(at_least=value))
    else:
        asked = asked.but(abstention=asked.policy.but(threshold=value))
    requests = interpret(replace(file, instructions=file.instructions.as_run_with(asked.abstention, asked.cutoff)))
    results = count_for_gates(slice_requests(requests, slice_columns(requests)))
    return asked.but(counts=results.counts, slices=results.slices, reading=reading_of(requests))
