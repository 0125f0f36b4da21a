"""An evaluation's terms must be those of its kind."""

from collections import Counter

from releaserecord.problems import Place, quoted
from releaserecord.problems.keys import Problems, forbid, missing, problem, require, unknown_classes
from releaserecord.record.counted.counts import Coverage
from releaserecord.record.counted.evaluation import Sampling
from releaserecord.record.counted.terms import Policy, Terms
from releaserecord.record.kinds import Kind, kind_of
from releaserecord.text import fold


def has_usable_classes(terms: Terms) -> bool:
    """Whether a confusion matrix can be read under these terms, if it needs to be."""
    if not kind_of(terms).has_classes:
        return True
    return len(set(terms.classes)) > 1 and (terms.no_positive_class or terms.positive_class in terms.classes)


def check_kind(terms: Terms, place: Place) -> Problems:
    """A ranking has `k`, a classifier its classes and scores their `quality`, and no other kind has these."""
    kind = kind_of(terms)
    if kind.is_ranked:
        yield from require(terms, place, "k")
        if terms.k == 0:
            yield problem("bad-value", (*place, "k"), "must be at least 1")
    else:
        yield from forbid(terms, place, kind.does_not_apply, "k", "has_lists")
    if not kind.has_quality:
        yield from forbid(terms, place, kind.does_not_apply, "quality")
    elif terms.quality is None:
        yield missing(place, "quality", "It names the one of `measures` that says how good an answer is.")
    if kind.has_classes:
        yield from _check_classes(terms, place)
    else:
        yield from forbid(terms, place, kind.does_not_apply, "classes", "class_words", "positive_class")
        if terms.no_positive_class:
            yield problem("conflicting-keys", (*place, "positive_class"), kind.does_not_apply)


def _check_classes(terms: Terms, place: Place) -> Problems:
    if terms.no_positive_class:
        yield from forbid(terms, place, "cannot be given beside `no_positive_class`", "positive_class", "cutoff")
    else:
        yield from require(terms, place, "positive_class")
    yield from unknown_classes(terms.class_words.values(), terms.classes, (*place, "class_words"))
    at = (*place, "classes")
    repeated = [name for name, n in Counter(map(fold, terms.classes)).items() if n > 1]
    if not terms.classes:
        yield missing(place, "classes")
    elif repeated:
        yield problem("conflicting-keys", at, f"names {quoted(repeated)} twice; letter case does not count")
    elif len(terms.classes) < 2:
        yield problem("bad-value", at, "must name at least two classes")
    if terms.positive_class:
        yield from unknown_classes([terms.positive_class], terms.classes, (*place, "positive_class"))


def check_sent_to_people(terms: Terms, sent: list[str] | None, place: Place) -> Problems:
    """Only a declared class can be sent to people."""
    at = (*place, "sent_to_people")
    if kind_of(terms).has_classes:
        yield from unknown_classes(sent or [], terms.classes, at)
    elif sent:
        yield problem("conflicting-keys", at, kind_of(terms).does_not_apply)


def check_prevalence(kind: Kind, sampling: Sampling, prevalence: float | None, place: Place) -> Problems:
    """A prevalence weights the positives and the negatives of an enriched set, so it must leave some of each."""
    if prevalence is None:
        return
    at = (*place, "dataset", "prevalence")
    if sampling != "enriched" or not kind.has_classes:
        yield problem("conflicting-keys", at, "applies only to an `enriched` set of `classes`")
    elif prevalence in (0, 1):
        yield problem("bad-value", at, "must be above 0% and below 100%")


def check_abstention(abstention: Policy, coverage: Coverage, place: Place) -> Problems:
    """A system that never abstains leaves a request unanswered only through an error."""
    unanswered = coverage.eligible - coverage.answered
    if abstention == "never" and unanswered > coverage.errored:
        message = f"is `never`, but {unanswered:,} went unanswered and only {coverage.errored:,} errored"
        yield problem("abstention-disagrees", (*place, "abstention"), message)
