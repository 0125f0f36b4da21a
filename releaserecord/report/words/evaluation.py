"""The sentences about one evaluation that both the terminal and the documents show. None means nothing to say."""

from dataclasses import dataclass

from releaserecord.record.counted.counts import Point
from releaserecord.record.counted.named import Check
from releaserecord.record.counted.parts import Part
from releaserecord.record.counted.slices import Where
from releaserecord.record.figures.evaluation import BreakEven, Finding, MeasureFigures, Rate
from releaserecord.record.figures.interval import Interval
from releaserecord.record.kinds import leading_mean
from releaserecord.record.metrics.named import of_check
from releaserecord.record.metrics.overall import COVERAGE
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural
from releaserecord.report.words.lead import of_mean
from releaserecord.report.words.mapping import quoted
from releaserecord.report.words.prose import Text, bold, joined, line, named, where_text
from releaserecord.report.words.reasons import reason_text


@dataclass(frozen=True)
class OutcomeCount:
    """One of the four portions that the eligible requests, or a ranking's top places, divide into."""

    name: str
    count: int


def portions(assessed: AssessedEvaluation) -> list[OutcomeCount]:
    """Right, wrong, unlabelled and unanswered, in that order."""
    counts, nouns = assessed.figures.counts, assessed.nouns
    unanswered = counts.escalated
    if assessed.kind.has_hits:
        unanswered = assessed.tally.parts()[Part.UNFILLED]
    return [
        OutcomeCount(nouns.right, counts.labelled - counts.wrong),
        OutcomeCount(nouns.wrong, counts.wrong),
        OutcomeCount(nouns.unlabelled, counts.unlabelled),
        OutcomeCount(nouns.unanswered, unanswered),
    ]


def size_text(assessed: AssessedEvaluation) -> str:
    """As `1,000 requests`."""
    return plural(assessed.figures.counts.eligible, assessed.nouns.request, assessed.nouns.requests)


def skipped_text(assessed: AssessedEvaluation) -> str | None:
    """How many of a file's rows were not requests."""
    reading = assessed.evaluation.reading
    if reading is None or not (reading.title_rows or reading.blank_rows):
        return None
    return f"Skipped {plural(reading.title_rows, 'title row')} and {plural(reading.blank_rows, 'empty row')}."


def least_covered_text(assessed: AssessedEvaluation) -> Text | None:
    """Names the slice that the system answers least, and of equals the largest."""
    coverages: dict[str, Rate] = {}
    for dimension, blocks in assessed.figures.slices.items():
        for value, block in blocks.items():
            if block.counts.eligible:
                coverages[where_text({dimension: value})] = block.rate(COVERAGE)
    if not coverages or not assessed.figures.counts.escalated:
        return None
    least = min(coverages, key=lambda name: (coverages[name].value, -coverages[name].n, name))
    return line("It answers least where ", bold(named(least)), f", with coverage {digits.shown(coverages[least])}.")


@dataclass(frozen=True)
class Search:
    """One search of the slices, with the words for what it looked for."""

    findings: list[Finding]
    comparisons: int
    subject: str
    counted: str
    """What a finding's `k` requests are."""

    def has_found(self, where: Where) -> bool:
        """Whether this slice is worse than the rest by more than chance would explain."""
        return any(found.where == where for found in self.findings)


def search_for_errors(assessed: AssessedEvaluation) -> Search:
    subject, counted = "Errors", "wrong"
    if mean := leading_mean(assessed.evaluation):
        unit, limit = assessed.lead.unit, mean.strictest_limit(assessed.evaluation.gates) or 0
        subject = "Poor results"
        counted = f"{'scoring under' if mean.better == 'higher' else 'beyond'} {unit.after(unit.exact(limit))}"
    return Search(assessed.figures.weak_slices, assessed.figures.searched.weak_slices, subject, counted)


def search_for_escalations(assessed: AssessedEvaluation) -> Search:
    return Search(assessed.figures.coverage_gaps, assessed.figures.searched.coverage_gaps, "Escalations", "escalated")


