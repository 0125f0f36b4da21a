"""Runs `record.soundness` on the valid blocks of a typed queue, so that their problems come in the first run."""

from contextlib import suppress

from releaserecord.bundle.base import Broken
from releaserecord.bundle.model import Bundle
from releaserecord.problems.keys import Problems
from releaserecord.record.queue import Load, WaitTarget
from releaserecord.record.soundness import queue as checks


def queue_is_sound(bundle: Bundle) -> Problems:
    """Work that goes to people needs a queue that is fully described. A log may yet supply some of it."""
    queue = bundle.review_queue
    if queue is None:
        return
    with suppress(Broken):
        yield from checks.check_feeding(queue.load.evaluations, list(bundle.evaluations))
        suites = [name for name, evaluation in bundle.evaluations.items() if evaluation.is_regression]
        yield from checks.check_no_suite_feeds(queue.load.evaluations, suites)
    with suppress(Broken):
        yield from checks.check_target(queue.wait_target.stored_as(WaitTarget))
    with suppress(Broken):
        yield from checks.check_load(queue.load.stored_as(Load, evaluations=None))
    with suppress(Broken):
        yield from checks.check_staffing(queue.capacity.staffing())
    if queue.log:
        return
    with suppress(Broken):
        yield from checks.check_handling(queue.capacity.handling_time, queue.observed)
    with suppress(Broken):
        yield from checks.check_backlog(queue.unresolved, queue.observed)
    if queue.observed:
        yield from checks.check_observed(queue.observed, queue.wait_target.stored_as(WaitTarget))
