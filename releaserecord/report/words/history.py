"""What an archive knew of a system, in words."""

from releaserecord.problems import quoted
from releaserecord.record.counted.bundle import Release
from releaserecord.record.documents.history import Change, Changes, EarlierAttempt, History, Retry, SameResults
from releaserecord.report.caveats import Point, weighed
from releaserecord.report.words.changes import changes_in_full, changes_sentence, eased_text
from releaserecord.report.words.digits import plural
from releaserecord.report.words.prose import sentences
from releaserecord.report.words.reviews import NEEDS_A_REVIEW, why_it_cannot_count
from releaserecord.report.words.setbacks import setback_sentences
from releaserecord.report.words.staffing import target_text

_MOST_NAMED = 5
_MOST_SETBACKS = 3
"""So many stand beside the verdict, and the others under “History”."""
_ID_SHOWN = 12
_VERDICTS = {"pass": "passed", "fail": "failed", "unproven": "was unproven"}
CHANGES: dict[Change, str] = {
    "gate-gone": "a requirement is gone",
    "limit-looser": "a limit is looser",
    "test-dropped": "its evaluation is gone",
    "evaluation-gone": "another evaluation is gone",
    "fewer-requests": "there are fewer requests",
    "fewer-labels": "there are fewer labels",
    "fewer-errors": "there are fewer known failures",
    "smaller-audit": "the audit is smaller",
    "fewer-audit-errors": "the audit has fewer errors",
    "rows-not-comparable": "the rows changed, and its entry has no counts to compare (archive that record again)",
}


def history_points(history: History, release: Release) -> list[Point]:
    """All of it, for page 1 and the page after."""
    changes = history.since_cleared.changes if history.since_cleared else Changes()
    return [
        *weighed(_obstacles(history), 130),
        *weighed(_failed_review_of_these_artifacts(history, release), 126),
        *weighed(_setbacks_to_ask_about(history), 125),
        *weighed([_retry_text(history)] if history.retried else [], 120),
        *weighed(_suspect_results(history), 110),
        *weighed(_eased(history), 105),
        *weighed([_attempts(history)], 100 if history.attempts else 5),
        *weighed(_uses(history), 35),
        *weighed(filter(None, [_what_changed(history)]), 30),
        *weighed(changes_in_full(changes.but(eased=[], wait_target=None)), 5),
    ]


def history_alerts(history: History) -> list[str]:
    """For the terminal: what belongs beside the verdict, as no gate says it."""
    return _obstacles(history) + setback_sentences(history.setbacks)[:_MOST_SETBACKS] + _suspect_results(history)


def _obstacles(history: History) -> list[str]:
    """What no sign-off can overcome."""
    return ([NEEDS_A_REVIEW] if history.needs_a_review else []) + why_it_cannot_count(history.review_of)


def _setbacks_to_ask_about(history: History) -> list[str]:
    """People stop a release for reasons that its test may not measure, so a pass does not answer them."""
    setbacks = setback_sentences(history.setbacks)
    if setbacks:
        setbacks[0] += " Before you sign this new record, ask what has been put right."
    return setbacks


def _failed_review_of_these_artifacts(history: History, release: Release) -> list[str]:
    """A new version number can be put on the very model that failed."""
    since = history.since_cleared
    if since is None or history.review_of or not release.artifacts:
        return []
    may_differ = "artifact" in [*since.changes.not_compared, *(each.what for each in since.changes.differences)]
    has_failed = any(each.what == "failed-review" and each.version == since.version for each in history.setbacks)
    if may_differ or not has_failed:
        return []
    return [f"Its artifacts are the very same files as those of version {since.version}, which failed a review."]


def _suspect_results(history: History) -> list[str]:
    alerts = []
    if history.withdrawn_baselines:
        names = ", ".join(history.withdrawn_baselines)
        alerts.append(f"In {names}, the current system's results are from a record that was withdrawn.")
    if history.swept:
        alerts.append(
            f"The test set of {', '.join(history.swept)} was used before, by this version under another "
            "threshold or cutoff. Only a fresh test set can give a pass."
        )
    return alerts + [_same_results(same) for same in history.same_results]


