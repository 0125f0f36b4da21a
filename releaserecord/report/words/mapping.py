"""How a file's columns and words decided what was right, in words that an approver can check against the file."""

from releaserecord.record.counted.named import Measure
from releaserecord.record.counted.reading import TABLE_OPTIONS, Mapping
from releaserecord.record.counted.withheld import Private, Shown, ShownFilter, Withheld
from releaserecord.record.documents.record import JUDGEMENTS
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import digits
from releaserecord.report.words.prose import Text, cap, joined, line, named

_MOST_WORDS = 4
_MATCHES = {"loose": "matched loosely", "exact": "matched exactly"}
_WITHHELD = {
    Private.ID: "an id",
    Private.GROUP: "an id",
    Private.PERSON: "a person's name",
    Private.ADDRESS: "an email address",
    Private.RARE: "a person's name or words",
    Private.NUMBER: "an account's number",
    Private.SENTENCE: "somebody's words",
    Private.DIGITS: "an account's number",
    Private.PHRASE: "somebody's words",
    Private.PATH: "a local path",
    Private.LONG: "private text",
}


def shown_text(shown: Shown) -> str:
    """A file's text, or what stands for it: `one of 3 values (not shown, as each may be an id)`."""
    if isinstance(shown, str):
        return shown
    if shown.count == 1:
        return f"a value (not shown, as it may be {_WITHHELD[shown.why]})"
    return f"one of {shown.count:,} values (not shown, as each may be {_WITHHELD[shown.why]})"


def quoted(name: Shown) -> Text:
    """A column's name, or another name from a user's file."""
    if isinstance(name, Withheld):
        return shown_text(name) if name.count > 1 else f"(not shown, as it may be {_WITHHELD[name.why]})"
    return line("“", named(name), "”")


def kept_text(where: ShownFilter) -> str:
    """As `team is “a” or “b”; run is “2”`."""
    return "; ".join(f"{column} is {' or '.join(map(_kept_value, values))}" for column, values in where.items())


def _kept_value(value: Shown) -> str:
    return f"“{value}”" if isinstance(value, str) else shown_text(value)


def decided_text(assessed: AssessedEvaluation) -> Text | None:
    """One sentence on where the results come from. None if no rows were read, or the record has no mapping."""
    reading, nouns = assessed.evaluation.reading, assessed.nouns
    if reading is None or reading.mapping is None or not assessed.source("rows"):
        return None
    if assessed.evaluation.has_lists:
        return _lists_text(assessed, reading.mapping)
    if name := assessed.evaluation.quality:
        return _origin_of_scores(assessed, assessed.evaluation.measures[name], reading.mapping)
    origin = _origin(assessed, reading.mapping, is_harness=reading.extent is not None)
    lead = line(f"{nouns.right.capitalize()} or {nouns.wrong} comes from ", origin)
    return line(joined("; ", [lead, _listed_words(assessed, reading.mapping)]), ".")


def _lists_text(assessed: AssessedEvaluation, mapping: Mapping) -> Text:
    hits, relevant = _column(mapping, "retrieved"), _column(mapping, "relevant")
    if has_judgements(assessed):
        hits, relevant = "a TREC run", "its judgements (qrels)"
    compared = line(f"Each query's top {assessed.evaluation.k} hits, from ", hits, ", are looked up in ", relevant)
    return line(compared, "; what is not listed there counts as not relevant.")


def has_judgements(assessed: AssessedEvaluation) -> bool:
    """Whether its rows were made from a run and its judgements, neither of which has columns."""
    return any(source.format == JUDGEMENTS for source in assessed.sources)


def _origin_of_scores(assessed: AssessedEvaluation, quality: Measure, mapping: Mapping) -> Text:
    if quality.column is None:
        return line("How far off an answer is comes from ", _comparison(mapping), ".")
    worst, best = map(digits.exact, sorted(assessed.lead.possible, reverse=quality.better == "lower"))
    scale, source = f"Scores run from {worst} (worst) to {best} (best). ", line("the column ", quoted(quality.column))
    if assessed.tally.by_people:
        return line(
            scale, "The judge's scores come from ", source, ", and people's from ", _column(mapping, "audit"), "."
        )
    return line(scale, "Each answer's score comes from ", source, ".")


def _origin(assessed: AssessedEvaluation, mapping: Mapping, is_harness: bool) -> Text:
    if checks := assessed.evaluation.right_when:
        return line("passing every one of the checks ", joined(", ", map(quoted, checks)))
    if assessed.evaluation.cutoff:
        score, label = _column(mapping, "positive_score"), _column(mapping, "label")
        return line("comparing ", score, ", at the cutoff, with ", label)
    if assessed.kind.has_classes:
        return _comparison(mapping)
    if "outcome" in mapping.columns:
        return _column(mapping, "outcome")
    if "label" in mapping.columns and ("prediction" in mapping.columns or not is_harness):
        return joined(", ", [_comparison(mapping), _MATCHES.get(shown_text(mapping.options.get("match", "")))])
    picked = [line(f"{key} ", quoted(value)) for key, value in mapping.options.items() if key not in TABLE_OPTIONS]
    if picked:
        return line("the harness's own scores, for the ", joined(" and the ", picked))
    return "the harness's own scores"


def _comparison(mapping: Mapping) -> Text:
    return line("comparing ", _column(mapping, "prediction"), " with ", _column(mapping, "label"))


def _column(mapping: Mapping, role: str) -> Text:
    """A mapping does not list the columns that a harness supplies."""
    if role in mapping.columns:
        return line("the column ", quoted(mapping.columns[role]))
    return f"the harness's {role.replace('_', ' ')}"


def _listed_words(assessed: AssessedEvaluation, mapping: Mapping) -> Text | None:
    right, wrong, nouns = mapping.values.get("right"), mapping.values.get("wrong"), assessed.nouns
    if right and wrong:
        return line(_any_of(right), f" is {nouns.right}, ", _any_of(wrong), f" {nouns.wrong}")
    if right:
        return line(_any_of(right), f" is {nouns.right}")
    if wrong:
        return line(_any_of(wrong), f" is {nouns.wrong}")
    return None


def _any_of(words: list[Shown]) -> Text:
    listed = cap(words, _MOST_WORDS)
    names = [named(shown_text(word) or "an empty cell") for word in listed.shown]
    if listed.more:
        names.append(line(f"{listed.more:,} more"))
    return joined(" or ", names)
