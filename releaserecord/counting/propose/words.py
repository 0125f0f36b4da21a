"""Guesses what a file's own words mean."""

from dataclasses import dataclass, field

from releaserecord.counting.propose.contents import ColumnContents
from releaserecord.counting.propose.names import is_name
from releaserecord.counting.propose.roles import Roles
from releaserecord.counting.propose.verdicts import letter_meanings
from releaserecord.counting.readers import Reader
from releaserecord.counting.rows.interpret.everyday import usual_meaning
from releaserecord.counting.rows.interpret.words import OUTCOMES, is_larger_number
from releaserecord.counting.telling import NO_ERROR
from releaserecord.text import fold

_NO_ANSWER = ("escalated", "errored")
_MOST_UNPLACED = 12


@dataclass
class Words:
    """The words of a file that a bundle has to explain."""

    by_meaning: dict[str, list[str]] = field(default_factory=dict)
    """For `rows.values`."""
    unplaced: list[str] = field(default_factory=list)
    """Outcome words whose meaning only the user knows."""
    classes: list[str] = field(default_factory=list)


def propose_words(roles: Roles, reader: Reader) -> Words:
    """Sorts the values of the label, prediction and outcome columns."""
    words = Words()
    classes = {fold(word): word for word in roles.values_of("label")}
    for word in roles.values_of("prediction"):
        meaning = usual_meaning(word)
        if meaning in _NO_ANSWER and fold(word) not in classes:
            words.by_meaning.setdefault(meaning, []).append(word)
        elif fold(word) not in _NO_ANSWER:
            classes.setdefault(fold(word), word)
    if roles.kind.has_classes:
        words.classes = sorted(word for folded, word in classes.items() if folded not in ("", "unlabelled"))
    elif roles.has("outcome"):
        _place_outcomes(words, roles.columns["outcome"], reader)
    return words


def _place_outcomes(words: Words, outcome: ColumnContents, reader: Reader) -> None:
    letters = letter_meanings(outcome)
    known = {*OUTCOMES, *reader.outcome_words}
    if any(map(is_larger_number, outcome.words)):
        known -= {"0", "1"}
    for word in outcome.values:
        if fold(word) in known:
            continue
        meaning = letters.get(fold(word)) or usual_meaning(word)
        if meaning:
            words.by_meaning.setdefault(meaning, []).append(word)
        elif is_name(word) and len(words.unplaced) < _MOST_UNPLACED:
            words.unplaced.append(word)


def may_go_unanswered(roles: Roles, words: Words) -> bool:
    """Whether anything in the file suggests that the system does not answer every request."""
    if roles.has("score", "abstained") or words.unplaced:
        return True
    errors = roles.columns.get("error")
    if "error" in roles.questions or (errors and errors.words.difference(NO_ERROR)):
        return True
    predictions = set(map(fold, roles.values_of("prediction")))
    meanings = {*predictions, *map(fold, roles.values_of("outcome")), *words.by_meaning}
    return "" in predictions or not meanings.isdisjoint(_NO_ANSWER)
