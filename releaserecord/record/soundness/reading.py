"""Every row that was read must have gone to one place."""

from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, problem
from releaserecord.record.counts import Counts
from releaserecord.record.reading import LeftOut, Reading, ScoreBand
from releaserecord.record.terms import Terms


def check_reading(terms: Terms, reading: Reading, counts: Counts, place: Place) -> Problems:
    """Compares where the rows went with the counts that they gave."""
    coverage = counts.coverage
    ineligible = reading.requests - reading.left_out
    if terms.kind != "ranking":  # a ranking's rows are hits, and its requests are queries
        ineligible = coverage.ineligible
        if coverage.eligible + ineligible + reading.left_out != reading.requests:
            added = f"{coverage.eligible:,} eligible + {ineligible:,} ineligible + {reading.left_out:,} left out"
            yield problem("counts-disagree", place, f"has {reading.requests:,} requests, not {added}")
    if reading.by_where:
        yield from _check_left_out(reading.by_where, reading.left_out, reading.left_out_wrong, (*place, "by_where"))
    if reading.by_eligibility:
        at = (*place, "by_eligibility")
        yield from _check_left_out(reading.by_eligibility, ineligible, reading.ineligible_wrong, at)
    yield from _check_bands(reading.score_bands, counts, (*place, "score_bands"))


def _check_left_out(left_out: LeftOut, requests: int, wrong: int, place: Place) -> Problems:
    if left_out.requests > requests or left_out.wrong > wrong:
        yield problem("counts-disagree", place, f"has more than the {requests:,} left out, or their {wrong:,} errors")
    if left_out.wrong + left_out.errored + left_out.escalated + left_out.unlabelled > left_out.requests:
        yield problem("counts-disagree", place, f"has more outcomes than its {left_out.requests:,} requests")
    elif left_out.missed > left_out.wrong or left_out.caught > left_out.right:
        yield problem("counts-disagree", place, "has more real cases missed or caught than answers wrong or right")


def _check_bands(bands: list[ScoreBand], counts: Counts, place: Place) -> Problems:
    """An answer with no score is in no band, so the bands may hold fewer than the counts."""
    answers = counts.coverage.answered
    drawn = counts.sample.coverage.answered if counts.sample else 0
    if any(band.drawn > band.answers for band in bands):
        yield problem("counts-disagree", place, "has a band with more answers drawn than it holds")
    if sum(band.answers for band in bands) > answers or sum(band.drawn for band in bands) > drawn:
        yield problem("counts-disagree", place, f"has more than the {answers:,} answers, or the {drawn:,} drawn")
