"""Checks that a record's figures follow from its counted bundle."""

from dataclasses import dataclass

from releaserecord.assess.assessment import assess
from releaserecord.assess.listing import EVERYTHING
from releaserecord.assess.recompute import compare
from releaserecord.problems import NotAuthentic, dotted, quoted
from releaserecord.record import soundness
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.differences import Difference
from releaserecord.record.documents.record import Record
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.metrics import METRICS
from releaserecord.verification.content import needs_later_version


@dataclass(frozen=True)
class Recomputed:
    """A record's figures by this version's methods, and the stored ones that a later method changed."""

    assessment: Assessment
    revised: list[Difference]


def recompute(record: Record) -> Recomputed:
    """Raises `NotAuthentic` if the counts contradict each other, or a stored figure does not follow from them."""
    _check_metrics_are_known(record.bundle)
    _check_counts_are_sound(record.bundle)
    assessment = assess(record.bundle, EVERYTHING)
    comparison = compare(record, assessment)
    _check_none_is_wrong(comparison.wrong)
    return Recomputed(assessment, comparison.revised)


def _check_metrics_are_known(counted: Counted) -> None:
    for evaluation in counted.evaluations.values():
        for gate in evaluation.gates:
            if gate.metric is not None and gate.metric not in METRICS:
                raise needs_later_version(f"the metric {quoted([gate.metric])} is")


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
        raise needs_later_version(f"{_as_stored(differences[0])}, so a figure is wrong or is")


def _as_stored(difference: Difference) -> str:
    return f"{dotted(difference.place)} is {difference.stored!r:.60} in the record"
