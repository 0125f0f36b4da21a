"""How a bundle points at a file of rows."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, Tag, model_validator

from releaserecord.bundle.keys.base import (
    FIRST,
    NAMES_FILES,
    SECOND,
    FileName,
    Model,
    WithReaderOptions,
    either,
    one_of,
)
from releaserecord.bundle.parsing.python_values import frame_name
from releaserecord.bundle.parsing.scalars import Keyword, Name, Names, Text, invalid
from releaserecord.record.base import LAST_FORMAT_WITH_OTHER_RULES

NO_COLUMN = "none"
Mark = Literal["point", "comma"]
Match = Literal["loose", "exact"]
NoSubtotals = Literal["none"]


def _not_empty(paths: list[str]) -> list[str]:
    if not paths:
        raise invalid("is an empty list", "name a file, a glob or a folder")
    return paths


Paths = Annotated[
    Annotated[Text, Tag(FIRST)] | Annotated[list[Text], AfterValidator(_not_empty), Tag(SECOND)],
    either(lambda value: isinstance(value, list)),
    NAMES_FILES,
]
"""A file, a glob or a folder, or a list of those."""


class Table(Model):
    """A file of rows, and how to open it."""

    path: Paths = Field(description="A file, relative to the bundle; or a list, a glob or a folder of files.")
    format: Keyword | None = Field(
        None, description="Needed for a harness's log; a table's format is taken from its name."
    )
    encoding: Text | None = Field(None, description="The text encoding, when it is not UTF-8: `cp1252`, `utf-16`.")
    sheet: Name | None = Field(None, description="The sheet of an xlsx file.")
    where: dict[Name, Names] = Field({}, description="Column → the value, or values, of the rows to keep.")
    decimal: Annotated[Mark, one_of(Mark)] | None = Field(
        None, description="The decimal mark, for a column that does not show whether `2.500` or `2,500` is thousands."
    )
    _is_before_format_3: bool = PrivateAttr(False)
    _is_joined: bool = PrivateAttr(False)

    def where_to_give(self, key: str, usually: str) -> str:
        """For advice about this file. A joined file has keys of its own, as those of `rows` are the other file's."""
        if not self._is_joined:
            return usually
        return f"this file's own `{key}` in `rows.join`, as in `{{path: {self.path}, {key}: …}}`"

    @property
    def is_before_format_3(self) -> bool:
        """Whether its numbers are read as they were for older records: no mark separated thousands."""
        return self._is_before_format_3

    def as_read_for(self, record_format: int) -> Self:
        """The same file, to be read as it was for a record of this format."""
        if record_format > LAST_FORMAT_WITH_OTHER_RULES:
            return self
        older = self.but(decimal=None)
        older._is_before_format_3 = True
        return older


class Columns(Model):
    """A column named as its role needs no entry, unless it holds errors. `none` switches a role off."""

    id: Name | None = Field(None, description="Identifies the request. Repeats are refused.")
    label: Name | None = Field(None, description="The true class or answer. Empty: unlabelled.")
    prediction: Name | None = Field(None, description="The system's class or answer. Empty: an escalation.")
    outcome: Name | None = Field(None, description="Right, wrong, escalated, errored or unlabelled.")
    error: Name | None = Field(None, description="Any text but a no: errored. A wrong answer stays wrong.")
    grading_error: Name | None = Field(None, description="The same for the grader's errors: unlabelled.")
    score: Name | None = Field(None, description="The signal that the abstention threshold applies to.")
    abstained: Name | None = Field(None, description="True where the system abstained.")
    eligible: Name | None = Field(None, description="False where the request is outside the eligibility rule.")
    review: Name | None = Field(None, description="For an escalation: right, wrong or unresolved.")
    group: Name | None = Field(None, description="Shared by repeats or turns of one request; a judged hit's query.")
    count: Name | None = Field(None, description="How many requests the row stands for.")
    positive_score: Name | None = Field(None, description="The score of the positive class, for a `cutoff` or `auc`.")
    sampled: Name | None = Field(None, description="True where the request was drawn at random for labelling.")
    audit: Name | None = Field(None, description="A person's verdict, class or score for what a judge labelled.")
    retrieved: Name | None = Field(None, description="For `ranking`: a list of the hits' ids, best first.")
    relevant: Name | None = Field(None, description="For `ranking`: a list of the relevant ids, or id → grade.")
    rank: Name | None = Field(None, description="For `ranking`: the hit's place, from 1.")


