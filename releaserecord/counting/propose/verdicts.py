"""Knows a column of verdicts by its values."""

from collections.abc import Iterable

from releaserecord.counting.propose.contents import ColumnContents
from releaserecord.counting.rows.interpret.words import TRUTH

_WORDS = {"pass", "passed", "fail", "failed", "correct", "incorrect", "right", "wrong"}
_LETTERS = {"c": "right", "i": "wrong"}
_OTHER_LETTERS = {"p", "n"}
"""Partly right, and no answer. What they count as is the user's choice."""
_TRUE_IS_BAD = r".*(error|wrong|incorrect|fail|hallucinat|toxic|unsafe|harm|refus|violat|flag|\bnot\b).*"
_JUDGE = r"(.* )?(judge[ds]?|grader|llm|gpt\S*|claude|gemini|autorater)( .*)?"
_PERSON = r"(.* )?(human|person|people|audit(ed|or)?|annotator|expert|manual)( .*)?"
_VERDICT = r"\S+|.*\b(ok|correct|right|verdict|label|grade|pass(ed)?|result|outcome|says|eval|judge?ment|judge)"


def letter_meanings(column: ColumnContents) -> dict[str, str]:
    """What C and I mean, in a column of such grades. Empty for any other, where C may follow A and B."""
    if _LETTERS.keys() <= column.results <= {*_LETTERS, *_OTHER_LETTERS}:
        return _LETTERS
    return {}


def holds_verdicts(column: ColumnContents) -> bool:
    """Whether its words themselves say right or wrong."""
    results = column.results
    return bool(letter_meanings(column)) or (bool(results) and results <= _WORDS)


def holds_flags(column: ColumnContents) -> bool:
    """Whether it says true or false, of something that only its name tells."""
    results = column.results
    return bool(results) and results <= TRUTH.keys()


def flags_of_success(columns: Iterable[ColumnContents]) -> list[ColumnContents]:
    """The columns of flags in which true could mean right."""
    return [column for column in columns if holds_flags(column) and not column.is_named(_TRUE_IS_BAD)]


def is_by_judge(column: ColumnContents) -> bool:
    """Whether its name says that a model filled it in."""
    return column.is_named(_JUDGE) and not is_by_person(column)


def is_by_person(column: ColumnContents) -> bool:
    """Whether its name says that people filled it in."""
    return column.is_named(_PERSON)


def overall_verdicts(columns: list[ColumnContents]) -> list[ColumnContents]:
    """The columns that could say whether the whole answer was right, unlike `judge_grounded`."""
    verdicts = [*filter(holds_verdicts, columns), *flags_of_success(columns)]
    return [column for column in verdicts if column.is_named(_VERDICT)]
