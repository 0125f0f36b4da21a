"""What makes a review queue at best unproven, however well its model copes."""

from collections.abc import Iterator

from releaserecord.assess.doubts.doubt import Doubt, Portion
from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.queue.sent import sent_in_test, sent_in_traffic
from releaserecord.assess.queue.staffing import lacks_handling_time
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.queue import StaffedQueue
from releaserecord.record.figures.reasons import Reason
from releaserecord.stats.binomial import ALPHA


def doubts_of_queue(counted: Counted) -> Iterator[Doubt]:
    """The first gives the reason. There are none where nobody reviews."""
    queue = counted.review_queue
    if queue is None:
        return
    if queue.staff is None:
        yield Doubt(Reason.CAPACITY_UNMEASURED)
    yield from _busier_left_out(counted)
    log = queue.observed
    if log and isinstance(queue, StaffedQueue) and lacks_handling_time(queue):
        yield Doubt(Reason.LOG_TOO_SHORT, found=Portion(log.handled, log.requests))


def _busier_left_out(counted: Counted) -> Iterator[Doubt]:
    """A random sample of traffic that `load.evaluations` leaves out may be what the queue really gets."""
    named = [SystemResults.of_release(evaluation) for evaluation in counted.feeding.values()]
    share = sum(sent_in_traffic(system, ALPHA).range.low for system in named)
    for name, evaluation in counted.evaluations.items():
        if name in counted.feeding or evaluation.dataset.sampling != "random":
            continue
        sent = sent_in_test(SystemResults.of_release(evaluation))
        if sent.value is not None and sent.value > share:
            yield Doubt(Reason.LOAD_LEAVES_OUT_BUSIER, subject=name, found=Portion(sent.k, sent.n))
