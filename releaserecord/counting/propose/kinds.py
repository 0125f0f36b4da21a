"""Which kinds of evaluation a file could be, by the roles that its columns' names give."""

from collections.abc import Mapping

from releaserecord.counting.propose.candidates import could_be, could_be_classes, named, suggested
from releaserecord.counting.propose.contents import ColumnContents, Contents
from releaserecord.counting.propose.names import OF_A_CLASS, OF_AN_ANSWER, QUALITY, is_name
from releaserecord.counting.rows.interpret.everyday import usual_meaning
from releaserecord.counting.rows.interpret.words import NO_ANSWER
from releaserecord.record.kinds import Kind
from releaserecord.record.kinds.answers import ANSWERS
from releaserecord.record.kinds.classes import CLASSES
from releaserecord.record.kinds.ranking import RANKING
from releaserecord.record.kinds.scores import SCORES
from releaserecord.text import fold_value


def possible_kinds(contents: Contents, taken: Mapping[str, ColumnContents]) -> list[Kind]:
    """The likeliest comes first. `taken` has the roles that are settled."""
    if contents.reader.judgements:
        return [RANKING]
    if contents.reader.is_harness:
        return _of_a_harness(taken.get("outcome"))
    free = [column for column in contents.columns if column not in taken.values()]

    def having(role: str) -> list[ColumnContents]:
        return [taken[role]] if role in taken else named(role, free)

    has_outcome = bool(having("outcome"))
    if having("retrieved") and having("relevant"):
        # A test of the whole assistant also keeps what was retrieved.
        return [RANKING, *(kind for kind, role in ((ANSWERS, "outcome"), (SCORES, QUALITY)) if having(role))]
    if having("rank") and having("group"):
        return [RANKING]
    if having("label") and having("prediction"):
        kinds = _of_a_pair(having("label")[0], having("prediction")[0], contents.rows)
        return _beside_an_outcome(kinds) if has_outcome else kinds
    if has_outcome:
        return [ANSWERS]
    if any(map(_is_two_classes, having("label"))) and having("positive_score"):
        return [CLASSES]
    has_verdicts = any(column.holds_verdicts or column.holds_flags for column in free)
    if having(QUALITY):
        return [SCORES, ANSWERS] if has_verdicts else [SCORES]
    return _not_ruled_out(free, contents.rows, has_verdicts)


def _of_a_harness(outcome: ColumnContents | None) -> list[Kind]:
    """Its scorer may give a number where others give a verdict."""
    return [SCORES, ANSWERS] if outcome and outcome.holds_amounts else [ANSWERS]


def _of_a_pair(label: ColumnContents, prediction: ColumnContents, rows: int) -> list[Kind]:
    if prediction.is_named(OF_AN_ANSWER):
        return [ANSWERS]
    if _is_two_classes(label) and prediction.holds_fractions:
        return [CLASSES]
    are_classes = could_be_classes(label, rows) and _predicts_classes(label, prediction)
    if not (label.holds_amounts and prediction.holds_amounts):
        return [CLASSES] if are_classes else [ANSWERS]
    if are_classes:
        return [CLASSES] if prediction.is_named(OF_A_CLASS) else [CLASSES, SCORES, ANSWERS]
    return [SCORES, ANSWERS]


def _beside_an_outcome(kinds: list[Kind]) -> list[Kind]:
    """The outcome says that answers are right or wrong."""
    return [kind for kind in kinds if not kind.is_graded] or [ANSWERS]


def _is_two_classes(label: ColumnContents) -> bool:
    return len(label.results) == 2 and not label.holds_verdicts and all(map(is_name, label.values))


def _predicts_classes(label: ColumnContents, prediction: ColumnContents) -> bool:
    """A classifier may predict a class or two that no row has. Anything more is a reply in its own words."""
    labels = set(map(fold_value, label.values))
    others = [word for word in prediction.values if word and fold_value(word) not in labels]
    answers = [word for word in others if usual_meaning(word) not in NO_ANSWER]
    are_few = len(answers) <= max(3, len(labels) // 2) and not prediction.holds_fractions
    return are_few and all(is_name(word) and len(word.split()) <= 2 for word in answers)


def _not_ruled_out(columns: list[ColumnContents], rows: int, has_verdicts: bool) -> list[Kind]:
    """For a file whose names say too little."""
    if any(column.holds_verdicts or column.holds_flags for column in suggested("outcome", columns)):
        return [ANSWERS]
    kinds = [ANSWERS]
    if any(could_be(QUALITY, column) for column in columns):
        kinds.insert(0 if suggested(QUALITY, columns) and not has_verdicts else len(kinds), SCORES)
    if len(columns) > 1 and any(could_be_classes(column, rows) for column in columns):
        kinds.insert(0 if named("positive_score", columns) else len(kinds), CLASSES)
    if has_lists(columns) or suggested("rank", columns):
        kinds.append(RANKING)
    return kinds


def has_lists(columns: list[ColumnContents]) -> bool:
    """Whether there is a column of lists for the hits, and another for the relevant items."""
    return sum(could_be("retrieved", column) for column in columns) > 1
