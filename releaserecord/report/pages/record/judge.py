"""The model that made an evaluation's labels, and what people found when they checked it."""

from collections.abc import Iterator

from releaserecord.record.counted.counts import Audit, Checked
from releaserecord.record.figures.evaluation import Judged, Rate, Totals
from releaserecord.record.metrics.overall import RISK
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.layout.blocks import Block, Column, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.pieces import figure_text, whole
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural
from releaserecord.report.words.labels import is_corrected, judge_text


def judge(assessed: AssessedEvaluation) -> Iterator[Block]:
    """Nothing where people made the labels."""
    judged, audit = assessed.figures.judged, assessed.evaluation.counts.audit
    if judged is None:
        return
    blocks: list[Block] = [Heading(3, "The judge"), Paragraph(judge_text(assessed))]
    if audit:
        blocks += _agreement(audit, assessed.figures.counts)
    if is_corrected(assessed):
        blocks += [Heading(4, "With and without people's checks"), _risks(assessed.figures.rate(RISK), judged)]
    yield whole(*blocks)


def _agreement(audit: Audit, totals: Totals) -> Iterator[Block]:
    columns = [
        Column("The judge says", 32, names_row=True),
        Column("Answers"),
        Column("Checked"),
        Column("People say right"),
        Column("People say wrong"),
    ]
    rows = [
        _verdict_row("Right", totals.right, audit.passed),
        _verdict_row("Wrong, or no verdict", totals.answered - totals.right, audit.flagged),
    ]
    yield Heading(4, "What people found")
    yield Table(columns, rows, "dense")
    if skipped := audit.passed.no_verdict + audit.flagged.no_verdict:
        answers = plural(skipped, "answer that was", "answers that were")
        yield Paragraph(f"Counted as checked and wrong: {answers} drawn and got no verdict from a person.", "quiet")


def _verdict_row(verdict: str, answers: int, checked: Checked) -> Row:
    counts = (answers, checked.answers, checked.answers - checked.wrong, checked.wrong)
    return row(verdict, *(f"{count:,}" for count in counts))


def _risks(corrected: Rate, judged: Judged) -> Table:
    rates = {
        f"{RISK.title}, corrected by people's checks": corrected,
        f"{RISK.title}, on the judge's word alone": judged.own_risk,
        "The judge agrees with people": judged.agreement,
    }
    shown = {title: digits.shown(rate) for title, rate in rates.items() if rate}
    rows = [row(title, figure_text(figure), figure.interval) for title, figure in shown.items()]
    columns = [Column("Figure", names_row=True), Column("Observed", 36), Column("95% interval", 17)]
    return Table(columns, rows, "dense stacked")
