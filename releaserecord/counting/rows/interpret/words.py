"""Reads a file's own words as outcomes. Each distinct combination of words is read once, however many rows have it."""

import re
from collections.abc import Mapping
from enum import StrEnum

from releaserecord.bundle.keys.rows import Values
from releaserecord.record.counted.outcome import Outcome, Scope, State
from releaserecord.record.counted.terms import Terms
from releaserecord.record.kinds import Kind, kind_of
from releaserecord.text import fold

SAME = "\x01same"
DIFFERENT = "\x01different"
"""These two stand in for free text once a label and a prediction have been compared."""

TRUTH = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
OUTCOMES = {
    **dict.fromkeys(("right", "correct", "true", "1", "yes", SAME), "right"),
    **dict.fromkeys(("wrong", "incorrect", "false", "0", "no", DIFFERENT), "wrong"),
    **dict.fromkeys(("unlabelled", ""), "unlabelled"),
    "escalated": "escalated",
    "errored": "errored",
}
"""The words that need no mapping, and what each means."""
CONTRADICTION = "contradiction"
"""Stands in for a role when each cell can be read, but the outcome contradicts the label and the prediction."""
RIGHT_WHEN = "right_when"
"""Stands in for a role whose word the checks give. The outcome column then says only whether there is an answer."""
UNJUDGED = "unjudged"
"""The same, for those of the checks that no model judged, which no audit can overrule."""
QUALITY = "quality"
"""Stands in for a role whose word is a `Grade`. The outcome column then says only whether there is an answer."""

MARKERS = ("na", "n/a", "#n/a", "<na>", "nan", "nat", "null", "(null)", "none", "nil", "undefined", "\\n", "-")
"""What programs and people write in a cell that has no value."""
NO_ANSWER = ("escalated", "errored")
PASS_AND_FAIL = {"pass": "right", "passed": "right", "fail": "wrong", "failed": "wrong"}
VERDICT_WORDS = frozenset({*PASS_AND_FAIL, "right", "wrong", "correct", "incorrect"})
"""These say whether a check passed, so `expect: false` must not turn them round."""
_ANSWERED = ("answered", "ok", "success", "completed")
"""Beside a quality, these say no more than that there is an answer."""
_SAME_TRUTH = {"1": "true", "true": "1", "0": "false", "false": "0"}
_IS_RIGHT = {"right": True, "wrong": False}

Words = Mapping[str, str]
"""Role → one row's folded word. A score's word is a `Reach`."""


class Reach(StrEnum):
    """Whether a score reaches its threshold or cutoff."""

    YES = "yes"
    NO = "no"
    EMPTY = "empty"
    UNREADABLE = "unreadable"


class Grade(StrEnum):
    """How an answer's quality stands against the limit."""

    GOOD = "good"
    POOR = "poor"
    BEYOND = "beyond"
    """Past the worse end of the range. That is poor in a row that is left out, and no grade in any other."""
    MISSING = "missing"


class Unreadable(Exception):
    """The cell of this role cannot be read."""

    def __init__(self, role: str) -> None:
        self.role = role


