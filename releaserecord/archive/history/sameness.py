"""When two attempts are of the same system, and when two evaluations are of the same test."""

import re
from itertools import product

from releaserecord.record.documents.archive_entry import Attempt, EvaluationNote
from releaserecord.record.documents.history import Likeness
from releaserecord.text import fold

_NUMBERED_VERSION = re.compile(r"(?:v(?:ersion|\.)? ?)?(?P<numbers>[0-9]+(?:\.[0-9]+)*)(?P<rest>.*)")
_WORD_OR_NUMBER = re.compile(r"\d+|[^\W\d_]+")


def same_name(first: Attempt, second: Attempt) -> bool:
    """Whether both have the same `release.system`."""
    return fold(first.system) == fold(second.system)


def same_system(before: Attempt, now: Attempt) -> bool:
    """The same name, and the same version, whole set of artifacts, or scores."""
    return likeness(before, now) is not None


def likeness(before: Attempt, now: Attempt) -> Likeness | None:
    """The first thing that shows both to be the same system. None if they are not."""
    if not same_name(before, now):
        return None
    if plain_version(before.version) == plain_version(now.version):
        return "version"
    if now.artifacts and now.artifacts == before.artifacts:
        return "artifacts"
    if any(_same_scores(*pair) for pair in product(before.evaluations.values(), now.evaluations.values())):
        return "scores"
    return None


def plain_version(version: str) -> str:
    """One spelling for each version. `v1.0`, `1.0.0` and `1.00` are one; `1.0-rc1` is another, and so is `1.10`."""
    version = version.casefold().strip()
    numbered = _NUMBERED_VERSION.fullmatch(version)
    if numbered is None:
        return version
    numbers = ".".join(number.lstrip("0") for number in numbered["numbers"].split("."))
    return " ".join([numbers.rstrip("."), *_WORD_OR_NUMBER.findall(numbered["rest"])])


def same_test(before: EvaluationNote, now: EvaluationNote) -> bool:
    """Most ids are shared, and so is the name, file, scores or outcomes. Without ids, the name or file decides."""
    if same_rows(before, now):
        return True  # even if the ids were taken from other columns
    named_alike = fold(before.dataset) == fold(now.dataset)
    if before.sketch is None or now.sketch is None:
        return named_alike or share_a_mark(before, now)
    if not before.sketch.shares_most_ids(now.sketch):
        return False
    same_results = before.sketch.has_same_scores(now.sketch) or before.sketch.has_same_outcomes(now.sketch)
    return named_alike or same_file(before, now) or same_results


def same_file(before: EvaluationNote, now: EvaluationNote) -> bool:
    """Whether both were counted from rows, byte for byte the same."""
    return bool(now.marks) and before.marks[:1] == now.marks[:1]


def same_rows(before: EvaluationNote, now: EvaluationNote) -> bool:
    """The same file under the same filter: one file may hold the runs of several systems."""
    return same_file(before, now) and before.where in (None, now.where)


def share_a_mark(before: EvaluationNote, now: EvaluationNote) -> bool:
    """Whether both have the same rows, though perhaps in another order or format."""
    return same_rows(before, now) or not set(before.marks[1:]).isdisjoint(now.marks[1:])


def _same_scores(before: EvaluationNote, now: EvaluationNote) -> bool:
    if now.sketch is None:
        uses_scores = now.policy.threshold is not None or now.policy.cutoff is not None
        return uses_scores and share_a_mark(before, now)
    if before.sketch is None:
        # An entry of format 1 has no sketch, but the same rows have the same one.
        return same_rows(before, now) and now.sketch.has_same_scores(now.sketch)
    return before.sketch.shares_most_ids(now.sketch) and before.sketch.has_same_scores(now.sketch)
