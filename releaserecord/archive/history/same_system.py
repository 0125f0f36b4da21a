"""When two attempts are of the same system."""

import re
from itertools import product

from releaserecord.record.documents.archive_entry import Attempt, EvaluationNote
from releaserecord.record.documents.history import Likeness
from releaserecord.record.same_test import same_rows, same_rows_in_any_form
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


def _same_scores(before: EvaluationNote, now: EvaluationNote) -> bool:
    if now.id_sample is None:
        uses_scores = now.policy.threshold is not None or now.policy.cutoff is not None
        return uses_scores and same_rows_in_any_form(before, now)
    if before.id_sample is None:
        # An entry of format 1 has no sample of ids, but the same rows have the same one.
        return same_rows(before, now) and now.id_sample.has_same_scores(now.id_sample)
    return before.id_sample.shares_most_ids(now.id_sample) and before.id_sample.has_same_scores(now.id_sample)
