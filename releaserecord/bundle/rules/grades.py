"""Rules on a quality that a judge gave, or that people gave only for a sample."""

from collections.abc import Sequence

from releaserecord.bundle.keys.evaluation import Gate
from releaserecord.bundle.rules.either import AnyEvaluation
from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, problem
from releaserecord.record.counted import gate as stored
from releaserecord.text import fold


def errors_are_from_peoples_labels(evaluation: AnyEvaluation, place: Place) -> Problems:
    """An audit holds grades, so it could not mend an error that is measured from a judge's label."""
    for name, measure in evaluation.measures.items():
        if measure.of and (_is_judged(evaluation) if name == evaluation.quality else evaluation.dataset.judge):
            message = "cannot be measured from the labels of a `judge`, as no audit corrects those"
            fix = "give people's values as the `label` and name no judge; with `dataset.label_sample`, a sample will do"
            if name != evaluation.quality:
                fix = "if the model gave only the `quality`, name it in that measure's `judge`, and not in `dataset`"
            yield problem("conflicting-keys", (*place, "measures", name, "of"), message, fix)


def baseline_meets_every_grade(evaluation: AnyEvaluation, place: Place) -> Problems:
    """A mean is compared request by request, which needs people's grade for each of both systems' answers."""
    if _is_judged(evaluation):
        cause = "a `judge` gave, and people's audit is of this release alone"
        fix = "compare the judge's opinions in another measure, which reads that column and names its `judge`"
    elif evaluation.dataset.label_sample:
        cause = "only a `label_sample` has"
        fix = "have people score every answer of both systems, and remove `label_sample`"
    else:
        return
    gates: Sequence[Gate | stored.Gate] = evaluation.gates
    for index, gate in enumerate(gates):
        if gate.measure is not None and gate.measure == evaluation.quality and gate.is_against_baseline:
            message = f"compares the `baseline` on a quality that {cause}"
            yield problem("conflicting-keys", (*place, "gates", index), message, f"use a fixed limit, or {fix}")


def a_judges_column_names_its_judge(evaluation: AnyEvaluation, place: Place) -> Problems:
    """Under another name, the judge's grades would pass a gate as if they were facts."""
    column = evaluation.measures[evaluation.quality or ""].column if _is_judged(evaluation) else None
    if column is None:
        return
    for key in ("checks", "measures"):
        for name, entry in getattr(evaluation, key).items():
            if name != evaluation.quality and not entry.judge and fold(entry.column or "") == fold(column):
                message = f"reads `{column}`, which holds a judge's scores, and does not say so"
                fix = "name the model in its `judge`, or gate on a `percentile` of the quality instead"
                yield problem("conflicting-keys", (*place, key, name), message, fix)


def _is_judged(evaluation: AnyEvaluation) -> bool:
    quality = evaluation.measures.get(evaluation.quality or "")
    logged = evaluation.reading and evaluation.reading.judge
    return quality is not None and bool(quality.judge or evaluation.dataset.judge or logged)