class Vocabulary:
    """What the words of one file mean. Every word here is folded."""

    def __init__(
        self,
        terms: Terms,
        values: Values,
        formats_words: Mapping[str, str],
        is_format_1: bool = False,
        is_before_format_3: bool = False,
    ) -> None:
        self.terms = terms
        self.classes = _classes_by_word(terms)
        self.listed = _listed_words(values)
        if not is_format_1:
            self.classes = _truth_values_as(self.classes) | self.classes
            self.listed = _truth_values_as(self.listed) | self.listed
        self.outcomes = OUTCOMES | dict(formats_words) | self.listed
        if kind_of(terms).is_graded:
            self.outcomes = dict.fromkeys(_ANSWERED, "right") | self.outcomes
        elif not is_before_format_3:
            # Beside a quality, `failed` more likely says that there is no answer.
            self.outcomes = PASS_AND_FAIL | self.outcomes
        # A bundle may swap true and false for its outcome column. A check has `expect` for that.
        self.check_words = PASS_AND_FAIL | self.outcomes | dict(formats_words) | OUTCOMES
        # A label or prediction cell may hold one of our words too, unless that is the name of a class.
        ours = {word: word for word in ("unlabelled", *NO_ANSWER) if word not in self.classes}
        gaps = ours | self.listed
        self.no_answer = {"": "escalated"} | {word: meaning for word, meaning in gaps.items() if meaning in NO_ANSWER}
        self.no_label = {""} | {word for word, meaning in gaps.items() if meaning == "unlabelled"}
        if not is_format_1:
            # A program writes one marker for every empty cell, whichever column it is in.
            self.no_answer |= dict.fromkeys(self.no_label.intersection(MARKERS), "escalated")

    @property
    def unexplained_markers(self) -> list[str]:
        """The markers of which `values` does not say whether they are gaps or real answers."""
        return [word for word in MARKERS if word not in self.listed]

    def read(self, cells: Mapping[str, str], kept: bool) -> Outcome:
        """The outcome of a row, from its cell for each role that the file has. Raises Unreadable."""
        words = {role: fold(cell) for role, cell in cells.items()}
        if not kept:
            return self._outside("left_out", words)
        if not _truth(words.get("eligible", "true"), "eligible"):
            return self._outside("ineligible", words)
        return self._eligible(words)

    def _outside(self, scope: Scope, words: Words) -> Outcome:
        """A row that is in no denominator is only looked through for its result, so it need not be readable."""
        if words.get(QUALITY) == Grade.BEYOND:
            words = {**words, QUALITY: Grade.POOR}
        try:
            outcome = self._eligible(words)
        except Unreadable:
            return Outcome(scope, "unreadable")
        return Outcome(scope, outcome.state, outcome.right, outcome.label, is_poor=outcome.is_poor)

    def _eligible(self, words: Words) -> Outcome:
        meaning = self.outcomes.get(words.get("outcome", ""))
        if meaning is None:
            raise Unreadable("outcome")
        state = self._state(words, meaning)
        outcome = Outcome("eligible", state, label=self._label(words), sampled=_is_marked(words, "sampled"))
        outcome = outcome._replace(audit_label=self._label(words, "audit"))
        if RIGHT_WHEN in words:
            meaning = OUTCOMES[words[RIGHT_WHEN]]
        if state == "answered" and QUALITY in words:
            is_graded = words[QUALITY] in (Grade.GOOD, Grade.POOR)
            outcome = outcome._replace(right=is_graded or None, is_poor=words[QUALITY] == Grade.POOR)
        elif state == "answered":
            outcome = self._with_answer(outcome, words, _IS_RIGHT.get(meaning))
        outcome = _after_errors(outcome, words, kind_of(self.terms))
        if outcome.state != "answered":
            return outcome._replace(review=self._review(words))
        if not _meets_threshold(words):
            outcome = outcome._replace(state="withheld", review=self._review(words))
        if self.classes:
            return outcome
        return outcome._replace(audit=self._audit(words, outcome), fails_a_check=words.get(UNJUDGED) == DIFFERENT)

    def _state(self, words: Words, meaning: str) -> State:
        """Whether there is an answer, before any threshold. Any one column can say that there is none."""
        said = {meaning}
        if "prediction" in words:
            said.add(self.no_answer.get(words["prediction"], "answered"))
        if _is_marked(words, "abstained") or words.get("positive_score") == Reach.EMPTY:
            said.add("escalated")
        if "errored" in said:
            return "errored"
        if "escalated" in said:
            return "escalated"
        return "answered"

    def _label(self, words: Words, role: str = "label") -> str | None:
        if not self.classes or words.get(role, "") in self.no_label:
            return None
        return self._class_in(words, role)

    def _with_answer(self, outcome: Outcome, words: Words, stated_right: bool | None) -> Outcome:
        """Adds `right` and `prediction`. `stated_right` is what the outcome column says, if anything."""
        if not self.classes:
            return outcome._replace(right=stated_right)
        prediction = self._prediction(words)
        if outcome.label is None:
            return outcome._replace(prediction=prediction)
        right = outcome.label == prediction
        # Under a cutoff the file's outcome may be that of another cutoff.
        if stated_right not in (None, right) and self.terms.cutoff is None:
            raise Unreadable(CONTRADICTION)
        return outcome._replace(right=right, prediction=prediction)

    def _prediction(self, words: Words) -> str:
        if self.terms.cutoff is None:
            return self._class_in(words, "prediction")
        if words["positive_score"] == Reach.YES:
            return str(self.terms.positive_class)
        if words["positive_score"] == Reach.NO:
            return self.terms.negative_class
        raise Unreadable("positive_score")

    def _class_in(self, words: Words, role: str) -> str:
        if words[role] not in self.classes:
            raise Unreadable(role)
        return self.classes[words[role]]

    def _audit(self, words: Words, outcome: Outcome) -> bool | None:
        """A withheld answer is in no audit, so its cell may hold anything. Only choosing a threshold needs it."""
        if not words.get("audit"):
            return None
        meaning = self.outcomes.get(words["audit"], "")
        if meaning in ("", *NO_ANSWER) and outcome.state == "answered":
            raise Unreadable("audit")
        return _IS_RIGHT.get(meaning)

    def _review(self, words: Words) -> str | None:
        if "review" not in words:
            return None
        if words["review"] == "unresolved":
            return "unresolved"
        meaning = self.outcomes.get(words["review"])
        if meaning is None:
            raise Unreadable("review")
        if meaning in _IS_RIGHT:
            return meaning
        return "unresolved"


