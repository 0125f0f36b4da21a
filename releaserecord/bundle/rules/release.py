"""Rules on a bundle's top level."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from releaserecord import clock
from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.queue import NoReview
from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, forbid, missing, problem, require
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.queue import FEWEST_HANDLED

_CLOCK_SKEW = timedelta(minutes=5)


def artifacts_are_identified(bundle: Bundle) -> Problems:
    """A released file is known by one digest: the one that is computed, or the one that is typed."""
    for index, artifact in enumerate(bundle.release.artifacts):
        place = ("release", "artifacts", index)
        if artifact.path:
            yield from forbid(artifact, place, "cannot be typed beside `path`, which is hashed", "sha256")
        else:
            yield from require(artifact, place, "name", "sha256")


def roles_differ(bundle: Bundle) -> Problems:
    """Each role signs once."""
    if len(set(bundle.sign_off)) < len(bundle.sign_off):
        yield problem("conflicting-keys", ("sign_off",), "names a role twice")


def escalations_have_a_queue(bundle: Bundle) -> Problems:
    """A request that the system passes on is still someone's work."""
    if bundle.queue is not None:
        return
    if any(evaluation.abstention != "never" or evaluation.sent_to_people for evaluation in bundle.feeding.values()):
        yield missing((), "queue")


def only_a_system_is_named(bundle: Bundle) -> Problems:
    """Requests that another system takes are not left unresolved."""
    if isinstance(bundle.queue, NoReview) and bundle.queue.route != "system":
        yield from forbid(bundle.queue, ("queue",), "needs `route: system`", "system")


def staff_have_a_load(bundle: Bundle) -> Problems:
    """The waits are forecast from both."""
    queue = bundle.review_queue
    if queue and queue.staff and queue.load is None:
        yield missing(("queue",), "load")


def log_is_not_given_twice(bundle: Bundle) -> Problems:
    """Of a log and a log's summary, one would be ignored."""
    queue = bundle.review_queue
    if queue and queue.observed:
        yield from forbid(queue, ("queue",), "cannot be given beside `observed`, its summary", "log")


def log_is_from_the_past(bundle: Bundle) -> Problems:
    """A log cannot show what has not happened yet."""
    queue = bundle.review_queue
    if queue and queue.log:
        yield from as_of_has_passed(queue.log.as_of, queue.timezone, ("queue", "log", "as_of"))


def as_of_has_passed(as_of: datetime, zone: str, place: Place) -> Problems:
    """A problem if a log's `as_of` is in the future. One with no offset is read in `zone`."""
    if as_of.tzinfo is None:
        as_of = as_of.replace(tzinfo=ZoneInfo(zone))
    if as_of > clock.now() + _CLOCK_SKEW:
        fix = f"give the time at which the log was exported; with no offset, it is read in the queue's zone, {zone}"
        yield problem("bad-value", place, f"is {as_of.isoformat(' ')}, which is in the future", fix)


def handling_time_is_known(counted: Counted) -> Problems:
    """A few quick requests must not set the time that the staffing rests on. A log with none is unsound already."""
    queue = counted.review_queue
    if queue is None or queue.observed is None or queue.staff is None or queue.staff.handling_time is not None:
        return
    if any(queue.observed.handling) and not queue.observed.handling_times:
        fix = (
            f"The log times only {queue.observed.handled} of its finished requests, and a mean needs {FEWEST_HANDLED}: "
            "state the mean work per request, or export a longer log."
        )
        yield missing(("queue", "capacity"), "handling_time", fix)
