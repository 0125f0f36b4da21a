"""The metrics over all classes."""

from dataclasses import replace

from releaserecord.record.counted.groups import Ends, GroupSums, Squares
from releaserecord.record.counted.parts import ANSWERED, ESCALATED, RIGHT, UNLABELLED, WRONG, Part, Parts
from releaserecord.record.counted.tally import Tally
from releaserecord.record.kinds import KINDS, kind_of
from releaserecord.record.metrics.definition import EVERY_KIND, CostMetric, Guard
from releaserecord.record.metrics.rate import CountMetric, Fraction, Fractions, RateMetric


class _OfRequests(RateMetric):
    """A ranking's parts count hits, but its coverage counts queries."""

    def fractions(self, tally: Tally, of_class: str | None = None) -> Fractions:
        if not kind_of(tally.terms).has_hits:
            return super().fractions(tally, of_class)
        queries = Fraction(tally.counts.coverage.answered, tally.counts.coverage.eligible)
        return Fractions(queries, queries, queries)


class _OfAllRequests(RateMetric):
    """Every request counts, with a label or without."""

    def fractions(self, tally: Tally, of_class: str | None = None) -> Fractions:
        _, least, most = super().fractions(tally, of_class)
        return Fractions(least, least, most)

    def squares(self, tally: Tally, of_class: str | None = None) -> Squares | None:
        """Coverage has the same denominator, and so the same group sizes."""
        return super().squares(tally) or COVERAGE.squares(tally)


class _OfPlaces(RateMetric):
    """Each query is a group of k places. With lists, its values give the counts, and it is judged as their mean."""

    def fractions(self, tally: Tally, of_class: str | None = None) -> Fractions:
        if not tally.terms.has_lists:
            return super().fractions(tally, of_class)
        values, places = tally.counts.measures[self.name], tally.terms.k or 1
        relevant, every = round(values.total * places), values.size * places
        effect = places * (tally.counts.groups.largest or values.size if tally.counts.groups else 1)
        least, most = (Fraction(k, every, effect) for k in (relevant, relevant + values.missing * places))
        return Fractions(Fraction(relevant, values.known * places), least, most)

    def sums(self, tally: Tally, of_class: str | None = None) -> Ends | None:
        counts, places = tally.counts, tally.terms.k
        if counts.relevant_squares is None or not places:
            return None
        size_squares, relevant = counts.coverage.eligible * places**2, counts.relevant or 0
        least, most = counts.relevant_squares
        return Ends(
            GroupSums(size_squares, places * relevant, least, places),
            GroupSums(size_squares, places * (relevant + counts.label_completion.missing), most, places),
        )


COVERAGE = _OfRequests(
    name="coverage",
    title="Coverage",
    meaning="requests answered",
    said="of requests were answered",
    better="higher",
    kinds=EVERY_KIND,
    numerator=ANSWERED,
    rest=ESCALATED,
    over="requests",
    when_empty="no eligible requests",
    guards=Guard.SILENCE,
    headline=True,
)
RISK = RateMetric(
    name="selective_risk",
    title="Error rate",
    meaning="answers that are wrong",
    said="of answers were wrong",
    better="lower",
    numerator=WRONG,
    rest=RIGHT,
    over="answers",
    when_empty="nothing answered",
    guards=Guard.ERRORS,
    guards_in=("answers",),
    headline=True,
)
ACCURACY = replace(
    RISK,
    name="accuracy",
    title="Accuracy",
    meaning="answers that are right",
    said="of answers were right",
    better="higher",
    numerator=RIGHT,
    rest=WRONG,
)
LABEL_COMPLETION = RateMetric(
    name="label_completion",
    title="Answers with a label",
    meaning="answers that have a label",
    said="of answers had a label",
    better="higher",
    kinds=EVERY_KIND,
    is_fact=True,
    numerator=RIGHT | WRONG,
    rest=UNLABELLED,
    over="answers",
    when_empty="nothing answered",
)
SUCCESS_RATE = _OfAllRequests(
    name="success_rate",
    title="Success rate",
    meaning="requests answered rightly",
    said="of requests were answered rightly",
    better="higher",
    numerator=RIGHT,
    rest=WRONG | ESCALATED,
    over="requests",
    when_empty="no eligible requests",
    headline=True,
)
END_TO_END_SUCCESS = replace(
    SUCCESS_RATE,
    name="end_to_end_success",
    title="End-to-end success",
    meaning="requests that end right, with review",
    said="of requests ended right, with review",
    needs_review=True,
)
PRECISION_AT_K = _OfPlaces(
    name="precision_at_k",
    title="Precision at k",
    meaning="top places that hold a relevant hit",
    said="of the top places held a relevant hit",
    better="higher",
    kinds=("ranking",),
    numerator=Parts({Part.OTHER_RIGHT}),
    rest=Parts({Part.OTHER_WRONG, Part.UNFILLED}),
    over="queries",
    when_empty="no judged hits",
    guards=Guard.ERRORS,
    headline=True,
)
WRONG_ANSWERS = CountMetric(
    name="wrong", title="Wrong answers", meaning="wrong answers in this test", better="lower", rate=RISK
)
COST_PER_REQUEST = CostMetric(
    name="cost_per_request",
    title="Cost per request",
    meaning="the average cost of a request",
    better="lower",
    kinds=tuple(name for name, kind in KINDS.items() if not kind.is_graded),
    guards=Guard.ERRORS,
)
