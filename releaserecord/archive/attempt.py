"""What an entry notes of a record's bundle, so that later records need not open it."""

from releaserecord.record.archive_entry import Attempt, EvaluationNote, Setting
from releaserecord.record.counted import Counted
from releaserecord.record.evaluation import Evaluation
from releaserecord.record.gate import Gate
from releaserecord.record.record import Source


def attempt_of(counted: Counted, sources: list[Source]) -> Attempt:
    """The note of a counted bundle, and of the files that it was counted from."""
    queue = counted.review_queue
    return Attempt(
        system=counted.release.system,
        version=counted.release.version,
        wait_target=queue.wait_target if queue else None,
        evaluations={
            name: _note_of(evaluation, _marks_of(name, sources)) for name, evaluation in counted.evaluations.items()
        },
    )


def _marks_of(evaluation: str, sources: list[Source]) -> list[str]:
    for source in sources:
        if source.role == "rows" and source.evaluation == evaluation:
            return [source.sha256, *(source.marks or [])]
    return []


def _note_of(evaluation: Evaluation, marks: list[str]) -> EvaluationNote:
    cutoff = evaluation.cutoff.at_least if evaluation.cutoff else None
    return EvaluationNote(
        dataset=evaluation.dataset.name,
        marks=marks,
        policy=Setting(evaluation.policy.threshold, evaluation.policy.accept, cutoff),
        gates=_one_for_each_class(evaluation),
    )


def _one_for_each_class(evaluation: Evaluation) -> list[Gate]:
    """So that a class dropped from a gate's list, or a new positive class, shows as a dropped gate."""
    gates = []
    for gate in evaluation.gates:
        if classes := evaluation.classes_of(gate):
            gates += [gate.but(classes=[name], why=None) for name in classes]
        else:
            gates.append(gate.but(why=None))
    return gates