def _retry_text(history: History) -> str:
    """What has changed and the way on, which page 1 has room for; then which record did not pass."""
    attempt = f"This is attempt {history.attempts + 1:,}. " if history.attempts else ""
    changes = dict.fromkeys(_change(change, retry.keys) for retry in history.retried for change in retry.changes)
    earlier = dict.fromkeys(map(_what_did_not_pass, history.retried))
    return (
        f"{attempt}This system did not pass this test before, and since then {'; '.join(changes)}. So it is at best "
        f"unproven. Go back and only add evidence, or use a fresh test. {' '.join(earlier)}"
    )


def _what_did_not_pass(retry: Retry) -> str:
    before = f"Version {retry.version} (record {retry.record[:_ID_SHOWN]}) did not pass {retry.earlier_evaluation}."
    if retry.same is None:
        return before
    same = f"{before} It is the same system, as it has the same {retry.same}."
    if retry.same == "version":
        return f"{same} If it has really been changed, give it a new version."
    return same


def _change(change: Change, keys: list[str]) -> str:
    """Only a record of format 2 has a change with neither words nor keys."""
    if change in CHANGES:
        return CHANGES[change]
    return f"{quoted(keys)} changed" if keys else "the test is defined or counted differently"


def _same_results(same: SameResults) -> str:
    return (
        f"The results of {same.evaluation} are byte for byte those of {same.system} {same.version} "
        f"(record {same.record[:_ID_SHOWN]}), which has other artifacts. They may not be from this release."
    )


def history_lines(history: History) -> list[str]:
    """Trying again, an overview, easier limits, earlier uses of each test, and the other changes in full."""
    lines = []
    if history.retried:
        lines.append(_retry_text(history))
    lines.append(_overview(history))
    changes = history.since_cleared.changes if history.since_cleared else Changes()
    lines += setback_sentences(history.setbacks)[_MOST_SETBACKS:] + _eased(history) + _uses(history)
    return lines + changes_in_full(changes.but(eased=[], wait_target=None))


def earlier_tries(history: History) -> list[str]:
    """The part of the history that bears on the verdict: attempts, easier limits, and earlier uses of each test."""
    lines = [_retry_text(history)] if history.retried else []
    if history.attempts:
        lines.append(_attempts(history))
    return lines + _eased(history) + _uses(history)


def _eased(history: History) -> list[str]:
    changes = history.since_cleared.changes if history.since_cleared else Changes()
    eased = changes_in_full(Changes(eased=changes.eased, wait_target=changes.wait_target))
    return eased + _eased_since_others(history, changes)


def _overview(history: History) -> str:
    changed = _what_changed(history)
    if changed and not history.attempts:
        return changed
    return sentences(_attempts(history), changed)


def _what_changed(history: History) -> str | None:
    since = history.since_cleared
    return f"Since the release of version {since.version}, {changes_sentence(since.changes)}." if since else None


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
        if len(history.earlier) <= _MOST_NAMED:
            return f"This release had {plural(history.attempts, 'earlier attempt')}: {_named(history)}"
        return f"This release had {counts} Among them: {_named(history)}"
    if history.records:
        records = plural(history.records, "record")
        return f"The archive has {records} of this system, and no earlier attempt at this release."
    return "The archive has no earlier record of this system."


def _named(history: History) -> str:
    """The newest few, and before them every one that was rejected."""
    attempts = history.earlier
    withdrawn = {setback.record for setback in history.setbacks if setback.what == "withdrawal"}
    named = [attempt for attempt in attempts[:-_MOST_NAMED] if attempt.rejected] + attempts[-_MOST_NAMED:]
    words = "; ".join(_attempt(attempt, attempt.record in withdrawn) for attempt in named)
    if len(named) < len(attempts):
        return f"version {words}. The record's JSON lists the other {len(attempts) - len(named):,}."
    return f"version {words}."


def _attempt(attempt: EarlierAttempt, was_withdrawn: bool) -> str:
    words = f"{attempt.version}, which {_VERDICTS[attempt.verdict]}"
    if attempt.rejected:
        return f"{words} and was rejected"
    if was_withdrawn:
        return f"{words} and was withdrawn"
    return words
