"""Whether one evaluation differs from an earlier one only by added evidence.

To compare something more: note it in `EvaluationNote`, give it a `Change` and its words, and add a line to a table.
What an earlier entry did not note is None there, and is not compared.
"""

from collections.abc import Callable, Mapping

from releaserecord.archive.history.loosening import gates_loosened
from releaserecord.record.documents.archive_entry import CheckNote, EvaluationNote, MeasureNote
from releaserecord.record.documents.history import Change


def _definitions(notes: Mapping[str, CheckNote | MeasureNote] | None) -> set[object]:
    """Each name with all that decides its counts."""
    return {(name, note.definition.but(position=None, judge=None)) for name, note in (notes or {}).items()}


def _named(note: EvaluationNote) -> dict[str, CheckNote | MeasureNote]:
    return {**(note.checks or {}), **(note.measures or {})}


def _opinions(note: EvaluationNote) -> set[object]:
    """The checks and measures that are a judge's opinion, and None if the labels are."""
    opinions: set[object] = {name for name, named in _named(note).items() if named.definition.judge}
    if note.judged:
        opinions.add(None)
    return opinions


MUST_BE_UNCHANGED: dict[Change, Callable[[EvaluationNote], object]] = {
    "threshold-changed": lambda note: note.policy,
    "k-changed": lambda note: note.k,
    "split-changed": lambda note: note.split,
    "right-when-changed": lambda note: note.right_when,
}
MAY_NOT_BE_GONE: dict[Change, Callable[[EvaluationNote], set[object]]] = {
    "judge-gone": _opinions,
    "check-changed": lambda note: _definitions(note.checks),
    "measure-changed": lambda note: _definitions(note.measures),
}
MAY_NOT_BE_FEWER: dict[Change, Callable[[EvaluationNote], int | None]] = {
    "fewer-requests": lambda note: note.requests,
    "fewer-labels": lambda note: note.labels,
    "fewer-errors": lambda note: note.errors,
    "smaller-audit": lambda note: note.audited,
    "fewer-audit-errors": lambda note: note.audit_errors,
}
MAY_NOT_BE_FEWER_BY_NAME: dict[Change, Callable[[EvaluationNote], dict[str, int]]] = {
    "fewer-results": lambda note: {name: named.results for name, named in _named(note).items()},
    "fewer-failed-checks": lambda note: {name: check.failed for name, check in (note.checks or {}).items()},
}


def settings_changed(before: EvaluationNote, now: EvaluationNote) -> list[Change]:
    """What decides the counts, and is not as it was."""
    changes = [change for change, read in MUST_BE_UNCHANGED.items() if read(before) not in (None, read(now))]
    return changes + [change for change, read in MAY_NOT_BE_GONE.items() if read(before) - read(now)]


def demands_eased(before: EvaluationNote, now: EvaluationNote) -> list[Change]:
    """What was asked of the system, and is gone or looser."""
    limits = [gate.now for gate in gates_loosened("", before, now)]
    changes: list[Change] = []
    if None in limits:
        changes.append("gate-gone")
    if any(limit is not None for limit in limits):
        changes.append("limit-looser")
    return changes


def evidence_lost(before: EvaluationNote, now: EvaluationNote) -> list[Change]:
    """What there is less of."""
    changes = [change for change, read in MAY_NOT_BE_FEWER.items() if (read(now) or 0) < (read(before) or 0)]
    return changes + [change for change, read in MAY_NOT_BE_FEWER_BY_NAME.items() if _fell(read(before), read(now))]


def _fell(before: dict[str, int], now: dict[str, int]) -> bool:
    return any(now[name] < before[name] for name in before.keys() & now.keys())
