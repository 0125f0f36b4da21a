"""All the work that lands on people: requests with no answer, errors, and the classes that people then handle."""

from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.queue import NoReview
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.assessed import AssessedQueue, assessed_queue
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural, spelled
from releaserecord.report.words.prose import cut, sentence, sentences
from releaserecord.report.words.staffing import staffing_text, target_text

NO_QUEUE_FOR_MARKED = "No queue is described for people's work, so the record does not show that they keep up."
_LONGEST_NAME = 60
_MOST_CLASSES = 3


def peoples_work(assessment: Assessment) -> list[str]:
    """For the terminal: how much work there is, and then who takes it."""
    plan, result = assessment.bundle.queue, assessment.queue
    shares = []
    for name, sent in result.sent.items() if result else ():
        unanswered = assessment.evaluations[name].counts.escalated
        if isinstance(plan, NoReview):
            why = f": those that it marked {marked_as(assessment.bundle.evaluations[name])}"
            shares.append(_in_the_test(assessment, name, sent.k - unanswered, "went to people", why))
            shares.append(_in_the_test(assessment, name, unanswered, "got no answer"))
        else:
            shares.append(_in_the_test(assessment, name, sent.k, "went to people", _causes(assessment, name, sent.k)))
    return list(filter(None, [sentences(*shares), who_takes_the_work(assessment, with_staff=True)]))


def who_takes_the_work(assessment: Assessment, with_staff: bool) -> str:
    """The queue's owner, its wait target and what is unresolved; or what happens with no queue."""
    plan, result, queue = assessment.bundle.queue, assessment.queue, assessed_queue(assessment)
    if queue:
        when = f" on {queue.plan.observed.as_of.date()}" if queue.plan.observed else ""
        return sentences(
            _each_day(queue),
            f"Queue owner: {cut(queue.plan.owner, _LONGEST_NAME)}. Wait target: {target_text(queue.plan.wait_target)}.",
            f"Requests already waiting{when}: {queue.result.unresolved:,}.",
            staffing_text(queue) if with_staff else None,
        )
    if isinstance(plan, NoReview) and result:
        has_marked = sum(sent.k for sent in result.sent.values()) > result.unresolved
        return sentences(
            NO_QUEUE_FOR_MARKED if has_marked else None,
            who_takes_the_rest(plan),
            sentence(f"Owner: {cut(plan.owner, _LONGEST_NAME)}. With no answer, the user gets: {plan.fallback}"),
        )
    if unanswered := sum(figures.counts.escalated for figures in assessment.evaluations.values()):
        return f"The record does not say who takes the {plural(unanswered, 'request')} with no answer."
    return (
        "The team says that the system answers every request. Work that its answers or mistakes cause is not counted."
    )


def who_takes_the_rest(plan: NoReview) -> str:
    """What becomes of the requests with no answer."""
    if plan.route == "unresolved":
        return "Nobody handles a request with no answer."
    named = f" ({cut(plan.system, _LONGEST_NAME)})" if plan.system else ""
    return f"A request with no answer goes to another system{named}, which is untested here."


def _in_the_test(assessment: Assessment, name: str, requests: int, fate: str, detail: str = "") -> str:
    """A sentence on so many of one evaluation's requests. Empty if there are none."""
    if not requests:
        return ""
    test = f"“{cut(name, _LONGEST_NAME)}”" if len(assessment.evaluations) > 1 else "the test"
    share = digits.passed_on(requests, assessment.evaluations[name].counts.eligible)
    return f"In {test}, {spelled(digits.Shown(f'{share.lead} of requests {fate}', share.counts))}{detail}."


def marked_as(evaluation: Evaluation) -> str:
    """The classes that people then handle, as `“a” or “b”`."""
    classes = evaluation.sent_to_people or []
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
        f"that it marked {marked_as(assessment.bundle.evaluations[name])}": sent - counts.escalated,
    }
    return ": " + ", ".join(f"{count:,} {cause}" for cause, count in causes.items() if count)


def _each_day(queue: AssessedQueue) -> str | None:
    if queue.plan.load is None:
        return None
    requests, sent = 24 * queue.plan.load.requests_per_hour, 24 * queue.escalations_per_hour
    daily = f"about {_whole(sent)} of {_whole(requests)} requests a day"
    if queue.result.reason is Reason.PREVALENCE_UNKNOWN:
        return f"People would get {daily}, but extra cases to catch were added to the test, so real traffic differs."
    in_test = sum(rate.value or 0 for rate in queue.result.sent.values())
    if requests and abs(sent / requests - in_test) > 1e-9:
        return f"Real traffic has another mix, so people would get {digits.percent(sent / requests)}: {daily}."
    return f"People get {daily}."


def _whole(count: float) -> str:
    if 0 < count < 1:
        return digits.amount(count)
    return f"{count:,.0f}"
