"""An evaluation's measures: a histogram of each, and its figures over the whole test and by slice."""

from collections.abc import Iterator

from releaserecord.record.counted.named import Bin, Measure
from releaserecord.record.counted.slices import Where
from releaserecord.record.figures.evaluation import MeasureFigures
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.charts.histogram import histogram
from releaserecord.report.layout.blocks import Block, Column, Figure, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.pieces import more_note, whole
from releaserecord.report.pages.record.checks import MOST_SLICES
from releaserecord.report.pages.record.slices import slice_title, slices_with_figures
from releaserecord.report.words import digits
from releaserecord.report.words.evaluation import mean_text, span_text
from releaserecord.report.words.mapping import quoted
from releaserecord.report.words.prose import Text, bold, cap, cut, joined, line, named, small

_COLUMNS = (
    Column("Values", names_row=True),
    Column("Known", 10),
    Column("Missing", 10),
    Column("Mean", 11),
    Column("Median", 17),
    Column("95th percentile", 18),
)


def quality(assessed: AssessedEvaluation) -> Iterator[Block]:
    """The measure that leads, ahead of every rate."""
    if name := assessed.evaluation.quality:
        figure = assessed.lead.shown_in(assessed.figures)
        interval = f", with a 95% interval of {figure.interval}" if figure.interval else ""
        mean = Paragraph(line(bold(assessed.lead.title), f": {figure}{interval}."))
        yield from _each(assessed, [name], [Heading(3, "Quality"), mean])


def measures(assessed: AssessedEvaluation) -> Iterator[Block]:
    """The others."""
    names = [name for name in assessed.evaluation.measures if name != assessed.evaluation.quality]
    return _each(assessed, names, [Heading(3, "Measures")])


def _each(assessed: AssessedEvaluation, names: list[str], lead: list[Block]) -> Iterator[Block]:
    """A chart and a table for each measure. `lead` stays on a page with the first."""
    for name in names:
        measure = assessed.evaluation.measures[name]
        if assessed.figures.measures[name].sampled and assessed.tally.by_people:
            measure = measure.but(judge=None, column=None)  # these values are people's
        unit = digits.Unit(is_share=measure.is_share)
        slices = cap(_worst_first(assessed, name), MOST_SLICES)
        rows = list(_whole_test(assessed, name, unit))
        rows += [_row(unit, slice_title(assessed, where), figures) for where, figures in slices.shown]
        table = Table(_COLUMNS, rows, "dense")
        yield whole(*lead, Paragraph(_description(name, measure)), *_chart(assessed, name), table)
        yield more_note(slices.more, "slices, whose means are no worse than these, are")
        lead = []


def _description(name: str, measure: Measure) -> Text:
    over = "every eligible request" if measure.over == "requests" else "every answer"
    parts: list[Text] = [f"A number for {over}"]
    if measure.of:
        parts = ["How far each answer is from its true value", *(["as a share of that"] if measure.is_share else [])]
    if measure.unit:
        parts.append(line("in ", named(measure.unit)))
    if measure.range:
        parts.append("between " + " and ".join(map(digits.Unit(is_share=measure.is_share).exact, measure.range)))
    if measure.column:
        parts.append(line("from the column ", quoted(measure.column)))
    opinion = line(" This is the opinion of ", named(measure.judge), ".") if measure.judge else ""
    return line(bold(named(cut(name, 120))), ". ", joined(", ", parts), ".", opinion)


def _chart(assessed: AssessedEvaluation, name: str) -> Iterator[Block]:
    tally, is_sampled = assessed.tally, assessed.figures.measures[name].sampled
    drawn = (tally.by_people or tally).sample if is_sampled else None
    bins = (drawn or tally).counts.measures[name].bins
    if not bins:
        return
    gates = [gate for gate in assessed.evaluation.gates if gate.measure == name]
    limits = [gate.limit for gate in gates if gate.rule in ("at_least", "at_most")]
    title = f"{assessed.evaluation.measures[name].over.capitalize()}, by {cut(name, 30)}"
    caption = "A dashed line is a requirement's limit." if limits else "No requirement sets a limit on these values."
    if drawn:
        caption += f" These are {'the scores that people gave' if tally.by_people else 'the scores of'} the sample."
    if assessed.evaluation.measures[name].is_share:
        title, limits = f"{title}, in percent", [100 * limit for limit in limits]
        bins = [Bin(100 * one.least, 100 * one.greatest, one.requests) for one in bins]
    yield Figure(histogram(title, bins, limits), caption)


def _whole_test(assessed: AssessedEvaluation, name: str, unit: digits.Unit) -> Iterator[Row]:
    figures, judged = assessed.figures.measures[name], assessed.figures.judged
    if figures.sampled and judged and judged.own_mean and assessed.tally.by_people:
        yield _row(unit, "The whole test, by people", figures, "chosen")
        yield _row(unit, "The whole test, by the judge", judged.own_mean)
    else:
        yield _row(unit, "The whole test", figures, "chosen")
    baseline = assessed.figures.baseline
    if baseline and name in baseline.measures:
        yield _row(unit, line("The baseline ", small(named(cut(baseline.name, 60)))), baseline.measures[name])


def _worst_first(assessed: AssessedEvaluation, name: str) -> list[tuple[Where, MeasureFigures]]:
    found = [(where, block.measures[name]) for where, block in slices_with_figures(assessed) if name in block.measures]
    return sorted(found, key=lambda item: item[1].mean or 0.0, reverse=not _higher_is_better(assessed, name))


def _higher_is_better(assessed: AssessedEvaluation, name: str) -> bool:
    if better := assessed.evaluation.measures[name].better:
        return better == "higher"
    return any(gate.measure == name and gate.rule == "at_least" for gate in assessed.evaluation.gates)


def _row(unit: digits.Unit, title: Text, figures: MeasureFigures, style: str | None = None) -> Row:
    spread = span_text(figures.median, unit), span_text(figures.ninety_fifth, unit)
    title = line(title, " ", small("sampled")) if figures.sampled else title
    return row(title, f"{figures.n:,}", f"{figures.missing:,}", mean_text(figures, unit), *spread, style=style)
