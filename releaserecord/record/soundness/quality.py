"""A `quality` must be a measure that can lead an evaluation, and its values must be the answers' labels."""

from collections.abc import Mapping

from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, disagree, forbid, missing, problem
from releaserecord.record.counted.counts import Counts, LabelAudit
from releaserecord.record.counted.named import Measure
from releaserecord.record.counted.tally import Tally
from releaserecord.record.counted.terms import Terms
from releaserecord.record.kinds import kind_of
from releaserecord.record.soundness.named import check_declared


def check_definitions(terms: Terms, measures: Mapping[str, Measure], place: Place) -> Problems:
    """The quality, and each measure that is worked out from a label and a prediction."""
    kind = kind_of(terms)
    if kind.has_quality and terms.quality is not None:
        yield from check_declared(terms.quality, "measures", measures, (*place, "quality"))
    for name, measure in measures.items():
        at = (*place, "measures", name)
        if measure.of and not kind.has_quality:
            fix = "for numeric predictions, write `kind: scores` and name this measure as the `quality`"
            yield problem("conflicting-keys", (*at, "of"), kind.does_not_apply, fix)
        elif measure.of:
            yield from _check_error(measure, at)
        if kind.has_quality and name == terms.quality:
            yield from _check_quality(measure, at)


def _check_quality(measure: Measure, place: Place) -> Problems:
    if measure.better is None:
        yield missing(place, "better", "The `quality` must say whether `higher` or `lower` is better.")
    if measure.range is None:
        yield missing(place, "range", "The `quality` needs the least and the greatest value that it can take.")
    if measure.over != "answers" and not measure.of:
        yield problem("conflicting-keys", (*place, "over"), "must be `answers` for the `quality`", "remove it")


def _check_error(measure: Measure, place: Place) -> Problems:
    why = "cannot be given beside `of`, which reads the `label` and the `prediction`"
    yield from forbid(measure, place, why, "column")
    if measure.better != "lower":
        yield problem("conflicting-keys", (*place, "better"), "must be `lower` for an error", "remove it")
    if measure.over != "answers":
        yield problem("conflicting-keys", (*place, "over"), "must be `answers` for an error", "remove it")
    if measure.is_share and measure.unit:
        fix = "remove it, and write the range and the limits as shares: `0.1` or `10%`"
        yield problem("conflicting-keys", (*place, "unit"), "does not apply to a relative error", fix)


def check_values_are_labels(terms: Terms, counts: Counts, place: Place) -> Problems:
    """An answer has a label when it has a value of the quality, in every block."""
    if terms.has_lists:
        yield from _check_queries(terms, counts, place)
    if terms.quality is None or not kind_of(terms).has_quality:
        return
    values, labelled = counts.measures.get(terms.quality), counts.label_completion.labelled
    if values is None:
        message = f"has no values of `{terms.quality}`, which is the `quality`"
        fix = f"give each value with its count, as `measures: {{{terms.quality}: {{1: 4, 2: 10, missing: 3}}}}`"
        yield problem("missing-key", place, message, fix)
    elif values.known != labelled:
        message = f"has {labelled:,} labelled, but {values.known:,} answers have a value of `{terms.quality}`"
        yield disagree((*place, "label_completion"), message)


def check_grades_compared(audit: LabelAudit, by_people: Tally, by_the_judge: Tally, place: Place) -> Problems:
    """Both tallies are of the drawn answers."""
    if audit.apart is None or by_people.grades is None or by_the_judge.grades is None:
        yield missing(place, "apart")
        return
    people, judge = by_people.grades, by_the_judge.grades
    answers, total, distance = audit.apart
    if not audit.agreed <= answers <= min(people.known, judge.known) or answers < people.known - judge.missing:
        yield disagree((*place, "apart"), f"is over {answers:,} answers, which is not how many have both grades")
    elif abs(total) > distance or (audit.agreed == answers) != (distance == 0):
        yield disagree((*place, "apart"), f"has sums that {answers - audit.agreed:,} differences cannot give")


def _check_queries(terms: Terms, counts: Counts, place: Place) -> Problems:
    """A query with no label has no value of any mean. Nor may one that went unanswered."""
    of_kind, unlabelled = kind_of(terms).own_means, counts.label_completion.missing
    for mean in of_kind(terms) if of_kind else ():
        values = counts.measures.get(mean.name)
        if values is None:
            fix = "count both systems from `rows` with lists"
            yield problem("missing-key", place, f"has no values of `{mean.name}`, which lists give", fix)
        elif not unlabelled <= values.missing <= unlabelled + counts.escalated:
            message = f"has {unlabelled:,} unlabelled, but {values.missing:,} queries lack a value of `{mean.name}`"
            yield disagree((*place, "label_completion"), message)
