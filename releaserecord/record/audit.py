"""What people found when they checked some of a judge's verdicts."""

from releaserecord.record.base import Count, Stored


class Checked(Stored):
    """The answers that people checked, among those with one of the judge's verdicts."""

    answers: Count
    wrong: Count
    """Those that people found wrong, and those that were drawn and got no verdict."""
    no_verdict: Count = 0
    """Among the wrong: drawn, and not checked."""


class Audit(Stored):
    flagged: Checked
    """Among the answers that the judge calls wrong, or gives no verdict on."""
    passed: Checked
    """Among the answers that the judge calls right."""
