"""Each doubt in full: its numbers, its cause, and the honest way forward."""

from collections.abc import Iterable

from releaserecord.assess.doubts.doubt import Doubt, Portion
from releaserecord.assess.figures import sample
from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.terms import EACH_CLASS
from releaserecord.record.figures.reasons import Reason

_SIZE = "If that number was chosen before the run, give it as `dataset.size`; otherwise run the whole set."

EXPLANATIONS = {
    Reason.RETRIED: (
        "This system did not pass this test before, and the new attempt does more than add evidence. "
        "Test on a fresh held-out set, or keep the earlier terms and only add requests or labels."
    ),
    Reason.PART_OF_SET: "The run covers only {part}. " + _SIZE,
    Reason.MAY_BE_PART: (
        "The harness's file holds {found.k:,} cases, and cannot show that the run finished. "
        "Give the number that was planned as `dataset.size`."
    ),
    Reason.GUESSING: (
        "The classifier is not shown to beat guessing: it raises the alarm for {found} real cases, and for {beside} "
        "others. Test on more labelled cases of both kinds, or improve the classifier."
    ),
    Reason.OTHER_TEST: (
        "The baseline's record is of another test, and the two are not both random samples of traffic. "
        "Run the baseline on this test, and give its rows as `baseline.rows`."
    ),
    Reason.BORROWED_THRESHOLD: (
        "The baseline was judged at this release's threshold, though its scores may be on another scale. "
        "Give the threshold that it runs at in `baseline.abstention`, even if that is the same."
    ),
    Reason.BORROWED_CUTOFF: (
        "The baseline was judged at this release's cutoff, though its scores may be on another scale. "
        "Give the cutoff that it runs at in `baseline.cutoff`, even if that is the same."
    ),
    Reason.CAPACITY_UNMEASURED: (
        "With `capacity: unmeasured`, no wait can be forecast. Give the queue its `load`, and a `capacity` with "
        "`reviewers` or `shifts`, `handling_time` and `measured_on`. The same test will then serve."
    ),
    Reason.LOG_TOO_SHORT: (
        "The log gives a handling time for only {found} requests, and 30 are needed. "
        "Give a longer log, or a measured `capacity.handling_time`."
    ),
    Reason.LOAD_LEAVES_OUT_BUSIER: (
        "The evaluation {subject} is a random sample of traffic and passes on {found} requests, a larger share than "
        "those in `load.evaluations`. Name it there, or give it a record of its own if other people review its work."
    ),
}
_GUESSING_AMONG_EQUALS = (
    "The classifier is not shown to beat guessing: {found} answers are known to be right, and always giving the "
    "commonest class could get {beside}. Nor is every class recognised more often than a random guess would. "
    "Test on more labelled cases of every class, or improve the classifier."
)


class _Counts(Portion):
    """Reads as `3 of 1,200` in a sentence."""

    def __str__(self) -> str:
        return f"{self.k:,} of {self.n:,}"


def explanation(reason: Reason | None, doubts: Iterable[Doubt]) -> str:
    """The sentences for the doubt that gave this reason. Empty if none did."""
    for doubt in doubts:
        if doubt.reason is reason:
            is_among_equals = reason is Reason.GUESSING and doubt.subject == EACH_CLASS
            return (_GUESSING_AMONG_EQUALS if is_among_equals else EXPLANATIONS[doubt.reason]).format(
                subject=doubt.subject,
                found=_Counts(*doubt.found),
                beside=_Counts(*doubt.beside),
                part=_part(doubt),
            )
    return ""


def _part(doubt: Doubt) -> str:
    if doubt.found.n > doubt.found.k:
        return f"{doubt.found.k:,} of the set's {doubt.found.n:,} cases"
    return f"a chosen part of its data set, of {doubt.found.k:,} cases"


def unused_sample_text(evaluation: Evaluation) -> str | None:
    """Why the declared sample is set aside. None if it is used, or if there is none."""
    system = SystemResults.of_release(evaluation)
    drawn = system.whole.sample
    if drawn is None or system.sample_stands_for != "nothing":
        return None
    if sample.lacks_errors(system.whole) and evaluation.quality:
        cause = "has scores that are too unlike those of the other scored answers to be random"
    elif sample.lacks_errors(system.whole):
        inside = _Counts(drawn.wrong, drawn.counts.coverage.answered)
        outside = _Counts(system.whole.wrong - inside.k, system.whole.counts.coverage.answered - inside.n)
        cause = f"has too few errors to be random ({inside} answers, against at least {outside} others)"
    else:
        cause = "is too uneven across predictions, kinds of request or scores to be random"
    return f"The declared sample {cause}, so it does not stand for the whole test; draw a new one at random."
