"""Compares a record's figures with fresh ones."""

from dataclasses import dataclass
from typing import TypeVar

from pydantic import JsonValue

from releaserecord.assess import methods
from releaserecord.assess.assessment import verdict_of
from releaserecord.problems import Place
from releaserecord.record.base import LAST_FORMAT_WITH_OTHER_RULES
from releaserecord.record.counted.gate_sorts import CountLimit
from releaserecord.record.differences import Difference, differences
from releaserecord.record.documents.record import Record
from releaserecord.record.figures import reasons
from releaserecord.record.figures.assessment import BEST_TO_WORST, Assessment, GateResult, QueueResult, worst
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.kinds import kind_of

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
        if kept := _as_given(stored, gate, _newer_rules(gate, fresh)):
            gates[index] = kept
            places.append(("gates", index))
    if queue:
        queue = _as_given(record.queue, queue, reasons.RULES_OF_FORMAT_3) or queue
    return fresh.but(gates=gates, queue=queue, verdict=verdict_of(fresh.bundle, gates, queue)), places


def _newer_rules(gate: GateResult, fresh: Assessment) -> frozenset[Reason]:
    """Format 3's own rules, and the older ones that reach this gate only since format 3."""
    evaluation = fresh.bundle.evaluations[gate.evaluation]
    is_new_here = {
        Reason.KNOWN_ERRORS: evaluation.counts.audit is not None,
        Reason.JUDGE_UNCORRECTED: isinstance(gate.sort, CountLimit),
        Reason.JUDGE_UNCHECKED: kind_of(evaluation).has_classes and evaluation.counts.sample is not None,
    }
    return reasons.RULES_OF_FORMAT_3 | {reason for reason, is_new in is_new_here.items() if is_new}


def _as_given(stored: JsonValue, fresh: Result, newer_rules: frozenset[Reason]) -> Result | None:
    """The result with its stored status, if today's rules would raise that, or only newer rules lower it."""
    for given in BEST_TO_WORST:
        if not isinstance(stored, dict) or stored.get("status") != given:
            continue
        would_be_raised = worst(given, fresh.status) != fresh.status
        # Every reason lowers a pass. Any other status can only be lowered to a failure, whose cause comes first.
        lowering = fresh.obstacles if given == "pass" else fresh.obstacles[:1]
        if would_be_raised or (lowering and set(lowering) <= newer_rules):
            return fresh.but(status=given).with_reasons([])
    return None
