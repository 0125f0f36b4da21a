"""All the work that lands on people: requests with no answer, errors, and the classes that people then handle."""

from releaserecord.record.figures.assessment import Assessment, QueueResult
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.assessed import AssessedQueue, assessed_queue
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural, spelled
from releaserecord.report.words.prose import cut, sentence, sentences
from releaserecord.report.words.staffing import staffing_text, target_text

_LONGEST_NAME = 60
_MOST_CLASSES = 3


def peoples_work(assessment: Assessment) -> list[str]:
    """How much work there is, and then who takes it."""
    plan, result, queue = assessment.bundle.queue, assessment.queue, assessed_queue(assessment)
    if plan is None or result is None:
        return [_no_queue(assessment)]
    owner = cut(plan.owner, _LONGEST_NAME)
    if queue is None:
        return [
            f"{plural(result.unresolved, 'request was', 'requests were')} passed on, and nobody handles such requests. "
            + _in_the_test(assessment, result),
            sentence(f"Owner: {owner}. What the user gets: {plan.fallback}"),
        ]
    when = f" on {queue.plan.observed.as_of.date()}" if queue.plan.observed else ""
    return [
        sentences(_in_the_test(assessment, result), _each_day(queue)),
        f"{staffing_text(queue)} Owner: {owner}. Wait target: {target_text(queue.plan.wait_target)}. "
        f"Requests still waiting{when}: {result.unresolved:,}.",
    ]


def _no_queue(assessment: Assessment) -> str:
    unanswered = sum(figures.counts.escalated for figures in assessment.evaluations.values())
    if unanswered:
        return f"There is no review queue, so nobody takes the {plural(unanswered, 'request')} with no answer."
    return "None. The system answered every request itself, and there is no review queue."


def _in_the_test(assessment: Assessment, result: QueueResult) -> str:
    """A sentence for each evaluation that passes work on."""
    fate = "went to people" if result.route == "review" else "went unresolved"
    said = []
    for name, sent in result.sent.items():
        if sent.k:
            test = f"“{cut(name, _LONGEST_NAME)}”" if len(assessment.evaluations) > 1 else "the test"
            share = digits.fraction(sent.k, sent.n)
            clause = spelled(digits.Shown(f"{share.lead} of requests {fate}", share.counts))
            said.append(f"In {test}, {clause}{_causes(assessment, name, sent.k)}.")
    return sentences(*said) or f"In the test, no requests {fate}."


def _causes(assessment: Assessment, name: str, sent: int) -> str:
    """Empty when the only cause is the usual one: the system chose not to answer."""
    counts, classes = assessment.evaluations[name].counts, assessment.bundle.evaluations[name].sent_to_people or []
    declined = counts.escalated - counts.errored
    if declined == sent:
        return ""
    marked = " or ".join(f"“{cut(each, _LONGEST_NAME)}”" for each in classes)
    if len(classes) > _MOST_CLASSES:
        marked = "for people"
    causes = {
        "that the system did not answer": declined,
        "that ended in an error": counts.errored,
        f"that it marked {marked}": sent - counts.escalated,
    }
    return ": " + ", ".join(f"{count:,} {cause}" for cause, count in causes.items() if count)


def _each_day(queue: AssessedQueue) -> str:
    requests, sent = 24 * queue.plan.load.requests_per_hour, 24 * queue.escalations_per_hour
    daily = f"about {_whole(sent)} of {_whole(requests)} requests a day"
    if queue.result.reason is Reason.PREVALENCE_UNKNOWN:
        return f"That would be {daily}, but extra cases to catch were added to the test, so real traffic will differ."
    in_test = sum(rate.value or 0 for rate in queue.result.sent.values())
    if requests and abs(sent / requests - in_test) > 1e-9:
        return f"In real traffic, expect {digits.percent(sent / requests)}: {daily}."
    if requests and len(queue.result.sent) > 1:
        return f"In all that is {digits.percent(sent / requests)}: {daily}."
    return f"That is {daily}."


def _whole(count: float) -> str:
    if 0 < count < 1:
        return digits.amount(count)
    return f"{count:,.0f}"
