"""What an archive knew of a system, in words."""

from releaserecord.record.documents.history import (
    Change,
    Changes,
    EarlierAttempt,
    History,
    Likeness,
    Retry,
    SameResults,
)
from releaserecord.report.words.changes import changes_in_full, changes_sentence, eased_text
from releaserecord.report.words.digits import plural
from releaserecord.report.words.staffing import target_text

_MOST_NAMED = 5
_ID_SHOWN = 12
_VERDICTS = {"pass": "passed", "fail": "failed", "unproven": "was unproven"}
_LIKENESSES: dict[Likeness, str] = {
    "version": "the same version",
    "artifacts": "the same artifacts",
    "scores": "the same scores",
}
CHANGES: dict[Change, str] = {
    "threshold-changed": "the threshold or cutoff changed",
    "k-changed": "k changed",
    "gate-gone": "a requirement is gone",
    "limit-looser": "a limit is looser",
    "evaluation-gone": "another evaluation is gone",
    "fewer-requests": "there are fewer requests",
    "fewer-labels": "there are fewer labels",
    "fewer-errors": "there are fewer errors",
    "rows-not-comparable": "the rows changed, and its entry has no counts to compare (archive that record again)",
    "test-dropped": "that evaluation is gone",
    "split-changed": "the split changed",
    "judge-gone": "what was a judge's opinion is not declared as one",
    "check-changed": "a check is changed or gone",
    "right-when-changed": "other checks decide whether an answer is right",
    "measure-changed": "a measure is defined differently, or gone",
    "fewer-results": "a check or measure has fewer results",
    "fewer-failed-checks": "fewer answers fail a check",
    "smaller-audit": "the audit is smaller",
    "fewer-audit-errors": "the audit has fewer errors",
}


def history_alerts(history: History) -> list[str]:
    """What belongs beside the verdict, as no gate says it."""
    alerts = []
    if history.swept:
        alerts.append(
            f"The test set of {', '.join(history.swept)} was used before, by this version under another "
            "threshold or cutoff. Only a fresh test set can give a pass."
        )
    return alerts + [_same_results(same) for same in history.same_results]


def retry_text(retries: list[Retry]) -> str:
    """The point and the way on; then which record did not pass, and what has changed since."""
    causes = dict.fromkeys(map(_cause, retries))
    return (
        "This system did not pass this test before, and more was changed than adding evidence, so it is at best "
        f"unproven. Go back and only add evidence, or use a fresh test. {' '.join(causes)}"
    )


def _cause(retry: Retry) -> str:
    changes = "; ".join(CHANGES[change] for change in retry.changes)
    before = f"version {retry.version} (record {retry.record[:_ID_SHOWN]})"
    cause = f"Since {before} did not pass {retry.earlier_evaluation}, {changes}."
    if retry.same is None:
        return cause
    return f"{cause} It is the same system, as it has {_LIKENESSES[retry.same]}."


def _same_results(same: SameResults) -> str:
    return (
        f"The results of {same.evaluation} are byte for byte those of {same.system} {same.version} "
        f"(record {same.record[:_ID_SHOWN]}), which has other artifacts. They may not be from this release."
    )


def history_lines(history: History) -> list[str]:
    """Trying again, an overview, easier limits, earlier uses of each test, and the other changes in full."""
    lines = []
    if history.retried:
        lines.append(retry_text(history.retried))
    lines.append(_overview(history))
    changes = history.since_cleared.changes if history.since_cleared else Changes()
    lines += changes_in_full(Changes(eased=changes.eased, wait_target=changes.wait_target))
    lines += _eased_since_others(history, changes)
    lines += _uses(history)
    return lines + changes_in_full(changes.but(eased=[], wait_target=None))


def _overview(history: History) -> str:
    """What changed and the earlier attempts share a line, as page 1 may have room for only one."""
    since = history.since_cleared
    if since is None:
        return _attempts(history)
    changed = f"Since version {since.version}, the last one cleared, {changes_sentence(since.changes)}."
    if history.attempts:
        return f"{changed} {_attempts(history)}"
    return changed


def _eased_since_others(history: History, since_cleared: Changes) -> list[str]:
    """Limits that are easier than in some earlier attempt, but for those that `since_cleared` tells of."""
    eased = [earlier for earlier in history.loosened if earlier not in since_cleared.eased]
    lines = [f"Since an earlier record, the {eased_text(earlier)}." for earlier in eased]
    told = since_cleared.wait_target.before if since_cleared.wait_target else None
    if history.wait_target and history.wait_target != told:
        target = target_text(history.wait_target)
        lines.append(f"Since an earlier record, the wait target of {target} was loosened or dropped.")
    return lines


def _uses(history: History) -> list[str]:
    lines = []
    for name, uses in history.uses.items():
        if uses:
            whose = f" of {name}" if len(history.uses) > 1 else ""
            lines.append(f"The test set{whose} was used by {plural(uses, 'earlier record')}.")
    return lines


def _attempts(history: History) -> str:
    if history.attempts:
        counts = (
            f"{plural(history.attempts, 'earlier attempt')}: {history.not_passed:,} did not pass, "
            f"and {plural(history.rejections, 'was', 'were')} rejected."
        )
        if not history.earlier:
            return f"This version had {counts}"  # format 1 counted only those, and has no list
        return f"This release had {counts} {_named(history.earlier)}"
    if history.records:
        records = plural(history.records, "record")
        return f"The archive has {records} of this system, and no earlier attempt at this release."
    return "The archive has no earlier record of this system."


def _named(attempts: list[EarlierAttempt]) -> str:
    """The newest few, and before them every one that was rejected."""
    named = [attempt for attempt in attempts[:-_MOST_NAMED] if attempt.rejected] + attempts[-_MOST_NAMED:]
    words = "; ".join(map(_attempt, named))
    if len(named) < len(attempts):
        return f"Version {words}. The record's JSON lists the other {len(attempts) - len(named):,}."
    return f"Version {words}."


def _attempt(attempt: EarlierAttempt) -> str:
    words = f"{attempt.version} {_VERDICTS[attempt.verdict]}"
    if attempt.rejected:
        return f"{words} and was rejected"
    return words
