"""Picks a threshold or a cutoff on development rows."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from releaserecord.assess.threshold import Job, Sweep, certify
from releaserecord.assess.threshold import cheapest as least_costly
from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.evaluation import Evaluation
from releaserecord.bundle.keys.rows import Rows
from releaserecord.bundle.parsing.load import Document, Input, read
from releaserecord.bundle.parsing.python_values import as_plain
from releaserecord.bundle.parsing.scalars import is_placeholder
from releaserecord.bundle.rules import check_bundle
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.columns import lacks
from releaserecord.counting.rows.count.blocks import without_the_judge
from releaserecord.counting.rows.count.groups import one_per_group
from releaserecord.counting.rows.interpret.requests import Requests, totals
from releaserecord.counting.rows.rules.development import check_apart
from releaserecord.counting.rows.steps import read_requests
from releaserecord.counting.shards import Files, find_files
from releaserecord.problems import Place, Problem, Refusal, public_job, quoted, refuse_if_any
from releaserecord.record.counted.evaluation import Costs
from releaserecord.record.counted.outcome import Outcome, is_eligible_answer, is_on_the_curve
from releaserecord.record.counted.queue import ReviewQueue
from releaserecord.record.kinds import kind_of
from releaserecord.report.words.certificate import Certified
from releaserecord.report.words.threshold import Picked
from releaserecord.workflows.sample import has_a_judge
from releaserecord.workflows.steps.certifying import certify_on
from releaserecord.workflows.steps.counting import instructions_for
from releaserecord.workflows.steps.open_bundle import OpenBundle, open_bundle


@public_job
def threshold(
    bundle: Input, rows: Any, *, risk: float | None = None, cheapest: bool = False, evaluation: str | None = None
) -> Certified | Picked:
    """Certifies a threshold or a cutoff against the bundle's own gates, on development `rows`: a path or a frame.

    With `risk`, it certifies that error rate instead. With `cheapest`, it picks the least cost, with no guarantee.
    Raises `Refusal` for a problem in the bundle or its files, or if `rows` overlap the held-out rows.
    """
    if risk is not None and (cheapest or not 0 < risk < 1):
        raise Refusal(Problem("bad-value", "`risk` must be between 0 and 1, and cannot be given beside `cheapest`"))
    document, is_against_gates = read(bundle), risk is None and not cheapest
    blanks = _fill_in_what_is_chosen(document)
    with open_bundle(document, None) as opened, document.locating():
        _require_valid(opened, but_for={"risk_coverage"} if is_against_gates else {"risk_coverage", "gates"})
        name, files = _evaluation_name(opened.bundle, evaluation), _files_of(opened, rows)
        if not is_against_gates:
            return _pick(opened, name, files, risk)
        typed = opened.bundle.evaluations[name]
        development = _read_development(opened, typed, files, is_certified=True)
        is_reviewed = opened.bundle.review_queue is not None and name in opened.bundle.feeding
        return certify_on(development, name, typed, _is_for_a_cutoff(name, typed, blanks), is_reviewed)


def _pick(opened: OpenBundle, name: str, rows: Files, risk: float | None) -> Picked:
    """The threshold with most coverage whose risk is certified; with no `risk`, the cheapest threshold or cutoff."""
    evaluation = opened.bundle.evaluations[name]
    _require_right_and_wrong(name, evaluation, risk)
    _require_real_mix(name, evaluation, risk)
    if risk is None:
        _require_costs(name, evaluation)
    development = _read_development(opened, evaluation, rows, is_certified=risk is not None)
    if development.has("audit"):
        development = without_the_judge(development)  # an answer that people did not label counts as wrong
    queue = _review_queue(opened) if name in opened.bundle.feeding else None

    job = Job(
        terms=evaluation.terms(),
        costs=evaluation.costs.stored_as(Costs) if evaluation.costs else None,
        prevalence=evaluation.dataset.prevalence,
        sent_to_people=evaluation.sent_to_people,
    )
    is_cutoff = risk is None and evaluation.cutoff is not None
    # A certificate needs independent requests, which the rows of one group are not.
    draw_from_groups = risk is not None and development.has("group")
    sweep = _sweep(job, queue, development, is_cutoff, draw_from_groups)
    choice = least_costly(sweep) if risk is None else certify(sweep, risk)
    return Picked(name, job, risk, is_cutoff, draw_from_groups, choice)


def _files_of(opened: OpenBundle, rows: Any) -> Files:
    """A path or a glob is relative to the working folder. A frame is saved first."""
    if isinstance(rows, str | PathLike):
        return find_files(Path(rows))
    name = as_plain(rows, opened.document.frames)
    if not isinstance(name, str) or name not in opened.document.frames:
        raise Refusal(Problem("bad-value", "`rows` must be a path, or a pandas, Polars or Arrow frame"))
    return opened.path_of(name)


def _fill_in_what_is_chosen(document: Document) -> set[Place]:
    """Gives the evaluation's name and the key for each value that was still blank."""
    blanks: set[Place] = set()
    for name, evaluation in _mapping_at(document.parsed.value, "evaluations").items():
        for key, chosen_key in (("abstention", "threshold"), ("cutoff", "at_least")):
            if _fill_in(_mapping_at(evaluation, key), chosen_key):
                blanks.add((name, key))
    return blanks


