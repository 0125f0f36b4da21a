"""The sections that only an evaluation of classes has."""

from collections.abc import Iterator

from releaserecord.record.counted.parts import Part
from releaserecord.record.counted.tally import Tally
from releaserecord.record.figures.evaluation import Average
from releaserecord.record.metrics import rates_of
from releaserecord.record.metrics.macro import MACRO_F1
from releaserecord.record.metrics.of_a_class import F1
from releaserecord.record.metrics.overall import COVERAGE
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.layout.blocks import Block, Cell, Column, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.pieces import MOST_ROWS, figure_text, frame_for, more_note, rate_text, whole
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural
from releaserecord.report.words.prose import (
    Text,
    bold,
    cap,
    class_name,
    cut,
    cut_name,
    joined,
    line,
    named,
    sentences,
    stacked,
)

_MOST_IN_MATRIX = 8
_MOST_IN_FULL, _LONG_COUNT = 10, 10_000
"""So many classes fit across a page if the counts are short, as no column is then needed for the others."""
_MOST_CONFUSIONS = 5
_READ_AT_A_GLANCE = 3
"""A matrix of so few classes is not said again in words."""
_HEADING_CHARACTERS = 70
"""How many characters fit across the matrix. With longer names, its columns are numbered."""


def _class_to_catch(assessed: AssessedEvaluation) -> Text | None:
    """The four counts of the positive class."""
    positive, totals = assessed.evaluation.positive_class, assessed.figures.counts
    if positive is None:
        return None
    counts = (
        f"{totals.tp:,} caught (true positives), {totals.fn:,} missed (false negatives), "
        f"{plural(totals.fp or 0, 'false alarm')} (false positives), "
        f"and {totals.tn:,} rightly with no alarm (true negatives)."
    )
    escalated = assessed.tally.parts()[Part.ESCALATED_POSITIVE]
    unanswered = f"{plural(escalated, 'more real case was', 'more real cases were')} not answered."
    return line(
        "The class to catch is ", bold(named(positive)), ": ", sentences(counts, unanswered if escalated else None)
    )


def _weakest_first(assessed: AssessedEvaluation) -> list[str]:
    """The positive class, and then the others by F1. Those with no F1 come last."""

    def weakness(name: str) -> tuple[bool, float]:
        f1 = assessed.figures.classes[name][F1.name].value
        return name != assessed.evaluation.positive_class, 2.0 if f1 is None else f1

    return sorted(assessed.figures.classes, key=weakness)


def confusion(assessed: AssessedEvaluation) -> Iterator[Block]:
    """The confusion matrix of the weakest classes, and the largest confusions of all."""
    classes = assessed.evaluation.classes
    if not classes:
        return
    if assessed.evaluation.positive_class and len(classes) == 2 and not assessed.figures.counts.escalated:
        yield whole(Heading(3, "What was taken for what"), Paragraph(_class_to_catch(assessed)))
        return  # the matrix would hold the same four counts
    all_fit = len(classes) <= _MOST_IN_FULL and max(assessed.tally.support.values(), default=0) < _LONG_COUNT
    weakest = classes if all_fit else _weakest_first(assessed)[:_MOST_IN_MATRIX]
    shown = [name for name in classes if name in weakest]
    hidden = len(classes) - len(shown)
    caption = "Labelled requests, shaded by their share of the row."
    if hidden:
        which = "The class to catch and the weakest" if assessed.evaluation.positive_class else "The weakest classes"
        caption += f" {which} are shown; {hidden:,} more rows are in the record's JSON."
    is_small = len(classes) <= _READ_AT_A_GLANCE
    yield whole(
        Heading(3, "What was taken for what"),
        Paragraph(_class_to_catch(assessed)),
        _matrix(assessed, shown, has_others=hidden > 0),
        Paragraph(None if is_small and not assessed.figures.counts.unlabelled else caption, "quiet"),
        Paragraph(None if is_small else _largest_confusions(assessed.tally)),
    )


def _matrix(assessed: AssessedEvaluation, shown: list[str], has_others: bool) -> Table:
    numbered = max(map(len, shown)) * (len(shown) + 1) > _HEADING_CHARACTERS
    columns = [Column(stacked("Answered as →", "True class ↓"), 26 if numbered else 19, names_row=True)]
    rows = []
    for number, name in enumerate(shown, start=1):
        title = named(cut_name(name, 60, assessed.evaluation.classes))
        if numbered:
            title = line(f"({number}) ", title)
        columns.append(Column(f"({number})" if numbered else name))
        rows.append(_matrix_row(assessed, title, name, shown, has_others))
    if has_others:
        columns.append(Column("Other"))
    if assessed.figures.counts.escalated:
        columns.append(Column("Not answered", 11))
    return Table([*columns, Column("All", 9)], rows, "matrix")


