"""An evaluation's checks: over the whole test, under the baseline, and by slice."""

from collections.abc import Iterator

from releaserecord.record.counted.slices import Where
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.metrics.named import of_check
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.layout.blocks import Block, Column, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.pieces import figure_text, frame_for, more_note, whole
from releaserecord.report.pages.record.slices import slice_title, slices_with_figures
from releaserecord.report.words import digits
from releaserecord.report.words.evaluation import rule_text
from releaserecord.report.words.prose import Text, bold, cap, cut, line, named, small

MOST_SLICES = 8
"""For each check or measure."""


def checks(assessed: AssessedEvaluation) -> Iterator[Block]:
    """A table for each check."""
    lead: list[Block] = [Heading(3, "Checks")]
    for name, check in assessed.evaluation.checks.items():
        rule = line("An answer passes when ", rule_text(check), ".") if check.column else "The counts were typed."
        opinion = line(" This is the opinion of ", named(check.judge), ".") if check.judge else ""
        slices = cap(_weakest_first(assessed, name), MOST_SLICES)
        rows = list(_whole_test(assessed, name))
        rows += [_row(slice_title(assessed, where), name, rate) for where, rate in slices.shown]
        columns = [Column("Answers", names_row=True), Column("Pass", 30), Column("95% interval", 17)]
        table = Table(columns, rows, "dense stacked", frame_for(rows))
        yield whole(*lead, Paragraph(line(bold(named(cut(name, 120))), ". ", rule, opinion)), table)
        yield more_note(slices.more, "slices, none weaker than these, are")
        lead = []


def _whole_test(assessed: AssessedEvaluation, name: str) -> Iterator[Row]:
    yield _row("The whole test", name, assessed.figures.checks[name], "chosen")
    baseline = assessed.figures.baseline
    if baseline and name in baseline.checks:
        yield _row(line("The baseline ", small(named(cut(baseline.name, 60)))), name, baseline.checks[name])


def _weakest_first(assessed: AssessedEvaluation, name: str) -> list[tuple[Where, Rate]]:
    found = [(where, block.checks[name]) for where, block in slices_with_figures(assessed) if name in block.checks]
    return sorted(found, key=lambda item: item[1].range.low if item[1].range else 0.0)


def _row(title: Text, name: str, rate: Rate, style: str | None = None) -> Row:
    shown = digits.shown(rate, of_check(name))
    return row(title, figure_text(shown), shown.interval, style=style)
