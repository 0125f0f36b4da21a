"""One system's counts, slices, curve and reading must tell one story, with every row gone to one place."""

from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, disagree, forbid, problem
from releaserecord.record.counted.counts import Counts
from releaserecord.record.counted.evaluation import Results
from releaserecord.record.counted.reading import LeftOut, Reading, ScoreBand
from releaserecord.record.counted.tally import Tally
from releaserecord.record.counted.terms import Terms
from releaserecord.record.kinds import kind_of
from releaserecord.record.soundness.counts import check_counts
from releaserecord.record.soundness.curve import check_curve
from releaserecord.record.soundness.slices import check_pairs, check_slices
from releaserecord.record.soundness.terms import has_usable_classes


def check_reading(terms: Terms, reading: Reading, counts: Counts, place: Place) -> Problems:
    """Compares where the rows went with the counts that they gave."""
    coverage = counts.coverage
    ineligible = reading.requests - reading.left_out
    if not kind_of(terms).has_hits:  # a ranking's rows are hits, and its requests are queries
        ineligible = coverage.ineligible
        if coverage.eligible + ineligible + reading.left_out != reading.requests:
            added = f"{coverage.eligible:,} eligible + {ineligible:,} ineligible + {reading.left_out:,} left out"
            yield disagree(place, f"has {reading.requests:,} requests, not {added}")
    if reading.by_where:
        yield from _check_left_out(reading.by_where, reading.left_out, reading.left_out_wrong, (*place, "by_where"))
    if reading.by_eligibility:
        at = (*place, "by_eligibility")
        yield from _check_left_out(reading.by_eligibility, ineligible, reading.ineligible_wrong, at)
    yield from _check_bands(reading.score_bands, counts, (*place, "score_bands"))


def _check_left_out(left_out: LeftOut, requests: int, wrong: int, place: Place) -> Problems:
    if left_out.requests > requests or left_out.wrong > wrong:
        yield disagree(place, f"has more than the {requests:,} left out, or their {wrong:,} errors")
    if left_out.bad + left_out.escalated + left_out.unlabelled > left_out.requests:
        yield disagree(place, f"has more outcomes than its {left_out.requests:,} requests")


def _check_bands(bands: list[ScoreBand], counts: Counts, place: Place) -> Problems:
    """An answer with no score is in no band, so the bands may hold fewer than the counts."""
    answers = counts.coverage.answered
    drawn = counts.sample.coverage.answered if counts.sample else 0
    if any(band.drawn > band.answers for band in bands):
        yield disagree(place, "has a band with more answers drawn than it holds")
    if sum(band.answers for band in bands) > answers or sum(band.drawn for band in bands) > drawn:
        yield disagree(place, f"has more than the {answers:,} answers, or the {drawn:,} drawn")


def check_results(terms: Terms, results: Results, place: Place) -> Problems:
    """Slices and the curve are compared with the whole only when the whole is sound."""
    counts = results.counts
    found = list(check_counts(terms, counts, (*place, "counts"), is_whole=True))
    yield from found
    yield from check_slices(terms, None if found else counts, results.slices, (*place, "slices"))
    if counts.coverage.eligible == 0:
        yield problem("no-rows", (*place, "counts", "coverage"), "has no eligible requests")
    if not kind_of(terms).takes_threshold:
        yield from forbid(results, place, kind_of(terms).does_not_apply, "risk_coverage")
    elif results.risk_coverage and not found and has_usable_classes(terms):
        yield from check_curve(results.risk_coverage, Tally(terms, counts), (*place, "risk_coverage"))
    if results.reading:
        yield from check_reading(terms, results.reading, counts, (*place, "reading"))
    yield from check_pairs(terms, results.slices, results.pairs, (*place, "pairs"))
    if results.with_left_out:
        yield from _check_with_left_out(terms, results, results.with_left_out, (*place, "with_left_out"))


def _check_with_left_out(terms: Terms, kept: Results, every: Results, place: Place) -> Problems:
    """The second count holds the first, and so has a result for every gate."""
    yield from check_results(terms, every, place)
    if every.counts.coverage.eligible < kept.counts.coverage.eligible:
        yield disagree(place, "has fewer requests than were kept")
    for dimension, values in kept.slices.items():
        if not values.keys() <= every.slices.get(dimension, {}).keys():
            yield disagree(place, f"lacks slices of `{dimension}` that were kept")
