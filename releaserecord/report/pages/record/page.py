"""What the record's sections are made from."""

from dataclasses import dataclass

from releaserecord.record.documents.record import Record
from releaserecord.record.figures.assessment import Assessment
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words.summary import Summary


@dataclass(frozen=True)
class Findings:
    """What page 1 says of an assessment, whether or not it has been signed."""

    assessment: Assessment
    summary: Summary


@dataclass(frozen=True)
class RecordPage:
    record: Record
    id: str
    assessment: Assessment
    evaluations: list[AssessedEvaluation]
    summary: Summary

    @property
    def is_review(self) -> bool:
        return bool(self.assessment.bundle.review_of)

    @property
    def kind(self) -> str:
        return "Review record" if self.is_review else "Release record"

    @property
    def has_several_evaluations(self) -> bool:
        return len(self.evaluations) > 1


def evaluation_anchor(number: int) -> str:
    return f"evaluation-{number}"
