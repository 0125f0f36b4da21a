"""One system's counts, slices, curve and reading must tell one story."""

from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, forbid, problem
from releaserecord.record.counts import Coverage
from releaserecord.record.evaluation import Results
from releaserecord.record.reading import Reading
from releaserecord.record.soundness.counts import check_counts
from releaserecord.record.soundness.curve import check_curve
from releaserecord.record.soundness.slices import check_pairs, check_slices
from releaserecord.record.soundness.terms import has_usable_classes
from releaserecord.record.tally import Tally
from releaserecord.record.terms import Terms


def check_results(terms: Terms, results: Results, place: Place) -> Problems:
    """Slices and the curve are compared with the whole only when the whole is sound."""
    counts = results.counts
    found = list(check_counts(terms, counts, (*place, "counts"), is_whole=True))
    yield from found
    yield from check_slices(terms, None if found else counts, results.slices, (*place, "slices"))
    if counts.coverage.eligible == 0:
        yield problem("no-rows", (*place, "counts", "coverage"), "has no eligible requests")
    if terms.kind == "ranking":
        yield from forbid(results, place, "does not apply to `ranking`", "risk_coverage")
    elif results.risk_coverage and not found and has_usable_classes(terms):
        yield from check_curve(results.risk_coverage, Tally(terms, counts), (*place, "risk_coverage"))
    if results.reading and terms.kind != "ranking":  # a ranking's rows are hits, and its requests are queries
        yield from _check_reading(results.reading, counts.coverage, (*place, "reading"))
    yield from check_pairs(terms, results.slices, results.pairs, (*place, "pairs"))


def _check_reading(reading: Reading, coverage: Coverage, place: Place) -> Problems:
    if coverage.eligible + coverage.ineligible + reading.left_out != reading.requests:
        added = f"{coverage.eligible:,} eligible + {coverage.ineligible:,} ineligible + {reading.left_out:,} left out"
        yield problem("counts-disagree", place, f"has {reading.requests:,} requests, not {added}")
