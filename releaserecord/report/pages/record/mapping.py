"""The columns, words, options and filters through which an evaluation's files were read."""

from collections.abc import Iterator

from releaserecord.record.counted.reading import Mapping
from releaserecord.record.counted.withheld import ShownFilter
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.layout.blocks import Block, Fact, Facts, Heading, Paragraph
from releaserecord.report.layout.pieces import MOST_ROWS
from releaserecord.report.words.mapping import decided_text, kept_text, quoted
from releaserecord.report.words.prose import Text, cap, cut, joined, line, named

_ROLES = {
    "id": "The request's id",
    "label": "The true answer",
    "prediction": "The system's answer",
    "outcome": "Right or wrong",
    "error": "The system's errors",
    "grading_error": "The grader's errors",
    "score": "The score for the threshold",
    "abstained": "Whether it abstained",
    "eligible": "Whether a request counts",
    "review": "The reviewer's result",
    "group": "The group of repeats or turns",
    "count": "Requests in each row",
    "positive_score": "The score for the class to catch",
    "sampled": "Drawn for labelling",
    "audit": "A person's verdict",
    "rank": "The hit's place",
}


def how_rows_were_read(assessed: AssessedEvaluation) -> Iterator[Block]:
    """Nothing for typed counts, or for a record that holds no mapping."""
    reading, decided = assessed.evaluation.reading, decided_text(assessed)
    if reading is None or reading.mapping is None or decided is None:
        return
    facts = [
        *_columns(assessed, reading.mapping),
        Fact("Right when it passes", _right_when(assessed)),
        *_joins(reading.mapping),
        Fact("The file's words for the classes", _class_words(assessed)),
        *_words(reading.mapping),
        *_options(reading.mapping),
        Fact("Rows kept", rows_kept(reading.where)),
        Fact("Why others are left out", reading.out_of_scope),
        *_baseline_filter(assessed),
    ]
    yield from (Heading(3, "How the rows were read"), Paragraph(decided, "lead-in"), Facts(facts, "dense"))


def rows_kept(where: ShownFilter) -> str:
    """What a filter keeps, or that there is none."""
    if where:
        return f"Only those where {kept_text(where)}"
    return "All; there is no filter"


def named_columns(columns: dict[str, str]) -> Text:
    """As `arrived: “opened”; started: “picked up”`."""
    return joined("; ", [line(f"{role}: ", quoted(column)) for role, column in columns.items()])


def _columns(assessed: AssessedEvaluation, mapping: Mapping) -> Iterator[Fact]:
    titles = {**_ROLES, **assessed.kind.role_titles}
    for role, column in mapping.columns.items():
        yield Fact(titles.get(role, role.capitalize()), line("The column ", quoted(column)))


def _right_when(assessed: AssessedEvaluation) -> Text | None:
    checks = assessed.evaluation.right_when
    return joined(" and ", map(quoted, checks)) if checks else None


def _joins(mapping: Mapping) -> Iterator[Fact]:
    for join in mapping.joins:
        columns = joined(", ", map(quoted, join.columns)) if join.columns else "Nothing that is used"
        origin = f", from a file of {join.rows:,} rows whose digest starts {join.sha256[:12]}"
        options = [line(f"; {key} ", quoted(value)) for key, value in sorted(join.options.items())]
        yield Fact("Joined by id", line(columns, origin, *options))


def _class_words(assessed: AssessedEvaluation) -> Text | None:
    """Classes with several words come first, as those are what a reader must check."""
    evaluation = assessed.evaluation
    words: dict[str, list[Text]] = {name: [] for name in evaluation.classes}
    for word, name in sorted(evaluation.class_words.items()):
        words[name].append(quoted(word))
    names = cap(sorted(filter(words.get, words), key=lambda name: len(words[name]) == 1), MOST_ROWS)
    meanings = [line(joined(" or ", words[name]), " is ", named(cut(name, 60))) for name in names.shown]
    more = f"{names.more:,} more are in the record's JSON" if names.more else None
    return joined("; ", [*meanings, more]) if meanings else None


def _words(mapping: Mapping) -> Iterator[Fact]:
    for meaning, words in mapping.values.items():
        yield Fact(f"Words that count as {meaning}", joined(", ", map(quoted, words)))


def _options(mapping: Mapping) -> Iterator[Fact]:
    for key, value in mapping.options.items():
        title = "Decimal mark" if key == "decimal" else key.replace("_", " ").capitalize()
        yield Fact(title, quoted(value))


def _baseline_filter(assessed: AssessedEvaluation) -> Iterator[Fact]:
    """Nothing where neither system's rows were filtered."""
    baseline = assessed.evaluation.baseline
    reading = assessed.evaluation.reading
    if baseline and baseline.reading and (baseline.reading.where or (reading and reading.where)):
        yield Fact("The baseline's rows kept", rows_kept(baseline.reading.where))
        yield Fact("Why its others are left out", baseline.reading.out_of_scope)