def _require_valid(opened: OpenBundle, but_for: set[str]) -> None:
    """Those keys play no part in the choice, and may be waiting for the very value that is being chosen."""
    refuse_if_any(opened.problems)
    refuse_if_any(problem for problem in check_bundle(opened.bundle) if but_for.isdisjoint(problem.place))


def _is_for_a_cutoff(name: str, evaluation: Evaluation, blanks: set[Place]) -> bool:
    """With both a cutoff and a threshold, the cutoff is chosen, unless it is the threshold that is blank."""
    if {(name, "abstention"), (name, "cutoff")} <= blanks:
        message = f"the threshold and the cutoff of `{name}` are both blank, and only one is certified at a time"
        fix = "give one of them its value, chosen on other rows than these"
        raise Refusal(Problem("bad-value", message, ("evaluations", name, "cutoff"), fix))
    return evaluation.cutoff is not None and (name, "abstention") not in blanks


def _mapping_at(typed: object, key: str) -> dict[str, object]:
    """The mapping under a key of what was typed, or an empty one if that has another shape."""
    value = typed.get(key) if isinstance(typed, dict) else None
    return value if isinstance(value, dict) else {}


def _fill_in(policy: dict[str, object], chosen_key: str) -> bool:
    """Puts stand-ins where the value, and where it was chosen, are still blank. Says whether the value was."""
    if not policy or "rule" in policy:
        return False
    is_blank = is_placeholder(policy.get(chosen_key, ""))
    for key, stand_in in ((chosen_key, "0"), ("chosen_on", "the development rows")):
        if is_placeholder(policy.get(key, "")):
            policy[key] = stand_in
    return is_blank


def _evaluation_name(bundle: Bundle, asked_for: str | None) -> str:
    """The evaluation that was asked for, or else the only one that a threshold could be meant for."""
    usable = [name for name, evaluation in bundle.evaluations.items() if _can_have_a_threshold(evaluation)]
    if asked_for in usable:
        return asked_for
    likely = [name for name in usable if _uses_a_score(bundle.evaluations[name])] or usable
    if asked_for is None and len(likely) == 1:
        return likely[0]
    message = (
        f"a threshold could be chosen for {quoted(likely)}"
        if likely
        else "a ranking has no threshold, and none is chosen for a regression suite"
    )
    raise Refusal(Problem("several-runs", message, ("evaluations",), "pick an evaluation with `--evaluation`"))


def _can_have_a_threshold(evaluation: Evaluation) -> bool:
    return kind_of(evaluation).takes_threshold and not evaluation.is_regression


def _uses_a_score(evaluation: Evaluation) -> bool:
    return evaluation.cutoff is not None or evaluation.policy.threshold is not None


def _require_right_and_wrong(name: str, evaluation: Evaluation, risk: float | None) -> None:
    if kind_of(evaluation).is_graded:
        option = "`--cheapest`" if risk is None else "`--risk`"
        message = f"{option} {kind_of(evaluation).does_not_apply}, whose answers are not right or wrong"
        fix = f"leave out {option}, and the threshold is certified against the gate on the `quality`"
        raise Refusal(Problem("conflicting-keys", message, ("evaluations", name, "kind"), fix))


