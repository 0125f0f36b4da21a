"""Compares a record's figures with fresh ones."""

from dataclasses import dataclass

from releaserecord.assess import methods
from releaserecord.record.differences import Difference, differences
from releaserecord.record.documents.record import Record
from releaserecord.record.figures.assessment import Assessment

_VERDICT = ("verdict",)


@dataclass(frozen=True)
class Recomputation:
    wrong: list[Difference]
    """Figures that do not follow from the record's counts."""
    revised: list[Difference]
    """Figures that differ because their method changed after the record was made."""


def compare(record: Record, fresh: Assessment) -> Recomputation:
    """Sorts the differences into wrong and revised. `fresh` must list `EVERYTHING`."""
    found = list(differences(record.figures, fresh))
    changed = methods.changed_since(record.methods, fresh)

    def is_revised(difference: Difference) -> bool:
        return any(methods.covers(prefix, difference.place) for prefix in changed)

    # The verdict follows from the other figures, so it can only have changed with one of them.
    if any(map(is_revised, found)):
        changed.append(_VERDICT)
    return Recomputation(
        wrong=[difference for difference in found if not is_revised(difference)],
        revised=[difference for difference in found if is_revised(difference)],
    )
