"""When two attempts are of the same system: it has the same results, or nothing shows that the release changed."""

import math
import re
from functools import cache
from itertools import product

from pydantic import JsonValue

from releaserecord.archive.history.misses import ROUNDING
from releaserecord.archive.history.older import totals_of
from releaserecord.record.counted.withheld import comparable
from releaserecord.record.documents.archive_entry import Attempt, EvaluationNote, Known
from releaserecord.record.documents.history import Likeness
from releaserecord.record.same_test import by_folded_column, same_file, same_rows, same_rows_in_any_form, same_test
from releaserecord.text import fold, fold_value

_OUTPUTS = {"prediction", "retrieved", "outcome", "score", "positive_score"}
"""The roles that hold what a system did. One file may have such columns for several systems."""
_PICK_NO_RUN = {"match", "subtotals", "decimal"}
_NUMBERED_VERSION = re.compile(r"(?:v(?:ersion|\.)? ?)?(?P<numbers>[0-9]+(?:\.[0-9]+)*)(?P<rest>.*)")
_WORD_OR_NUMBER = re.compile(r"\d+|[^\W\d_]+")


def same_name(first: Attempt, second: Attempt) -> bool:
    """Whether both have the same `release.system`."""
    return fold(first.system) == fold(second.system)


def likeness(before: Attempt, now: Attempt) -> Likeness | None:
    """What shows two whole records of one `release.system` to be of the same system. None if they are not."""
    if same := unchanged_release(before, now):
        return same
    shared = [pair for pair in product(before.evaluations.values(), now.evaluations.values()) if same_test(*pair)]
    telling = [(old, new) for old, new in shared if _has_faults(old) or _has_faults(new) or _same_run(old, new)]
    if telling and all(same_results(old, new, totals_of(old), totals_of(new)) for old, new in telling):
        return "results"
    return None


def _has_faults(note: EvaluationNote) -> bool:
    return bool(note.graded.shortfall if note.graded else note.errors)


def unchanged_release(before: Attempt, now: Attempt) -> Likeness | None:
    """The same version or scores, and no artifact changed. One that is only listed, or no longer, has not."""
    if artifact_changed(before, now):
        return None
    if same_version(before, now):
        return "version"
    return "scores" if _any_same_scores(before, now) else None


def artifact_changed(before: Attempt, now: Attempt) -> bool:
    """Whether each has an artifact that the other lacks."""
    old, new = set(before.artifacts or []), set(now.artifacts or [])
    return bool(old - new and new - old)


def shares_version_or_artifacts(before: Attempt, now: Attempt) -> bool:
    """What ties a review to a release. One file in common, beside another that changed, does not."""
    has_same_artifacts = bool(before.artifacts and now.artifacts) and not artifact_changed(before, now)
    return (has_same_artifacts or same_version(before, now)) and same_name(before, now)


def is_built_again(before: Attempt, now: Attempt) -> bool:
    """Whether a release repeats an earlier one: the same version or artifacts, none changed, and a test in common."""
    if not shares_version_or_artifacts(before, now) or artifact_changed(before, now):
        return False
    return any(same_test(*pair) for pair in product(before.tests, now.tests))


def resemblance(before: Attempt, now: Attempt) -> Likeness | None:
    """The same name, and the same version, whole set of artifacts, or scores. That is enough to owe a rejection."""
    if not same_name(before, now):
        return None
    if same_version(before, now):
        return "version"
    if now.artifacts and now.artifacts == before.artifacts:
        return "artifacts"
    return "scores" if _any_same_scores(before, now) else None


def same_results(before: EvaluationNote, now: EvaluationNote, was_known: Known, is_known: Known) -> bool:
    """For two runs of one test: whether no shared request's result differs, as far as one figure's counts show."""
    if _same_run(before, now):
        return True
    if before.policy != now.policy:
        return _same_answers(before, now)  # a threshold moves the counts, and not the answers
    if _lost_only_values(was_known, is_known):
        return True
    if was_known.successes != is_known.successes:
        return False
    failures_gone = was_known.failures - is_known.failures
    if is_known.successes and 0 < failures_gone <= was_known.requests - is_known.requests:
        return True  # they were deleted
    return _same_answers(before, now) and _without_an_answer_or_label(now) <= _without_an_answer_or_label(before)


