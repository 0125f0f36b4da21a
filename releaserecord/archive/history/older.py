"""What an entry of format 1 or 2 noted in place of a definition and of its missed gates: a few keys, and totals."""

from releaserecord.archive.history.definition import GIVEN, keys_changed, keys_of
from releaserecord.archive.history.misses import evidence_lost
from releaserecord.record.counted.named import Check, Measure
from releaserecord.record.documents.archive_entry import Definition, EvaluationNote, Known
from releaserecord.record.documents.history import Change

_KEYS_OF_FORMAT_2 = {
    Check: {"column", "at_least", "at_most", "expect"},
    Measure: {"column", "unit", "range", "over", "better"},
}


def noted_keys_changed(before: EvaluationNote, now: EvaluationNote) -> list[str]:
    """As `keys_changed`, for the keys that `before` has."""
    noted = _noted_keys(before)
    return keys_changed(noted, {key: value for key, value in _noted_keys(now).items() if key in noted})


def _noted_keys(note: EvaluationNote) -> Definition:
    keys: Definition = {
        "abstention": {"threshold": note.policy.threshold, "accept": note.policy.accept},
        "cutoff": {"at_least": note.policy.cutoff},
    }
    if note.k is not None:
        keys["k"] = note.k
    if note.split is not None:
        keys["dataset"] = {"split": note.split, "judge": GIVEN if note.judged else None}
        keys["right_when"] = [*(note.right_when or [])]
        keys["checks"] = {name: _named(check.definition) for name, check in (note.checks or {}).items()}
        keys["measures"] = {name: _named(measure.definition) for name, measure in (note.measures or {}).items()}
    return keys


def _named(named: Check | Measure) -> Definition:
    keys = {key: value for key, value in keys_of(named).items() if key in _KEYS_OF_FORMAT_2[type(named)]}
    return keys | {"judge": GIVEN if named.judge else None}


def totals_of(note: EvaluationNote) -> Known:
    """For all its gates at once. Format 1 has none."""
    if note.graded:
        return note.graded
    labels, errors = note.labels or 0, note.errors or 0
    known = Known(requests=note.requests or 0, labels=labels, successes=labels - errors, failures=errors)
    return known.but(audited=note.audited or 0, audit_errors=note.audit_errors or 0)


def totals_lost(before: EvaluationNote, now: EvaluationNote) -> list[Change]:
    """As `evidence_lost`, for the whole test and for each check and measure."""
    lost = evidence_lost(totals_of(before), totals_of(now))
    earlier, later = _totals_by_name(before), _totals_by_name(now)
    for name in sorted(earlier.keys() & later.keys()):
        lost += evidence_lost(earlier[name], later[name])
    return lost


def _totals_by_name(note: EvaluationNote) -> dict[str, Known]:
    checks = {name: Known(labels=check.results, failures=check.failed) for name, check in (note.checks or {}).items()}
    return checks | {name: Known(labels=measure.results) for name, measure in (note.measures or {}).items()}
