"""One system's counts, slices, curve and reading must tell one story."""

from releaserecord.problems import Place
from releaserecord.problems.keys import Problems, forbid, problem
from releaserecord.record.evaluation import Results
from releaserecord.record.soundness.counts import check_counts
from releaserecord.record.soundness.curve import check_curve
from releaserecord.record.soundness.reading import check_reading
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
    if results.reading:
        yield from check_reading(terms, results.reading, counts, (*place, "reading"))
    yield from check_pairs(terms, results.slices, results.pairs, (*place, "pairs"))