def is_larger_number(word: str) -> bool:
    """Whether a folded word is a number over 1, beside which 1 and 0 are not plainly right and wrong."""
    return re.fullmatch("[0-9]+([.,][0-9]+)?", word) is not None and float(word.replace(",", ".")) > 1


def _after_errors(outcome: Outcome, words: Words, kind: Kind) -> Outcome:
    """A wrong or poor answer stays one, or a message such as `AssertionError` would take it out of the risk.

    An errored query fills none of its places, so its irrelevant hits gain nothing by going with it.
    """
    if outcome.is_bad and not kind.is_ranked:
        return outcome._replace(came_with_an_error=_is_marked(words, "error"))
    if _is_marked(words, "error"):
        return outcome._replace(state="errored", right=None, prediction=None)
    if _is_marked(words, "grading_error") and outcome.right:
        return outcome._replace(right=None, label=None)
    return outcome


def _classes_by_word(terms: Terms) -> dict[str, str]:
    """People who label write a class's name, so names are read too: unless one is the word for another class."""
    by_name = {fold(name): name for name in terms.classes}
    by_word = {fold(word): name for word, name in terms.class_words.items()}
    if any(by_name.get(word, name) != name for word, name in (_truth_values_as(by_word) | by_word).items()):
        return by_word
    return by_name | by_word


def words_to_write(terms: Terms) -> list[str]:
    """For people who label: each class's name or, where that would not be read as it, its word."""
    read_as = _classes_by_word(terms)
    words = {name: word for word, name in terms.class_words.items()}
    return [name if read_as.get(fold(name)) == name else words.get(name, name) for name in terms.classes]


def _truth_values_as(meanings: dict[str, str]) -> dict[str, str]:
    """`True` means what `1` does, and `1` what `True` does, as one column may have been saved as each."""
    return {other: meanings[word] for word, other in _SAME_TRUTH.items() if word in meanings}


def _listed_words(values: Values) -> dict[str, str]:
    """The words that the bundle lists, and what each means."""
    listed = {}
    for meaning in Values.model_fields:
        for word in getattr(values, meaning):
            listed[fold(word)] = meaning
    return listed


def _meets_threshold(words: Words) -> bool:
    reach = words.get("score", Reach.YES)
    if reach not in (Reach.YES, Reach.NO):
        raise Unreadable("score")
    return reach == Reach.YES


def _is_marked(words: Words, role: str) -> bool:
    """An empty cell marks nothing, and neither does a column that is not there."""
    return _truth(words.get(role) or "false", role)


def _truth(word: str, role: str) -> bool:
    if word not in TRUTH:
        raise Unreadable(role)
    return TRUTH[word]
