"""Caveats about rows that are in no figure."""

from releaserecord.record.counted.reading import LeftOut
from releaserecord.record.kinds import kind_of
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words.digits import plural
from releaserecord.report.words.staffing import filter_text


def _by_where(assessed: AssessedEvaluation) -> LeftOut:
    """A record of format 1 does not tell another run's rows from this one's, so there all of them count."""
    reading = assessed.evaluation.reading
    if reading is None:
        return LeftOut(requests=0)
    return reading.by_where or LeftOut(requests=reading.left_out, wrong=reading.left_out_wrong)


def _bad(assessed: AssessedEvaluation) -> str:
    """What a release would gain by leaving out."""
    return "poor score" if assessed.kind.is_graded else "known error"


def _filter(assessed: AssessedEvaluation) -> str:
    reading = assessed.evaluation.reading
    return filter_text(reading.where if reading else {})


def wrong_by_where(assessed: AssessedEvaluation) -> int:
    """How many of this run's known errors `where` left out."""
    return _by_where(assessed).wrong


def wrong_by_eligibility(assessed: AssessedEvaluation) -> int:
    """How many known errors are among the ineligible requests."""
    reading = assessed.evaluation.reading
    return reading.ineligible_wrong if reading else 0


def known_errors(assessed: AssessedEvaluation) -> str | None:
    """`where` left out wrong answers of this run."""
    left_out = _by_where(assessed)
    if not left_out.wrong:
        return None
    errors = plural(left_out.wrong, f"{_bad(assessed)} was", f"{_bad(assessed)}s were")
    return f"{errors} left out, in {plural(left_out.requests, 'row')}; {_filter(assessed)}."


def other_rows(assessed: AssessedEvaluation) -> str | None:
    """Rows were left out, but none is known to be wrong."""
    left_out = _by_where(assessed)
    if left_out.wrong or not left_out.requests:
        return None
    rows = plural(left_out.requests, "row was", "rows were")
    return f"{rows} left out, with 0 {_bad(assessed)}s; {_filter(assessed)}."


def another_run(assessed: AssessedEvaluation) -> str | None:
    """`where` removed rows that are not judged here."""
    reading = assessed.evaluation.reading
    if reading is None:
        return None
    rows = reading.left_out - _by_where(assessed).requests
    if rows <= 0:
        return None
    wrong = reading.left_out_wrong - wrong_by_where(assessed)
    deep = ", or lie below the top places" if kind_of(assessed.evaluation).has_hits else ""
    return (
        f"The filter set aside {plural(rows, 'row')} that belong to another run or another test{deep}, "
        f"{wrong:,} of them {'poor' if assessed.kind.is_graded else 'wrong'} by this test's rules; {_filter(assessed)}."
    )


def known_errors_ineligible(assessed: AssessedEvaluation) -> str | None:
    """Wrong answers were marked ineligible."""
    if wrong_by_eligibility(assessed):
        return _ineligible(assessed)
    return None


def others_ineligible(assessed: AssessedEvaluation) -> str | None:
    """Requests were ineligible, but none is known to be wrong."""
    if assessed.figures.counts.ineligible and not wrong_by_eligibility(assessed):
        return _ineligible(assessed)
    return None


def _ineligible(assessed: AssessedEvaluation) -> str:
    reading = assessed.evaluation.reading
    requests = plural(assessed.figures.counts.ineligible, "out-of-scope request is", "out-of-scope requests are")
    errors = plural(reading.ineligible_wrong, _bad(assessed)) if reading else "an unknown number of errors"
    return f"{requests} in no figure, with {errors}."
