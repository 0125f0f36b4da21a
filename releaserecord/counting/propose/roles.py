"""Guesses each column's role from its name and values, and the kind of evaluation from the roles."""

import re

from releaserecord.bundle import limits
from releaserecord.bundle.keys.rows import Columns
from releaserecord.counting.propose.contents import ColumnContents, Contents
from releaserecord.counting.propose.names import GRADERS_MARK, USUAL_NAMES, is_name
from releaserecord.counting.propose.verdicts import (
    flags_of_success,
    holds_flags,
    holds_verdicts,
    is_by_judge,
    is_by_person,
    overall_verdicts,
)
from releaserecord.counting.readers.loaded import header_key
from releaserecord.counting.readers.numbers import looks_like_count, looks_like_number
from releaserecord.counting.rows.interpret.everyday import usual_meaning
from releaserecord.counting.rows.interpret.words import NO_ANSWER, TRUTH
from releaserecord.counting.telling import ERROR_ROLES, NO_ERROR, REPEAT_NUMBER, REQUEST, calls_for
from releaserecord.record.kinds.answers import ANSWERS
from releaserecord.record.kinds.classes import CLASSES
from releaserecord.record.kinds.ranking import RANKING
from releaserecord.text import fold

_TAKEN_BY_NAME = [role for role in Columns.model_fields if role not in ERROR_ROLES]
_COUNT = r"n|cnt|freq(uency)?|weight|total|count\b.*|((n|num|number of|total) )?(requests?|rows?|cases?)( count)?"
_PROBABILITY = re.compile(r"[01]|0?[.,][0-9]+|1[.,]0+|[0-9.]+e-[0-9]+")
_MOST_OUTCOME_WORDS = 8
_FEW_VALUES = 30
"""An id with no more values than this may name a model or a team, and not a request."""


