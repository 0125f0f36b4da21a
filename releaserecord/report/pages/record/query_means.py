"""A ranking's means over queries."""

from collections.abc import Iterator

from releaserecord.record.figures.interval import Interval
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.charts.against_limit import against_limit
from releaserecord.report.layout.blocks import Block, Cell, Column, Heading, Paragraph, Table, row
from releaserecord.report.layout.pieces import figure_text, whole
from releaserecord.report.words.lead import of_mean
from releaserecord.report.words.prose import line, sentences, small

_COLUMNS = (Column("Figure", 50, names_row=True), Column("Observed", 20), Column("95% interval", 16), Column("", 14))


def query_means(assessed: AssessedEvaluation) -> Iterator[Block]:
    """Each with its interval, and the limit that the whole test has on it."""
    rows, figures = [], assessed.figures
    for mean in assessed.evaluation.own_means.values():
        lead = of_mean(mean, assessed.evaluation)
        limit = mean.strictest_limit(gate for gate in assessed.evaluation.gates if not gate.columns)
        picture = against_limit(lead.of(figures), limit, Interval(0, 1))
        shown = lead.shown_in(figures)
        title = line(f"{mean.title} ", small(mean.meaning))
        rows.append(row(title, figure_text(shown), shown.interval, Cell(picture=picture)))
    if not rows:
        return
    has_a_range = any(figures.measures[name].missing for name in assessed.evaluation.own_means)
    caption = sentences(
        "Each is a mean over queries, and a query with no hits scores 0. A red line is a limit.",
        "An observed range is what the missing labels allow." if has_a_range else None,
    )
    yield whole(Heading(3, "Retrieval"), Table(_COLUMNS, rows, "stacked ratios"), Paragraph(caption, "quiet"))