def search_for_missing_labels(assessed: AssessedEvaluation) -> Search:
    return Search(assessed.figures.label_gaps, assessed.figures.searched.label_gaps, "Missing labels", "unlabelled")


def place_text(where: Where) -> str:
    """Where a finding is."""
    return where_text(where) or "the lowest-scoring quarter of answers"


def cluster_text(search: Search, most: int) -> Text | None:
    """Names the `most` strongest findings of a search."""
    if not search.findings:
        return None
    places = []
    for found in search.findings[:most]:
        lead = "where " if found.where else "in "
        share = f", with {found.k:,} of {found.n:,} {search.counted}"
        places.append(line(lead, bold(named(place_text(found.where))), share))
    return line(f"{search.subject} cluster ", joined("; ", places), ".")


def break_even_text(assessed: AssessedEvaluation, even: BreakEven) -> str:
    """When the more cautious of two named thresholds is the cheaper one."""

    def described(point: Point) -> str:
        escalated = assessed.figures.counts.eligible - point.answered
        return f"“{point.name}” ({point.wrong:,} wrong, {escalated:,} escalated)"

    points = assessed.evaluation.risk_coverage
    cautious, broad = described(points[even.cautious]), described(points[even.broad])
    if even.ratio is None:
        return f"{cautious} is never cheaper than {broad}."
    return f"{cautious} is cheaper than {broad} when a wrong answer costs over {digits.amount(even.ratio)} escalations."


def areas_text(assessed: AssessedEvaluation) -> str:
    """The areas under the risk-coverage curve, or why there are none."""
    areas = assessed.figures.areas
    if areas.aurc is None:
        return f"The areas under the curve are undefined, as {reason_text(areas.reason)}."
    return f"Areas under the curve, where lower is better: AURC {areas.aurc:.4g}, AUGRC {areas.augrc:.4g}."


def rule_text(check: Check) -> Text:
    """When an answer passes, as `“faithfulness” is at least 0.8`."""
    if check.column is None:
        return "typed counts"
    limits = {"at least": check.at_least, "at most": check.at_most}
    wanted = " and ".join(f"{words} {digits.exact(limit)}" for words, limit in limits.items() if limit is not None)
    if not wanted:
        wanted = "no" if check.expect is False else "yes"
    return line(quoted(check.column), f" is {wanted}")


def mean_text(figures: MeasureFigures, unit: digits.Unit) -> str:
    """The mean of the known values."""
    if figures.mean is None:
        return "undefined"
    return unit.amount(figures.mean)


def span_text(span: Interval | None, unit: digits.Unit) -> str:
    """A value that is known only to lie in a span, such as a bin."""
    if span is None:
        return "–"
    if span.low == span.high == round(span.low):
        return unit.exact(span.low)
    return unit.amounts(span)


def check_lines(assessed: AssessedEvaluation) -> list[str]:
    """A sentence for each check."""
    return [
        f"Answers that pass “{name}”: {digits.shown(assessed.figures.checks[name], of_check(name))}."
        for name in assessed.evaluation.checks
    ]


def measure_lines(assessed: AssessedEvaluation) -> list[str]:
    """A sentence for the kind's own means, and one for each measure."""
    means = [of_mean(mean, assessed.evaluation) for mean in assessed.evaluation.own_means.values()]
    own = ", ".join(f"{lead.title} {lead.shown_in(assessed.figures).lead}" for lead in means)
    lines = [f"{own}."] if own else []
    for name, measure in assessed.evaluation.measures.items():
        figures = assessed.figures.measures[name]
        in_unit, unit = f", in {measure.unit}" if measure.unit else "", digits.Unit(is_share=measure.is_share)
        lines.append(
            f"“{name}”{in_unit}: mean {mean_text(figures, unit)}, median {span_text(figures.median, unit)}, "
            f"95th percentile {span_text(figures.ninety_fifth, unit)}, "
            f"from {plural(figures.n, 'value')} with {figures.missing:,} missing."
        )
    return lines
