"""Guesses each column's role from its name and values, and the kind of evaluation from the roles."""

import re

from releaserecord.bundle import limits
from releaserecord.bundle.rows import Columns
from releaserecord.counting.propose.contents import Column, Contents
from releaserecord.counting.readers.loaded import header_key
from releaserecord.counting.rows.everyday import REPEAT_NUMBER
from releaserecord.counting.rows.words import TRUTH
from releaserecord.record.terms import Kind
from releaserecord.text import fold

_THING = " (label|class|answer|intent|route|category)"
_USUAL_NAMES = {
    # In the order in which roles take columns: `conversation_id` is a group before it is an id.
    "group": r"(conversation|session|thread|dialog(ue)?|query)( id)?",
    "outcome": r"(is )?correct|grade|passed|success|verdict|result|ok|relevant|outcome",
    "id": r"(.* )?(id|uuid)|ticket|case|request",
    "label": rf"(true|gold|actual|expected|correct|human){_THING}|gold|actual|expected|"
    r"y( true)?|(ground )?truth|target|reference|label",
    "prediction": rf"(pred|predicted|model){_THING}|y (pred|hat)|pred(icted|iction)?|routed to",
    "score": r"(.* )?(confidence|conf|probability|prob|proba|score)",
    "abstained": r"(is )?(abstain(ed)?|abstention|escalated)",
}
_COUNT = r"n|cnt|freq(uency)?|weight|total|count\b.*|((n|num|number of|total) )?(requests?|rows?|cases?)( count)?"
_REQUEST = r"id|question|(task|question|problem|item|sample|example|doc|case|request|ticket) id"
_MOST_OUTCOME_WORDS = 8
_FEW_VALUES = 30
"""An id with no more values than this may name a model or a team, and not a request."""


class Roles:
    """The columns that have been given roles, and the kind of evaluation that they suggest."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self.columns: dict[str, Column] = {}
        self.kind: Kind = "answers"
        self._take_by_exact_name()
        if not contents.reader.is_harness:
            self._take_by_usual_name()
            self._group_repeats()
            self._settle_kind()

    @property
    def free(self) -> list[Column]:
        """The columns that have no role."""
        return [column for column in self._contents.columns if column not in self.columns.values()]

    def has(self, *roles: str) -> bool:
        """Whether any of these roles has a column."""
        return any(role in self.columns for role in roles)

    def values_of(self, role: str) -> list[str]:
        """The commonest values in a role's column, if it has one."""
        if role not in self.columns:
            return []
        return list(self.columns[role].values)

    def possible_count(self) -> Column | None:
        """A column that may say how many requests each row stands for."""
        if self.has("id", "count"):
            return None
        for column in self._contents.columns:
            if column.is_named(_COUNT) and all(fold(value).isdigit() for value in column.values):
                return column
        return None

    def _take_by_exact_name(self) -> None:
        for role in Columns.model_fields:
            for column in self._contents.columns:
                if header_key(column.name) == header_key(role):
                    self.columns[role] = column

    def _take_by_usual_name(self) -> None:
        for role, usual in _USUAL_NAMES.items():
            fitting = [column for column in self.free if column.is_named(usual) and self._values_fit(role, column)]
            if fitting:
                self.columns.setdefault(role, fitting[0])

    def _values_fit(self, role: str, column: Column) -> bool:
        if role == "id":
            return self.has("group") or not column.mostly_repeats
        if role == "score":
            return len(column.values) > 2 and all(re.fullmatch(r"[-+0-9.,eE]*", value) for value in column.values)
        if role in ("outcome", "abstained"):
            return len(column.values) <= _MOST_OUTCOME_WORDS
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

    def _names_repeated_requests(self, column: Column) -> bool:
        if len(column.values) < 2 or not column.mostly_repeats:
            return False
        if column.is_named(_REQUEST):
            return True
        return not self.has("id") and len(column.values) > _FEW_VALUES and column.is_named(_USUAL_NAMES["id"])

    def _settle_kind(self) -> None:
        if {"group", "rank", "outcome"} <= self.columns.keys():
            self.kind = "ranking"
            return
        self.columns.pop("rank", None)
        if self.has("score") and not self.has("prediction", "outcome"):
            self._take_score_for_a_cutoff()
        most_classes = min(limits.CLASSES, max(3, self._contents.rows // 3))
        if self.has("prediction", "positive_score") and 2 <= len(self.values_of("label")) <= most_classes:
            self.kind = "classes"
        elif self.has("outcome"):
            self.columns.pop("label", None)

    def _take_score_for_a_cutoff(self) -> None:
        """A two-class file often has only the truth and a probability, from which a cutoff makes the prediction."""
        label = self.columns.get("label")
        flags = [column for column in self.free if set(map(fold, column.values)) <= {"", *TRUTH}]
        if label is None and len(flags) == 1:
            label = flags[0]
        if label and len(label.values.keys() - {""}) == 2:
            self.columns["label"] = label
            self.columns["positive_score"] = self.columns.pop("score")
