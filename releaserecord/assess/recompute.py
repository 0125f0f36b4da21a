"""Compares a record's figures with fresh ones."""

from dataclasses import dataclass
from typing import TypeVar

from pydantic import JsonValue

from releaserecord.assess import methods
from releaserecord.assess.assessment import verdict_of
from releaserecord.problems import Place
from releaserecord.record.base import LAST_FORMAT_WITH_OTHER_RULES
from releaserecord.record.differences import Difference, differences
from releaserecord.record.documents.record import Record
from releaserecord.record.figures import reasons
from releaserecord.record.figures.assessment import BEST_TO_WORST, Assessment, GateResult, QueueResult, worst

_VERDICT = ("verdict",)

Result = TypeVar("Result", GateResult, QueueResult)


@dataclass(frozen=True)
class Recomputation:
    assessment: Assessment
    """The fresh figures, with the statuses that an older record keeps."""
    wrong: list[Difference]
    """Figures that do not follow from the record's counts."""
    revised: list[Difference]
    """Figures that differ because their method changed after the record was made."""


def compare(record: Record, fresh: Assessment) -> Recomputation:
    """Sorts the differences into wrong and revised. `fresh` must list `EVERYTHING`."""
    changed = methods.changed_since(record.methods, fresh)
    if record.format <= LAST_FORMAT_WITH_OTHER_RULES:
        fresh, kept = _with_statuses_as_given(record, fresh)
        changed += kept
    found = list(differences(record.figures, fresh))

    def is_revised(difference: Difference) -> bool:
        return any(methods.covers(prefix, difference.place) for prefix in changed)

    # The verdict follows from the other figures, so it can only have changed with one of them.
    if any(map(is_revised, found)):
        changed.append(_VERDICT)
    return Recomputation(
        fresh,
        wrong=[difference for difference in found if not is_revised(difference)],
        revised=[difference for difference in found if is_revised(difference)],
    )


def _with_statuses_as_given(record: Record, fresh: Assessment) -> tuple[Assessment, list[Place]]:
    """Also gives the places of the results that were judged by other rules, and whose bounds may differ with them."""
    stored_gates = record.gates if isinstance(record.gates, list) else []
    gates, queue = list(fresh.gates), fresh.queue
    places: list[Place] = []
    for index, (stored, gate) in enumerate(zip(stored_gates, fresh.gates, strict=False)):
        if kept := _as_given(stored, gate):
            gates[index] = kept
            places.append(("gates", index))
    if queue:
        queue = _as_given(record.queue, queue) or queue
    return fresh.but(gates=gates, queue=queue, verdict=verdict_of(fresh.bundle, gates, queue)), places


def _as_given(stored: JsonValue, fresh: Result) -> Result | None:
    """The result with its stored status, if today's rules would raise that, or only newer rules lower it."""
    for given in BEST_TO_WORST:
        if not isinstance(stored, dict) or stored.get("status") != given:
            continue
        would_be_raised = worst(given, fresh.status) != fresh.status
        # Every reason lowers a pass. Any other status can only be lowered to a failure, whose cause comes first.
        lowering = fresh.obstacles if given == "pass" else fresh.obstacles[:1]
        if would_be_raised or (lowering and set(lowering) <= reasons.RULES_OF_FORMAT_3):
            return fresh.but(status=given).with_reasons([])
    return None
