"""A block of counts must agree with itself."""

from releaserecord.problems import Place, quoted
from releaserecord.problems.keys import Problems, disagree, forbid, problem, require, unknown_classes
from releaserecord.record.counted.counts import Counts, Coverage, FourCounts, LabelCompletion
from releaserecord.record.counted.tally import Tally
from releaserecord.record.counted.terms import Terms
from releaserecord.record.kinds import KINDS, Kind, kind_of
from releaserecord.record.soundness.audit import check_audit, check_spread
from releaserecord.record.soundness.groups import check_groups
from releaserecord.record.soundness.named import check_totals
from releaserecord.record.soundness.quality import check_grades_compared, check_values_are_labels
from releaserecord.record.soundness.score_order import check_score_order
from releaserecord.record.soundness.terms import has_usable_classes


def check_counts(terms: Terms, counts: Counts, place: Place, *, is_whole: bool) -> Problems:
    """Each step runs only if those that it rests on found nothing. A slice or sample may leave out a class."""
    shape = [*check_keys(kind_of(terms), counts, place), *_check_shape(terms, counts, place, is_whole)]
    totals = [
        *check_coverage(counts.coverage, place),
        *check_labels(terms, counts.coverage, counts.label_completion, place),
        *_check_outcomes(counts, place),
        *check_totals(counts, place),
        *check_values_are_labels(terms, counts, place),
    ]
    yield from shape + totals
    is_readable = all(found.code == "conflicting-keys" for found in shape)  # a key too many is in nobody's way
    if not is_readable or not has_usable_classes(terms):
        return
    tally = Tally(terms, counts)
    matrix = list(_check_matrix(tally, place))
    yield from matrix
    if shape + totals + matrix:
        return
    yield from check_audit(tally, place)
    yield from check_spread(counts, place)
    yield from check_groups(tally, place)
    yield from check_score_order(tally, place)
    if counts.audit or counts.label_audit:
        yield from forbid(counts, place, "cannot be given beside `audit`, which is the sample", "sample")
        yield from _check_label_audit(tally, (*place, "label_audit"))
    elif tally.sample:
        yield from _check_sample(tally, tally.sample, (*place, "sample"))


def check_keys(kind: Kind, counts: object, place: Place) -> Problems:
    """A block has the keys of its own kind, and of no other."""
    yield from require(counts, place, *kind.count_keys)
    unused = [key for other in KINDS.values() for key in other.count_keys if key not in kind.count_keys]
    if kind.has_hits:
        unused += ["review", "groups"]
    else:
        unused.append("relevant_squares")
    if not kind.takes_label_sample:
        unused.append("sample")
    yield from forbid(counts, place, kind.does_not_apply, *unused)


def check_coverage(coverage: Coverage, place: Place) -> Problems:
    """Answers and errors are both among the eligible requests."""
    if coverage.answered + coverage.errored > coverage.eligible:
        added = f"{coverage.answered:,} answered + {coverage.errored:,} errored"
        yield disagree((*place, "coverage"), f"has {added}, but only {coverage.eligible:,} eligible")


def check_labels(terms: Terms, coverage: Coverage, labels: LabelCompletion, place: Place) -> Problems:
    """Each answer has a label or lacks one. A ranking has up to `k` hits for each answer."""
    at = (*place, "label_completion")
    total = labels.labelled + labels.missing
    added = f"has {labels.labelled:,} labelled + {labels.missing:,} unlabelled = {total:,}"
    if not kind_of(terms).has_hits and total != coverage.answered:
        yield disagree(at, f"{added}, but {coverage.answered:,} were answered")
    if terms.k and total > terms.k * coverage.answered:
        yield disagree(at, f"{added} hits, over {terms.k} × {coverage.answered:,} queries")


def _check_shape(terms: Terms, counts: Counts, place: Place, is_whole: bool) -> Problems:
    yield from _check_unlabelled(terms, counts.label_completion, (*place, "label_completion", "unlabelled"))
    if not kind_of(terms).has_classes:
        return
    if counts.support is not None:
        yield from unknown_classes(counts.support, terms.classes, (*place, "support"))
        absent = [name for name in terms.classes if name not in counts.support]
        if is_whole and absent:
            yield problem("missing-support", (*place, "support"), f"has no count for {quoted(absent)}")
    yield from _check_confusion_names(terms, counts, (*place, "confusion"))


