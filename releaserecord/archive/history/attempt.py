"""What an entry notes of a record's bundle, so that later records need not open it."""

from dataclasses import dataclass, field
from datetime import date
from typing import Self

from releaserecord.archive.history.definition import definition_of
from releaserecord.archive.history.misses import audited_in, known_of_grades
from releaserecord.record.base import FORMAT, LAST_FORMAT_WITH_OTHER_RULES
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.tally import Tally
from releaserecord.record.documents.archive_entry import Attempt, CheckNote, EvaluationNote, MeasureNote, Setting
from releaserecord.record.documents.record import EARLIER_RECORD, Record, Source, rows_source
from releaserecord.record.figures.assessment import Assessment, Status, worst
from releaserecord.record.kinds import kind_of, means_of
from releaserecord.record.same_test import Tested


@dataclass(frozen=True)
class NewRecord:
    """A record, or a bundle that is to become one, as it is compared with the entries before it."""

    attempt: Attempt
    evaluations: dict[str, Evaluation]
    is_older: bool = False
    """Whether it is of format 1 or 2."""
    issued: date = date.min
    """It knows of the acceptances that had ended by this day."""
    baselines: dict[str, str] = field(default_factory=dict)
    """Evaluation → the id of the earlier record that is its baseline."""

    @classmethod
    def of(cls, counted: Counted, sources: list[Source], record_format: int = FORMAT, issued: date = date.min) -> Self:
        is_older = record_format <= LAST_FORMAT_WITH_OTHER_RULES
        baselines = {str(source.evaluation): source.sha256 for source in sources if source.format == EARLIER_RECORD}
        return cls(attempt_of(counted, sources), counted.evaluations, is_older, issued, baselines)

    @classmethod
    def of_record(cls, record: Record) -> Self:
        return cls.of(record.bundle, record.evidence, record.format, date.fromisoformat(record.issued_at[:10]))

    @property
    def format(self) -> int:
        """The newest that it may be of."""
        return LAST_FORMAT_WITH_OTHER_RULES if self.is_older else FORMAT


def attempt_of(counted: Counted, sources: list[Source]) -> Attempt:
    """The note of a counted bundle, and of the files that it was counted from."""
    queue = counted.review_queue
    return Attempt(
        system=counted.release.system,
        version=counted.release.version,
        wait_target=queue.wait_target if queue else None,
        evaluations={
            name: _note_of(evaluation, rows_source(sources, name)) for name, evaluation in counted.evaluations.items()
        },
        artifacts=sorted({artifact.sha256 for artifact in counted.release.artifacts}),
        artifact_names={artifact.name: artifact.sha256 for artifact in counted.release.artifacts},
        owner=counted.release.owner,
        queue_owner=counted.queue.owner if counted.queue else "",
    )


def statuses_of(assessment: Assessment) -> dict[str, Status]:
    """The worst status of each evaluation's gates. The queue has no part in it, so fixing that is never a retry."""
    statuses: dict[str, Status] = dict.fromkeys(assessment.evaluations, "pass")
    for gate in assessment.gates:
        statuses[gate.evaluation] = worst(statuses[gate.evaluation], gate.status)
    return statuses


def _note_of(evaluation: Evaluation, rows: Source | None) -> EvaluationNote:
    cutoff = evaluation.cutoff.at_least if evaluation.cutoff else None
    counts = evaluation.counts
    tested = Tested.of(evaluation.dataset.name, rows, evaluation.reading)
    note = EvaluationNote(
        dataset=tested.dataset,
        digests=tested.digests,
        where=tested.where,
        id_sample=tested.id_sample,
        right_ids=tested.right_ids,
        joined_results=_joined_results(evaluation) or None,
        definition=definition_of(evaluation),
        policy=Setting(evaluation.policy.threshold, evaluation.policy.accept, cutoff),
        gates=_one_for_each_class(evaluation),
        slices=evaluation.gated_slices or None,
        k=evaluation.k,
        requests=counts.coverage.eligible,
        labels=counts.label_completion.labelled,
        errors=Tally(evaluation, counts).wrong,
        split=evaluation.dataset.split,
        judged=judge_of(evaluation) is not None,
        checks=_checks_of(evaluation),
        right_when=sorted(evaluation.right_when),
        measures=_measures_of(evaluation),
    )
    if kind_of(evaluation).is_graded:  # by the first mean, whichever is gated
        note = note.but(graded=known_of_grades(means_of(evaluation)[0], Tally(evaluation, counts)))
    if counts.audit:
        audited, audit_errors = audited_in(Tally(evaluation, counts))
        note = note.but(audited=audited, audit_errors=audit_errors)
    return note


def _joined_results(evaluation: Evaluation) -> list[str]:
    mapping = evaluation.reading.mapping if evaluation.reading else None
    return mapping.joined_results if mapping else []


def _checks_of(evaluation: Evaluation) -> dict[str, CheckNote]:
    notes = {}
    for name, check in evaluation.checks.items():
        counts = evaluation.counts.checks[name]
        notes[name] = CheckNote(definition=check, results=counts.passed + counts.failed, failed=counts.failed)
    return notes


def _measures_of(evaluation: Evaluation) -> dict[str, MeasureNote]:
    notes = {}
    for name, measure in evaluation.measures.items():
        bins = evaluation.counts.measures[name].bins
        notes[name] = MeasureNote(definition=measure, results=sum(values.requests for values in bins))
    return notes


def _one_for_each_class(evaluation: Evaluation) -> list[Gate]:
    """So that a class dropped from a gate's list, or a new positive class, shows as a dropped gate."""
    return [part.but(why=None) for gate in evaluation.gates for part in evaluation.by_class(gate)]
