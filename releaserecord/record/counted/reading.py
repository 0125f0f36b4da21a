"""How a file of rows was read, and where every row went."""

from typing import Annotated, Literal, NamedTuple

from releaserecord.record.base import SINCE_FORMAT_2, SINCE_FORMAT_3, Count, Sha256, Stored
from releaserecord.record.counted.withheld import Shown, ShownFilter

Extent = Literal["whole", "part", "unknown"]
"""Whether a harness's log is of a whole data set, of a chosen part, or cannot show which."""
TABLE_OPTIONS = ("sheet", "records", "match", "subtotals", "decimal")
"""The keys of `Mapping.options` that any file may have."""


class Join(Stored):
    """A file that added columns to the rows."""

    sha256: Sha256
    columns: list[Shown]
    """Those of its columns that were used."""
    rows: Count
    holds_results: bool = False
    """Whether it says what the system did, and not only what was asked or what is true."""
    options: Annotated[dict[str, Shown], SINCE_FORMAT_3] = {}
    """Those of its own keys that decide what is counted."""


class Mapping(Stored):
    """The columns and words that were used."""

    columns: dict[str, Shown]
    """Role → the file's column, whether the bundle named it or its own name gave it the role."""
    values: dict[str, list[Shown]] = {}
    """Meaning → the words that the bundle listed for it."""
    options: dict[str, Shown] = {}
    """The other keys of `rows` that decide what is counted: `TABLE_OPTIONS`, and a harness's own."""
    joins: list[Join] = []

    @property
    def joined_results(self) -> list[str]:
        """The digests of the joined files that say what the system did. Two runs may share a file of questions."""
        return sorted(join.sha256 for join in self.joins if join.holds_results)


class LeftOut(Stored):
    """What a filter left out. Another whole run's rows are not here, nor those that another evaluation answers for."""

    requests: Count
    wrong: Count = 0
    errored: Count = 0
    escalated: Count = 0
    """Unanswered for any reason but an error."""
    failed: Annotated[Count, SINCE_FORMAT_3] = 0
    """Answers that are not known to be wrong, and fail a check that a gate names."""
    unlabelled: Count = 0
    """The other answers with no label, and the rows that cannot be read."""
    caught: Count = 0
    missed: Count = 0
    """These two are only in format 2."""

    @property
    def bad(self) -> int:
        return self.wrong + self.errored + self.failed


class ScoreBand(NamedTuple):
    """The answers in one stretch of scores, and how many of them were drawn for labelling."""

    answers: Count
    drawn: Count


class Reading(Stored):
    requests: Count
    """Eligible, ineligible and left out by `where`."""
    left_out: Count = 0
    left_out_wrong: Count = 0
    ineligible_wrong: Count = 0
    where: ShownFilter = {}
    title_rows: Count = 0
    blank_rows: Count = 0
    ids_checked: bool = False
    weighted: bool = False
    """Whether a `count` column made rows stand for many requests."""
    model: str | None = None
    """The model that a harness's log names."""
    date: str | None = None
    """The date that a harness's log gives."""

    mapping: Annotated[Mapping | None, SINCE_FORMAT_2] = None
    by_where: Annotated[LeftOut | None, SINCE_FORMAT_2] = None
    by_eligibility: Annotated[LeftOut | None, SINCE_FORMAT_2] = None
    extent: Annotated[Extent | None, SINCE_FORMAT_2] = None
    """None for a table."""
    set_size: Annotated[Count | None, SINCE_FORMAT_2] = None
    """The size of the whole data set, where a harness's log gives it."""
    unjudged_queries: Annotated[Count, SINCE_FORMAT_3] = 0
    """Those of a TREC run that its judgements lack. They are no part of the test."""
    edited: Annotated[Count, SINCE_FORMAT_2] = 0
    """Scores that a harness's log shows to have been changed afterwards."""
    judge: Annotated[str | None, SINCE_FORMAT_2] = None
    """The model that graded the outcome, where a harness's log shows that one did."""
    score_bands: Annotated[list[ScoreBand], SINCE_FORMAT_2] = []
    """With a declared sample and scores: the answers in up to ten bands of about equal size, lowest scores first."""
    out_of_scope: Annotated[str | None, SINCE_FORMAT_3] = None
    """Why the rows that `where` and `eligible` leave out are no part of the release."""
