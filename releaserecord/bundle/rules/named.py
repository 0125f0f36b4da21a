"""Rules on checks, measures and a judge's audit."""

from releaserecord.bundle.keys.evaluation import Evaluation
from releaserecord.bundle.keys.rows import NO_COLUMN
from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, problem
from releaserecord.record.counted import counts
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.kinds import kind_of
from releaserecord.record.metrics import METRICS
from releaserecord.text import fold


def names_differ(evaluation: Evaluation, place: Place) -> Problems:
    """A record must not show two figures under one name."""
    taken = {name: "a metric" for name, metric in METRICS.items() if evaluation.kind in metric.kinds}
    for key, what in {"checks": "a check", "measures": "a measure"}.items():
        for name in getattr(evaluation, key):
            if fold(name) in taken:
                message = f"uses a name twice: {taken[fold(name)]} has it too, and letter case does not count"
                yield problem("conflicting-keys", (*place, key, name), message, "rename it, and give its `column`")
            taken.setdefault(fold(name), what)


def right_when_replaces_the_outcome(evaluation: Evaluation, place: Place) -> Problems:
    """With both, one of them would be ignored."""
    if evaluation.right_when and evaluation.rows and _is_column(evaluation.rows.columns.outcome):
        message = "cannot be given beside `rows.columns.outcome`, which it replaces"
        fix = "remove one, or make that column a check and add it to `right_when`"
        yield problem("conflicting-keys", (*place, "right_when"), message, fix)


def score_does_not_decide_what_is_right(evaluation: Evaluation, place: Place) -> Problems:
    """If the score both picked the answers and marked them, a high threshold would make every answer right."""
    if not evaluation.right_when or evaluation.rows is None:
        return
    score = evaluation.rows.columns.score
    if score is None and evaluation.policy.threshold is not None:
        score = "score"
    if not _is_column(score):
        return
    for name, check in evaluation.checks.items():
        if name in evaluation.right_when and fold(str(check.column)) == fold(str(score)):
            message = f"names `{name}`, which reads `{check.column}`, the column of the system's own score"
            fix = "decide what is right by something that the system did not use to choose its answers"
            yield problem("conflicting-keys", (*place, "right_when"), message, fix)


def audit_is_of_answers(evaluation: Evaluation, place: Place) -> Problems:
    """No sample of a ranking's hits stands for its queries."""
    kind = kind_of(evaluation)
    if not kind.takes_audit and evaluation.rows and _is_column(evaluation.rows.columns.audit):
        at = (*place, "rows", "columns", "audit")
        fix = "have people judge the hits, and name no `judge`"
        yield problem("conflicting-keys", at, kind.does_not_apply, fix)


def audits_have_a_judge(counted: Counted) -> Problems:
    """A reader must be told whose labels were audited. Only a harness's log may show that, so this runs on counts."""
    for name, evaluation in counted.evaluations.items():
        if (evaluation.counts.audit or evaluation.counts.label_audit) and not counts.judge_of(evaluation):
            fix = "In `judge`, name the model whose labels people checked. If no model made them, remove the audit."
            if evaluation.reading:
                fix += " If that column is no audit, write `audit: none` under `rows.columns`."
            place = ("evaluations", name, "dataset", "judge")
            yield problem("missing-key", place, "names no model, but there is an `audit` of a `judge`", fix)


def _is_column(name: str | None) -> bool:
    return name is not None and fold(name) != NO_COLUMN
