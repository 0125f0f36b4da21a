"""Reads a file's own words as outcomes. Each distinct combination of words is read once, however many rows have it."""

from collections.abc import Mapping
from typing import Any, Literal

from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.outcome import Outcome
from releaserecord.bundle.rows import Rows
from releaserecord.bundle.scalars import fold
from releaserecord.evidence.harnesses import inspect_ai

TRUTH = dict.fromkeys(("true", "1", "yes"), True) | dict.fromkeys(("false", "0", "no"), False)
SAME, DIFFERENT = "\x01same", "\x01different"
"""Stand in for free text once a label and a prediction have been compared."""
NO_ANSWER = ("escalated", "errored")
OUTCOMES = {word: "right" if truth else "wrong" for word, truth in TRUTH.items()}
OUTCOMES |= {"correct": "right", "incorrect": "wrong", "": "unlabelled", SAME: "right", DIFFERENT: "wrong"}
OUTCOMES |= {word: word for word in ("right", "wrong", "unlabelled", *NO_ANSWER)}


class Unreadable(Exception):
    """The cell of this role cannot be read."""

    def __init__(self, role: str) -> None:
        self.role = role


class Vocabulary:
    def __init__(self, evaluation: Evaluation, rows: Rows, file_format: str) -> None:
        self.evaluation = evaluation
        self.as_typed = [word for _, words in rows.values for word in words]
        self.listed = {fold(word): meaning for meaning, words in rows.values for word in words}
        self.outcomes = OUTCOMES | (inspect_ai.WORDS if file_format == "inspect" else {}) | self.listed
        self.classes = {fold(name): name for name in evaluation.classes}
        own = {word: word for word in ("unlabelled", *NO_ANSWER) if word not in self.classes} | self.listed
        self.no_answer = {"": "escalated"} | {word: meaning for word, meaning in own.items() if meaning in NO_ANSWER}
        self.no_label = {""} | {word for word, meaning in own.items() if meaning == "unlabelled"}

    def read(self, cells: Mapping[str, Any]) -> Outcome:
        """`cells` has a word for each role in the file, and the flags `kept`, `meets` and `cut`."""
        words = {role: fold(cell) for role, cell in cells.items() if isinstance(cell, str)}
        scope: Literal["eligible", "ineligible", "left_out"] = "left_out"
        if cells["kept"]:
            scope = "eligible" if _flag(words, "eligible", blank=None, absent=True) else "ineligible"
        if scope == "eligible":
            return self._eligible(words, cells)
        try:  # rows outside every denominator are only looked through for errors
            outcome = self._eligible(words, cells)
        except Unreadable:
            return Outcome(scope, "escalated")
        return Outcome(scope, "answered" if outcome.state == "answered" else "escalated", outcome.right)

    def _eligible(self, words: Mapping[str, str], cells: Mapping[str, Any]) -> Outcome:
        has_classes = bool(self.classes)
        meaning = self.outcomes.get(words.get("outcome", ""))
        if meaning is None:
            raise Unreadable("outcome")
        stops = {meaning, self.no_answer.get(words["prediction"]) if "prediction" in words else None}
        if _flag(words, "abstained", blank=False, absent=False) or cells.get("cut") == "empty":
            stops.add("escalated")
        label = None
        if has_classes and words["label"] not in self.no_label and (label := self.classes.get(words["label"])) is None:
            raise Unreadable("label")
        sampled = _flag(words, "sampled", blank=False, absent=False)
        if stops.intersection(NO_ANSWER):
            state: Literal["errored", "escalated"] = "errored" if "errored" in stops else "escalated"
            return Outcome("eligible", state, label=label, sampled=sampled, review=self._review(words))
        prediction = self._prediction(words, cells) if has_classes else None
        right = (
            (None if label is None else label == prediction)
            if has_classes
            else {"right": True, "wrong": False}.get(meaning or "")
        )
        if right is not None and meaning == ("wrong" if right else "right") and "cut" not in cells:
            raise Unreadable("contradiction")
        if cells.get("meets") == "unreadable":
            raise Unreadable("score")
        if cells.get("meets") == "no":
            return Outcome("eligible", "withheld", right, label, prediction, sampled, self._review(words))
        return Outcome("eligible", "answered", right, label, prediction, sampled)

    def _prediction(self, words: Mapping[str, str], cells: Mapping[str, Any]) -> str:
        if "cut" not in cells:
            if words["prediction"] not in self.classes:
                raise Unreadable("prediction")
            return self.classes[words["prediction"]]
        if cells["cut"] == "unreadable":
            raise Unreadable("positive_score")
        positive = self.evaluation.positive_class
        return next(name for name in self.evaluation.classes if (name == positive) == (cells["cut"] == "yes"))

    def _review(self, words: Mapping[str, str]) -> str | None:
        if "review" not in words:
            return None
        meaning = "unlabelled" if words["review"] == "unresolved" else self.outcomes.get(words["review"])
        if meaning is None:
            raise Unreadable("review")
        return meaning if meaning in ("right", "wrong") else "unresolved"


def _flag(words: Mapping[str, str], role: str, blank: bool | None, absent: bool) -> bool:
    if role not in words:
        return absent
    if (truth := TRUTH.get(words[role]) if words[role] else blank) is None:
        raise Unreadable(role)
    return truth