def _matrix_row(assessed: AssessedEvaluation, title: Text, actual: str, shown: list[str], has_others: bool) -> Row:
    tally = assessed.tally
    support = tally.support[actual]

    def cell(count: int, style: str | None = None) -> Cell:
        if count == 0:
            return Cell("·", style)
        lightness = 97 - 27 * (count / support) ** 0.5
        return Cell(f"{count:,}", style, shade=f"hsl(210, 45%, {lightness:.1f}%)")

    cells = [cell(tally.cells[actual, predicted], "hit" if predicted == actual else None) for predicted in shown]
    if has_others:
        cells.append(cell(tally.actual[actual] - sum(tally.cells[actual, predicted] for predicted in shown)))
    if assessed.figures.counts.escalated:
        cells.append(cell(support - tally.actual[actual]))
    return row(title, *cells, Cell(f"{support:,}", "quiet"))


def _largest_confusions(tally: Tally) -> Text | None:
    mistakes = [(actual, predicted) for (actual, predicted), n in tally.cells.items() if n and actual != predicted]
    if not mistakes:
        return None
    mistakes.sort(key=lambda pair: (-tally.cells[pair], pair))
    listed = []
    for actual, predicted in mistakes[:_MOST_CONFUSIONS]:
        counts = f" ({tally.cells[actual, predicted]:,} of {tally.support[actual]:,})"
        listed.append(line(_in_a_sentence(actual), " taken for ", _in_a_sentence(predicted), counts))
    return line("The largest confusions: ", joined("; ", listed), ".")


def _in_a_sentence(name: str) -> Text:
    return named(cut(class_name(name), 60))


def _is_told_by_one_class(assessed: AssessedEvaluation) -> bool:
    """Of two classes, the rates of the one to catch tell all, unless a requirement looks at the other."""
    positive = assessed.evaluation.positive_class
    if positive is None or len(assessed.evaluation.classes) > 2:
        return False
    return all(gate.of_class in (None, positive) and gate.metric != MACRO_F1.name for gate in assessed.gates)


def rates_by_class(assessed: AssessedEvaluation) -> Iterator[Block]:
    """Each class, with the coverage of its own requests if any went unanswered."""
    if not assessed.evaluation.classes or _is_told_by_one_class(assessed):
        return
    metrics = [metric for metric in rates_of(assessed.evaluation.kind) if metric.for_every_class]
    classes, tally = cap(_weakest_first(assessed), MOST_ROWS), assessed.tally
    has_coverage = assessed.figures.counts.escalated > 0
    rows = []
    for name in classes.shown:
        worded = [assessed.evaluation.worded(metric, name) for metric in metrics]
        rates = [rate_text(assessed.figures.classes[name][metric.name], metric) for metric in worded]
        if has_coverage:
            rates.insert(0, figure_text(digits.fraction(tally.actual[name], tally.support[name])))
        rows.append(row(cut_name(name, 80, assessed.evaluation.classes), *rates))
    columns = [Column(metric.title) for metric in ([COVERAGE, *metrics] if has_coverage else metrics)]
    yield Heading(3, "Rates by class")
    yield Paragraph(_averages(assessed), "lead-in")
    yield Table([Column("Class", 28, names_row=True), *columns], rows, "dense stacked", frame_for(rows))
    yield more_note(classes.more, "classes, none weaker than these, are")


def _averages(assessed: AssessedEvaluation) -> str | None:
    figures = assessed.figures
    macro, micro = figures.metrics[MACRO_F1.name], figures.metrics["micro_f1"]
    if not isinstance(macro, Average) or macro.value is None or micro.value is None:
        return None
    without, labelled = macro.without or [], figures.counts.labelled
    averaged = plural(len(assessed.evaluation.classes) - len(without), "class", "classes")
    among = "Among known labels, " if figures.counts.unlabelled else ""
    interval = f"; 95% interval {digits.percents(macro.interval, labelled)}" if macro.interval else ""
    words = (
        f"{among}F1 is {digits.percent(macro.value, labelled)} averaged over {averaged} (macro{interval}) "
        f"and {digits.percent(micro.value, labelled)} with all classes pooled (micro)."
    )
    if without:
        words += f" With no known case, and so left out of the average: {cut(', '.join(without), 400)}."
    return words