def _require_real_mix(name: str, evaluation: Evaluation, risk: float | None) -> None:
    """An enriched set's costs can be weighted back to real traffic, but its risk cannot be certified."""
    dataset = evaluation.dataset
    if dataset.sampling == "enriched" and (risk is not None or dataset.prevalence is None):
        message = "risk and cost depend on the mix, which an enriched set changes"
        fix = "use random rows, or `--cheapest` with a `prevalence`"
        raise Refusal(Problem("bad-value", message, ("evaluations", name, "dataset"), fix))


def _require_costs(name: str, evaluation: Evaluation) -> None:
    if evaluation.costs is None:
        message = f"`--cheapest` compares costs, and `{name}` has `no_costs`"
        fix = "give `costs` in place of `no_costs`, or choose without `--cheapest`"
        raise Refusal(Problem("missing-costs", message, ("evaluations", name, "no_costs"), fix))


def _read_development(opened: OpenBundle, evaluation: Evaluation, files: Files, is_certified: bool) -> Requests:
    """Reads them by the evaluation's own mapping, and checks them against its rows if it has any."""
    for_test = instructions_for(evaluation, evaluation.rows or Rows.model_construct(path="")).for_outcomes_only()
    for_development = replace(for_test, declares_label_sample=False)
    if evaluation.development:
        for_development = for_development.filtered(evaluation.development.where)
    development = read_requests(opened.engine, files, for_development)
    if is_certified and has_a_judge(evaluation, development):
        development = _with_audit(development, evaluation.rows.columns.audit if evaluation.rows else None)
    if evaluation.rows:
        for_test = replace(for_test, joins=opened.joins(evaluation.rows))
        check_apart(opened.requests(evaluation.rows.path, for_test), development)
    return development


def _with_audit(judged: Requests, audit_column: str | None) -> Requests:
    """Nothing is certified on a judge's word."""
    mapping, path = judged.instructions.rows, judged.loaded.path
    with_audit = mapping.but(columns=mapping.columns.but(audit=audit_column))
    audited = read_requests(judged.engine, judged.loaded.files, replace(judged.instructions, rows=with_audit))
    if not audited.has("audit"):
        message = f"a model labelled the rows of {path.name}, and no threshold is certified on a judge's word"
        fix = f"have people {'score' if judged.kind.has_quality else 'label'} each of these rows, in a column `audit`"
        raise refusal("missing-column", path, message, fix)
    return audited


def _review_queue(opened: OpenBundle) -> ReviewQueue | None:
    """The queue with what its log shows. None without a handling time, from which its staffing is worked out."""
    queue = opened.bundle.review_queue
    if queue is None or queue.staff is None:
        return None
    plan = queue.plan()
    if queue.log is None:
        return plan.but(observed=queue.observed)
    observed = opened.log(queue.log, plan).observed()
    if not plan.capacity.handling_time and not any(observed.handling):
        return None
    return plan.but(observed=observed)


def _sweep(job: Job, queue: ReviewQueue | None, requests: Requests, is_cutoff: bool, draw_from_groups: bool) -> Sweep:
    role = "positive_score" if is_cutoff else "score"
    if not requests.has(role):
        raise Refusal(lacks(requests.loaded, role, f"name it in `rows.columns.{role}`"))
    if not is_cutoff and job.costs and job.costs.escalation is None:
        raise Refusal(Problem("missing-costs", "a threshold escalates requests, and `costs` has no `escalation`"))

    drawn = one_per_group(requests) if draw_from_groups else None
    if is_cutoff:
        scores = requests.scores(role, 1, is_eligible_answer, drawn)
    else:
        scores = requests.scores(role, job.terms.policy.direction, is_on_the_curve, drawn)
    if scores is None:
        raise refusal("bad-number", requests.loaded.path, f"there are no answers, or some have no finite {role}")
    return Sweep(job, queue, _eligible_totals(requests, drawn), scores, is_cutoff)


def _eligible_totals(requests: Requests, rows: str | None) -> list[tuple[Outcome, int]]:
    """The other outcomes stay, with no requests, as scores know their outcome by its place in this list."""
    return [(outcome, n if outcome.scope == "eligible" else 0) for outcome, n in totals(requests, rows)]