def _check_unlabelled(terms: Terms, labels: LabelCompletion, place: Place) -> Problems:
    if not kind_of(terms).has_classes:
        if isinstance(labels.unlabelled, dict):
            yield problem("bad-value", place, "must be one count, as there are no classes")
    elif isinstance(labels.unlabelled, dict):
        yield from unknown_classes(labels.unlabelled, terms.classes, place)
    elif labels.unlabelled:
        yield problem("bad-value", place, "must be given per predicted class", "write it as `{search: 4, sql: 2}`")


def _check_confusion_names(terms: Terms, counts: Counts, place: Place) -> Problems:
    if isinstance(counts.confusion, FourCounts):
        if len(terms.classes) != 2 or terms.no_positive_class:
            message = "can be `{tp, fp, tn, fn}` only for two classes, of which one is the `positive_class`"
            yield problem("bad-value", place, message, "write actual → predicted → count")
    elif counts.confusion:
        names = []
        for actual, row in counts.confusion.items():
            names += [actual, *row]
        yield from unknown_classes(names, terms.classes, place)


def _check_outcomes(counts: Counts, place: Place) -> Problems:
    labelled = counts.label_completion.labelled
    for key, n in {"wrong": counts.wrong, "relevant": counts.relevant}.items():
        if n is not None and n > labelled:
            yield disagree((*place, key), f"is {n:,}, but only {labelled:,} are labelled")
    review = counts.review
    if review:
        total = review.right + review.wrong + review.unresolved
        if total != counts.escalated:
            added = f"{review.right:,} + {review.wrong:,} + {review.unresolved:,} = {total:,}"
            yield disagree((*place, "review"), f"adds up to {added}, but {counts.escalated:,} were escalated")


def _check_matrix(tally: Tally, place: Place) -> Problems:
    if not kind_of(tally.terms).has_classes:
        return
    labels, eligible = tally.counts.label_completion, tally.counts.coverage.eligible
    total = tally.cells.total()
    if total != labels.labelled:
        yield disagree((*place, "confusion"), f"adds up to {total:,}, but {labels.labelled:,} answers are labelled")
    for name, answers in tally.actual.items():
        if answers > tally.support[name]:
            message = f"gives `{name}` {tally.support[name]:,}, but the confusion holds {answers:,} of that class"
            yield disagree((*place, "support"), message)
    if tally.known + labels.missing > eligible:
        excess = f"with {labels.missing:,} unlabelled answers that is over {eligible:,} eligible"
        yield disagree((*place, "support"), f"adds up to {tally.known:,}; {excess}")


def _check_label_audit(tally: Tally, place: Place) -> Problems:
    """People labelled the very requests that the judge did, and the drawn rows are the same under both."""
    audit, people, drawn = tally.counts.label_audit, tally.by_people, tally.drawn_for_audit
    if audit is None or people is None or drawn is None:
        return
    found = [
        *check_counts(tally.terms, people.counts, (*place, "by_people"), is_whole=False),
        *require(people.counts, (*place, "by_people"), "sample"),
        *_check_sample(tally, drawn, (*place, "drawn")),
    ]
    yield from found
    if found or people.sample is None:
        return
    if not (_has_same_answers(tally, people) and _has_same_answers(drawn, people.sample)):
        yield disagree(place, "has other answers under people's labels than under the judge's")
    if kind_of(tally.terms).has_quality:
        yield from check_grades_compared(audit, people.sample, drawn, place)
    elif audit.agreed > (drawn.support & people.sample.support).total():
        yield disagree((*place, "agreed"), f"is {audit.agreed:,}, which is more than the two have labelled alike")


def _has_same_answers(first: Tally, second: Tally) -> bool:
    has_same_classes = first.predicted + first.unlabelled == second.predicted + second.unlabelled
    has_as_many = first.counts.coverage.answered == second.counts.coverage.answered
    return has_same_classes and has_as_many and first.counts.escalated == second.counts.escalated


def _check_sample(whole: Tally, sample: Tally, place: Place) -> Problems:
    found = list(forbid(sample.counts, place, "cannot be inside a sample", "sample", "audit", "label_audit"))
    if not found:
        found = list(check_counts(whole.terms, sample.counts, place, is_whole=False))
    yield from found
    if found:
        return
    if whole.counts.groups:
        yield from require(sample.counts, place, "groups")
    available = whole.parts()
    if any(n > available[part] for part, n in sample.parts().items()):
        yield disagree(place, "holds more requests of some kind than the counts that it was drawn from")