def _lost_only_values(was_known: Known, is_known: Known) -> bool:
    """Whether some graded answers could have been deleted, and the rest left as they were."""
    old, new = was_known.values, is_known.values
    if old is None or new is None or not new.known:
        return False
    return 0 < old.known - new.known <= was_known.requests - is_known.requests and new.could_be_among(old)


def _same_answers(before: EvaluationNote, now: EvaluationNote) -> bool:
    """With no digest to go by, equal counts do. Two systems that get everything right show no likeness."""
    if before.right_ids and now.right_ids:
        return before.right_ids == now.right_ids
    old, new = before.id_sample, now.id_sample
    if old and new and old.outcomes != new.outcomes:
        return False
    has_same_counts = (before.requests, before.labels, before.errors) == (now.requests, now.labels, now.errors)
    return has_same_counts and _has_faults(before) and math.isclose(_total(before), _total(now), rel_tol=ROUNDING)


def _total(note: EvaluationNote) -> float:
    return note.graded.values.total if note.graded and note.graded.values else 0


def _without_an_answer_or_label(note: EvaluationNote) -> int:
    """A system that now withholds its wrong answers has the same right ones, and yet is another."""
    return (note.requests or 0) - (note.labels or 0)


def _same_run(before: EvaluationNote, now: EvaluationNote) -> bool:
    """Whether both took their results from the same rows and columns of the same files."""
    if not same_file(before, now) or (before.joined_results or []) != (now.joined_results or []):
        return False
    old, new = (_picks_a_run(note) | _column_of_quality(note) for note in (before, now))
    if any(old[key] != new[key] for key in old.keys() & new.keys()):
        return False
    return same_rows(before, now) or _filters_overlap(before, now)


def _picks_a_run(note: EvaluationNote) -> dict[str, JsonValue]:
    match note.definition:
        case {"rows": {"columns": dict(columns), "options": dict(options)}}:
            outputs = {role: column for role, column in columns.items() if role in _OUTPUTS}
            return outputs | {key: value for key, value in options.items() if key not in _PICK_NO_RUN}
    return {}


def _column_of_quality(note: EvaluationNote) -> dict[str, JsonValue]:
    match note.definition:
        case {"quality": str(quality), "measures": dict(measures)}:
            own = next(measure for name, measure in measures.items() if fold_value(name) == quality)
            return {"quality": own["column"]} if isinstance(own, dict) and "column" in own else {}
    return {}


def _filters_overlap(before: EvaluationNote, now: EvaluationNote) -> bool:
    """For one file. Two runs in it are told apart by a column in which they have no value in common."""
    old, new = by_folded_column(before.where or {}), by_folded_column(now.where or {})
    compared = [comparable(old[column], new[column]) for column in old.keys() & new.keys()]
    return all(values and values[0] & values[1] for values in compared)


def same_version(before: Attempt, now: Attempt) -> bool:
    """However each is spelt."""
    return plain_version(before.version) == plain_version(now.version)


@cache
def plain_version(version: str) -> str:
    """One spelling for each version. `v1.0`, `1.0.0` and `1.00` are one; `1.0-rc1` is another, and so is `1.10`."""
    version = version.casefold().strip()
    numbered = _NUMBERED_VERSION.fullmatch(version)
    if numbered is None:
        return version
    numbers = ".".join(number.lstrip("0") for number in numbered["numbers"].split("."))
    return " ".join([numbers.rstrip("."), *_WORD_OR_NUMBER.findall(numbered["rest"])])


def _any_same_scores(before: Attempt, now: Attempt) -> bool:
    return any(_same_scores(*pair) for pair in product(before.evaluations.values(), now.evaluations.values()))


def _same_scores(before: EvaluationNote, now: EvaluationNote) -> bool:
    if now.id_sample is None:
        uses_scores = now.policy.threshold is not None or now.policy.cutoff is not None
        return uses_scores and same_rows_in_any_form(before, now)
    if before.id_sample is None:
        # An entry of format 1 has no sample of ids, but the same rows have the same one.
        return same_rows(before, now) and now.id_sample.has_same_scores(now.id_sample)
    return before.id_sample.shares_most_ids(now.id_sample) and before.id_sample.has_same_scores(now.id_sample)
