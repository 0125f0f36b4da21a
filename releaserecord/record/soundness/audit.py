"""An audit must fit inside the judge's verdicts, and its slices must add up to it."""

from collections import Counter

from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, problem
from releaserecord.record.counted.counts import NOTHING_CHECKED, AuditedAnswers, Counts
from releaserecord.record.counted.tally import Tally
from releaserecord.record.kinds import kind_of


def check_audit(tally: Tally, place: Place) -> Problems:
    """`place` is that of the block, whose other counts must be sound."""
    audit = tally.counts.audit
    if audit is None:
        return
    at = (*place, "audit")
    kind = kind_of(tally.terms)
    if not kind.takes_audit or kind.audit_is_a_sample:
        yield problem("conflicting-keys", at, kind.does_not_apply)
        return
    flagged = tally.counts.coverage.answered - tally.right
    yield from _check_verdict(audit.flagged, flagged, "wrong or gives no verdict on them", (*at, "flagged"))
    yield from _check_verdict(audit.passed, tally.right, "right", (*at, "passed"))


def _check_verdict(checked: AuditedAnswers, available: int, verdict: str, place: Place) -> Problems:
    if checked.answers > available:
        message = f"has {checked.answers:,} answers, but the judge calls only {available:,} {verdict}"
        yield problem("counts-disagree", place, message)
    elif checked.wrong_outside > available - checked.answers:
        message = f"has {checked.wrong_outside:,} wrong among the {available - checked.answers:,} that were not drawn"
        yield problem("counts-disagree", place, message)
    if checked.wrong > checked.answers:
        yield problem("counts-disagree", place, f"has {checked.wrong:,} wrong among {checked.answers:,} answers")
    if checked.no_verdict > checked.wrong:
        message = f"has {checked.no_verdict:,} with no verdict, which count as wrong, but only {checked.wrong:,} wrong"
        yield problem("counts-disagree", place, message)


def check_spread(counts: Counts, place: Place) -> Problems:
    """Each part must fit inside its block."""
    parts = [part for pool in (counts.spread or {}).values() for part in pool]
    if not all(part.drawn <= part.answers <= counts.coverage.answered for part in parts):
        yield problem("counts-disagree", (*place, "spread"), "has a part with more answers than it was drawn from")


def named_audit_counts(counts: Counts) -> Counter[str]:
    """The audit's counts that add up over slices, under the names that a message gives them."""
    named: Counter[str] = Counter()
    for verdict, checked in counts.audit or NOTHING_CHECKED:
        for name, n in checked:
            named[f"audit.{verdict}.{name}"] = n
    return named