class Values(Model):
    """The file's own words for each outcome."""

    right: Names = Field([], description="The file's words for a right answer.")
    wrong: Names = Field([], description="The file's words for a wrong answer.")
    escalated: Names = Field([], description="The file's words for an abstention.")
    errored: Names = Field([], description="The file's words for an error or a timeout.")
    unlabelled: Names = Field([], description="The file's words for a missing label.")


class Join(Model):
    """A file with more columns for the rows, and how to open it."""

    path: FileName = Field(description="The file, relative to the bundle.")
    encoding: Text | None = Field(None, description="Its text encoding, when it is not that of the rows.")
    sheet: Name | None = Field(None, description="The sheet of an xlsx file.")
    records: Name | None = Field(None, description="Where its rows are in nested JSON, as a dotted name.")
    decimal: Annotated[Mark, one_of(Mark)] | None = Field(
        None, description="Its decimal mark, when it is not that of the rows."
    )

    @property
    def as_typed(self) -> str | dict[str, str]:
        """The shortest way to write it in a bundle."""
        keys = self.model_dump(exclude_none=True)
        return keys if len(keys) > 1 else self.path


def _as_joins(typed: object) -> object:
    entries = typed if isinstance(typed, list) else [typed]
    return [entry if isinstance(entry, dict) else {"path": entry} for entry in entries]


Joins = Annotated[list[Join], BeforeValidator(_as_joins, json_schema_input_type=list[Text | Join] | Text | Join)]


class Rows(Table, WithReaderOptions):
    """A file with one row per request, and how to read it."""

    out_of_scope: Text | None = Field(
        None, description="Why the rows that `where` or `eligible` leaves out are no part of the release."
    )
    records: Name | None = Field(None, description="Where the rows are in nested JSON, as a dotted name.")
    join: Joins = Field([], description="A file, or a list of files, with more columns for these rows, by id.")
    judgements: FileName | None = Field(
        None, description="For `format: trec`: the qrels file. Its queries are the test."
    )
    columns: Columns = Field(default_factory=Columns.model_construct, description="Role → the file's column.")
    values: Values = Field(default_factory=Values.model_construct, description="The file's own outcome words.")
    slices: list[Names] = Field([], description="Columns to slice by. A list of columns is a crossed dimension.")
    publish: Names = Field(
        [], description="Sliced or filtered columns whose values may be printed, though they look private."
    )
    match: Annotated[Match, one_of(Match)] | None = Field(
        None, description="Free text: `loose` ignores case, a final stop, quotes, thousands marks and list order."
    )
    subtotals: Annotated[NoSubtotals, one_of(NoSubtotals)] | None = Field(
        None, description="`none` if rows of a count table add up to others only by coincidence."
    )

    @model_validator(mode="before")
    @classmethod
    def _data_as_path(cls, typed: object) -> object:
        """From Python, `data` gives a frame in place of a `path`. The frame is then known by a file's name."""
        if not isinstance(typed, dict) or "data" not in typed:
            return typed
        if "path" in typed:
            raise invalid("has both `path` and `data`", "remove one", "conflicting-keys")
        others = {key: value for key, value in typed.items() if key != "data"}
        return others | {"path": frame_name(typed["data"])}

    def for_joined(self, join: Join) -> "Rows":
        """How to read a file that is joined to these rows: with their encoding and decimal mark, or else its own."""
        joined = Rows.model_construct(
            path=join.path,
            encoding=join.encoding or self.encoding,
            decimal=join.decimal or self.decimal,
            sheet=join.sheet,
            records=join.records,
        )
        joined._is_joined = True
        joined._is_before_format_3 = self._is_before_format_3
        return joined

    def filtered(self, where: dict[str, list[str]] | None, out_of_scope: str | None = None) -> "Rows":
        """The same mapping, for a file that may have a filter of its own. A reason does not pass to another filter."""
        if where is None:
            return self.but(out_of_scope=out_of_scope or self.out_of_scope)
        return self.but(where=where, out_of_scope=out_of_scope)
