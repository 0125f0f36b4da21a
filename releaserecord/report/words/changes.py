"""How one record differs from an earlier one, in words."""

from collections import Counter

from releaserecord.record.documents.history import (
    Aspect,
    ChangedAspect,
    Changes,
    EarlierGate,
    StricterGate,
    TargetChange,
)
from releaserecord.report.words.digits import exact, plural
from releaserecord.report.words.gate_sorts import gate_text, wording_of
from releaserecord.report.words.staffing import target_text

_DIGEST_SHOWN = 12
_HOWS = ("loosened", "dropped", "tightened", "added")
_IN_BRIEF: dict[Aspect, str] = {
    "artifact": "artifacts",
    "threshold": "threshold",
    "accept": "threshold",
    "cutoff": "cutoff",
    "k": "cutoff",
    "test-set": "test set",
    "test-size": "test set",
    "owner": "owner",
    "queue-owner": "queue's owner",
}
_SUBJECTS: dict[Aspect, str] = {
    "artifact": "The artifact {}",
    "threshold": "The threshold of {}",
    "accept": "The side of the threshold that {} answers on",
    "cutoff": "The cutoff of {}",
    "k": "The number of results (k) that count in {}",
    "test-set": "The test set of {}",
    "test-size": "The number of requests in the test set of {}",
    "owner": "The owner",
    "queue-owner": "The queue's owner",
}
_ALWAYS_LOOKED_AT: tuple[Aspect, ...] = ("artifact", "threshold", "cutoff", "test-set", "owner")


def changes_sentence(changes: Changes) -> str:
    """With no capital or full stop, as `1 limit was loosened; the artifacts and owner changed`."""
    counts = _limits_changed(changes)
    clauses = [f"{plural(counts[how], 'limit was', 'limits were')} {how}" for how in _HOWS if counts[how]]
    if changes.differences:
        changed = _in_brief([difference.what for difference in changes.differences])
        clauses.append(f"the {_listed(changed, 'and')} changed")
    if not clauses:
        same = _in_brief([aspect for aspect in _ALWAYS_LOOKED_AT if aspect not in changes.not_compared])
        clauses.append(f"nothing changed in the {_listed([*same, 'limits'], 'or')}")
    if changes.not_compared:
        clauses.append(f"the {_listed(_in_brief(changes.not_compared), 'and')} could not be compared")
    return "; ".join(clauses)


def changes_in_full(changes: Changes) -> list[str]:
    """A sentence for each change. Limits that became easier come first."""
    lines = [f"The {eased_text(earlier)}." for earlier in changes.eased]
    if changes.wait_target:
        lines.append(_target(changes.wait_target))
    return [*lines, *map(_difference, changes.differences), *map(_stricter, changes.stricter)]


def eased_text(earlier: EarlierGate) -> str:
    """As `requirement on error rate at most 4% in routing was dropped`."""
    gate = earlier.gate
    if earlier.now is None:
        change = "was dropped"
    else:
        change = f"was loosened to {wording_of(gate.with_limit(earlier.now)).limit()}"
    return f"requirement on {gate_text(gate)} in {earlier.evaluation} {change}"


def _limits_changed(changes: Changes) -> Counter[str]:
    counts: Counter[str] = Counter()
    counts.update("dropped" if earlier.now is None else "loosened" for earlier in changes.eased)
    counts.update("added" if stricter.before is None else "tightened" for stricter in changes.stricter)
    if changes.wait_target:
        counts[changes.wait_target.how] += 1
    return counts


def _in_brief(aspects: list[Aspect]) -> list[str]:
    return list(dict.fromkeys(_IN_BRIEF[aspect] for aspect in aspects))


def _listed(words: list[str], conjunction: str) -> str:
    if len(words) == 1:
        return words[0]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}"


def _stricter(stricter: StricterGate) -> str:
    gate = stricter.gate
    subject = f"The requirement on {gate_text(gate)} in {stricter.evaluation}"
    if stricter.before is None:
        return f"{subject} was added."
    return f"{subject} was tightened from {wording_of(gate.with_limit(stricter.before)).limit()}."


def _target(change: TargetChange) -> str:
    targets = [target_text(target) for target in (change.before, change.now) if target]
    if len(targets) == 1:
        return f"The wait target of {targets[0]} was {change.how}."
    return f"The wait target of {targets[0]} was {change.how} to {targets[1]}."


def _difference(difference: ChangedAspect) -> str:
    subject = _SUBJECTS[difference.what].format(difference.name)
    before, now = _value(difference.what, difference.before), _value(difference.what, difference.now)
    if difference.before is None:
        return f"{subject} is new: {now}."
    if difference.now is None:
        return f"{subject} is gone: it was {before}."
    if difference.before == difference.now:
        return f"{subject} has other requests, under the same name {now}."
    return f"{subject} changed from {before} to {now}."


def _value(what: Aspect, value: str | float | None) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return exact(value)
    if what == "artifact":
        return f"SHA-256 {value[:_DIGEST_SHOWN]}"
    if what == "accept":
        return value.replace("_", " ")
    return f"“{value}”"
