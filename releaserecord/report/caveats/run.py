"""Caveats about whether a run is whole, and about the options under which its file was read."""

from releaserecord.record.counted.withheld import Shown
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words.digits import plural


def part_of_a_set(assessed: AssessedEvaluation) -> str | None:
    """Said also when the part was meant, as nothing shows how it was chosen."""
    reading = assessed.evaluation.reading
    if reading is None or reading.extent != "part":
        return None
    covered = "only a part of its data set"
    if reading.set_size:
        covered = f"{_size(assessed):,} of the set's {reading.set_size:,}"
    if assessed.evaluation.dataset.size is None:
        return f"The run covers {covered}; the rest may behave differently."
    return f"The run covers {covered}, as the bundle says was meant; the rest may behave differently."


def _size(assessed: AssessedEvaluation) -> int:
    """A data set holds a repeated request once."""
    if groups := assessed.evaluation.counts.groups:
        return groups.count
    return assessed.figures.counts.eligible + assessed.figures.counts.ineligible


def not_shown_whole(assessed: AssessedEvaluation) -> str | None:
    """The harness's file does not say how many requests were planned."""
    reading, size = assessed.evaluation.reading, assessed.evaluation.dataset.size
    if reading is None or reading.extent != "unknown":
        return None
    if size is None:
        return "The harness's file cannot show that the run is whole; it may have stopped early."
    return f"The harness's file cannot show that the run is whole; only the bundle says that {size:,} were meant."


def edited_scores(assessed: AssessedEvaluation) -> str | None:
    """The harness's log shows that scores were changed."""
    reading = assessed.evaluation.reading
    if reading is None or not reading.edited:
        return None
    return f"{plural(reading.edited, 'score was', 'scores were')} edited after the run."


def loose_match(assessed: AssessedEvaluation) -> str | None:
    """The bundle says `match: loose`."""
    if _option(assessed, "match") != "loose":
        return None
    return (
        "Answers were matched loosely: one that differs from its label only in letter case, a final stop, "
        "a thousands mark or a list's order counts as right."
    )


def subtotals_unchecked(assessed: AssessedEvaluation) -> str | None:
    """The bundle says `subtotals: none`."""
    if _option(assessed, "subtotals") != "none":
        return None
    return "The bundle says that no row is a subtotal, so a row that equals the sum of others was counted too."


def _option(assessed: AssessedEvaluation, key: str) -> Shown | None:
    reading = assessed.evaluation.reading
    if reading is None or reading.mapping is None:
        return None
    return reading.mapping.options.get(key)
