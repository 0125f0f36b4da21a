"""All the work that lands on people: requests with no answer, errors, and the classes that people then handle."""

from releaserecord.record.counted.queue import NoReview
from releaserecord.record.figures.assessment import Assessment, QueueResult
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.assessed import AssessedQueue, assessed_queue
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural, spelled
from releaserecord.report.words.prose import cut, sentence, sentences
from releaserecord.report.words.staffing import staffing_text, target_text

NO_QUEUE_FOR_MARKED = "No queue is described for that work, so the record does not show that they keep up."
_LONGEST_NAME = 60
_MOST_CLASSES = 3


def peoples_work(assessment: Assessment) -> list[str]:
    """How much work there is, and then who takes it."""
    plan, result, queue = assessment.bundle.queue, assessment.queue, assessed_queue(assessment)
    if queue:
        return _with_review(assessment, queue)
    if isinstance(plan, NoReview) and result:
        return _without_review(assessment, plan, result)
    unanswered = sum(figures.counts.escalated for figures in assessment.evaluations.values())
    if unanswered:
        return [f"The record does not say who takes the {plural(unanswered, 'request')} with no answer."]
    return ["None. The system answered every request itself, and there is no review queue."]


def who_takes_the_rest(plan: NoReview) -> str:
    """What becomes of the requests with no answer."""
    if plan.route == "unresolved":
        return "Nobody handles a request with no answer."
    named = f" ({cut(plan.system, _LONGEST_NAME)})" if plan.system else ""
    return f"A request with no answer goes to another system{named}, which is untested here."


def _with_review(assessment: Assessment, queue: AssessedQueue) -> list[str]:
    plan, result = queue.plan, queue.result
    shares = [
        _in_the_test(assessment, name, sent.k, "went to people", _causes(assessment, name, sent.k))
        for name, sent in result.sent.items()
    ]
    when = f" on {plan.observed.as_of.date()}" if plan.observed else ""
    return [
        sentences(sentences(*shares) or "In the test, no requests went to people.", _each_day(queue)),
        f"{staffing_text(queue)} Owner: {cut(plan.owner, _LONGEST_NAME)}. "
        f"Wait target: {target_text(plan.wait_target)}. Requests still waiting{when}: {result.unresolved:,}.",
    ]


def _without_review(assessment: Assessment, plan: NoReview, result: QueueResult) -> list[str]:
    """The route is only that of the requests with no answer. People still handle the classes that are sent to them."""
    marked, unanswered = [], []
    for name, sent in result.sent.items():
        escalated = assessment.evaluations[name].counts.escalated
        why = f": those that it marked {_classes(assessment, name)}"
        marked.append(_in_the_test(assessment, name, sent.k - escalated, "went to people", why))
        unanswered.append(_in_the_test(assessment, name, escalated, "got no answer"))
    to_people = sentences(*marked, NO_QUEUE_FOR_MARKED) if any(marked) else ""
    the_rest = sentences(*unanswered) or "In the test, every request got an answer."
    return [
        sentences(to_people, the_rest, who_takes_the_rest(plan)),
        sentence(f"Owner: {cut(plan.owner, _LONGEST_NAME)}. With no answer, the user gets: {plan.fallback}"),
    ]


def _in_the_test(assessment: Assessment, name: str, requests: int, fate: str, detail: str = "") -> str:
    """A sentence on so many of one evaluation's requests. Empty if there are none."""
    if not requests:
        return ""
    test = f"“{cut(name, _LONGEST_NAME)}”" if len(assessment.evaluations) > 1 else "the test"
    share = digits.fraction(requests, assessment.evaluations[name].counts.eligible)
    return f"In {test}, {spelled(digits.Shown(f'{share.lead} of requests {fate}', share.counts))}{detail}."


def _classes(assessment: Assessment, name: str) -> str:
    classes = assessment.bundle.evaluations[name].sent_to_people or []
    if len(classes) > _MOST_CLASSES:
        return "for people"
    return " or ".join(f"“{cut(each, _LONGEST_NAME)}”" for each in classes)


def _causes(assessment: Assessment, name: str, sent: int) -> str:
    """Empty when the only cause is the usual one: the system chose not to answer."""
    counts = assessment.evaluations[name].counts
    declined = counts.escalated - counts.errored
    if declined == sent:
        return ""
    causes = {
        "that the system did not answer": declined,
        "that ended in an error": counts.errored,
        f"that it marked {_classes(assessment, name)}": sent - counts.escalated,
    }
    return ": " + ", ".join(f"{count:,} {cause}" for cause, count in causes.items() if count)


def _each_day(queue: AssessedQueue) -> str | None:
    if queue.plan.load is None:
        return None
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
