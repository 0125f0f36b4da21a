"""Whether one evaluation differs from an earlier one only by added evidence.

To compare something more: note it in `EvaluationNote`, give it a `Change` and its words, and add a line to a table.
What an earlier entry did not note is None there, and is not compared.
"""

from collections.abc import Callable

from releaserecord.archive.loosening import gates_loosened, subject_of
from releaserecord.record.archive_entry import EvaluationNote
from releaserecord.record.history import Change

MUST_BE_UNCHANGED: dict[Change, Callable[[EvaluationNote], object]] = {
    "threshold-changed": lambda note: note.policy,
    "k-changed": lambda note: note.k,
}
MAY_NOT_BE_GONE: dict[Change, Callable[[EvaluationNote], set[object]]] = {
    "gate-gone": lambda note: {subject_of(gate) for gate in note.gates},
}
MAY_NOT_BE_FEWER: dict[Change, Callable[[EvaluationNote], int | None]] = {
    "fewer-requests": lambda note: note.requests,
    "fewer-labels": lambda note: note.labels,
    "fewer-errors": lambda note: note.errors,
}


def settings_changed(before: EvaluationNote, now: EvaluationNote) -> list[Change]:
    """What decides the counts, and is not as it was."""
    return [change for change, read in MUST_BE_UNCHANGED.items() if read(before) not in (None, read(now))]


def demands_eased(before: EvaluationNote, now: EvaluationNote) -> list[Change]:
    """What was asked of the system, and is gone or looser."""
    changes = [change for change, read in MAY_NOT_BE_GONE.items() if read(before) - read(now)]
    if any(gate.now is not None for gate in gates_loosened("", before.gates, now.gates)):
        changes.append("limit-looser")
    return changes


def evidence_lost(before: EvaluationNote, now: EvaluationNote) -> list[Change]:
    """What there is less of."""
    return [change for change, read in MAY_NOT_BE_FEWER.items() if (read(now) or 0) < (read(before) or 0)]