class Roles:
    """The columns that have been given roles, and the kind of evaluation that they suggest."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self.columns: dict[str, ColumnContents] = {}
        self.kind = ANSWERS
        self.possible_outcomes: list[ColumnContents] = []
        """The columns whose values look like verdicts, where no column's name says that it is the outcome."""
        self.questions: dict[str, list[ColumnContents]] = {}
        """Role → the columns with a telling name, where only the user can say which of them, if any, is meant."""
        self._take_by_exact_name()
        if not contents.reader.is_harness:
            self._take_judge_and_audit()
            self._take_by_usual_name()
            self._group_repeats()
            self._settle_kind()
            self._settle_outcome()
            self._settle_errors()
            self._ask_for_group()

    @property
    def free(self) -> list[ColumnContents]:
        """The columns that have no role."""
        return [column for column in self._contents.columns if column not in self.columns.values()]

    @property
    def show_results(self) -> bool:
        """Whether the file plainly says which answers were right. A flag of any name does not."""
        if self.kind is not ANSWERS or self._has_pair:
            return True
        outcome = self.columns.get("outcome")
        return outcome is not None and (
            holds_verdicts(outcome) or (holds_flags(outcome) and not self.possible_outcomes)
        )

    @property
    def _has_pair(self) -> bool:
        return self.has("label") and self.has("prediction")

    def unusable(self) -> list[str]:
        """The roles whose own name is that of a column that is repeated, or cannot be read."""
        readable = {header_key(column.name) for column in self._contents.columns}
        unreadable = set(map(header_key, self._contents.header)) - readable
        return [role for role in _TAKEN_BY_NAME if header_key(role) in unreadable and not self.has(role)]

    def has(self, *roles: str) -> bool:
        """Whether any of these roles has a column."""
        return any(role in self.columns for role in roles)

    def values_of(self, role: str) -> list[str]:
        """The commonest values in a role's column, if it has one."""
        if role not in self.columns:
            return []
        return list(self.columns[role].values)

    def possible_count(self) -> ColumnContents | None:
        """A column that may say how many requests each row stands for."""
        if self.has("id", "count"):
            return None
        for column in self._contents.columns:
            if column.is_named(_COUNT) and all(map(looks_like_count, column.values)):
                return column
        return None

    def _take_by_exact_name(self) -> None:
        for role in _TAKEN_BY_NAME:
            for column in self._contents.columns:
                if header_key(column.name) == header_key(role):
                    self.columns[role] = column

    def _take_judge_and_audit(self) -> None:
        """Beside a judge's verdicts, people's are the outcome if no answer lacks one, and otherwise the audit."""
        verdicts = overall_verdicts(self.free)
        by_judge = next(filter(is_by_judge, verdicts), None)
        by_people = next(filter(is_by_person, verdicts), None)
        if by_judge is None or self.has("outcome") or self._has_pair:
            return
        if by_people and "" not in by_people.values and not self.has("audit"):
            self.columns["outcome"] = by_people
            return
        self.columns["outcome"] = by_judge
        if by_people:
            self.columns.setdefault("audit", by_people)

    def _take_by_usual_name(self) -> None:
        for role, usual in USUAL_NAMES.items():
            fitting = [column for column in self.free if column.is_named(usual) and self._values_fit(role, column)]
            if fitting:
                self.columns.setdefault(role, min(fitting, key=lambda column: column.name.count(".")))

    def _values_fit(self, role: str, column: ColumnContents) -> bool:
        if role == "id":
            return self.has("group") or not column.mostly_repeats
        if role == "score":
            are_numbers = all(map(looks_like_number, column.words))
            return len(column.values) > 2 and are_numbers and not GRADERS_MARK.match(column.name)
        if role in ("outcome", "abstained"):
            return len(column.values) <= _MOST_OUTCOME_WORDS and all(map(is_name, column.values))
        return True

    def _group_repeats(self) -> None:
        """Several runs of one request are a group. Read as independent, they would narrow every bound."""
        if self.has("group"):
            return
        candidates = self.free
        run_number = next((column for column in candidates if column.is_named(REPEAT_NUMBER)), None)
        if run_number and self.has("id"):
            candidates.insert(0, self.columns["id"])
        group = next(filter(self._names_repeated_requests, candidates), None)
        if group is None:
            return
        self.columns["group"] = group
        if run_number and self.columns.get("id") in (None, group):
            self.columns["id"] = run_number

    def _names_repeated_requests(self, column: ColumnContents) -> bool:
        if len(column.values) < 2 or not column.mostly_repeats:
            return False
        if column.is_named(f"id|{REQUEST}"):
            return True
        return not self.has("id") and len(column.values) > _FEW_VALUES and column.is_named(USUAL_NAMES["id"])

    def _settle_kind(self) -> None:
        if {"group", "rank", "outcome"} <= self.columns.keys():
            self.kind = RANKING
            return
        self.columns.pop("rank", None)
        if not self.has("prediction", "outcome", "positive_score"):
            self._take_probability_for_a_cutoff()
        if self.has("prediction", "positive_score") and self._labels_are_classes() and self._predicts_classes():
            self.kind = CLASSES

    def _labels_are_classes(self) -> bool:
        labels = self.values_of("label")
        most_classes = min(limits.CLASSES, max(3, self._contents.rows // 3))
        return 2 <= len(labels) <= most_classes and all(map(is_name, labels))

    def _predicts_classes(self) -> bool:
        """A classifier may predict a class or two that no row has. Anything more is a reply in its own words."""
        labels = self.columns["label"].words
        others = [word for word in self.values_of("prediction") if word and fold(word) not in labels]
        answers = [word for word in others if usual_meaning(word) not in NO_ANSWER]
        are_few = len(answers) <= max(3, len(labels) // 2)
        return are_few and all(is_name(word) and len(word.split()) <= 2 for word in answers)

    def _take_probability_for_a_cutoff(self) -> None:
        """A two-class file often has only the truth and a probability, from which a cutoff makes the prediction."""
        score = self.columns.get("score") or _only(list(filter(_holds_probabilities, self.free)))
        if score is None:
            return
        label = self.columns.get("label")
        # Beside a confidence, an unnamed flag more likely says whether the answer was right.
        if label is None and not score.is_named("(.* )?conf(idence)?"):
            label = _only(list(filter(holds_flags, self.free)))
        if label and len(label.words) == 2 and all(map(is_name, label.values)):
            self.columns.pop("score", None)
            self.columns["label"] = label
            self.columns["positive_score"] = score

    def _settle_outcome(self) -> None:
        if self.kind is not ANSWERS:
            return
        if not self.has("outcome"):
            self.possible_outcomes = self._verdict_columns()
            if len(self.possible_outcomes) == 1:
                self.columns["outcome"] = self.possible_outcomes[0]
        if self.has("outcome"):
            self.columns.pop("label", None)

    def _settle_errors(self) -> None:
        """A column with no error is mapped too, for the next run. One of numbers may say how far off a guess was."""
        for role in ERROR_ROLES:
            telling = [column for column in self.free if calls_for(role, column.name)]
            candidates = [column for column in telling if column.words.difference(NO_ERROR)] or telling[:1]
            if len(candidates) == 1 and not _holds_amounts(candidates[0]):
                self.columns[role] = candidates[0]
            elif candidates:
                self.questions[role] = candidates

    def _ask_for_group(self) -> None:
        repeats = [column for column in self.free if calls_for("group", column.name) and len(column.words) > 1]
        if repeats and not self.has("group"):
            self.questions["group"] = repeats

    def _verdict_columns(self) -> list[ColumnContents]:
        """Words such as `pass` come first. A flag could be about anything, so it never displaces comparable answers."""
        candidates = self.free
        if self.has("label") and not self.has("prediction"):
            candidates.append(self.columns["label"])
        verdicts = list(filter(holds_verdicts, candidates))
        if verdicts or (self._has_pair and all(map(is_name, self.values_of("prediction")))):
            return verdicts
        return flags_of_success(self.free)


def _holds_amounts(column: ColumnContents) -> bool:
    return any(map(looks_like_number, column.words - TRUTH.keys()))


def _holds_probabilities(column: ColumnContents) -> bool:
    return not holds_flags(column) and bool(column.words) and all(map(_PROBABILITY.fullmatch, column.words))


def _only(columns: list[ColumnContents]) -> ColumnContents | None:
    return columns[0] if len(columns) == 1 else None
