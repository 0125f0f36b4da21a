"""The three large figures of page 1: how often the system is wrong, what it handles alone, and what lands on people."""

from releaserecord.record.counted.queue import NoReview, ReviewQueue
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words.key_figures.division import HANDLED_ALONE, division_of_requests, handled_alone
from releaserecord.report.words.key_figures.figure import LargeFigure
from releaserecord.report.words.key_figures.quality import quality_figure

__all__ = ["HANDLED_ALONE", "LargeFigure", "handled_alone", "large_figures"]


def large_figures(assessed: AssessedEvaluation, queue: ReviewQueue | NoReview | None) -> list[LargeFigure]:
    """A figure that a requirement is on reads here exactly as it does there."""
    return [quality_figure(assessed), *division_of_requests(assessed, queue)]
