"""Sorts a file's own words into those whose meaning is plain, and those that the user must explain."""

from dataclasses import dataclass, field
from itertools import islice

from releaserecord.counting.propose.contents import ColumnContents, Contents
from releaserecord.counting.propose.names import is_name
from releaserecord.counting.propose.roles import Roles
from releaserecord.counting.readers import Reader
from releaserecord.counting.rows.interpret.everyday import usual_meaning
from releaserecord.counting.rows.interpret.words import MARKERS, NO_ANSWER, OUTCOMES, is_larger_number
from releaserecord.counting.telling import NO_ERROR
from releaserecord.text import fold, fold_value

_LETTERS = {"c": "right", "i": "wrong"}
_MAY_BE_A_CLASS = ("none", "nil", "-")
_MOST_WORDS = 50
"""Of one column. `check` names any other that it cannot read."""


@dataclass
class Words:
    """The words of a file that a bundle has to explain."""

    by_meaning: dict[str, list[str]] = field(default_factory=dict)
    """For `rows.values`."""
    unplaced: list[str] = field(default_factory=list)
    """Those whose meaning only the user knows."""
    classes: list[str] = field(default_factory=list)

    def add(self, word: str, meaning: str | None) -> None:
        """Lists a word once. Free text is never listed, as the bundle would hold it."""
        listed = [*self.unplaced, *(one for words in self.by_meaning.values() for one in words)]
        if fold(word) in map(fold, listed):
            return
        if meaning:
            self.by_meaning.setdefault(meaning, []).append(word)
        elif is_name(word):
            self.unplaced.append(word)


def propose_words(contents: Contents, roles: Roles, others: list[ColumnContents]) -> Words:
    """Sorts the words of the columns of results. `others` are those of checks and measures."""
    words = Words()
    labels = set(map(fold, roles.values_of("label")))
    for word in roles.values_of("prediction"):
        if usual_meaning(word) in NO_ANSWER and fold(word) not in labels:
            words.add(word, usual_meaning(word))
    if roles.kind.has_classes:
        _list_classes(words, roles)
    if roles.has("outcome") and not (roles.kind.is_graded and contents.has_own_roles):
        _place_outcomes(words, roles, contents.reader)
    pair = [roles.columns[role] for role in ("label", "prediction") if role in roles.columns]
    if roles.kind.has_quality:
        others = others + pair
    elif len(pair) == 2 and not roles.kind.has_classes and not roles.has("outcome"):
        for marker in (word for column in pair for word in column.values if fold(word) in MARKERS):
            words.add(marker, None)
    for column in others:
        _place_gaps(words, contents, column)
    return words


def _list_classes(words: Words, roles: Roles) -> None:
    no_class = {"", "unlabelled", *(fold(word) for listed in words.by_meaning.values() for word in listed)}
    predictions = [word for word in roles.values_of("prediction") if fold(word) not in NO_ANSWER]
    classes: dict[str, str] = {}
    for word in roles.values_of("label") + predictions:
        if fold(word) in MARKERS and fold(word) not in _MAY_BE_A_CLASS:
            words.add(word, None)
        elif fold(word) not in no_class and is_name(word):
            classes.setdefault(fold_value(word), word)
    words.classes = sorted(classes.values(), key=lambda word: (len(word) if word.isdecimal() else 0, word))


def _place_outcomes(words: Words, roles: Roles, reader: Reader) -> None:
    outcome = roles.columns["outcome"]
    letters = _LETTERS if outcome.holds_letter_grades else {}
    known = {*OUTCOMES, *reader.outcome_words}
    if any(map(is_larger_number, outcome.words)):
        known -= {"0", "1"}
    for word in islice(outcome.values, _MOST_WORDS):
        if fold(word) not in known:
            words.add(word, letters.get(fold(word)) or usual_meaning(word))


def _place_gaps(words: Words, contents: Contents, column: ColumnContents) -> None:
    """A marker among numbers or flags is an empty cell. One on a single row is not among the commonest values."""
    has_no_digit = f"NOT regexp_matches({column.alias}, '[0-9]')"
    cells = f"SELECT DISTINCT {column.alias} AS cell FROM {contents.loaded.view} WHERE {has_no_digit}"
    for (word,) in contents.engine.all(f"SELECT tidy(cell) FROM ({cells}) ORDER BY 1 LIMIT {_MOST_WORDS}"):
        if fold(word) in MARKERS:
            words.add(word, "unlabelled")
        elif column.holds_amounts and fold(word) not in OUTCOMES:
            words.add(word, None)


def may_go_unanswered(roles: Roles, words: Words) -> bool:
    """Whether anything in the file suggests that the system does not answer every request."""
    if roles.has("score", "abstained") or words.unplaced or roles.needed:
        return True
    errors = roles.columns.get("error")
    if "error" in roles.questions or (errors and errors.words.difference(NO_ERROR)):
        return True
    predictions = set(map(fold, roles.values_of("prediction")))
    meanings = {*predictions, *map(fold, roles.values_of("outcome")), *words.by_meaning}
    return "" in predictions or not meanings.isdisjoint(NO_ANSWER)
