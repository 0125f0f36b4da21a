"""Rules on a bundle's top level."""

from releaserecord.bundle.model import Bundle
from releaserecord.problems.keys import Problems, forbid, missing, problem, require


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
    if any(evaluation.abstention != "never" or evaluation.sent_to_people for evaluation in bundle.evaluations.values()):
        yield missing((), "queue")


def log_is_not_given_twice(bundle: Bundle) -> Problems:
    """Of a log and a log's summary, one would be ignored."""
    queue = bundle.review_queue
    if queue and queue.observed:
        yield from forbid(queue, ("queue",), "cannot be given beside `observed`, its summary", "log")
