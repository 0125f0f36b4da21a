"""What a document says: its JSON, read as the kind that its issuer signed, and a record's recomputed figures."""

from dataclasses import dataclass

from pydantic import BaseModel, ValidationError

from releaserecord.assess import methods
from releaserecord.assess.assessment import assess
from releaserecord.assess.listing import EVERYTHING
from releaserecord.assess.recompute import compare
from releaserecord.problems import NotAuthentic, dotted, quoted
from releaserecord.record import soundness
from releaserecord.record.base import FORMAT
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.differences import Difference
from releaserecord.record.documents.content import Content
from releaserecord.record.documents.record import Record
from releaserecord.record.documents.types import DOCUMENT_TYPES
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.metrics import METRICS
from releaserecord.signing.dsse import Statement
from releaserecord.signing.sealed import Sealed
from releaserecord.signing.signature import parsing


class _Versions(BaseModel):
    """The keys that mean the same in every format. A document with no figures of its own has no `methods`."""

    format: int
    methods: int = 1


def type_of(statement: Statement) -> type[Content]:
    """The type of document that the signed predicate type names. Raises `NotAuthentic` if it names none."""
    for kind, content_type in DOCUMENT_TYPES.items():
        if statement.is_of_kind(kind):
            return content_type
    raise _needs_later_version(f"the signed type {quoted([statement.predicate_type])} is")


def read_content(sealed: Sealed) -> Content:
    """Raises `NotAuthentic` unless this version understands all of it: a key that was skipped might forbid a pass."""
    content_type = type_of(sealed.statement)
    with parsing("the sealed JSON"):
        versions = _Versions.model_validate_json(sealed.content)
    if not (1 <= versions.format <= FORMAT and 1 <= versions.methods <= methods.current()):
        raise _needs_later_version(f"the {content_type.name}'s format or methods are")
    try:
        return content_type.from_json(sealed.content)
    except ValidationError as error:
        place = dotted(error.errors()[0]["loc"])
        raise _needs_later_version(f"what the {content_type.name} has at {quoted([place])} is") from None


@dataclass(frozen=True)
class Recomputed:
    """A record's figures by this version's methods, and the stored ones that a later method changed."""

    assessment: Assessment
    revised: list[Difference]


def recompute(record: Record) -> Recomputed:
    """Raises `NotAuthentic` if the counts contradict each other, or a stored figure does not follow from them."""
    _check_metrics_are_known(record.bundle)
    _check_counts_are_sound(record.bundle)
    comparison = compare(record, assess(record.bundle, EVERYTHING))
    _check_none_is_wrong(comparison.wrong)
    return Recomputed(comparison.assessment, comparison.revised)


def _check_metrics_are_known(counted: Counted) -> None:
    for evaluation in counted.evaluations.values():
        for gate in evaluation.gates:
            if gate.metric is not None and gate.metric not in METRICS:
                raise _needs_later_version(f"the metric {quoted([gate.metric])} is")


def _check_counts_are_sound(counted: Counted) -> None:
    for problem in soundness.check(counted):
        raise NotAuthentic(f"the record's evidence is not sound: {problem.message}")


def _check_none_is_wrong(differences: list[Difference]) -> None:
    for difference in differences:
        if difference.fresh is not None:
            raise NotAuthentic(
                f"a figure is wrong: {_as_stored(difference)}, but {difference.fresh!r:.60} when recomputed"
            )
    if differences:
        # This version has nothing in that place, so it cannot tell a made-up figure from a new kind of figure.
        raise _needs_later_version(f"{_as_stored(differences[0])}, so a figure is wrong or is")


def _as_stored(difference: Difference) -> str:
    return f"{dotted(difference.place)} is {difference.stored!r:.60} in the record"


def _needs_later_version(what_is: str) -> NotAuthentic:
    """The error for something that a later version may have written. `what_is` ends with its verb."""
    return NotAuthentic(f"{what_is} unknown to this version; verify it with a later one")
