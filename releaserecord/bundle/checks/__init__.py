"""Cross-checks: everything that must agree between keys that are each valid alone."""

from releaserecord.bundle.checks.common import Found, each, forbid, problem, require
from releaserecord.bundle.checks.evaluation import check_evaluation
from releaserecord.bundle.checks.gates import check_gates
from releaserecord.bundle.checks.queue import check_queue
from releaserecord.bundle.model import Bundle


def cross_check(bundle: Bundle) -> Found:
    return each(_evaluations(bundle), check_queue(bundle), _artifacts(bundle), _roles(bundle))


def _evaluations(bundle: Bundle) -> Found:
    for name, evaluation in bundle.evaluations.items():
        place = ("evaluations", name)
        yield from each(check_evaluation(evaluation, place), check_gates(bundle, evaluation, place))


def _artifacts(bundle: Bundle) -> Found:
    for index, artifact in enumerate(bundle.release.artifacts):
        place = ("release", "artifacts", index)
        if artifact.path:
            yield from forbid(artifact, place, "cannot be typed beside `path`, which is hashed", "sha256")
        else:
            yield from require(artifact, place, "name", "sha256")


def _roles(bundle: Bundle) -> Found:
    if len(set(bundle.sign_off)) < len(bundle.sign_off):
        yield problem("conflicting-keys", ("sign_off",), "names a role twice")
